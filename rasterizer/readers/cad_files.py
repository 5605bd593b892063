"""From a STEP or IGES file to a Mesh, by way of OpenCascade's process."""

import logging
import shutil
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

from rasterizer import files
from rasterizer.errors import RasterizerError
from rasterizer.mesh.mesh import Mesh
from rasterizer.readers import cad_process
from rasterizer.readers.joining import joined


def read(
    format: str, pieces: Iterable[bytes], path: Path | None, respell: Callable[[str], str] = str
) -> Mesh:
    """OpenCascade gets a copy of the file, as it takes only plain files with plain names.
    The name of each part goes through `respell`."""
    folder, warnings = tempfile.mkdtemp(), list[logging.LogRecord]()
    with files.undone_by(lambda: shutil.rmtree(folder, ignore_errors=True)):
        with (copy := Path(folder, "model").absolute()).open("wb") as file:
            file.writelines(pieces)
        try:
            module, source = f"rasterizer.readers.cad_{format.lower()}", str(path or format)
            instances, unit = cad_process.parts_of(module, copy, source, warnings.append)
            instances = [one._replace(names=tuple(map(respell, one.names))) for one in instances]
            mesh = joined(instances, up="z", unit=unit)
        except RasterizerError:
            for warning in warnings:  # A fault that might have been harmless is the likely cause.
                if fault := getattr(warning, "fault", None):
                    raise fault from None
            raise
    for warning in warnings:
        logging.getLogger("rasterizer").warning("%s", warning.getMessage())
    return mesh
