"""What an object has in place of the style's settings."""

from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

from rasterizer.scene.style import Style


class Look(NamedTuple):
    """Each field is named after one of `Style`, and is None where the object leaves it be."""

    color: Any = None
    width: float | None = None
    edges: str | None = None
    hidden: str | None = None
    dots: float | None = None

    def within(self, outer: "Look") -> "Look":
        """This look, with what it leaves open taken from a group's."""
        return Look._make(o if own is None else own for own, o in zip(self, outer, strict=True))


NO_LOOK = Look()


@lru_cache(maxsize=1024)
def restyled(style: Style, look: Look) -> Style:
    """The style of an object with this look. Making it checks the look's values."""
    changes = {name: value for name, value in look._asdict().items() if value is not None}
    return replace(style, **changes) if changes else style
