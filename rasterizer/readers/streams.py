"""Turning open files and gzipped ones into plain bytes that a reader can seek in."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO, cast

from rasterizer import limits
from rasterizer.errors import RasterizerError
from rasterizer.files import PathLike

_PIECE_BYTES = 1 << 20
_BYTES_IN_MEMORY = 256 << 20


@contextmanager
def copied(stream: Any) -> Iterator[BinaryIO]:
    """The rest of a binary or text stream, which is left open."""
    from tempfile import SpooledTemporaryFile

    with SpooledTemporaryFile(_BYTES_IN_MEMORY) as copy:
        while piece := _next_piece(stream):
            copy.write(piece)
            limits.check_file_size(copy.tell())
        copy.seek(0)
        yield cast(BinaryIO, copy)


def _next_piece(stream: Any) -> bytes:
    try:
        piece: str | bytes = stream.read(_PIECE_BYTES)
    except UnicodeDecodeError:
        raise RasterizerError('it cannot be read as text: open it with mode "rb"') from None
    except (ValueError, TypeError, LookupError) as error:  # It is closed, or no file at all.
        raise RasterizerError(f"cannot read: {error}") from None
    return piece.encode(errors="replace") if isinstance(piece, str) else piece


def is_same_file(stream: Any, path: PathLike) -> bool:
    try:
        return os.path.samestat(os.fstat(stream.fileno()), os.stat(path))  # noqa: PTH116
    except (AttributeError, OSError, ValueError):
        return False


def is_gzip(file: BinaryIO) -> bool:
    """The content decides, because browsers pack and unpack downloads without renaming them."""
    start = file.read(3)
    file.seek(0)
    return start == b"\x1f\x8b\x08"


@contextmanager
def gunzipped(file: BinaryIO) -> Iterator[BinaryIO]:
    import gzip
    import zlib

    try:
        with gzip.GzipFile(fileobj=file, mode="rb") as packed, copied(packed) as copy:
            yield copy
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise RasterizerError(f"its gzip data is damaged or truncated ({error})") from None
