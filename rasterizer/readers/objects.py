"""Meshes from other libraries' objects, which are known by their attributes and never imported."""

import re
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from rasterizer.errors import RasterizerError
from rasterizer.jit.arrays import F64x2
from rasterizer.mesh import inputs
from rasterizer.mesh.mesh import Mesh
from rasterizer.mesh.topology import ranges
from rasterizer.mesh.units import unit_named
from rasterizer.readers import cells
from rasterizer.readers.assemblies import Geometry, Instance, Run
from rasterizer.readers.elements import strip_triangles
from rasterizer.readers.joining import joined
from rasterizer.readers.kinds import FACE, LINE, POINTS

# VTK's cell types: those of any size, then the shapes of the others, of every order.
_VTK_ELEMENTS = {1: POINTS, 2: POINTS, 3: LINE, 4: LINE, 5: FACE, 7: FACE, 9: FACE}
_VTK_STRIP, _VTK_POLYHEDRON = 6, 42
_VTK_SHAPES = {
    "line": (21, 35, 68, 75),
    "triangle": (22, 34, 69, 76),
    "quad": (23, 28, 30, 70, 77),
    "pixel": (8,),
    "tetra": (10, 24, 71, 78),
    "voxel": (11,),
    "hexahedron": (12, 25, 29, 33, 72, 79),
    "wedge": (13, 26, 31, 32, 73, 80),
    "pyramid": (14, 27, 37, 74, 81),
    "penta_prism": (15,),
    "hexa_prism": (16,),
}
_VTK_NAMES = {number: shape for shape, numbers in _VTK_SHAPES.items() for number in numbers}
_MESHIO_NAMES = {"curve": "line", "quadrilateral": "quad", "tetrahedron": "tetra"}

Parts = Iterator[Instance]


def convert(source: Any) -> Mesh:
    if isinstance(source, Mesh):
        return source
    traits: dict[str, Any] = {}
    try:
        parts = [part for part in _parts(source, traits) if len(part.geometry.indices)]
    except RasterizerError:
        raise
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise RasterizerError(f"cannot read this {type(source).__name__}: {error}") from error
    if not parts:
        return Mesh([])
    return joined(parts, **traits)


def _parts(source: Any, traits: dict[str, Any]) -> Parts:
    """The geometry of an object. What else it tells of the mesh is added to `traits`."""
    for attributes, adapter in _ADAPTERS:
        # Asking the class first spares a property from doing its work.
        if all(hasattr(type(source), name) or hasattr(source, name) for name in attributes):
            return adapter(source, traits)
    raise RasterizerError(
        "a model must be a str or a Path, an open file, or an object of trimesh, PyVista, meshio, "
        f"build123d or CadQuery, not {type(source).__name__}"
    )


def _points(values: Any) -> F64x2:
    """Rows of x, y and z. Those of a plane mesh have no z."""
    array = inputs.numbers("points", values, "(n, 3) or (n, 2)", (3,), (2,))
    return np.pad(array.astype(np.float64), ((0, 0), (0, 3 - array.shape[1])))


def _trimesh_scene(scene: Any, traits: dict[str, Any]) -> Parts:
    _note_unit(scene, traits)
    members = {name: list(_parts(each, {})) for name, each in scene.geometry.items()}
    for node in scene.graph.nodes_geometry:
        matrix, name = scene.graph[node]
        for part in members.get(name, ()):
            yield Instance((str(node),), part.geometry, np.array(matrix, np.float64))


def _trimesh(source: Any, traits: dict[str, Any]) -> Parts:
    """A mesh or a cloud of points."""
    _note_unit(source, traits)
    vertices, visual = _points(source.vertices), getattr(source, "visual", None)
    if getattr(visual, "kind", None) == "vertex":
        colors = visual.vertex_colors  # type: ignore[union-attr]
        if np.ndim(colors) == 2 and len(colors) == len(vertices):
            traits["colors"] = inputs.colors(colors, len(vertices))
    corners, starts = inputs.polygons(getattr(source, "faces", None))
    runs = [Run(corners, FACE, np.diff(starts))] if len(corners) else []
    yield Instance((), cells.geometry(vertices, runs, ()))


