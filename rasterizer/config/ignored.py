"""Settings that a format has no way to show."""

from collections.abc import Container

from rasterizer.color import rgba
from rasterizer.pages.layout import Layout
from rasterizer.scene.style import Style
from rasterizer.writers.table import Format

# For each format, what it lacks and the settings that ask for that. The writers of SVG and PDF say
# for themselves that a fill is not shaded.
_LACKS = {
    "dxf": {
        "colours": "color background hidden_color color_by highlight values edge_values",
        "shades": "shading",
        "fading": "depth_cue depth_range",
        "pixels": "antialias size",
    },
    "pdf": {"pixels": "antialias"},
}
_REASONS = {
    format: {name: lack for lack, names in lacks.items() for name in names.split()}
    for format, lacks in _LACKS.items()
}
IGNORABLE = tuple(dict.fromkeys(name for reasons in _REASONS.values() for name in reasons))


def shows_colors(format: Format) -> bool:
    return "colours" not in _LACKS.get(format.name, {})


def ignored_by(
    format: Format,
    stated: Container[str],
    layout: Layout,
    style: Style,
) -> dict[str, str]:
    """Those of the `stated` settings that do nothing in a format, each with what the format lacks.

    One that only switches something off, as `--depth-cue 0` does, has had its way and is left out.
    """
    asks = {
        "background": rgba(style.background)[3],
        "shading": style.shading,
        "depth_cue": style.depth_cue,
        "antialias": not style.antialias,
        "size": layout.has_page,  # With no page, the picture's size is the drawing's.
    }
    reasons = _REASONS.get(format.name, {}).items()
    return {name: lack for name, lack in reasons if name in stated and asks.get(name, True)}
