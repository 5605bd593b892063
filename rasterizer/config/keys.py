"""Every setting but a style's, which `Style` declares. A row here is a flag, a key of scene files
and a keyword of `load_scene`. Ranges are checked by the objects that the settings make.

Files that people have stored must open in every later release. So rows may be added, but none is
ever removed, renamed or given another meaning. No two tables of settings share a name.
"""

from rasterizer import checks, limits, paper
from rasterizer import settings as kind
from rasterizer.camera.view_names import VIEWS
from rasterizer.figures.planes import parse_plane
from rasterizer.mesh.units import MILLIMETRES
from rasterizer.scene.style import THEMES, Style
from rasterizer.settings import AXIS, COLOR, SWITCH, TOGGLE, XYZ, Kind, Setting, Vector

OBLIQUES = {"cavalier": 1.0, "cabinet": 0.5}

_DEGREES, _UNITS, _SECONDS = kind.number("DEG"), kind.number("UNITS"), kind.number("SECONDS")
_XY, _NUMBER = kind.numbers("X,Y"), kind.number("N")
_TEXT = kind.text("TEXT", lambda text: checks.instance("a title or date", text, str, "text"))

PLACING = (
    Setting("view", kind.choice(VIEWS), "Look from this side."),
    Setting("azimuth", _DEGREES, "Round from the front toward the right. Default: 35."),
    Setting("elevation", _DEGREES, "Above the horizon. Default: 25."),
    Setting(
        "zoom", kind.number("TIMES"), "Magnify. With the 2D camera: show this many times as much."
    ),
    Setting("eye", XYZ, "Where the camera stands."),
    Setting("target", XYZ, "What it looks at. Default: the middle of the scene."),
    Setting("yaw", _DEGREES, "With --eye, in place of a target: 180 looks along -Z if Y is up."),
    Setting("pitch", _DEGREES, "With --eye, in place of a target: the tilt downward."),
    Setting("distance", _UNITS, "With --yaw and --pitch: how far off the target is."),
    Setting("up", AXIS, "The up axis. Default: that of the file's format, or y."),
    Setting("stage", _XY, "Where the target lands, from the top left. Default: 0.5,0.5."),
    Setting(
        "viewport", kind.numbers("X,Y,W,H", int), "Draw into this part of the frame, in pixels."
    ),
)

LENS = (
    Setting("fov", _DEGREES, "Vertical field of view. Default: 30."),
    Setting("focal", kind.number("K"), "Focal length in pixels, so that x' = K*x/z."),
    Setting("keystone", TOGGLE, "Keep vertical edges vertical under a tilted camera."),
    Setting("ortho", SWITCH, "Use a parallel lens."),
    Setting("ortho_height", _UNITS, "The height that a parallel lens shows. Default: fitted."),
    Setting("ortho_width", _UNITS, "Its width, if pixels are not to be square."),
    Setting(
        "oblique", kind.number_or_name("K", OBLIQUES), "A parallel lens that shifts by K*depth."
    ),
    Setting("oblique_angle", _DEGREES, "The direction of that shift. Default: 45."),
    Setting("near", _UNITS, "Cut away what is nearer than this."),
    Setting("far", _UNITS, "Cut away what is farther than this."),
)

OTHER_CAMERAS = (
    Setting("center", _XY, "2D: the point in the middle. Needs --extent."),
    Setting("extent", kind.numbers("W,H"), "2D: the width and height shown."),
    Setting("bounds", kind.numbers("L,R,B,T"), "2D: the left, right, bottom and top shown."),
    Setting("camera_matrix", kind.matrix("FX,FY,CX,CY", 4, 9), "OpenCV's K; or all nine, by rows."),
    Setting("rvec", kind.matrix("X,Y,Z", 3, 9), "OpenCV's rotation vector; or R, by rows."),
    Setting("tvec", kind.matrix("X,Y,Z", 3), "OpenCV's translation."),
    Setting(
        "dist", kind.matrix("K1,K2,P1,P2,...", 4, 5, 8, 12, 14), "OpenCV's distortion coefficients."
    ),
)

STYLE = (
    Setting("theme", kind.choice(THEMES), "A named look, which the other flags refine."),
    *kind.settings_of(Style),
)

_KEYFRAME = (
    Setting("time", _SECONDS, required=True),
    Setting("eye", XYZ),
    Setting("target", XYZ),
    Setting("up", AXIS),
    Setting("fov", _DEGREES),
)
_STEP = (
    Setting("seconds", _SECONDS, required=True),
    Setting("keys", Kind(str | list[str])),
    Setting("mouse", _XY),
    Setting("fire", SWITCH),
)
_FRAMES = kind.count("FRAMES", 1, limits.FRAMES)

MOTION = (
    Setting("turntable", _FRAMES, "Turn the scene once in this many frames."),
    Setting("keyframes", kind.tables(*_KEYFRAME)),
    Setting("loop", Kind(bool, check=checks.flag)),
    Setting("steps", kind.tables(*_STEP)),
    Setting("flight", kind.path("FILE"), "Follow a flight that `view` recorded."),
    Setting("still", SWITCH, "Hold the camera still, though the scene file moves it."),
    Setting(
        "explode_time",
        kind.positive("SECONDS"),
        "Start assembled, and take this long to --explode.",
    ),
    Setting("sequence", SWITCH, "Draw the models one after another. So does a name with %04d."),
    Setting("fps", _NUMBER, "Frames a second. Default: 30."),
    Setting("frames", _FRAMES, "How many frames. Default: all of the motion."),
    Setting("duration", _SECONDS, "How long it lasts. With --turntable and no --fps: one turn."),
    Setting("frame", kind.count("N", 0, limits.FRAMES), "Draw only this frame, counting from 0."),
    Setting("time", _SECONDS, "Draw only this moment."),
)

