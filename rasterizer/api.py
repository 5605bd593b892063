"""Every public name, as `import rasterizer as rz` offers it."""

from rasterizer.errors import RasterizerError

__all__ = [
    "RasterizerError",
]
