"""Files that people get in place of the model or picture that they wanted."""

import re
from contextlib import suppress
from pathlib import Path

from rasterizer.files import PathLike

HEAD_BYTES = 512
_ARCHIVE = "it is an archive: unpack it"

_CAUSES = {
    rb"version https://git-lfs\.": "it is only a Git LFS pointer: run git lfs pull",
    rb"(?is)(\xef\xbb\xbf)?\s*(<[?!].*?>\s*)??<(!doctype html|html|head|body|error)\b": (
        "it is a web page: download the raw file"
    ),
    rb"\x00\x05\x16\x07": "it holds only what macOS notes about the file of this name without '._'",
    rb"(?s).{4}ftyp(hei[cx]|mif1|avif)": "it is a HEIC or AVIF picture: export it as JPEG or PNG",
    rb"Rar!\x1a|7z\xbc\xaf": _ARCHIVE,
}


def cause_of(head: bytes, *, zipped: bool = False) -> str | None:
    """What a file that could not be read really is, if its first bytes tell.

    `zipped` says that its format is a zip archive.
    """
    if head.startswith(b"PK\x03\x04") and not zipped:
        return _ARCHIVE
    return next((cause for pattern, cause in _CAUSES.items() if re.match(pattern, head)), None)


def cause_at(path: PathLike) -> str | None:
    with suppress(OSError), Path(path).open("rb") as file:
        return cause_of(file.read(HEAD_BYTES))
    return None