# These are the keywords of `FirstPerson`.
CONTROLLER = (
    Setting("speed", _UNITS, "Units a second. Default: 10."),
    Setting("sensitivity", _XY, "Degrees for a pixel of mouse. Default: 0.25,0.125."),
    Setting("walk", TOGGLE, "Move in the ground plane, in place of along the view."),
    Setting("height", _UNITS, "Hold the eye at this height."),
    Setting("ground", kind.numbers("X0,X1,Z0,Z1"), "Keep the eye inside this area."),
    Setting("shot_speed", _UNITS, "Of the square that a click fires. Default: 20."),
    Setting("shot_size", _UNITS, "Of that square. Default: 2."),
    Setting("shot_color", COLOR, "Of that square. Default: blue."),
)

SIZE = Setting("size", kind.SIZE, "Pixels. Default: 1920x1080.")
SHEET = Setting("sheet", SWITCH, "Draw front, top, side and iso views, labelled and at one scale.")
PAGE = (
    Setting(
        "page",
        kind.text("SIZE", paper.page_size, str | tuple[float, float]),
        "Paper: A0 to A6, letter, tabloid, ANSI-C or 300x200mm. Add -portrait to turn it.",
    ),
    Setting(
        "scale",
        kind.text("RATIO", paper.scale_of, str | float),
        "Such as 2:1. Default: the largest standard one that fits; for one view in a DXF, 1:1.",
    ),
    Setting("unit", kind.choice(MILLIMETRES), "The model's. Default: that of its file, or mm."),
    Setting("dpi", kind.number("N", 10, 10_000), "Of a page in pixels. Default: 254."),
    Setting(
        "dimensions", SWITCH, "Give overall lengths, and the sizes of holes, bosses and slots."
    ),
    Setting("projection", kind.choice(("third", "first")), "The angle of a sheet. Default: third."),
    Setting("title", _TEXT, "For the title block. Default: the model's name."),
    Setting("date", _TEXT, "For the title block. Default: none."),
)
FIGURE = (
    Setting(
        "section",
        kind.text("PLANE", parse_plane),
        "Cut at y=0, y (the middle) or NX,NY,NZ=D, and remove the near side.",
    ),
    Setting("explode", kind.number("AMOUNT", 0, 1000), "Move parts apart. At 0.5 they are clear."),
    Setting(
        "highlight",
        Kind(list[str], "NAME,...", check=checks.names, repeats=True),
        "Pick out these parts, and fade the rest.",
    ),
)
PICTURE = (
    SIZE,
    Setting(
        "over",
        Kind(str, "IMAGE"),
        "Draw over this photograph, at its size. With %04d, over one for each frame.",
    ),
    SHEET,
    Setting("views", kind.names("VIEW,...", VIEWS), "Draw a sheet of these views."),
    Setting(
        "units_per_mm",
        kind.positive("N"),
        "Draw orthographic lines at true scale; 1 for a part in mm.",
    ),
)

# Keys of an object. Given as flags or keywords, they apply to every model.
MODELS = (
    Setting(
        "parts",
        Kind(list[str], "NAME,...", check=checks.names, repeats=True),
        "Draw only these objects or groups; `info` lists them. May be repeated.",
    ),
    Setting(
        "color_by",
        kind.choice(("part", "material", "vertex")),
        "Colour lines by part, or as their material or their vertices are.",
    ),
)

_VALUES = Kind(list[float | str | tuple[int, int, int]])

# Those that are named like a field of `Object` are handed to it. The rest describe its mesh.
OBJECT = (
    Setting("model", Kind(str)),
    *MODELS,
    Setting("shape", Kind(str)),
    Setting("size", Kind(float | list[float])),
    Setting("step", _UNITS),
    Setting("up", AXIS),
    Setting("level", _UNITS),
    Setting("length", _UNITS),
    Setting("segments", Kind(list[tuple[float, float, float, float, float, float]])),
    Setting("vertices", Kind(list[Vector])),
    Setting("faces", Kind(list[list[int]])),
    Setting("edges", Kind(list[tuple[int, int]] | str)),
    Setting("name", Kind(str)),
    Setting("color", COLOR),
    Setting("width", _NUMBER),
    Setting("hidden", Kind(str)),
    Setting("dots", _NUMBER),
    Setting("fill", COLOR),
    Setting("values", _VALUES),
    Setting("edge_values", _VALUES),
    Setting("cmap", Kind(str | list[str])),
    Setting("value_range", Kind(tuple[float, float])),
    Setting("matrix", Kind(list[tuple[float, float, float, float]])),
    Setting("pivot", XYZ),
    Setting("position", XYZ),
    Setting("rotation", Kind(list[float | Vector])),
    Setting("scale", Kind(float | Vector)),
    Setting("velocity", XYZ),
    Setting("spin", XYZ),
)

CAMERA = (*PLACING, *LENS, *OTHER_CAMERAS)
TABLES = {
    "camera": CAMERA,
    "style": STYLE,
    "motion": MOTION,
    "controller": CONTROLLER,
    "picture": (*PICTURE, *PAGE, *FIGURE),
}
KEYWORDS = {one.name: one for table in (*TABLES.values(), MODELS) for one in table}


def names(table: tuple[Setting, ...]) -> list[str]:
    return [one.name for one in table]
