"""A surface that deforms, with its lines coloured by height.

python examples/ripples.py          # writes output/ripples.gif
"""

import numpy as np

import rasterizer as rz

x, y = np.meshgrid(np.linspace(-8, 8, 48), np.linspace(-8, 8, 48))
radius = np.hypot(x, y)
pond = rz.Mesh.from_grid(x, y, np.where(radius < 8, 0.0, np.nan))  # NaN trims it to a disc.


def ripples(seconds):
    z = 3 * np.cos(1.5 * radius - 2 * np.pi * seconds) / (1 + radius / 2)
    moved = pond.with_vertices(np.stack([x, y, z], axis=-1).reshape(-1, 3))
    return rz.Object(moved, values=z.ravel(), cmap="plasma", value_range=(-2, 2))


rz.Animation(ripples, style=rz.Style.theme("dark"), frames=25, fps=25, size=(640, 360)).save(
    "output/ripples.gif"
)
