"""Meshes from objects in memory."""

from rasterizer.errors import RasterizerError
from rasterizer.mesh.mesh import Mesh


def convert(source: object) -> Mesh:
    if isinstance(source, Mesh):
        return source
    raise RasterizerError(f"a model must be a str or a Path, not {type(source).__name__}")
