"""Every format that can be written. Adding one takes a module of this package and a row here.

Nothing heavy is imported until a writer is used, so the command line can list the formats at once.
"""

from importlib import import_module
from typing import Any, NamedTuple

from rasterizer import files
from rasterizer.errors import RasterizerError, check_choice
from rasterizer.limits import DEFAULT_SIZE, Size


class Format(NamedTuple):
    """A format, whose writer is the module `name`.

    still: the module has `encode(pixels, profile, dpi)`, or for a `vector` format
        `encode(artwork, units_per_mm, threads)`. Either gives the bytes of a file.
    movie: the name of the module's subclass of `Movie`, if the format can be animated.
    tick: the milliseconds in which it counts time, if it cannot state any fraction.
    text: whether it is fit for a terminal.
    packed: whether it is compressed text, which the module's `as_text(data)` unpacks.
    size: the size of a picture when none is given.
    page: the paper of a picture when neither that nor a size is given.
    life_size: whether the paper is then cut to fit, and one view is at 1:1 on any paper.
    cell: the pixels that one character shows, if it is a picture made of characters.
    comment: how text that readers skip is spelled, for a provenance stamp. If no pattern can say
        that, the module has `comment(text)`, and `state_length(file)` if the file must know it.
    end: the bytes that close every file, and so stay after a stamp.
    """

    name: str
    extensions: tuple[str, ...]
    still: bool = True
    vector: bool = False
    movie: str | None = None
    tick: int = 0
    text: bool = False
    packed: bool = False
    size: Size = DEFAULT_SIZE
    page: str | None = None
    life_size: bool = False
    cell: Size | None = None
    comment: bytes | None = None
    end: bytes = b""

    @property
    def on_paper(self) -> bool:
        return bool(self.page or self.life_size)

    @property
    def writer(self) -> Any:
        return import_module(f"rasterizer.writers.{self.name}")

    @property
    def plan(self) -> Any:
        """The subclass of `Movie`."""
        return getattr(self.writer, str(self.movie))

    def commented(self, text: bytes) -> bytes:
        return self.comment % text if self.comment else bytes(self.writer.comment(text))


_IEND = b"\0\0\0\0IEND\xaeB`\x82"

FORMATS = (
    Format("png", ("png",), end=_IEND),
    Format("jpeg", ("jpg", "jpeg"), end=b"\xff\xd9"),
    Format("webp", ("webp",), movie="Webp", tick=1),
    Format("svg", ("svg",), vector=True, text=True, comment=b"<!-- %s -->\n"),
    Format("pdf", ("pdf",), vector=True, packed=True, page="A4", comment=b"%% %s\n"),
    Format("dxf", ("dxf",), vector=True, life_size=True, comment=b"999\n%s\n", end=b"  0\nEOF\n"),
    Format("braille", ("txt",), text=True, size=(160, 96), cell=(2, 4), comment=b"%s\n"),
    Format("gif", ("gif",), still=False, movie="Gif", tick=10, end=b";"),
    Format("apng", ("apng",), still=False, movie="Apng", end=_IEND),
    Format("mp4", ("mp4",), still=False, movie="Mp4"),
)

# Formats by their extensions, with no dot.
Formats = dict[str, Format]
ALL: Formats = {extension: row for row in FORMATS for extension in row.extensions}
STILLS: Formats = {extension: row for extension, row in ALL.items() if row.still}
RASTERS: Formats = {extension: row for extension, row in STILLS.items() if not row.vector}
VECTORS: Formats = {extension: row for extension, row in STILLS.items() if row.vector}
MOVIES: Formats = {extension: row for extension, row in ALL.items() if row.movie}
IN_CHARACTERS: Formats = {extension: row for extension, row in ALL.items() if row.cell}


def format_named(name: str, among: Formats = ALL) -> Format:
    """The format of an extension such as "png", ".PNG" or "jpeg"."""
    check_choice("format", extension := str(name).lower().removeprefix("."), among)
    return among[extension]


def format_of(path: files.PathLike, among: Formats = ALL) -> Format:
    """The format that a file's name asks for."""
    if (extension := files.extension(path)[1:]) not in among:
        hint = " (in Python, lines come from rz.trace)" * (extension in VECTORS)
        raise RasterizerError(f"the name must end in one of {listed(among)}{hint}", path)
    return among[extension]


def listed(formats: Formats) -> str:
    return ", ".join(f".{extension}" for extension in formats)
