"""What the window shows, and how input and time change it. Nothing here has side effects."""

from dataclasses import dataclass, replace

from rasterizer import transform as tf
from rasterizer.limits import Size
from rasterizer.model.camera import Camera
from rasterizer.model.lenses import Lens, Orthographic, Perspective, Pinhole
from rasterizer.model.scene import Scene
from rasterizer.model.style import HIDDEN_MODES, Style
from rasterizer.model.view import View
from rasterizer.motion.first_person import MOVE_KEYS, FirstPerson, Input
from rasterizer.motion.flight import Flight
from rasterizer.motion.motion import Motion
from rasterizer.motion.orbit import Gesture, height_at_target, orbit, share_left
from rasterizer.motion.pilot import Pilot
from rasterizer.motion.shots import Shot, with_shots
from rasterizer.viewer.window import Events

_FOV_RANGE = 5.0, 150.0


@dataclass(frozen=True, kw_only=True)
class State:
    scene: Scene
    size: Size
    style: Style
    camera: Camera
    home: Camera  # Where the camera began. Its up is the world's.
    controller: FirstPerson
    motion: Motion | None = None  # Drives the camera from `home`, until the user takes over.
    clock: float = 0.0
    shots: tuple[Shot, ...] = ()
    flying: bool = False
    paused: bool = False
    helping: bool = False
    closed: bool = False

    @property
    def picture(self) -> tuple[object, ...]:
        """A value that changes whenever the frame may."""
        lively = self.scene.moves or self.shots or isinstance(self.motion, Flight)
        return self.camera, self.style, self.size, self.shots, self.clock if lively else None

    @property
    def visible_scene(self) -> Scene:
        scene = self.scene.at(self.clock)
        if self.motion is not None:
            scene = self.motion.pose(scene, self.home, self.clock)[0]
        return with_shots(scene, self.shots, self.clock)


def advanced(state: State, events: Events, seconds: float) -> State:
    """The state after some seconds of the mouse and the keys that move."""
    clock, camera, up = state.clock + seconds * (not state.paused), state.camera, state.home.up
    shots, controller = state.shots, state.controller
    keys = events.held.intersection(MOVE_KEYS)
    if state.flying:
        given = Input(keys, mouse=events.moved, fire=events.clicked)
        if events.wheel:
            controller = replace(controller, speed=controller.speed / share_left(events.wheel))
    else:
        given = Input(keys - {"shift", "space"})  # Here Shift turns a drag into a pan.
        gesture = Gesture(turn=events.dragged, pan=events.slid, zoom=events.wheel)
        camera = orbit(camera, gesture, state.size, up)
    if given != Input():
        start = replace(Pilot.behind(camera, up), seconds=state.clock)
        pilot = controller.step(start, given, seconds)
        camera, shots = pilot.camera(camera), shots + pilot.shots
    shots = tuple(shot for shot in shots if shot.flies(clock))
    state = replace(looking(state, camera), clock=clock, shots=shots, controller=controller)
    return _driven(state, state.motion) if state.motion is not None else state


def _driven(state: State, motion: Motion) -> State:
    camera = motion.pose(state.scene.at(state.clock), state.home, state.clock)[1]
    style = motion.style_at(state.style, state.clock) if isinstance(motion, Flight) else state.style
    done = not motion.loops and state.clock >= motion.duration
    return replace(state, camera=camera, style=style, motion=None if done else motion)


def looking(state: State, camera: Camera) -> State:
    """The state with the user's own camera, which ends a motion."""
    return state if camera is state.camera else replace(state, camera=camera, motion=None)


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


def scalable(camera: Camera, size: Size) -> Camera:
    """The same view through a lens not measured in pixels, so that it suits any size."""
    lens, stage = camera.lens, camera.stage
    width, height = camera.viewport[2:] if camera.viewport else size
    if isinstance(lens, Pinhole):
        stage = stage[0] - 0.5 + lens.cx / width, stage[1] - 0.5 + lens.cy / height
        lens = Perspective(focal=lens.fy, near=lens.near, far=lens.far)
    if isinstance(lens, Perspective) and lens.focal is not None:
        lens = replace(lens, focal=None, fov=2 * tf.atan2(height / 2, lens.focal))
    return replace(camera, lens=lens, stage=stage)


def controller_for(scene: Scene) -> FirstPerson:
    """A controller that crosses the scene in two seconds, whatever its units."""
    low, high = scene.bounds.tolist()
    span = tf.length(tf.subtract(high, low)) or 20.0
    return FirstPerson(speed=span / 2, shot_speed=span, shot_size=span / 10)
