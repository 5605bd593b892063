"""Writing PNG: true colour, RGB when every pixel is opaque and RGBA otherwise."""

import struct

import numpy as np
from isal import isal_zlib
from numpy.typing import NDArray

SIGNATURE = b"\x89PNG\r\n\x1a\n"


def chunk(kind: bytes, data: bytes) -> bytes:
    check = isal_zlib.crc32(data, isal_zlib.crc32(kind))
    return b"".join([struct.pack(">I", len(data)), kind, data, struct.pack(">I", check)])


def encode(pixels: NDArray[np.uint8]) -> bytes:
    """(height, width, 4) pixels as a PNG file."""
    height, width, _ = pixels.shape
    channels = 3 if pixels[..., 3].min() == 255 else 4
    rows = np.zeros((height, 1 + width * channels), np.uint8)
    for channel in range(channels):
        rows[:, 1 + channel :: channels] = pixels[..., channel]
    header = struct.pack(">IIBBBBB", width, height, 8, 2 if channels == 3 else 6, 0, 0, 0)
    parts = [(b"IHDR", header), (b"IDAT", isal_zlib.compress(rows.data, 1)), (b"IEND", b"")]
    return SIGNATURE + b"".join(chunk(*part) for part in parts)
