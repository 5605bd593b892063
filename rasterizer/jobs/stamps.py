"""A note at the end of a picture that says what it was made from.

It is written with the picture, so no kill can part the two, and no other file is needed. Its
checksum covers the picture, its name and its series: a file that was edited, cut short, renamed
or made by another job has no seal, and so is neither kept by a resumed run nor ever deleted.
"""

import os
import re
import struct
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from zlib_ng.zlib_ng import crc32

from rasterizer import files
from rasterizer.writers import png, webp

_NOTE = re.compile(rb"rasterizer ([0-9a-f]{32}) [0-9a-f]{8}")
# How many bytes end a file of each format, and stay after the note.
_ENDS = {"png": 12, "jpeg": 2, "webp": 0, "svg": 0}


class Stamp(NamedTuple):
    """The seal of one `series` of numbered frames, or with none, of a batch's pictures."""

    format: str
    series: str = ""

    def write(self, path: Path, data: bytes, digest: str) -> None:
        files.write_bytes(path, self._sealed(path, data, digest))

    def digest_in(self, path: Path) -> str | None:
        """The digest that a file was sealed with, if it is still just as it was written."""
        try:
            data = path.read_bytes() if path.is_file() else b""
        except OSError:
            return None
        if not (found := _NOTE.search(data[-100:])):
            return None
        cut, digest = len(data) - _ENDS[self.format], found[1].decode()
        plain = data[: cut - len(self._wrapped(found[0]))] + data[cut:]
        return digest if self._sealed(path, plain, digest) == data else None

    def remove(self, path: Path) -> bool:
        """Delete a picture if it has this seal, and say whether it is gone."""
        with suppress(OSError):
            if self.digest_in(path):
                path.unlink()
                return True
        return False

    def _sealed(self, path: Path, data: bytes, digest: str) -> bytes:
        cut, start = len(data) - _ENDS[self.format], data[:8]
        check = crc32(memoryview(data)[8:cut], crc32(os.fsencode(self.series + path.name)))
        note = self._wrapped(b"rasterizer %s %08x" % (digest.encode(), check))
        if self.format == "webp":  # It starts with its length, which the checksum leaves out.
            start = b"RIFF" + struct.pack("<I", len(data) + len(note) - 8)
        return b"".join([start, data[8:cut], note, data[cut:]])

    def _wrapped(self, text: bytes) -> bytes:
        """Text in the form that the format sets aside for what decoders may skip."""
        if self.format == "png":
            return png.chunk(b"tEXt", b"Source\0" + text)
        if self.format == "jpeg":
            return b"\xff\xfe" + struct.pack(">H", len(text) + 2) + text
        if self.format == "webp":
            return webp.chunk(b"seal", text)
        return b"<!-- %s -->\n" % text
