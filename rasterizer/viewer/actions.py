"""What one key does to the state. Nothing here has side effects."""

from dataclasses import replace

from rasterizer import transform as tf
from rasterizer.camera.lenses import Lens, Orthographic, Perspective
from rasterizer.camera.view import View
from rasterizer.motion.orbit import Gesture, height_at_target, orbit
from rasterizer.motion.pilot import Pilot
from rasterizer.scene.style import HIDDEN_MODES
from rasterizer.viewer.state import State, looking

_FOV_RANGE = 5.0, 150.0


def escaped(state: State) -> State:
    if state.flying or state.helping:
        return replace(state, flying=False, helping=False)
    return replace(state, closed=True)


def at_home(state: State) -> State:
    return with_flying(looking(state, state.home), state.flying)


def with_flying(state: State, flying: bool) -> State:
    """Flying needs perspective, and starts at the controller's height and on its ground."""
    if flying and isinstance(state.camera.lens, Orthographic):
        state = other_lens(state)
    pilot = Pilot.behind(state.camera, state.home.up)
    if flying and (held := state.controller.held(pilot)) != pilot:
        state = looking(state, held.camera(state.camera))
    return replace(state, flying=flying, motion=None)


def next_hidden(state: State) -> State:
    following = HIDDEN_MODES[(HIDDEN_MODES.index(state.style.hidden) + 1) % len(HIDDEN_MODES)]
    return replace(state, style=replace(state.style, hidden=following))


def other_edges(state: State) -> State:
    edges = "feature" if state.style.edges == "all" else "all"
    return replace(state, style=replace(state.style, edges=edges))


def widened(state: State, degrees: float) -> State:
    """A wider field of view. A parallel lens has none, and zooms out instead."""
    camera, (least, most) = state.camera, _FOV_RANGE
    if not isinstance(lens := camera.lens, Perspective) or lens.fov is None:
        return looking(state, orbit(camera, Gesture(zoom=-degrees / 5), state.size, state.home.up))
    fov = min(max(lens.fov + degrees, min(least, lens.fov)), max(most, lens.fov))
    return looking(state, replace(camera, lens=replace(lens, fov=fov)))


def other_lens(state: State) -> State:
    """Perspective for parallel or the reverse, with things at the target keeping their size."""
    camera, first = state.camera, state.home.lens
    height = height_at_target(camera)
    if not isinstance(camera.lens, Orthographic):
        return looking(state, replace(camera, lens=_parallel(first, height)))
    lens = first if isinstance(first, Perspective) else Perspective()
    distance = camera.distance * height / height_at_target(replace(camera, lens=lens))
    eye = tf.add(camera.target, camera.axes[2], -distance)
    return looking(state, replace(camera, eye=eye, lens=lens))


def named_view(state: State, name: str) -> State:
    camera, lens = state.camera, state.camera.lens
    if isinstance(lens, Orthographic):
        lens = replace(lens, height=None, width=None)
    view = View(name, up=state.home.up, lens=lens, stage=camera.stage, viewport=camera.viewport)
    camera = view.fit(state.scene.at(state.clock), state.size)
    if isinstance(lens, Orthographic):
        camera = replace(camera, lens=_parallel(state.home.lens, height_at_target(camera)))
    return with_flying(looking(state, camera), state.flying)


def _parallel(first: Lens, height: float) -> Orthographic:
    """A parallel lens that is otherwise like the first, which flags could not wholly undo."""
    if isinstance(first, Orthographic):
        width = first.width and first.height and first.width * height / first.height
        return replace(first, height=height, width=width)
    return Orthographic(height, near=first.near, far=first.far)
