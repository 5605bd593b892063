"""The inputs of one run, each made when it is first needed."""

import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import rasterizer as rz
from benchmarks.model_files import WRITERS
from benchmarks.shapes import TUBES, fans, tube


@dataclass(frozen=True)
class Workloads:
    folder: Path  # For inputs and outputs alike.
    models: Path | None = None
    huge: bool = False

    @property
    def real_models(self) -> list[Path]:
        files = sorted(self.models.iterdir()) if self.models else []
        return [path for path in files if path.suffix.lower() == ".obj"]

    def file(self, size: str, format: str = "obj") -> Path:
        """A file of the tube of this size, or of "fans"."""
        if not (path := self.folder / f"{size}.{format}").exists():
            WRITERS[format](path, fans(4000) if size == "fans" else tube(*TUBES[size]))
        return path

    def small_models(self, count: int) -> Path:
        """A folder of tubes of about 700 to 2,000 edges."""
        if not (folder := self.folder / f"{count}-models").exists():
            folder.mkdir()
            for n in range(count):
                WRITERS["obj"](folder / f"{n:04}.obj", tube(40 + n % 41, 6 + n % 3))
        return folder

    def empty_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.folder))


@cache
def mesh(model: str | Path) -> rz.Mesh:
    """A tube by its size, a bundled model or a file."""
    if isinstance(model, str) and model in TUBES:
        return rz.Mesh(*tube(*TUBES[model]))
    return rz.load(model)
