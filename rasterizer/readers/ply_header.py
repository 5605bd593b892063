"""The header of a PLY file, which lists its elements and their properties."""

import re
from typing import NamedTuple

from rasterizer.errors import RasterizerError
from rasterizer.readers.text import quoted

_ORDERS = {"ascii": "", "binary_little_endian": "<", "binary_big_endian": ">"}
_TYPES = {
    **dict(char="i1", uchar="u1", short="i2", ushort="u2", int="i4", uint="u4"),  # noqa: C408
    **{f"{sign}int{8 * n}": f"{sign or 'i'}{n}" for sign in ("", "u") for n in (1, 2, 4, 8)},
    **dict(float="f4", double="f8", half="f2", float16="f2", float32="f4", float64="f8"),  # noqa: C408
}


class Property(NamedTuple):
    name: str
    type: str  # As numpy spells it, such as "f4".
    count_bytes: int = 0  # Above 0 for a list.

    @property
    def item_bytes(self) -> int:
        return int(self.type[1])


class Element(NamedTuple):
    name: str
    rows: int
    properties: list[Property]

    @property
    def least_bytes(self) -> int:
        """The size of a binary row whose lists are empty."""
        return sum(each.count_bytes or each.item_bytes for each in self.properties)


class Header(NamedTuple):
    byte_order: str  # "<", ">", or "" for text.
    elements: list[Element]
    lines: int


def parse_header(head: str) -> Header:
    if not re.match(r"\s*ply\s", head, re.IGNORECASE):
        raise RasterizerError("not a PLY model: it does not begin with 'ply'")
    if not (end := re.search(r"^[ \t]*end_header\b", head, re.IGNORECASE | re.MULTILINE)):
        raise RasterizerError("the file is truncated: its header has no 'end_header'")
    order = None
    elements: list[Element] = []
    lines = head[: end.start()].split("\n")
    for number, line in enumerate(lines, 1):
        match line.lower().split():
            case ["format", name, *_] if name in _ORDERS:
                order = _ORDERS[name]
            case ["element", name, rows] if re.fullmatch("[0-9]{1,18}", rows):
                elements.append(Element(name, int(rows), []))
            case ["property", kind, *words] if (
                elements and kind in _TYPES and _is_name(words, elements[-1])
            ):
                elements[-1].properties.append(Property(" ".join(words), _TYPES[kind]))
            case ["property", "list", count, kind, name] if (
                elements and kind in _TYPES and _TYPES.get(count, "f")[0] != "f"
            ):
                width = int(_TYPES[count][1])
                elements[-1].properties.append(Property(name, _TYPES[kind], width))
            case ["format" | "element" | "property", *_]:
                raise RasterizerError(f"cannot read {quoted(line.strip())}", line=number)
    if order is None:
        raise RasterizerError("its header has no 'format' line")
    return Header(order, [element for element in elements if element.properties], len(lines))


def _is_name(words: list[str], element: Element) -> bool:
    """meshio writes the names of data with their spaces. But "z (mm)" may be the coordinate."""
    if len(words) < 2:
        return bool(words)
    return words[0] not in {"x", "y", "z"} - {each.name for each in element.properties}
