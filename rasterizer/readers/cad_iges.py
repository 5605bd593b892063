"""IGES, on OpenCascade's side."""

from pathlib import Path

from OCP.IGESCAFControl import IGESCAFControl_Reader

from rasterizer.mesh.units import unit_of
from rasterizer.readers import brep, cad
from rasterizer.readers.assemblies import Instance, decoding


def parts_of(path: Path, source: str) -> tuple[list[Instance], str]:
    with brep.silence(), decoding("IGES"):
        reader = IGESCAFControl_Reader()
        reader.SetReadVisible(True)  # Construction geometry is marked as blanked.
        cad.parse(reader, path, "IGES")
        unit = unit_of(reader.IGESModel().GlobalSection().UnitValue()) or "mm"
        return cad.transfer(reader, reader.WS(), unit, source), unit
