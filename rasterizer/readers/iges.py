"""IGES, through OpenCascade."""

import codecs
import re
from pathlib import Path
from typing import BinaryIO

from OCP.IGESCAFControl import IGESCAFControl_Reader

from rasterizer.errors import RasterizerError
from rasterizer.mesh.mesh import Mesh
from rasterizer.mesh.units import unit_of
from rasterizer.readers import brep, cad
from rasterizer.readers.assemblies import decoding

# The last line counts those of the four sections before it.
_TOTALS = re.compile(rb"S([ \d]{7})G([ \d]{7})D([ \d]{7})P([ \d]{7}).{0,40}T[ 0]*1")


def read(file: BinaryIO, path: Path | None) -> Mesh:
    # Its columns count bytes, so it cannot be decoded as other text is.
    lines = [
        line for line in file.read().removeprefix(codecs.BOM_UTF8).splitlines() if line.strip()
    ]
    if not any(re.search(rb"[SG][ 0]*1\s*$", line[-16:]) for line in lines[:2]):
        raise RasterizerError("not an IGES model: its lines do not end in 'S 1' and so on")
    if not (totals := _TOTALS.search(b"".join(lines[-2:]))):
        raise RasterizerError("the file is truncated: it does not end with its 'T' line")
    with brep.silence(), decoding("IGES"):
        if len(lines) <= int(totals[3]) + int(totals[4]) + int(totals[2]):
            raise cad.damaged("IGES", "it has fewer lines than its last one counts")
        reader = IGESCAFControl_Reader()
        reader.SetReadVisible(True)  # Construction geometry is marked as blanked.
        cad.parse(reader, (line + b"\n" for line in lines), "IGES")
        unit = unit_of(reader.IGESModel().GlobalSection().UnitValue())
        return cad.transfer(reader, unit or "mm", path or "IGES")
