"""The inputs of one run, each made when it is first needed."""

import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import rasterizer as rz
from benchmarks.model_files import WRITERS
from benchmarks.shapes import TUBES, Shape, fans, tube
from rasterizer.mesh.triangulation import triangles_of


@dataclass(frozen=True)
class Workloads:
    folder: Path  # For inputs and outputs alike.
    models: Path | None = None
    huge: bool = False
    parts: Path | None = None
    blender: Path | None = None  # A Python that has bpy.

    @property
    def real_models(self) -> list[Path]:
        files = sorted(self.models.iterdir()) if self.models else []
        return [path for path in files if path.suffix.lower() == ".obj"]

    @property
    def largest_models(self) -> list[Path]:
        """The real models for jobs that are too long to do on each."""
        return sorted(sorted(self.real_models, key=lambda path: path.stat().st_size)[-3:])

    @property
    def sized_and_real(self) -> dict[str, str | Path]:
        """The tubes and the largest real models, by the end of a row's name."""
        models: dict[str, str | Path] = {size: size for size in ("small", "medium", "large")}
        return models | {f"real/{path.stem}": path for path in self.largest_models}

    @property
    def real_parts(self) -> list[Path]:
        """The STL files that have a STEP file beside them."""
        files = sorted(self.parts.iterdir()) if self.parts else []
        return [f for f in files if f.suffix.lower() == ".stl" and step_file(f).exists()]

    def part(self, name: str) -> Path:
        """The STL file of one of our own parts."""
        if not (path := self.folder / f"{name}.stl").exists():
            from benchmarks import parts

            parts.write(name, path)
        return path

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


def shape_of(model: str | Path | rz.Mesh) -> Shape:
    """The vertices and triangles of a mesh, or of what `mesh` takes."""
    found = model if isinstance(model, rz.Mesh) else mesh(model)
    return Shape(found.vertices.copy(), triangles_of(found).copy())


def step_file(stl: Path) -> Path:
    """The STEP file beside an STL file, if there is one."""
    paths = [stl.with_suffix(suffix) for suffix in (".step", ".stp", ".STEP", ".STP")]
    return next(filter(Path.exists, paths), paths[0])
