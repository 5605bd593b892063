"""GIF with one palette and no dithering, so that a colour is the same in every frame."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from rasterizer.readers import images
from rasterizer.writers import palette
from rasterizer.writers.movie import Movie

_FULL_PALETTE = 0xF7
_LOOP_FOREVER = b"!\xff\x0bNETSCAPE2.0\x03\x01\0\0\0"
_LEAVE, _ERASE = 1, 2


@dataclass(frozen=True)
class Gif(Movie):
    """`colors` is a palette from `palette.choose`."""

    colors: bytes = b""

    def __post_init__(self) -> None:
        self.check_fps("GIF", 50)  # Browsers show a frame of 10 ms for 100 ms.

    def pack(self, pixels: images.Pixels, n: int) -> bytes:
        from PIL import GifImagePlugin

        options = {"duration": 10 * self.ticks(n, 100), "disposal": _LEAVE}
        if not self.opaque:
            options |= {"disposal": _ERASE, "transparency": palette.CLEAR}
        image = images.to_image(palette.indexed(pixels, self.colors))
        parts = GifImagePlugin.getdata(image, (0, 0), **options)
        data = b"".join(parts)
        parts.clear()  # Pillow keeps the list in a class, which only the collector would free.
        return data

    def write(self, path: Path, packed: Iterator[bytes]) -> None:
        background = 0 if self.opaque else palette.CLEAR
        with path.open("wb") as file:
            file.write(b"GIF89a" + struct.pack("<HHBBx", *self.size, _FULL_PALETTE, background))
            file.write(self.colors.ljust(3 * 256, b"\0") + _LOOP_FOREVER)
            file.writelines(packed)
            file.write(b";")
