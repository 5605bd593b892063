"""Writing a drawing as SVG, PDF and DXF."""

from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from pathlib import Path

import numpy as np

import rasterizer as rz
from benchmarks import pictures
from benchmarks.harness import Row, Step, timed
from benchmarks.model_files import text
from benchmarks.processes import writing
from benchmarks.workloads import Workloads, mesh

Save = Callable[[rz.Drawing, Path], object]

_SVG = b"""<svg xmlns="http://www.w3.org/2000/svg" width="1920" height="1080">
<rect width="1920" height="1080"/><path fill="none" stroke="white" d="%s"/></svg>"""


def rows(workloads: Workloads) -> Iterator[Row]:
    # Each format's rival, how it saves, and the libraries that it and the check need.
    for format, name, save, libraries in [
        ("svg", "unchained spans", _unchained, "resvg_py"),
        ("pdf", "Skia", _by_skia, "pypdfium2 skia"),
        ("dxf", "ezdxf alone", _by_ezdxf, "ezdxf"),
    ]:
        for size in "small", "medium":
            write = partial(writer, workloads, size, format, libraries.split())
            yield Row(
                f"write/{format}/{size}",
                partial(write, rz.Drawing.save),
                {name: partial(write, save)},
                check=partial(pictures.agree, ink_ratio=2),  # Readers thicken hairlines.
                once=(format, size) == ("dxf", "medium"),
            )


def writer(workloads: Workloads, size: str, format: str, libraries: list[str], save: Save) -> Step:
    """A drawing keeps its layers once written, so each step traces another, untimed."""
    for library in libraries:
        import_module(library)

    def job(model: str, folder: Path) -> float:
        view = rz.View(lens=rz.Orthographic()) if format == "dxf" else None  # It has a true size.
        return timed(partial(save, rz.trace(mesh(model), view), folder / f"a.{format}")).value

    job("small", workloads.empty_folder())
    return writing(workloads, partial(job, size))


def _unchained(drawing: rz.Drawing, path: Path) -> None:
    path.write_bytes(_SVG % text("M%.2f %.2f %.2f %.2f", drawing.visible))


def _by_skia(drawing: rz.Drawing, path: Path) -> None:
    from benchmarks.peers.skia import pdf

    path.write_bytes(pdf(drawing.visible.astype(np.float32), drawing.size))


def _by_ezdxf(drawing: rz.Drawing, path: Path) -> None:
    from ezdxf.filemanagement import new

    space = (document := new("R2010")).modelspace()
    space.reset_limits((0, 0), drawing.size)
    for start, end in (drawing.visible * (1, -1) + (0, drawing.size[1])).round(2).tolist():
        space.add_line(start, end)
    document.saveas(path)
