"""The objects that a scene file's tables, or a list of models, describe."""

import os
from collections.abc import Hashable
from pathlib import Path

from rasterizer import limits
from rasterizer.config.conflicts import Settings, needs, picked, picked_for
from rasterizer.errors import RasterizerError, check_choice
from rasterizer.mesh import shapes
from rasterizer.mesh.mesh import Mesh
from rasterizer.readers.load import load, locate
from rasterizer.scene.object import Object

# Each way to give an object's mesh, with the keys that only it takes.
_SOURCES = {
    "model": "parts color_by",
    "box": "size",
    "grid": "size step up level",
    "axes": "length",
    "segments": "",
    "vertices": "faces edges",
}


class Builder:
    """Makes objects. A model is read once, and equal shapes share a mesh."""

    def __init__(self) -> None:
        self.files: dict[str, Path] = {}
        self._meshes: dict[Hashable, Mesh] = {}
        self._vertices = self._corners = 0

    def build(self, table: Settings) -> Object:
        own = picked_for(Object, table)
        if not picked(own, "values edge_values"):
            needs(own, "cmap value_range", "values")
        # Kinds of line are the object's, and pairs of vertices the mesh's.
        if isinstance(own.get("edges"), str):
            table = {name: value for name, value in table.items() if name != "edges"}
        else:
            own.pop("edges", None)
        whole = Object(self._mesh(table), **own)
        self._vertices += len(whole.mesh.vertices)
        self._corners += whole.mesh.corners.size + whole.mesh.lines.size
        limits.check_counts(self._vertices, self._corners)
        return whole

    def _mesh(self, table: Settings) -> Mesh:
        given = list(picked(table, "model shape segments vertices"))
        if len(given) != 1:
            found = f", not {' and '.join(given)}" if given else ""
            raise RasterizerError(f"give one of model, shape, segments or vertices{found}")
        if (source := given[0]) == "shape":
            check_choice("shape", source := table["shape"], ("box", "grid", "axes"))
        for key in picked(table, " ".join(_SOURCES.values())):
            if key not in _SOURCES[source].split():
                takers = (name for name, keys in _SOURCES.items() if key in keys.split())
                raise RasterizerError(f"{key} goes with {' or '.join(takers)}, not with {source}")
        if source == "segments":
            return Mesh.from_segments(table["segments"])
        if source == "vertices":
            return Mesh(**picked(table, "vertices faces edges"))
        if source == "model":
            return self._model(table["model"], table.get("parts"))
        options = picked(table, _SOURCES[source])
        if (key := repr((source, options))) not in self._meshes:
            self._meshes[key] = getattr(shapes, source)(**options)
        return self._meshes[key]

    def _model(self, name: str, parts: list[str] | None) -> Mesh:
        if (real := os.path.realpath(locate(name))) not in self._meshes:
            self._meshes[real], self.files[real] = load(name), locate(name)
        if parts is None:
            return self._meshes[real]
        if (key := (real, *parts)) not in self._meshes:
            try:
                self._meshes[key] = self._meshes[real].select(*parts)
            except RasterizerError as error:
                raise RasterizerError(error.cause, name) from None
        return self._meshes[key]
