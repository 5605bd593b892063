"""What the readers of text formats share: decoding, cutting into pieces, and hard numbers."""

import math
import os
import re
import threading
from collections.abc import Callable, Iterator
from functools import partial
from typing import BinaryIO, TypeVar

import webencodings

from rasterizer import limits, threads
from rasterizer.errors import RasterizerError

R = TypeVar("R")

PIECE_BYTES = 1 << 19
_SECTOR_BYTES = 512
_WORD = re.compile(rb"[^\s#\\]*(?:(?<=[.,])#[^\s#\\]*)?")
_NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?", re.ASCII)
_NAN = re.compile(r"[-+]?(nan(\(\w*\))?|1[.,]#(IND|[QS]NAN)0*)", re.IGNORECASE)


def pieces(file: BinaryIO, mend: Callable[[bytes], bytes] = bytes) -> Iterator[bytes]:
    """The rest of a file as UTF-8, in pieces that each end with a line end and a statement.

    Bytes that are not UTF-8 stay as they are. What follows the last sure end of a statement goes
    through `mend`.
    """
    held: list[bytes | memoryview] = []
    size, begun = 0, False
    for text in _decoded(file):
        block = _plain(text).encode(errors="surrogateescape")
        if cut := _last_break(block):
            yield _intact(b"".join([*held, memoryview(block)[:cut]]))
            held, size, begun = [], 0, True
        held.append(block[cut:])
        if (size := size + len(block) - cut) > limits.LINE_BYTES:
            raise RasterizerError(f"a line is past the limit of {limits.LINE_BYTES:,} bytes")
    # Some exporters end a file with NUL or Ctrl-Z.
    if (rest := b"".join(held).rstrip(b"\0\x1a")) or not begun:
        yield (
            mend(_intact(rest)) + b"\n\n"
        )  # The second ends a statement that a backslash left open.


def _decoded(file: BinaryIO) -> Iterator[str]:
    blocks = iter(partial(file.read, PIECE_BYTES), b"")
    try:
        yield from webencodings.iter_decode(blocks, "utf-8", "surrogateescape")[0]
    except UnicodeDecodeError as error:
        if error.reason != "truncated data":  # An odd byte at the end does no harm.
            raise RasterizerError("the file is damaged: its text is not sound UTF-16") from None


def _intact(piece: bytes) -> bytes:
    """A crash or a broken download leaves sectors of zeros, which would read as one odd word."""
    if b"\0" in piece and bytes(_SECTOR_BYTES) in piece.rstrip(b"\0\x1a \r\n"):
        raise RasterizerError("the file is damaged: a block of its text is all zero bytes")
    return piece


def _plain(text: str) -> str:
    # Joined files have byte-order marks inside, and pasted text has no-break spaces.
    return text.replace("\ufeff", "").replace("\xa0", " ")


def head(file: BinaryIO, size: int = limits.HEADER_BYTES) -> str:
    """The start of a file as text, with every line ending in LF."""
    file.seek(0)
    text, _ = webencodings.decode(file.read(size), "utf-8")
    return _plain(text).replace("\r\n", "\n").replace("\r", "\n")


def tail(file: BinaryIO, size: int) -> bytes:
    """The end of a file, without padding. UTF-16 that is all ASCII comes out as ASCII."""
    file.seek(max(file.seek(0, os.SEEK_END) - size, 0))
    return file.read().translate(None, b"\0\x1a")


def _last_break(block: bytes) -> int:
    """Where the last line that surely ends a statement ends, or 0."""
    end = b"\n" if b"\n" in block else b"\r"
    stop = block.rfind(end, 0, len(block) - (end == b"\r"))  # A last CR may be half of a CRLF.
    while stop > 0:
        start = block.rfind(end, 0, stop)
        line = block[start + 1 : stop].rstrip()
        if (line or start >= 0) and b"\\" not in line:
            return stop + 1
        stop = start
    return 0


def scanned(
    file: BinaryIO, scan: Callable[[bytes], R], mend: Callable[[bytes], bytes] = bytes
) -> Iterator[R]:
    """`scan` of each piece of a file in turn, worked out on all cores."""
    cores = min(threads.count(None), file.seek(0, os.SEEK_END) // PIECE_BYTES + 1)
    file.seek(0)
    if cores == 1:
        yield from map(scan, pieces(file, mend))
        return
    source, lock = enumerate(pieces(file, mend)), threading.Lock()

    def scan_next(_: int) -> tuple[int, R] | None:
        with lock:  # One thread reads and decodes while the others scan.
            number, piece = next(source, (0, None))
        return None if piece is None else (number, scan(piece))

    while found := dict(filter(None, threads.spread(scan_next, range(8 * cores), cores))):
        yield from (found[number] for number in sorted(found))


def word_at(text: bytes, place: int) -> str:
    match = _WORD.match(text, place)
    return match[0].decode(errors="replace") if match else ""


def quoted(word: str) -> str:
    """A word from a file, made short and safe to print."""
    return repr(word if len(word) <= 40 else word[:37] + "...")


def number_at(text: bytes, place: int) -> float:
    """A number that the kernels left to Python; infinite if the word there is not a number."""
    word = word_at(text, place)
    if _NUMBER.fullmatch(word):
        return float(word.replace(",", "."))
    return math.nan if _NAN.fullmatch(word) else math.inf
