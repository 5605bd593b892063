"""Lossless WebP. An animation is stills, each in a frame chunk."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from rasterizer import limits
from rasterizer.errors import RasterizerError
from rasterizer.readers import images
from rasterizer.writers.jpeg import by_pillow
from rasterizer.writers.movie import Movie

_ANIMATED, _HAS_ALPHA, _HAS_PROFILE = 0x02, 0x10, 0x20
_NO_BLENDING = b"\x02"
_MOST_BYTES = (1 << 32) - 256  # With room for a stamp.


def encode(pixels: images.Pixels, profile: bytes | None = None, dpi: float | None = None) -> bytes:
    if max(pixels.shape[:2]) > limits.WEBP_SIDE:
        raise RasterizerError(f"WebP holds at most {limits.WEBP_SIDE:,} pixels a side: use PNG")
    options = {"lossless": True, "exact": True, "method": 1, "quality": 20}
    return by_pillow(pixels, "RGBA", "webp", icc_profile=profile, **options)


def chunk(kind: bytes, data: bytes) -> bytes:
    return b"".join([kind, struct.pack("<I", len(data)), data, bytes(len(data) % 2)])


def comment(text: bytes) -> bytes:
    """A chunk of a kind that decoders do not know. Stored frames have it under this name."""
    return chunk(b"seal", text)


def state_length(file: BinaryIO) -> None:
    """Put the length of all that has been written in the file's header."""
    length = file.tell() - 8
    file.seek(4)
    file.write(struct.pack("<I", length))


@dataclass(frozen=True)
class Webp(Movie):
    def __post_init__(self) -> None:
        self.check_fps("WebP", 90)  # Browsers show a frame of 10 ms or less for 100 ms.

    def pack(self, pixels: images.Pixels, n: int) -> bytes:
        picture = encode(pixels)[12:]  # Past the file's header is one VP8L chunk.
        place = bytes(6) + self._extent + self.ticks(n, 1000).to_bytes(3, "little")
        return chunk(b"ANMF", place + _NO_BLENDING + picture)

    def write(self, path: Path, packed: Iterator[bytes]) -> None:
        flags = _ANIMATED | _HAS_ALPHA * (not self.opaque) | _HAS_PROFILE * bool(self.profile)
        with path.open("wb") as file:
            file.write(chunk(b"RIFF", b"") + b"WEBP")
            file.write(chunk(b"VP8X", struct.pack("<I", flags) + self._extent))
            file.write(chunk(b"ICCP", self.profile) if self.profile else b"")
            file.write(chunk(b"ANIM", bytes(6)))
            for frame in packed:
                if file.tell() + len(frame) > _MOST_BYTES:
                    raise RasterizerError("WebP holds at most 4 GiB: use APNG or MP4")
                file.write(frame)
            state_length(file)

    @property
    def _extent(self) -> bytes:
        return b"".join((side - 1).to_bytes(3, "little") for side in self.size)
