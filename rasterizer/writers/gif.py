"""GIF with one palette and no dithering, so that a colour is the same in every frame."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from rasterizer.color import RGBA, rgba
from rasterizer.errors import RasterizerError
from rasterizer.readers import images
from rasterizer.scene.style import Style
from rasterizer.writers import palette
from rasterizer.writers.movie import Movie, Survey

_FULL_PALETTE = 0xF7
_LOOP_FOREVER = b"!\xff\x0bNETSCAPE2.0\x03\x01\0\0\0"
_LEAVE, _ERASE = 1, 2


def comment(text: bytes) -> bytes:
    return b"!\xfe" + bytes([len(text)]) + text + b"\0"


@dataclass(frozen=True)
class Gif(Movie):
    """`colors` is a palette from `palette.choose`."""

    colors: bytes = b""

    def __post_init__(self) -> None:
        self.check_fps("GIF", 50)  # Browsers show a frame of 10 ms for 100 ms.

    def suited(self, style: Style, over: bool) -> Style:
        """Soft edges cannot be transparent in a GIF: cut off, they would fray and crawl."""
        if self.opaque:
            return style
        if not over and rgba(style.background)[3]:
            raise RasterizerError(
                "a GIF's background is solid or clear: for this, use APNG or WebP"
            )
        return replace(style, antialias=False)

    def prepared(self, background: RGBA, survey: Survey) -> "Gif":
        found = survey(lambda pens, pixels: (pens, palette.sample(pixels, background)))
        pens, samples = [pen for some, _ in found for pen in some], [one for _, one in found]
        return replace(self, colors=palette.choose(background, pens, samples, self.opaque))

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
