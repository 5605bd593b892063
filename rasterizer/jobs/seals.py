"""A note at the end of a picture that says what it was made from.

It is written with the picture, so no kill can part the two, and no other file is needed. Its
checksum covers the picture and the file's name: a file that was edited, cut short or renamed has
no seal, and so is neither kept by a resumed run nor ever deleted.
"""

import os
import re
import struct
from contextlib import suppress
from pathlib import Path

from isal.isal_zlib import crc32

from rasterizer.formats import png, webp

_NOTE = re.compile(rb"rasterizer ([0-9a-f]{32}) [0-9a-f]{8}")
# How many bytes end a file of each format, and stay after the note.
_ENDS = {"png": 12, "jpeg": 2, "webp": 0, "svg": 0}


def sealed(data: bytes, format: str, digest: str, path: Path) -> bytes:
    """The picture with its note, in a place that the format sets aside for such text."""
    cut = len(data) - _ENDS[format]
    # The first 8 bytes are left out, as WebP keeps the file's length there.
    check = crc32(memoryview(data)[8:cut], crc32(os.fsencode(path.name)))
    note = _wrapped(b"rasterizer %s %08x" % (digest.encode(), check), format)
    start = b"RIFF" + struct.pack("<I", len(data) + len(note) - 8) if format == "webp" else data[:8]
    return b"".join([start, data[8:cut], note, data[cut:]])


def digest_in(path: Path, format: str) -> str | None:
    """The digest that a file was sealed with, if it is still just as it was written."""
    try:
        data = path.read_bytes() if path.is_file() else b""
    except OSError:
        return None
    if not (found := _NOTE.search(data[-100:])):
        return None
    cut, digest = len(data) - _ENDS[format], found[1].decode()
    plain = data[: cut - len(_wrapped(found[0], format))] + data[cut:]
    return digest if sealed(plain, format, digest, path) == data else None


def remove_if_sealed(path: Path, format: str) -> bool:
    """Delete a picture if it is provably one of ours, and say whether it is gone."""
    with suppress(OSError):
        if digest_in(path, format):
            path.unlink()
            return True
    return False


def _wrapped(text: bytes, format: str) -> bytes:
    if format == "png":
        return png.chunk(b"tEXt", b"Source\0" + text)
    if format == "jpeg":
        return b"\xff\xfe" + struct.pack(">H", len(text) + 2) + text
    if format == "webp":
        return webp.chunk(b"seal", text)
    return b"<!-- %s -->\n" % text
