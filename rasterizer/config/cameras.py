"""The camera that a set of settings describes."""

from dataclasses import replace
from typing import Any

from rasterizer import checks
from rasterizer import transform as tf
from rasterizer.camera.camera import Camera
from rasterizer.camera.camera2d import Camera2D
from rasterizer.camera.lenses import Lens, Oblique, Orthographic, Perspective
from rasterizer.camera.view import View
from rasterizer.config.conflicts import Settings, needs, picked, picked_for
from rasterizer.config.keys import KEYWORDS, LENS, OBLIQUES, names
from rasterizer.errors import RasterizerError, check_choice
from rasterizer.scene.scene import Scene

Cameras = View | Camera | Camera2D


def camera_from(settings: Settings, scene: Scene | None = None) -> Cameras:
    """`scene` supplies what a yaw and pitch leave open: the up axis and the target's distance."""
    viewport = settings.get("viewport")
    if "bounds" in settings:
        left, right, bottom, top = checks.numbers("bounds", settings["bounds"], 4)
        if right <= left or top <= bottom:
            raise RasterizerError("bounds must be left, right, bottom, top, with each pair rising")
        flat = Camera2D.from_bounds(left, right, bottom, top, viewport=viewport)
        return replace(flat, **picked(settings, "zoom"))
    if needs(settings, "center extent", "center extent"):
        sides = checks.numbers("extent", settings["extent"], 2)
        width, height = (checks.positive("extent", side) for side in sides)
        return Camera2D(settings["center"], width, height, **picked(settings, "zoom viewport"))
    if needs(settings, "camera_matrix rvec tvec dist", "camera_matrix"):
        return _calibrated(settings)

    options = picked_for(View, settings)
    if needs(settings, "yaw pitch distance", "eye"):
        options |= _heading(settings, scene)
    lens = _lens(settings)
    face_on = isinstance(lens, Oblique) and not picked(settings, "azimuth elevation eye")
    view = View(settings.get("view", "front" if face_on else None), lens=lens, **options)
    if view.eye is not None and view.target is not None:
        Camera(view.eye, view.target)  # It refuses an eye at the target.
    return view


def leaves_lens(settings: Settings) -> bool:
    """Whether the lens is only the default one, which a page may replace."""
    return not picked(settings, ["eye", *names(LENS)])


def for_paper(camera: Cameras, lens_left: bool) -> Cameras:
    """The camera with no lens, if that was left to the page and no program has set one since."""
    if lens_left and isinstance(camera, View) and camera.lens == Perspective():
        return replace(camera, lens=None)
    return camera


def _lens(settings: Settings) -> Lens:
    planes = picked(settings, "near far")
    needs(settings, "ortho_width", "ortho_height")
    sides = {
        name.removeprefix("ortho_"): checks.positive(name, side)
        for name, side in picked(settings, "ortho_height ortho_width").items()
    }
    if picked(settings, "oblique oblique_angle"):
        if isinstance(k := settings.get("oblique", Oblique.k), str):
            check_choice("oblique", k, OBLIQUES)
            k = OBLIQUES[k]
        k = checks.number("oblique", k, -100, 100)
        angle = checks.number("oblique_angle", settings.get("oblique_angle", Oblique.angle))
        return Oblique(k=k, angle=angle, **sides, **planes)
    if settings.get("ortho", bool(sides)):
        return Orthographic(**sides, **planes)
    return Perspective(**picked(settings, "fov focal keystone"), **planes)


def _heading(settings: Settings, scene: Scene | None) -> dict[str, Any]:
    """The target and up of a yaw and pitch. By default the target is as deep as the scene's
    middle, since a turntable, keystone correction and a parallel lens all work from it."""
    eye = checks.vector("eye", settings["eye"])
    up = checks.axis("up", settings.get("up", (scene and scene.up) or "y"))
    middle = (0.0, 0.0, 0.0) if scene is None else (scene.bounds[0] + scene.bounds[1]) / 2
    toward = tf.subtract(checks.vector("bounds", middle), eye)
    aim = eye, settings.get("yaw", tf.yaw_pitch(toward, tf.unit(up))[0]), settings.get("pitch", 0)
    least = max(1.0, 1e-6 * tf.length(eye))  # Far from the origin, a nearer target is rounded.
    depth = tf.dot(toward, Camera.from_yaw_pitch(*aim, up=up, distance=least).axes[2])
    distance = settings.get("distance", depth if depth > 1e-6 * tf.length(eye) else least)
    camera = Camera.from_yaw_pitch(*aim, up=up, distance=distance)
    return {"target": camera.target, "up": camera.up}


def _calibrated(settings: Settings) -> Camera:
    matrix = _flat("camera_matrix", settings["camera_matrix"])
    if len(matrix) == 4:
        fx, fy, cx, cy = matrix
        matrix = fx, 0, cx, 0, fy, cy, 0, 0, 1
    rotation = _flat("rvec", settings.get("rvec", (0, 0, 0)))
    shift = _flat("tvec", settings.get("tvec", (0, 0, 0)))
    distortion = _flat("dist", settings["dist"]) if "dist" in settings else None
    try:
        camera = Camera.from_opencv(
            matrix, rotation, shift, distortion, **picked(settings, "viewport")
        )
    except RasterizerError as error:
        name, _, rest = error.cause.partition(" ")
        ours = {
            "K": "camera_matrix",
            "R": "rvec",
            "fx": "camera_matrix's fx",
            "fy": "camera_matrix's fy",
        }
        raise RasterizerError(f"{ours.get(name, name)} {rest}") from None
    return replace(camera, lens=replace(camera.lens, **picked(settings, "near far")))


def _flat(name: str, values: Any) -> Any:
    return KEYWORDS[name].kind.check(name, values)
