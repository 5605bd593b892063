"""Opening the window."""

from pathlib import Path

from rasterizer import checks, files, limits
from rasterizer import threads as threading
from rasterizer.camera.camera import Camera
from rasterizer.camera.view import AnyCamera
from rasterizer.files import PathLike
from rasterizer.jobs.animation import Animation
from rasterizer.limits import Size
from rasterizer.motion.first_person import FirstPerson
from rasterizer.motion.flight import Flight
from rasterizer.motion.motion import Motion
from rasterizer.motion.source import Source
from rasterizer.scene.scene import Subject
from rasterizer.scene.style import Style
from rasterizer.terminal import escaped
from rasterizer.viewer.actions import with_flying
from rasterizer.viewer.loop import Loop
from rasterizer.viewer.state import State, controller_for, scalable


def view(
    subject: Subject,
    camera: AnyCamera = None,
    style: Style | None = None,
    *,
    size: Size = limits.WINDOW_SIZE,
    fullscreen: bool = False,
    motion: Motion | None = None,
    controller: FirstPerson | None = None,
    output: PathLike = "output",
    source: Source | None = None,
    threads: int | None = None,
) -> Camera:
    """Show the subject in a window until it is closed, and return the last camera.

    fullscreen: fill the screen; `size` is then that of the window which F11 gives.
    motion: plays until the user moves the camera.
    controller: start by flying with this, in place of orbiting.
    output: the folder for saved pictures and recordings.
    source: the files and settings behind the subject, for printed commands and recordings.
    """
    from rasterizer.viewer.pygame_window import opened

    source, threads = source or Source(), threading.count(threads)
    fullscreen = checks.flag("fullscreen", fullscreen)
    checks.instance("controller", controller, FirstPerson | None, "a FirstPerson")
    folder = files.as_path("output", output)
    checks.instance("source", source, Source, "the source of a Setup")
    title = " - ".join([*(Path(name).name for name in source.inputs[:3]), "rasterizer"])
    with opened(limits.check_size(size), escaped(title)) as window:
        window.fill_screen(fullscreen)
        start = Animation(
            subject, camera, style, motion=motion, size=window.size if fullscreen else size
        )
        home = scalable(start.camera, start.size)
        state = State(
            scene=start.scene,
            size=start.size,
            style=start.style,
            camera=home,
            home=home,
            motion=motion,
            fullscreen=fullscreen,
            controller=controller or controller_for(start.scene),
        )
        state = with_flying(state, True) if controller and not isinstance(motion, Flight) else state
        loop = Loop(window, state, source, folder, threads)
        loop.run()
    return loop.state.camera
