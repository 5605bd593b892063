"""How lines look. Each field of `Style` is also a flag and a key of scene files."""
# ruff: noqa: RUF009 (`setting` makes a field, not a shared default)

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, NamedTuple

from rasterizer import checks, limits
from rasterizer import settings as kind
from rasterizer.color import RGBA, Color, rgba
from rasterizer.errors import RasterizerError, check_choice
from rasterizer.paper import MM_PER_PIXEL, millimetres
from rasterizer.settings import AXIS, COLOR, TOGGLE, setting

HIDDEN_MODES = ("hide", "show", "dashed", "dim")
FEATURE_KINDS = ("silhouette", "border", "crease", "tangent", "intersection", "loose")
FILL_WORDS = ("object", "part", "material", "none")
EDGE_CHOICES = ("all", "feature", "none", *FEATURE_KINDS)

THEMES: dict[str, dict[str, Any]] = {
    "dark": {"color": "#e6edf3", "background": "#0d1117"},
    "paper": {"color": "#1c1b1a", "background": "#fdfcf8"},
    "blueprint": {"color": "#eaf4ff", "background": "#14427c"},
    "phosphor": {"color": "#4dff88", "background": "#03110a", "depth_cue": 0.6},
}
THEMES["technical"] = THEMES["paper"] | {
    "edges": "feature",
    "width": 1.2,
    "outline_width": 2.2,
    "tangent_width": 0.6,
}

# How much of the line's opacity a hidden line keeps, unless it has a colour of its own.
_HIDDEN_OPACITY = {"dashed": 0.6, "dim": 0.3}

NO_INK: RGBA = (0, 0, 0, 0)


class Pen(NamedTuple):
    color: RGBA
    width: float
    dash: tuple[float, float] | None = None  # The dash and the gap, along the line's centre.
    # With a colour map's table, or b"" for none, spans take their colours from their tints.
    cmap: bytes | None = None


def _dash(name: str, value: Any) -> tuple[Any, Any]:
    if not (isinstance(value, list | tuple) and len(value) == 2):
        value = checks.numbers(name, value, 2)
    dash, gap = value
    return (
        dash if millimetres(dash) is not None else checks.number(name, dash, 0),
        gap if millimetres(gap) else checks.number(f"the gap of {name}", gap, 0.5),
    )


def _dash_text(text: str) -> tuple[Any, Any]:
    """Two lengths. A unit after the second is the first's too."""
    if len(parts := text.lower().split(",")) != 2 or millimetres(parts[1]) is None:
        return tuple(kind.numbers("DASH,GAP").parse(text))
    unit = parts[1].lstrip(" .0123456789") * (millimetres(parts[0]) is None)
    return _dash("it", [parts[0].strip() + unit, parts[1].strip()])


def _depth_range(name: str, value: Any) -> tuple[float, float]:
    near, far = checks.numbers(name, value, 2)
    if near >= far:
        raise RasterizerError(f"{name} must be near, then a larger far, not {near:g}, {far:g}")
    return near, far


_DEPTHS = kind.numbers("NEAR,FAR")._replace(check=_depth_range)
FILL = kind.or_words(COLOR, FILL_WORDS)
_WIDTH = kind.or_millimetres(kind.positive("PX", limits.LINE_WIDTH))
_DASH = kind.Kind(tuple[float | str, float | str], "DASH,GAP", _dash_text, _dash)
WIDTHS = ("width", "outline_width", "tangent_width", "hidden_width", "dots")


