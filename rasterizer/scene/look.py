"""What an object has in place of the style's settings."""

from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

from rasterizer.scene.style import Style


class Look(NamedTuple):
    """The `settings` are named after fields of `Style`, and are None where it is left be.

    `colored_by` is "part" or "material" if that is where `color` came from. `cmap` is as in
    `Pen`.
    """

    color: Any = None
    width: float | None = None
    edges: str | None = None
    hidden: str | None = None
    dots: float | None = None
    fill: Any = None
    colored_by: str | None = None
    cmap: bytes | None = None

    @property
    def settings(self) -> dict[str, Any]:
        """Those that are given."""
        given = zip(_SETTINGS, self, strict=False)
        return {name: value for name, value in given if value is not None}

    def within(self, outer: "Look") -> "Look":
        """This look, with what it leaves open taken from a group's."""
        return Look._make(o if own is None else own for own, o in zip(self, outer, strict=True))


NO_LOOK = Look()
_SETTINGS = Look._fields[: Look._fields.index("colored_by")]


@lru_cache(maxsize=1024)
def restyled(style: Style, look: Look) -> Style:
    """The style of an object with this look. Making it checks the look's values."""
    return replace(style, **changes) if (changes := look.settings) else style
