"""Masks and depths beside each picture, for data sets."""

from pathlib import Path

from rasterizer.errors import RasterizerError
from rasterizer.jobs.frames import Stills
from rasterizer.jobs.stamps import Stamp
from rasterizer.writers.table import Format

# A reader of zip files looks back from the end for their index, and so passes over a stamp.
_NPZ = Format("npz", ("npz",), comment=b"%s\n")
NOT_FOR_PAGES = "buffers are for one view in pixels, not for a sheet or a page"


def stamp_of(origin: str) -> Stamp:
    return Stamp(_NPZ, origin=origin)


def place(picture: Path) -> Path:
    return picture.with_suffix(".npz")


def beside(picture: Path, origin: str, digest: str | None) -> Path:
    """Where a picture's buffers go. We choose that name, so it must hold nothing of a user's."""
    if not stamp_of(origin).may_replace(path := place(picture), digest):
        raise RasterizerError(
            "the buffers would replace this file, which is not ours: move it", path
        )
    return path


def is_current(picture: Path, digest: str | None) -> bool:
    note = stamp_of("").read(place(picture))
    return note is not None and note.digest == digest


def is_outdated(picture: Path, digest: str | None) -> bool:
    note = stamp_of("").read(place(picture))
    return note is not None and note.digest != digest


class Sampled(Stills):
    """Frames as the bytes of .npz files, with the digests of their pictures."""

    def encode(self, n: int, threads: int | None = None) -> bytes:
        scene, camera, _ = self.frames.moment(n)
        from rasterizer.pipeline.buffers import buffers  # Most jobs need not wait for it.

        return buffers(scene, camera, size=self.frames.size, threads=threads).encode()
