"""Which models a batch draws, and what each one's pictures are called."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from rasterizer import files
from rasterizer.files import PathLike, folded
from rasterizer.jobs.naming import stems
from rasterizer.readers.load import is_model, locate, model_stem


class Found(NamedTuple):
    """A model, or a folder that cannot be read. `place` is its path in the mirrored tree."""

    path: Path
    place: Path


def find_models(inputs: Iterable[PathLike]) -> list[Found]:
    """The files, and the models in the folders, placed below the folder that holds them all."""
    paths: dict[Path, Path] = {}  # Absolute, to as given.
    loose: dict[Path, Found] = {}  # Bundled or missing, and so no part of the tree.
    roots = []
    for given in map(Path, inputs):
        if os.path.isdir(given):  # noqa: PTH112 (this one never raises)
            roots.append(_absolute(given))
            paths |= {_absolute(path): path for path in files.walk(given, is_model)}
        elif files.identity(given) and locate(given) == given:
            roots.append(_absolute(given).parent)
            paths[_absolute(given)] = given
        else:
            loose[given] = Found(given, Path(given.name or "model"))
    # Each Windows drive has a root of its own, which leaves no part in common.
    shared = max(len(os.path.commonprefix([root.parts for root in roots])), 1)  # noqa: RUF071
    placed = (Found(paths[path], Path(*path.parts[shared:] or ["model"])) for path in sorted(paths))
    return [*placed, *loose.values()]


def _absolute(path: Path) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100 (links must stay as they are)


def name_pictures(
    models: Sequence[Found], endings: Sequence[str], reserved: Callable[[Found, Path], bool]
) -> list[list[Path]]:
    """For each model, a place for the picture with each ending, such as "_top.png".

    a.obj gives a.png. If that is wanted twice or `reserved`, it gives a.obj.png, then a.obj~2.png.
    Names that some disks take for one, as with A and a, count as one.
    """
    wanted = Counter(folded(_bare(model.place)) for model in models)
    taken = {folded(folder) for model in models for folder in model.place.parents}
    named = []
    for model in models:
        place = model.place
        short = [model_stem(place)] * (wanted[folded(_bare(place))] == 1)
        for stem in stems(*short, place.name):
            places = [place.with_name(stem + ending) for ending in endings]
            if not any(folded(one) in taken or reserved(model, one) for one in places):
                break
        taken.update(map(folded, places))
        named.append(places)
    return named


def _bare(place: Path) -> Path:
    return place.parent / model_stem(place)
