"""The inputs of one run, each made when it is first needed."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import rasterizer as rz
from benchmarks import shapes


@dataclass(frozen=True)
class Workloads:
    folder: Path  # For inputs and outputs alike.
    models: Path | None = None
    huge: bool = False

    @property
    def real_models(self) -> list[Path]:
        files = sorted(self.models.iterdir()) if self.models else []
        return [path for path in files if path.suffix.lower() == ".obj"]


@cache
def mesh(model: str | Path) -> rz.Mesh:
    """A tube by its size, a bundled model or a file."""
    if isinstance(model, str) and model in shapes.TUBES:
        return rz.Mesh(*shapes.tube(*shapes.TUBES[model]))
    return rz.load(model)
