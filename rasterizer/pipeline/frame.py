"""A finished picture."""

from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Union

import numpy as np
from numpy.typing import NDArray

from rasterizer import checks, files
from rasterizer.limits import Size
from rasterizer.readers import images
from rasterizer.writers.table import RASTERS, format_named, format_of

if TYPE_CHECKING:
    from PIL import Image


@dataclass(frozen=True, eq=False, repr=False)
class Frame:
    """A picture. `pixels` is (height, width, 4) uint8 with straight alpha.

    An array of that form is kept, not copied. A grey or RGB array, a Pillow image or the path of
    an image file is converted, and its ICC colour `profile` goes into the files that are written.
    So does `dpi`, the resolution of a page.
    """

    pixels: images.Pixels
    _: KW_ONLY
    profile: bytes | None = None
    dpi: float | None = None

    def __post_init__(self) -> None:
        pixels = images.pixels_of(self.pixels)
        checks.settle(self, profile=self.profile or images.profile_of(self.pixels), pixels=pixels)

    @classmethod
    def _drawn(cls, pixels: images.Pixels, profile: bytes | None, dpi: float | None) -> "Frame":
        """Of our own pixels, which need no checking."""
        checks.settle(frame := object.__new__(cls), pixels=pixels, profile=profile, dpi=dpi)
        return frame

    @property
    def size(self) -> Size:
        """(width, height)"""
        return self.pixels.shape[1], self.pixels.shape[0]

    @property
    def image(self) -> "Image.Image":
        """The picture as a Pillow image."""
        image = images.to_image(self.pixels)
        if self.profile:
            image.info["icc_profile"] = self.profile
        return image

    def encode(self, format: str = "png") -> bytes:
        """The bytes of a "png", "jpeg", "webp" or "txt" file."""
        writer = format_named(format, RASTERS).writer
        data: bytes = writer.encode(self.pixels, self.profile, self.dpi)
        return data

    def save(self, path: files.PathLike) -> Path:
        """Write the picture in the format that the extension names, and return the path."""
        files.write_bytes(path, self.encode(format_of(path, RASTERS).extensions[0]))
        return Path(path)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.pixels, dtype, copy=copy)

    def _repr_png_(self) -> bytes:
        return self.encode()

    def __repr__(self) -> str:
        return "<Frame {}x{}>".format(*self.size)


Picture = Union[files.PathLike, Frame, images.Pixels, "Image.Image"]
