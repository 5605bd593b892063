"""Animated PNG: whole frames, with every pixel kept."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from rasterizer.readers.images import Pixels
from rasterizer.writers import png
from rasterizer.writers.movie import Movie

comment = png.comment


@dataclass(frozen=True)
class Apng(Movie):
    def __post_init__(self) -> None:
        self.check_fps("APNG", 1000)

    def pack(self, pixels: Pixels, n: int) -> bytes:
        # Frame controls and frame data share one count; the first frame's data has no number.
        number, data = max(2 * n - 1, 0), png.compressed(pixels, 3 if self.opaque else 4)
        delay = self.rate.denominator, self.rate.numerator
        control = png.chunk(b"fcTL", struct.pack(">III8xHH2x", number, *self.size, *delay))
        if n == 0:
            return control + png.chunk(b"IDAT", data)
        return control + png.chunk(b"fdAT", struct.pack(">I", number + 1) + data)

    def write(self, path: Path, packed: Iterator[bytes]) -> None:
        with path.open("wb") as file:
            file.write(png.header(self.size, 3 if self.opaque else 4, self.profile))
            file.write(png.chunk(b"acTL", struct.pack(">II", self.count, 0)))
            file.writelines(packed)
            file.write(png.chunk(b"IEND", b""))
