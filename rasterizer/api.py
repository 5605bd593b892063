"""Every public name, as `import rasterizer as rz` offers it."""

from rasterizer.errors import RasterizerError
from rasterizer.formats.load import load
from rasterizer.model.mesh import Mesh
from rasterizer.pipeline.frame import Frame

__all__ = [
    "Frame",
    "Mesh",
    "RasterizerError",
    "load",
]
