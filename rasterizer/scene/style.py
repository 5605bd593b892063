"""How lines look. Flags and scene files use the same names."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from rasterizer import checks, limits
from rasterizer.color import RGBA, Color, rgba
from rasterizer.errors import RasterizerError, check_choice

HIDDEN_MODES = ("hide", "show", "dashed", "dim")
FEATURE_KINDS = ("silhouette", "border", "crease", "tangent", "loose")
EDGE_CHOICES = ("all", "feature", "none", *FEATURE_KINDS)

THEMES: dict[str, dict[str, Any]] = {
    "dark": {"color": "#e6edf3", "background": "#0d1117"},
    "paper": {"color": "#1c1b1a", "background": "#fdfcf8"},
    "blueprint": {"color": "#eaf4ff", "background": "#14427c"},
    "phosphor": {"color": "#4dff88", "background": "#03110a", "depth_cue": 0.6},
}

# How much of the line's opacity a hidden line keeps, unless it has a colour of its own.
_HIDDEN_OPACITY = {"dashed": 0.6, "dim": 0.3}

NO_INK: RGBA = (0, 0, 0, 0)


class Pen(NamedTuple):
    color: RGBA
    width: float
    dash: tuple[float, float] | None = None  # The dash and the gap, along the line's centre.


@dataclass(frozen=True, kw_only=True)
class Style:
    """Widths, dashes and dots are in pixels; colours are CSS, or integers from 0 to 255.

    edges: "all", "feature", "none", or kinds of feature edge joined by commas:
        "silhouette", "border", "crease" (sharper than `crease_angle`), "tangent" and "loose".
    outline_width: the width of silhouettes and borders, if it differs from `width`.
    tangent_width: that of the edges where faces meet smoothly.
    hidden: "hide", "show", "dashed" or "dim". `dash` is the (dash, gap) of dashed lines.
    dots: the diameter of a dot on every vertex; 0 for none.
    depth_cue: how much the farthest line fades, from 0 to 1.
    """

    color: Color = "white"
    background: Color = "black"
    width: float = 1.0
    antialias: bool = True
    edges: str = "all"
    crease_angle: float = 30.0
    outline_width: float | None = None
    tangent_width: float | None = None
    hidden: str = "hide"
    hidden_color: Color | None = None
    hidden_width: float | None = None
    dash: Sequence[float] | None = None
    dots: float = 0.0
    depth_cue: float = 0.0

    def __post_init__(self) -> None:
        for name in ("color", "background", "hidden_color"):
            if (color := getattr(self, name)) is not None or name != "hidden_color":
                channels = rgba(color, name)
                checks.settle(self, **{name: color if isinstance(color, str) else channels})
        for name in ("width", "outline_width", "tangent_width", "hidden_width"):
            if (width := getattr(self, name)) is not None or name == "width":
                checks.settle(self, **{name: checks.positive(name, width, limits.LINE_WIDTH)})
        check_choice("hidden", self.hidden, HIDDEN_MODES)
        for kind in str(self.edges).split(","):
            check_choice("edges", kind.strip(), EDGE_CHOICES)
        if self.dash is not None:
            dash, gap = checks.numbers("dash", self.dash, 2)
            lengths = checks.number("dash", dash, 0), checks.number("the gap of dash", gap, 0.5)
            checks.settle(self, dash=lengths)
        checks.settle(
            self,
            antialias=checks.flag("antialias", self.antialias),
            crease_angle=checks.number("crease_angle", self.crease_angle, 0, 180),
            dots=checks.number("dots", self.dots, 0, limits.LINE_WIDTH),
            depth_cue=checks.number("depth_cue", self.depth_cue, 0, 1),
        )

    @staticmethod
    def theme(name: str, **changes: Any) -> "Style":
        """A named look: "dark", "paper", "blueprint" or "phosphor"."""
        check_choice("theme", name, THEMES)
        return Style(**(THEMES[name] | changes))

    @property
    def edge_kinds(self) -> frozenset[str]:
        """What `edges` asks for: "all", or some of the kinds of feature edge."""
        kinds = frozenset(kind.strip() for kind in self.edges.split(","))
        if "all" in kinds:
            return frozenset(["all"])
        return frozenset(FEATURE_KINDS) if "feature" in kinds else kinds - {"none"}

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


def style_for(style: Style | None) -> Style:
    """Whatever was given as a style, as a `Style`."""
    if not isinstance(style := _PLAIN if style is None else style, Style):
        raise RasterizerError(f"style must be a Style or None, not {style!r}")
    return style
