"""What each pixel sees: a mask, and its depth, object and face."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from rasterizer import files, limits
from rasterizer import threads as threading
from rasterizer.camera.view import AnyCamera, camera_for
from rasterizer.drawing.solids import ties_for
from rasterizer.errors import RasterizerError
from rasterizer.limits import DEFAULT_SIZE, Size
from rasterizer.pipeline.subjects import Drawable, scene_of
from rasterizer.projection.facets import facets_of, triangle_faces, triangle_objects
from rasterizer.projection.screen import Screen
from rasterizer.raster.sampling import sampled

_DEEPEST = 1e36  # Depths are float32, which must hold them with digits to spare at both ends.


@dataclass(frozen=True, eq=False, repr=False)
class Buffers:
    """(height, width) arrays of the nearest face at each pixel's centre. `buffers` makes them.

    mask: whether there is one.
    depth: how far along the view from the eye it is, in the world's units; or inf.
    object: its object's place in `Scene.objects`; or -1.
    face: its number in its mesh, as first given; or -1.
    """

    mask: NDArray[np.bool_]
    depth: NDArray[np.float32]
    object: NDArray[np.int32]
    face: NDArray[np.int32]

    @property
    def size(self) -> Size:
        """(width, height)"""
        return self.mask.shape[1], self.mask.shape[0]

    def encode(self) -> bytes:
        """The bytes of a compressed .npz file, which `numpy.load` reads."""
        from rasterizer.writers import npz

        return npz.encode(vars(self))

    def save(self, path: files.PathLike) -> Path:
        """Write a .npz file, and return the path."""
        if files.extension(path) != ".npz":
            raise RasterizerError("the name must end in .npz", path)
        files.write_bytes(path, self.encode())
        return Path(path)

    def __repr__(self) -> str:
        return "<Buffers {}x{}>".format(*self.size)


def buffers(
    subject: Drawable,
    camera: AnyCamera = None,
    *,
    size: Size = DEFAULT_SIZE,
    threads: int | None = None,
) -> Buffers:
    """Find the nearest face at each pixel's centre. With no camera, the subject is framed whole."""
    scene, size, threads = scene_of(subject), limits.check_size(size), threading.count(threads)
    projection = camera_for(camera, scene, size).projection(size, scene.bounding_box)
    if (
        0 < (reach := abs(scene.bounding_box - projection.origin).max()) < 1 / _DEEPEST
        or reach > _DEEPEST
    ):
        raise RasterizerError(f"depths of about {reach:.0e} do not fit a buffer: scale the scene")
    facets = facets_of(scene.packing, Screen(scene, (), projection, 1.0, threads))
    sources = triangle_objects(scene.packing), triangle_faces(scene.packing)
    ties = ties_for(scene, projection)
    return Buffers(*sampled(facets, *sources, projection, ties, size, threads))
