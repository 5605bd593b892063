"""What slicers add to a 3MF file: names, and volumes that steer the print but are no part of it.

PrusaSlicer lists an object's volumes as ranges of its triangles. Bambu Studio and OrcaSlicer make
them components, and list those as parts. Cura marks the objects themselves.
"""

import logging
import re
from typing import NamedTuple
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

import numpy as np

from rasterizer.errors import RasterizerError
from rasterizer.readers.assemblies import Geometry

PROJECT_FILES = ("metadata/slic3r_pe_model.config", "metadata/model_settings.config")

_CURA_HELPERS = ("anti_overhang_mesh", "support_mesh", "cutting_mesh", "infill_mesh")


class Role(NamedTuple):
    printed: bool
    name: str  # Empty for an object's only printed volume, which needs no name of its own.


def project_objects(xml: bytes, source: object) -> dict[str, Element]:
    """What a project file says of each object, by its id.

    Slicers write this file by hand. They use prefixes that they never declare, as for embossed
    text, so it is parsed without namespaces; and a name may hold a bare & or <.
    """

    def escaped(value: re.Match[bytes]) -> bytes:
        return re.sub(rb"&(?!#?\w+;)", b"&amp;", value[0]).replace(b"<", b"&lt;")

    parser, builder = expat.ParserCreate(), TreeBuilder()
    parser.StartElementHandler, parser.EndElementHandler = builder.start, builder.end
    try:
        parser.Parse(re.sub(rb'="[^"]*"', escaped, xml), True)
    except expat.ExpatError as error:
        logging.getLogger("rasterizer").warning(
            "%s: its slicer's settings are damaged, so modifiers may show (%s)", source, error
        )
        return {}
    objects = builder.close().findall("object")
    for tag in objects:
        if any(map(_is_negative, tag.iterfind(".//*"))):
            raise RasterizerError(
                f"{(name_of(tag) or tag.get('id', ''))[:80]!r} has a negative volume, which only "
                "its slicer can subtract: export it from there as STL, or delete that volume"
            )
    return {tag.get("id", ""): tag for tag in objects}


def name_of(settings: Element | None) -> str:
    return "" if settings is None else _values(settings).get("name", "")


def is_helper(tag: Element) -> bool:
    """Whether an <object> says of itself that it is not to be printed."""
    notes = tag.iterfind("{*}metadatagroup/{*}metadata")
    return tag.get("type") == "other" or any(
        note.get("name", "").removeprefix("cura:") in _CURA_HELPERS
        and (note.text or "").strip().lower() in ("true", "1")
        for note in notes
    )


def roles(settings: Element | None, ids: list[str]) -> list[Role | None]:
    """The role of each of an object's components, where the project gives one."""
    if settings is None:
        return [None] * len(ids)
    parts = settings.findall("part")
    listed, found = [part.get("id") for part in parts], _roles(parts, settings)
    if listed == ids:  # One mesh may be both a part and a modifier.
        return list(found)
    by_id = dict(zip(listed, found, strict=True))
    return [by_id.get(each) for each in ids]


def printed_volumes(mesh: Geometry, settings: Element | None) -> Geometry:
    """A mesh with its volumes named. The triangles that are not printed lose their corners."""
    if settings is None or not (volumes := settings.findall("*[@firstid]")):
        return mesh
    kept, pieces = np.ones(len(mesh.sizes), bool), dict(mesh.pieces)
    for volume, role in zip(volumes, _roles(volumes, settings), strict=True):
        first, last = int(volume.attrib["firstid"]), int(volume.attrib["lastid"])
        if not role.printed:
            kept[first : last + 1] = False
        elif 0 <= first < len(kept):
            pieces[first] = (role.name,)
    return mesh._replace(
        indices=mesh.indices[kept.repeat(mesh.sizes)],
        sizes=mesh.sizes * kept,
        pieces=tuple(sorted(pieces.items())),
    )


def _roles(volumes: list[Element], settings: Element) -> list[Role]:
    printed = [
        volume.get("subtype", "normal_part") == "normal_part"
        and values.get("volume_type", "ModelPart") == "ModelPart"
        and values.get("modifier", "0") == "0"
        for volume, values in zip(volumes, map(_values, volumes), strict=True)
    ]
    named = sum(printed) > 1 or not name_of(settings)
    return [Role(p, name_of(v) * named) for p, v in zip(printed, volumes, strict=True)]


def _is_negative(volume: Element) -> bool:
    return (
        volume.get("subtype") == "negative_part"
        or _values(volume).get("volume_type") == "NegativeVolume"
    )


def _values(tag: Element) -> dict[str, str]:
    return {note.get("key", ""): note.get("value", "") for note in tag.iterfind("metadata")}
