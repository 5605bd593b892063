"""A finished picture."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Union

from rasterizer import checks, files
from rasterizer.limits import Size
from rasterizer.readers import images
from rasterizer.writers import stills

if TYPE_CHECKING:
    from PIL import Image


@dataclass(frozen=True, eq=False, repr=False)
class Frame:
    """A picture. `pixels` is (height, width, 4) uint8 with straight alpha.

    An array of that form is kept, not copied. A grey or RGB array, a Pillow image or the path of
    an image file is converted.
    """

    pixels: images.Pixels

    def __post_init__(self) -> None:
        checks.settle(self, pixels=images.pixels_of(self.pixels))

    @property
    def size(self) -> Size:
        """(width, height)"""
        return self.pixels.shape[1], self.pixels.shape[0]

    @property
    def image(self) -> "Image.Image":
        """The picture as a Pillow image."""
        return images.to_image(self.pixels)

    def encode(self, format: str = "png") -> bytes:
        """The bytes of a "png", "jpeg" or "webp" file."""
        return stills.encode(self.pixels, format)

    def save(self, path: files.PathLike) -> Path:
        """Write the picture in the format that the extension names, and return the path."""
        files.write_bytes(path, self.encode(stills.format_of(path)))
        return Path(path)

    def _repr_png_(self) -> bytes:
        return self.encode()

    def __repr__(self) -> str:
        return "<Frame {}x{}>".format(*self.size)


Picture = Union[files.PathLike, Frame, images.Pixels, "Image.Image"]
