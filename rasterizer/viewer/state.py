"""What the window shows, and how the hands and time move it. Nothing here has side effects."""

from dataclasses import dataclass, replace

from rasterizer import transform as tf
from rasterizer.camera.camera import Camera
from rasterizer.camera.lenses import Perspective, Pinhole
from rasterizer.limits import Size
from rasterizer.motion.first_person import MOVE_KEYS, FirstPerson, Input
from rasterizer.motion.flight import Flight
from rasterizer.motion.motion import Motion
from rasterizer.motion.orbit import Gesture, orbit, share_left
from rasterizer.motion.pilot import Pilot
from rasterizer.motion.posing import posed
from rasterizer.motion.shots import Shot, with_shots
from rasterizer.scene.scene import Scene
from rasterizer.scene.style import Style
from rasterizer.viewer.window import Events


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
    fullscreen: bool = False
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
        scene = posed(self.scene, self.home, self.style, self.motion, self.clock)[0]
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
    _, camera, style = posed(state.scene, state.home, state.style, motion, state.clock)
    done = not motion.loops and state.clock >= motion.duration
    return replace(state, camera=camera, style=style, motion=None if done else motion)


def looking(state: State, camera: Camera) -> State:
    """The state with the user's own camera, which ends a motion."""
    return state if camera is state.camera else replace(state, camera=camera, motion=None)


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
