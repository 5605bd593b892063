"""Writing PNG: true colour, RGB when every pixel is opaque and RGBA otherwise.

Two compressors share the work. isal is three times as fast as zlib-ng on a busy picture, but on
a sparse one it gains little time and its file can be four times the size. A sample decides.
"""

import struct
from typing import Any

import numpy as np
from numpy.typing import NDArray
from zlib_ng import zlib_ng

from rasterizer.writers.png_filters import BLOCK, filter_rows

try:
    from isal import isal_zlib
except ImportError:  # It has no wheel for some machines.
    isal_zlib = None  # type: ignore[assignment]

SIGNATURE = b"\x89PNG\r\n\x1a\n"

# A strip of this many bytes is still in the CPU's cache when it is compressed.
_STRIP = 1 << 19


def chunk(kind: bytes, data: bytes) -> bytes:
    check = zlib_ng.crc32(data, zlib_ng.crc32(kind))
    return b"".join([struct.pack(">I", len(data)), kind, data, struct.pack(">I", check)])


def comment(text: bytes) -> bytes:
    return chunk(b"tEXt", b"Source\0" + text)


def encode(
    pixels: NDArray[np.uint8], profile: bytes | None = None, dpi: float | None = None
) -> bytes:
    """C-contiguous (height, width, 4) pixels as a PNG file."""
    height, width, _ = pixels.shape
    channels = 3 if is_opaque(pixels) else 4
    data = chunk(b"IDAT", compressed(pixels, channels))
    if dpi:  # As pixels to the metre.
        data = chunk(b"pHYs", struct.pack(">IIB", *[round(dpi / 0.0254)] * 2, 1)) + data
    return b"".join([header((width, height), channels, profile), data, chunk(b"IEND", b"")])


def header(size: tuple[int, int], channels: int, profile: bytes | None = None) -> bytes:
    """How a PNG with 3 or 4 channels starts, with its ICC colour profile if it has one."""
    start = SIGNATURE + chunk(b"IHDR", struct.pack(">IIBB3x", *size, 8, 2 if channels == 3 else 6))
    return (
        start + chunk(b"iCCP", b"ICC profile\0\0" + zlib_ng.compress(profile)) if profile else start
    )


def is_opaque(pixels: NDArray[np.uint8]) -> bool:
    return bool(pixels.view("<u4").min() >> 24 == 255)


def compressed(pixels: NDArray[np.uint8], channels: int) -> bytes:
    """The image data of a PNG with 3 or 4 channels."""
    height, width, _ = pixels.shape
    flat, size = pixels.reshape(-1), 1 + width * channels
    step = max(_STRIP // size, 4)
    strip = np.empty(min(step, height) * size + BLOCK, np.uint8)
    costs = np.zeros(4 * BLOCK, np.uint32)

    def rows(first: int, count: int) -> memoryview:
        last, lines = min(first + count, height), np.zeros(2 * (size + 2 * BLOCK), np.uint8)
        filter_rows(flat, width, channels, first, last, lines, costs, strip)
        return strip.data[: (last - first) * size]

    sample = b"".join(bytes(rows(height * part // 16, 4)) for part in range(1, 16, 2))
    packer = _packer(sample)
    pieces = [packer.compress(rows(first, step)) for first in range(0, height, step)]
    return b"".join([*pieces, packer.flush()])


def _packer(sample: bytes) -> Any:
    """The faster of two compressors, unless it leaves these rows a tenth larger."""
    size = len(zlib_ng.compress(sample, 3))
    busy = size * 20 > len(sample)
    if isal_zlib and busy and len(isal_zlib.compress(sample, 2)) < size * 1.1:
        return isal_zlib.compressobj(2)
    # Crisp lines repeat themselves at length, which only a deeper search finds.
    deeper = size * 40 < len(sample) and size > len(zlib_ng.compress(sample, 6)) * 1.1
    return zlib_ng.compressobj(6 if deeper else 3)