@dataclass(frozen=True, kw_only=True)
class Style:
    """Widths, dashes and dots are in pixels, or text such as "0.35mm". Colours are CSS, or
    integers from 0 to 255.

    `edges` is "all", "feature", "none", or kinds of feature edge joined by commas.
    """

    color: Color = setting("white", COLOR, "Of the lines, as in CSS.")
    background: Color = setting("black", COLOR, "As in CSS, or transparent.")
    width: float = setting(1.0, _WIDTH, "Of the lines, in pixels or as 0.35mm.")
    antialias: bool = setting(True, TOGGLE, "Smooth lines (the default), or crisp ones.")
    edges: str = setting(
        "all",
        kind.joined("all|feature|KIND,...", EDGE_CHOICES),
        f"Kinds: {', '.join(FEATURE_KINDS)}, none.",
    )
    crease_angle: float = setting(
        30.0, kind.number("DEG", 0, 180), "A fold sharper than this is a crease."
    )
    outline_width: float | None = setting(None, _WIDTH, "Of silhouettes and borders.")
    tangent_width: float | None = setting(None, _WIDTH, "Of edges where faces meet smoothly.")
    contours: int = setting(0, kind.count("N", 0, limits.CONTOURS), "Slices along the up axis.")
    contour_axis: str | Sequence[float] | None = setting(None, AXIS, "Slice along this instead.")
    hidden: str = setting("hide", kind.choice(HIDDEN_MODES), "What becomes of lines behind a face.")
    hidden_color: Color | None = setting(None, COLOR, "Of hidden lines.")
    hidden_width: float | None = setting(None, _WIDTH, "Of hidden lines.")
    dash: Sequence[float] | None = setting(None, _DASH, "Of dashed lines, in pixels or as 3mm,1mm.")
    dots: float = setting(
        0.0,
        kind.or_millimetres(kind.number("PX", 0, limits.LINE_WIDTH)),
        "Put a dot this wide on every vertex.",
    )
    depth_cue: float = setting(
        0.0, kind.number("0..1", 0, 1), "Fade the farthest line by this much."
    )
    depth_range: Sequence[float] | None = setting(
        None, _DEPTHS, "The distances between which the depth cue fades."
    )
    fill: Color | None = setting(None, FILL, "Paint faces in this colour, or in one for each.")
    shading: bool = setting(False, TOGGLE, "Flat-shade the fill.")

    def __post_init__(self) -> None:
        kind.settle_settings(self)

    @staticmethod
    def theme(name: str, **changes: Any) -> "Style":
        """A named look: "dark", "paper", "blueprint", "phosphor" or "technical"."""
        check_choice("theme", name, THEMES)
        return Style(**(THEMES[name] | changes))

    @property
    def edge_kinds(self) -> frozenset[str]:
        """What `edges` asks for: "all", or some of the kinds of feature edge."""
        return _kinds_named(self.edges)

    def hidden_pen(self, pen: Pen) -> Pen:
        """The pen for the hidden parts of lines that are drawn with `pen`."""
        red, green, blue, alpha = pen.color
        faded = red, green, blue, round(alpha * _HIDDEN_OPACITY.get(self.hidden, 1.0))
        color = faded if self.hidden_color is None else rgba(self.hidden_color)
        width = self.hidden_width or pen.width
        if self.hidden != "dashed":
            return Pen(color, width) if self.hidden == "dim" else Pen(NO_INK, width)
        dash, gap = self.dash or (4 + 3 * width, 2 + 3 * width)
        return Pen(color, width, (dash, gap))


_PLAIN = Style()


def style_for(style: Style | None, pixels_per_mm: float | None = 1 / MM_PER_PIXEL) -> Style:
    """Whatever was given as a style, as a `Style` with all its lengths in pixels.

    With None for `pixels_per_mm`, those in millimetres are left so.
    """
    if not isinstance(style := _PLAIN if style is None else style, Style):
        raise RasterizerError(f"style must be a Style or None, not {style!r}")
    lengths = style.width, style.outline_width, style.tangent_width, style.hidden_width, style.dots
    if pixels_per_mm is None or str not in map(type, (*lengths, *(style.dash or ()))):
        return style

    def in_pixels(length: Any, least: float = 1e-3) -> Any:
        return (
            length if (mm := millimetres(length)) is None else mm and max(mm * pixels_per_mm, least)
        )

    dash = style.dash and [in_pixels(length, 0.5) for length in style.dash]
    widths = dict(zip(WIDTHS, map(in_pixels, lengths), strict=True))
    for (name, width), given in zip(widths.items(), lengths, strict=True):
        if width and width > limits.LINE_WIDTH:
            cause = f"{name} of {given} is {width:,.0f} pixels at this scale, past the limit of"
            raise RasterizerError(f"{cause} {limits.LINE_WIDTH:,.0f}")
    return replace(style, dash=dash, **widths)


@lru_cache(maxsize=64)
def _kinds_named(edges: str) -> frozenset[str]:
    kinds = frozenset(name.strip() for name in edges.split(","))
    if "all" in kinds:
        return frozenset(["all"])
    return frozenset(FEATURE_KINDS) if "feature" in kinds else kinds - {"none"}
