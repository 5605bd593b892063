"""Every public name, as `import rasterizer as rz` offers it."""

from rasterizer.errors import RasterizerError
from rasterizer.pipeline.frame import Frame

__all__ = [
    "Frame",
    "RasterizerError",
]