def _trimesh_path(path: Any, traits: dict[str, Any]) -> Parts:
    _note_unit(path, traits)
    points, runs = [_points(path.vertices)], []
    count = len(points[0])
    for entity in path.entities:
        if type(entity).__name__ == "Line":
            runs.append(Run(np.asarray(entity.points)[None], LINE))
        elif type(entity).__name__ != "Text":  # An arc or a spline.
            points.append(_points(entity.discrete(path.vertices, scale=path.scale)))
            runs.append(Run(np.arange(count, count := count + len(points[-1]))[None], LINE))
    yield Instance((), Geometry.of(np.concatenate(points), runs))


def _note_unit(source: Any, traits: dict[str, Any]) -> None:
    if isinstance(name := getattr(source, "units", None), str):
        traits["unit"] = unit_named(name)


def _pyvista_blocks(blocks: Any, traits: dict[str, Any]) -> Parts:
    for name, block in zip(blocks.keys(), blocks, strict=True):
        for part in () if block is None else _parts(block, {}):
            yield part._replace(names=part.names or (name or "",))


def _pyvista(source: Any, traits: dict[str, Any]) -> Parts:
    grid = source.cast_to_unstructured_grid()
    runs, blocks = [], []
    if grid.n_cells:
        types, nodes = np.asarray(grid.celltypes), np.asarray(grid.cell_connectivity)
        offsets = np.asarray(grid.cell_offsets if hasattr(grid, "cell_offsets") else grid.offset)
        starts, sizes = offsets[:-1].astype(np.int32), np.diff(offsets).astype(np.int32)
        kinds = np.array([_VTK_ELEMENTS.get(number, 0) for number in range(256)])[types]
        for kind in FACE, LINE, POINTS:
            if (own := kinds == kind).any():
                runs.append(Run(nodes[ranges(starts[own], sizes[own])], kind, sizes[own]))
        for number in np.unique(types[(kinds == 0) & (sizes > 0)]).tolist():
            own = types == number
            if number == _VTK_STRIP:
                strips = nodes[ranges(starts[own], sizes[own])]
                runs.append(Run(strip_triangles(strips, sizes[own]), FACE))
            else:
                shape = "polyhedron" if number == _VTK_POLYHEDRON else f"{number} of VTK"
                rows = nodes[starts[own, None] + np.arange(sizes[own].min())]
                blocks.append((_VTK_NAMES.get(number, shape), rows))
    yield Instance((), cells.geometry(_points(grid.points), runs, blocks))


def _meshio(source: Any, traits: dict[str, Any]) -> Parts:
    def shape(name: str) -> str:  # Such as "tetra10" or "VTK_LAGRANGE_TETRAHEDRON".
        name = re.sub(r"\Avtk_[a-z]+_", "", name.lower()).rstrip("0123456789")
        return _MESHIO_NAMES.get(name, name)

    blocks = [(shape(block.type), block.data) for block in source.cells if len(block.data)]
    yield Instance((), cells.geometry(_points(source.points), [], blocks))


def _solid(source: Any, traits: dict[str, Any]) -> Parts:
    from rasterizer.readers.cad_objects import parts_of

    traits.update(up="z", unit="mm")
    return parts_of(source)


# The first row whose attributes an object has takes it.
_ADAPTERS: tuple[tuple[tuple[str, ...], Callable[[Any, dict[str, Any]], Parts]], ...] = (
    (("wrapped", "faces"), _solid),  # A shape of build123d or CadQuery.
    (("ShapeType", "TShape"), _solid),  # One of OpenCascade's own.
    (("vals", "plane"), _solid),  # CadQuery's Workplane,
    (("toCompound", "children"), _solid),  # its Assembly,
    (("finalize", "faces"), _solid),  # and its Sketch.
    (("_obj", "faces"), _solid),  # A builder of build123d.
    (("sort_by", "faces"), _solid),  # Its ShapeList.
    (("cast_to_unstructured_grid",), _pyvista),
    (("n_blocks", "keys"), _pyvista_blocks),
    (("points", "cells"), _meshio),
    (("graph", "geometry"), _trimesh_scene),
    (("entities", "vertices"), _trimesh_path),
    (("vertices",), _trimesh),
)
