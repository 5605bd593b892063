"""3MF, which has Z up: a zip archive of XML objects, some built from copies of others."""

import re
from collections.abc import Iterator
from functools import cache
from io import BytesIO
from pathlib import Path
from typing import BinaryIO, NamedTuple
from xml.etree.ElementTree import Element, iterparse
from zipfile import ZipFile

import numpy as np

from rasterizer import limits
from rasterizer.errors import RasterizerError
from rasterizer.jit.arrays import F64x2
from rasterizer.mesh.mesh import Mesh
from rasterizer.mesh.units import unit_named
from rasterizer.readers import slicers, threemf_meshes
from rasterizer.readers.assemblies import IDENTITY, Geometry, Instance, decoding, times
from rasterizer.readers.joining import joined
from rasterizer.readers.threemf_package import Package, part_name

_PATH = "{http://schemas.microsoft.com/3dmanufacturing/production/2015/06}path"
_UNDERSTOOD = re.compile(r"/(production|material|beamlattice|slice|trianglesets)/")

_Key = tuple[str, str]  # An object is known by its file in the archive and its id there.


class _Object(NamedTuple):
    name: str
    geometries: list[Geometry]
    components: list[tuple[_Key, F64x2]]  # Each with its `parent_from_local`.
    helper: bool  # It only steers a slicer.
    settings: Element | None  # What a slicer's project says of it.


def read(file: BinaryIO, path: Path | None) -> Mesh:
    with decoding("3MF"), ZipFile(file) as archive:
        package = Package(archive)
        root = package.root()
        project: dict[str, Element] = {}
        for name in filter(package.parts.__contains__, slicers.PROJECT_FILES):
            with package.reading(name) as xml:
                project |= slicers.project_objects(xml, path or "3MF")
        objects: dict[_Key, _Object] = {}
        for name in (name for name in package.parts if name == root or name.endswith(".model")):
            with package.reading(name) as xml:
                model, plain = threemf_meshes.parsed(xml)
                objects.update(_objects(model, plain, name, project if name == root else {}))
            if name == root:
                unit = model.get("unit", "millimeter")
                _check_extensions(model, xml)
        if (build := objects.get((root, ""))) is None:
            raise RasterizerError("it has no build, so there is nothing to draw")
        limits.check_instances(_count_copies(build, objects))
        return joined(list(_placed(build, objects, IDENTITY, ())), up="z", unit=unit_named(unit))


def _check_extensions(model: Element, xml: bytes) -> None:
    if not (required := model.get("requiredextensions", "").split()):
        return
    for event, declared in iterparse(BytesIO(xml), ("start-ns", "start")):
        if event == "start":  # Of <model>, whose prefixes have all been told.
            return
        prefix, namespace = declared
        if prefix in required and not _UNDERSTOOD.search(namespace):
            raise RasterizerError(
                f"it requires the extension {namespace[:200]!r}, "
                "which is not supported: export it as STL"
            )


def _objects(
    model: Element, plain: threemf_meshes.Plain, part: str, project: dict[str, Element]
) -> Iterator[tuple[_Key, _Object]]:
    """The objects in one file of the archive. Its build is one with no id."""
    for tag in (*model.iterfind("{*}resources/{*}object"), *model.iterfind("{*}build")):
        settings = project.get(tag.get("id", ""))
        meshes = (threemf_meshes.geometry(mesh, plain) for mesh in tag.iterfind("{*}mesh"))
        yield (
            (part, tag.get("id", "")),
            _Object(
                slicers.name_of(settings) or tag.get("name", ""),
                [slicers.printed_volumes(mesh, settings) for mesh in meshes],
                [_component(copy, part) for copy in tag.iterfind(".//*[@objectid]")],
                slicers.is_helper(tag),
                settings,
            ),
        )


def _component(tag: Element, part: str) -> tuple[_Key, F64x2]:
    parent_from_local = np.identity(4)
    if numbers := tag.get("transform", "").split():
        if len(numbers) != 12:
            raise ValueError(f"a transform must be 12 numbers, not {len(numbers)}")
        parent_from_local[:3] = threemf_meshes.numbers(numbers).reshape(4, 3).T
    return (part_name(tag.get(_PATH, part)), tag.attrib["objectid"]), parent_from_local


def _count_copies(build: _Object, objects: dict[_Key, _Object]) -> int:
    """How many objects without components the build places, counted without placing any."""

    @cache
    def count(key: _Key) -> int:
        if key not in objects:
            raise RasterizerError(f"it refers to object {key[1]!r} of {key[0]!r}, which is missing")
        return sum(count(child) for child, _ in objects[key].components) or 1

    try:
        return sum(count(key) for key, _ in build.components)
    except RecursionError:
        raise RasterizerError("an object contains itself") from None


def _placed(
    parent: _Object, objects: dict[_Key, _Object], world_from_parent: F64x2, names: tuple[str, ...]
) -> Iterator[Instance]:
    """The geometry below an object. What has no name takes that of its assembly, or its id."""
    roles = slicers.roles(parent.settings, [key[1] for key, _ in parent.components])
    for (key, parent_from_local), role in zip(parent.components, roles, strict=True):
        child = objects[key]
        if child.helper or (role and not role.printed):
            continue
        matrix = times(world_from_parent, parent_from_local)
        if role:
            own = tuple(filter(None, (*names, role.name)))
        else:
            own = (child.name,) if child.name else names
        yield from (Instance(own or (key[1],), geometry, matrix) for geometry in child.geometries)
        yield from _placed(child, objects, matrix, own)
