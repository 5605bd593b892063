"""Provenance stamps: a note at the end of a file that says that we wrote it, and from what.

It is written with the picture, so no kill can part the two, and no other file is needed. Its
checksum covers every other byte, the name and the series: a file that was edited, renamed or made
by another job has no stamp, and so is never kept by a resumed run, replaced unasked or removed.
"""

import io
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

from zlib_ng.zlib_ng import crc32

from rasterizer import files
from rasterizer.writers.table import Format

# A digest, an origin if there is one, and the checksum. It lies within the last bytes.
_NOTE, _LAST_BYTES = re.compile(rb"rasterizer ([0-9a-f]{32})(?: ([0-9a-f]{8}))? [0-9a-f]{8}"), 160
_NO_DIGEST = "0" * 32
# The checksums of release 0.1.0 leave out the note and the first eight bytes, which were these.
_OLD_HEADS = {"png": b"\x89PNG\r\n\x1a\n", "jpeg": b"\xff\xd8\xff\xe0\0\x10JF", "svg": b"<svg xml"}
_PIECE = 1 << 20


class Note(NamedTuple):
    digest: str
    origin: str


class Stamp(NamedTuple):
    """How one job marks its files.

    series: what sets its files apart from those of other jobs, such as a pattern of numbers.
    origin: eight hex digits for the input that the files are named after, if that matters.
    """

    format: Format
    series: str = ""
    origin: str = ""

    def write(self, path: Path, data: bytes, digest: str | None = None) -> Path:
        files.write_bytes(path, self._stamped(path, data, digest))
        return path

    def add(self, file: BinaryIO, name: str, digest: str | None = None) -> None:
        """Stamp a whole file that is open for reading and writing, and is to have this name."""
        cut = file.seek(0, os.SEEK_END) - len(self.format.end)
        note = Note(digest or _NO_DIGEST, self.origin)
        if not self.format.comment and hasattr(self.format.writer, "state_length"):
            file.seek(cut + len(self._ending(note, 0)))
            self.format.writer.state_length(file)
        check = _checksum(file, 0, cut, self.series + name + "".join(note))
        file.seek(cut)
        file.write(self._ending(note, check))

    def read(self, path: Path) -> Note | None:
        """What a file was stamped with, if it is still just as it was written."""
        with suppress(OSError):
            if path.is_file():
                with path.open("rb") as file:
                    size = file.seek(0, os.SEEK_END)
                    file.seek(max(size - _LAST_BYTES, 0))
                    if found := _NOTE.search(last := file.read()):
                        note = Note(found[1].decode(), (found[2] or b"").decode())
                        cut = size - len(self.format.commented(found[0]) + self.format.end)
                        checks = self._checksums(file, cut, size, path.name, note)
                        if any(last.endswith(self._ending(note, check)) for check in checks):
                            return note
        return None

    def owns(self, path: Path, digest: str | None = None) -> bool:
        """Whether a file is this job's earlier output: of the same origin, or with this digest."""
        if (note := self.read(path)) is None:
            return False
        return not self.origin or note.origin in ("", self.origin) or note.digest == digest

    def may_replace(self, path: Path, digest: str | None = None) -> bool:
        """Whether a name is free, or holds nothing, or holds a file that this job owns."""
        if not os.path.lexists(path) or self.owns(path, digest):
            return True
        with suppress(OSError):
            return path.is_file() and not path.stat().st_size
        return False

    def adopt(self, path: Path, digest: str | None) -> None:
        """Give this origin to a file that has this digest, as when its input was moved."""
        note = self.read(path)
        if note and note.digest == digest and note.origin != self.origin:
            self.write(path, unstamped(path.read_bytes(), self.format), digest)

    def is_cut_short(self, path: Path, redraw: Iterator[tuple[bytes, str | None]]) -> bool:
        """Whether a file is only the start of one of the pictures that `redraw` yields with their
        digests, as after a power cut. Finishing it then loses nothing."""
        with suppress(OSError):
            if path.is_file():
                start, end = path.read_bytes(), self.format.end
                if not (end and start.endswith(end)):
                    return any(self._stamped(path, *one).startswith(start) for one in redraw)
        return False

    def remove(self, path: Path) -> bool:
        """Delete a picture if it has this stamp, and say whether it is gone."""
        with suppress(OSError):
            if self.owns(path):
                path.unlink()
                return True
        return False

    def _stamped(self, path: Path, data: bytes, digest: str | None) -> bytes:
        self.add(file := io.BytesIO(data), path.name, digest)
        return file.getvalue()

    def _checksums(
        self, file: BinaryIO, cut: int, size: int, name: str, note: Note
    ) -> Iterator[int]:
        """What a stamp may say of the `cut` bytes before it: ours, then that of release 0.1.0."""
        yield _checksum(file, 0, cut, self.series + name + "".join(note))
        heads = _OLD_HEADS | {"webp": b"RIFF" + ((size - 8) % 2**32).to_bytes(4, "little")}
        file.seek(0)
        if not note.origin and file.read(8) == heads.get(self.format.name):
            yield _checksum(file, 8, cut, self.series + name)

    def _ending(self, note: Note, check: int) -> bytes:
        text = " ".join(filter(None, ["rasterizer", *note, f"{check:08x}"]))
        return self.format.commented(text.encode()) + self.format.end


def _checksum(file: BinaryIO, start: int, stop: int, words: str) -> int:
    check = crc32(os.fsencode(words))
    for place in range(file.seek(start), stop, _PIECE):
        check = crc32(file.read(min(stop - place, _PIECE)), check)
    return check


def unstamped(data: bytes, format: Format) -> bytes:
    """A file's bytes without its stamp, whether or not that is still valid."""
    found = _NOTE.search(data[-_LAST_BYTES:])
    return data.replace(format.commented(found[0]), b"") if found else data
