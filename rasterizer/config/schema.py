"""The keys of a scene file and their types. Their ranges are checked by the objects they make.

Files that people have stored must open in every later release. So keys may be added here, but
none is ever removed, renamed or given another meaning.
"""

from msgspec import Struct

VERSION = 1

Vector = tuple[float, float, float]
Pair = tuple[float, float]
Color = str | list[int]
Matrix = list[float | Vector]  # Flat, or by rows.


class Table(Struct, forbid_unknown_fields=True, omit_defaults=True):
    """A key that is left out is None here, and absent from `msgspec.to_builtins`."""


class ObjectTable(Table):
    model: str | None = None
    parts: list[str] | None = None
    color_by: str | None = None

    shape: str | None = None
    size: float | list[float] | None = None
    step: float | None = None
    up: str | Vector | None = None
    level: float | None = None
    length: float | None = None

    segments: list[tuple[float, float, float, float, float, float]] | None = None

    vertices: list[Vector] | None = None
    faces: list[list[int]] | None = None
    edges: list[tuple[int, int]] | None = None

    name: str | None = None
    color: Color | None = None
    width: float | None = None
    position: Vector | None = None
    rotation: Vector | None = None
    scale: float | Vector | None = None
    velocity: Vector | None = None
    spin: Vector | None = None


class CameraTable(Table):
    view: str | None = None
    azimuth: float | None = None
    elevation: float | None = None
    zoom: float | None = None
    eye: Vector | None = None
    target: Vector | None = None
    up: str | Vector | None = None
    yaw: float | None = None
    pitch: float | None = None
    distance: float | None = None
    stage: Pair | None = None
    viewport: tuple[int, int, int, int] | None = None

    fov: float | None = None
    focal: float | None = None
    keystone: bool | None = None
    ortho: bool | None = None
    ortho_height: float | None = None
    ortho_width: float | None = None
    oblique: float | str | None = None
    oblique_angle: float | None = None
    near: float | None = None
    far: float | None = None

    center: Pair | None = None
    extent: Pair | None = None
    bounds: tuple[float, float, float, float] | None = None

    camera_matrix: Matrix | None = None
    rvec: Matrix | None = None
    tvec: Vector | None = None


class StyleTable(Table):
    theme: str | None = None
    color: Color | None = None
    background: Color | None = None
    width: float | None = None
    antialias: bool | None = None
    edges: str | None = None
    crease_angle: float | None = None
    outline_width: float | None = None
    hidden: str | None = None
    hidden_color: Color | None = None
    hidden_width: float | None = None
    dash: Pair | None = None
    dots: float | None = None
    depth_cue: float | None = None


class KeyframeTable(Table):
    time: float
    eye: Vector | None = None
    target: Vector | None = None
    up: str | Vector | None = None
    fov: float | None = None


class StepTable(Table):
    seconds: float
    keys: str | list[str] | None = None
    mouse: Pair | None = None
    fire: bool | None = None


class ControllerTable(Table):
    speed: float | None = None
    sensitivity: Pair | None = None
    walk: bool | None = None
    height: float | None = None
    ground: tuple[float, float, float, float] | None = None
    shot_speed: float | None = None
    shot_size: float | None = None
    shot_color: Color | None = None


class MotionTable(Table):
    turntable: int | None = None
    keyframes: list[KeyframeTable] | None = None
    loop: bool | None = None
    steps: list[StepTable] | None = None
    flight: str | None = None
    still: bool | None = None
    fps: float | None = None
    frames: int | None = None
    duration: float | None = None
    time: float | None = None
    frame: int | None = None


class PictureTable(Table):
    size: tuple[int, int] | None = None
    over: str | None = None
    sheet: bool | None = None
    views: list[str] | None = None
    units_per_mm: float | None = None


class SceneFile(Table):
    version: int
    objects: list[ObjectTable]
    camera: CameraTable | None = None
    style: StyleTable | None = None
    motion: MotionTable | None = None
    controller: ControllerTable | None = None
    picture: PictureTable | None = None


# The tables of settings. No two share a key, so that each key can also be a flag.
TABLES: dict[str, type[Table]] = {
    "camera": CameraTable,
    "style": StyleTable,
    "motion": MotionTable,
    "controller": ControllerTable,
    "picture": PictureTable,
}
