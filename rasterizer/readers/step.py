"""STEP (ISO 10303-21), through OpenCascade."""

from pathlib import Path
from typing import BinaryIO

from rasterizer.errors import RasterizerError
from rasterizer.mesh.mesh import Mesh
from rasterizer.readers import cad_files, spelling, text
from rasterizer.readers.step_lexing import respelled


def read(file: BinaryIO, path: Path | None) -> Mesh:
    if "ISO-10303-21" not in text.head(file).upper():
        raise RasterizerError("not a STEP model: it does not begin with 'ISO-10303-21'")
    if b"END-ISO-10303-21" not in text.tail(file, 1 << 16).upper():
        raise RasterizerError("the file is truncated: it does not end with 'END-ISO-10303-21'")
    file.seek(0)
    # This process has time to spare while OpenCascade's is starting.
    content, strays = spelling.in_utf8(respelled(b"".join(text.pieces(file))))
    mesh = cad_files.read("STEP", [content], path)
    spelling.warn_of_parts(mesh.parts, strays, path)
    return mesh
