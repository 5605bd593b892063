"""STEP, on OpenCascade's side."""

import logging
import re
from pathlib import Path
from typing import Any

from OCP.Interface import Interface_CheckTool
from OCP.STEPCAFControl import STEPCAFControl_Reader
from OCP.STEPConstruct import STEPConstruct_ExternRefs
from OCP.StepGeom import StepGeom_GeometricRepresentationItem
from OCP.StepShape import StepShape_TopologicalRepresentationItem

from rasterizer.errors import RasterizerError, printable
from rasterizer.mesh.units import unit_named
from rasterizer.readers import brep, cad
from rasterizer.readers.assemblies import Instance, damaged, decoding
from rasterizer.readers.brep_shapes import collection
from rasterizer.readers.step_references import References

_GEOMETRY = StepGeom_GeometricRepresentationItem, StepShape_TopologicalRepresentationItem
# OpenCascade's complaints that leave an entity without something that it refers to, in our words.
_FAULTS = {
    "illegal type": "refers to an entity of a wrong or unknown type",
    "not an Entity": "lacks a reference",
    "not a LIST": "lacks a list",
    "Count of Parameters": "has the wrong number of parameters",
}


def parts_of(path: Path, source: str) -> tuple[list[Instance], str]:
    with brep.silence(), decoding("STEP"):
        references = References(path.read_bytes())
        references.check_rings()  # OpenCascade would follow one without end.
        reader = STEPCAFControl_Reader()
        for mode in reader.SetGDTMode, reader.SetPropsMode, reader.SetMatMode, reader.SetViewMode:
            mode(False)
        cad.parse(reader, path, "STEP")
        plain = reader.ChangeReader()
        _check_file(plain, references)
        _check_entities(plain.StepModel(), references, source)
        unit = _unit(plain)
        return cad.transfer(reader, plain.WS(), unit, source), unit


def _check_file(reader: Any, references: References) -> None:
    """OpenCascade would go on without what it could not parse, and open any file that is named."""
    if (faults := reader.StepModel().GlobalCheck(True)).HasFailed():
        fault = faults.CFail(1).strip().removeprefix("Undefined Parsing: ")
        if "Unresolved" in fault or "Ident" in fault:
            references.check_numbers()
        line = None
        if place := re.match(r"Line (\d+): ", fault):  # OpenCascade calls the first line 2.
            line, fault = int(place[1]) - 1, fault[place.end() :]
        raise RasterizerError(damaged("STEP", printable(fault[:120])).cause, line=line)
    others = STEPConstruct_ExternRefs(reader.WS())
    others.LoadExternRefs()
    if others.NbExternRefs():
        name = repr((others.FileName(1) or "")[:80])
        raise RasterizerError(f"it keeps parts in other files, such as {name}: export it as one")


def _check_entities(model: Any, references: References, source: str) -> None:
    """Refuse geometry with a bad reference, at which OpenCascade crashes or drops faces in silence.

    Sound files often bend the rules in their notes and their lists of products. So a fault there
    is only a warning, and one that no shape depends on is passed over.
    """
    checks, doubts = Interface_CheckTool(model).AnalyseCheckList(), []
    checks.Start()
    while checks.More():
        check, entity = checks.Value(), checks.Number() - 1
        fails = (check.CFail(n + 1) for n in range(check.NbFails()))
        cause = next(filter(None, map(_in_our_words, fails)), None)
        if cause and references.is_needed(entity):
            if isinstance(model.Value(entity + 1), _GEOMETRY):
                raise references.fault(entity, cause)
            doubts.append((entity, cause))
        checks.Next()
    if doubts:
        fault = references.fault(*doubts[0])
        logging.getLogger("rasterizer").warning(
            "%s (parts may be missing or misplaced)",
            RasterizerError(fault.cause, source, fault.line),
            extra={"fault": fault},
        )


def _in_our_words(fail: str) -> str | None:
    parameter = re.search(r"Parameter n0\.\d+ \(([\w. ]+)\)", fail)
    where = f" for its {parameter[1]!r}" if parameter else ""
    return next((ours + where for theirs, ours in _FAULTS.items() if theirs in fail), None)


def _unit(reader: Any) -> str:
    """The file's first unit of length. One that has no name here is converted to millimetres."""
    lengths, angles, solid_angles = (
        collection("Sequence_TCollection_AsciiString", "TColStd_SequenceOfAsciiString")
        for _ in range(3)
    )
    reader.FileUnits(lengths, angles, solid_angles)
    return (None if lengths.IsEmpty() else unit_named(lengths.First().ToCString())) or "mm"
