"""The objects that a scene file's tables, or a list of models, describe."""

import os
from dataclasses import replace
from pathlib import Path

import numpy as np

from rasterizer import checks, limits
from rasterizer import transform as tf
from rasterizer.config.settings import Settings, picked
from rasterizer.errors import RasterizerError, check_choice
from rasterizer.jobs.parts import selected
from rasterizer.mesh import shapes
from rasterizer.mesh.mesh import Mesh
from rasterizer.readers.load import load, locate
from rasterizer.scene.object import Object
from rasterizer.scene.scene import colored

# Each way to give an object's mesh, with the keys that only it takes.
_SOURCES = {
    "model": "parts color_by",
    "box": "size",
    "grid": "size step up level",
    "axes": "length",
    "segments": "",
    "vertices": "faces edges",
}
_PLACING = "name color width position rotation scale velocity spin"


class Builder:
    """Makes objects. A model is read once, and equal shapes share a mesh."""

    def __init__(self) -> None:
        self.files: dict[str, Path] = {}
        self._meshes: dict[object, Mesh] = {}
        self._pieces: dict[tuple[Mesh, str], tuple[Object, ...]] = {}
        self._vertices = self._corners = 0

    def objects(self, table: Settings) -> list[Object]:
        """The object of one table; or, with `color_by`, one for each part or material."""
        whole = Object(self._mesh(table), **picked(table, _PLACING))
        self._vertices += len(whole.mesh.vertices)
        self._corners += whole.mesh.corners.size + whole.mesh.lines.size
        limits.check_counts(self._vertices, self._corners)
        if "color_by" not in table:
            return [whole]
        check_choice("color_by", table["color_by"], ("part", "material"))
        if (key := (whole.mesh, table["color_by"])) not in self._pieces:
            self._pieces[key] = colored(key[0], by=key[1]).objects
        if len(self._pieces[key]) > 1 and any(whole.spin):
            raise RasterizerError("spin cannot be used with color_by: use a turntable instead")
        return [_carried(piece, whole) for piece in self._pieces[key]]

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
                self._meshes[key] = selected(self._meshes[real], parts)
            except RasterizerError as error:
                raise RasterizerError(error.cause, name) from None
        return self._meshes[key]


def _carried(piece: Object, whole: Object) -> Object:
    """A piece placed as the whole is. Each turns about its own centre, so the piece is moved to
    where the whole's turn and scale take that centre."""
    low, high = piece.mesh.bounds - whole.mesh.bounds
    offset = checks.vector("offset", (low + high) / 2)
    stretched = checks.vector("scale", np.multiply(offset, whole.scale))
    rows = tf.rotation_matrices(np.array([whole.rotation]))[0].tolist()
    shift = tf.subtract(checks.vector("", [tf.dot(row, stretched) for row in rows]), offset)
    return replace(
        whole,
        mesh=piece.mesh,
        name="/".join(name for name in (whole.name, piece.name) if name) or None,
        color=piece.color or whole.color,
        position=tf.add(checks.vector("", whole.position), shift),
    )
