"""A batch's record in JSON Lines: one line for each picture or bad model."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

from rasterizer import files
from rasterizer.files import PathLike
from rasterizer.jobs.recipe import Picture


@contextmanager
def open_manifest(path: PathLike | None) -> Iterator[Callable[..., object]]:
    """Yield a function that adds a `_line` to the manifest, if there is one."""
    if path is None:
        yield lambda *_: None
        return
    with files.replacing(path) as temporary, temporary.open("wb") as file:
        yield lambda *fields: file.write(_line(*fields))


def _line(model: Path, output: Path | None, picture: Picture | None, error: str | None) -> bytes:
    camera = None
    if picture is not None and picture.camera is not None:
        camera = asdict(picture.camera)
        camera["lens"] = {"type": type(picture.camera.lens).__name__, **camera["lens"]}
    names = {"input": model, "output": output, "view": picture and picture.view}
    return json.dumps(names | {"camera": camera, "error": error}, default=str).encode() + b"\n"
