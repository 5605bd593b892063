"""Pictures of many models. A bad model is reported, and the rest go on."""

import errno
import logging
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from rasterizer import checks, files, limits, temporaries
from rasterizer.camera.view import AnyCamera
from rasterizer.errors import RasterizerError
from rasterizer.files import PathLike
from rasterizer.jobs import data_sets
from rasterizer.jobs.finding import Found, find_models, name_pictures
from rasterizer.jobs.manifest import open_manifest
from rasterizer.jobs.naming import origin_of
from rasterizer.jobs.recipe import Order, Picture, Recipe
from rasterizer.jobs.saving import report_outdated, report_stale, warn_of
from rasterizer.jobs.stamps import Stamp
from rasterizer.jobs.workers import Workers
from rasterizer.limits import Size
from rasterizer.pages.layout import Layout
from rasterizer.readers.load import EXTENSIONS, is_model, locate
from rasterizer.scene.coloring import COLOR_SOURCES
from rasterizer.scene.style import Style
from rasterizer.terminal import escaped

# After one of these, no other picture could be written either.
_FATAL = (errno.ENOSPC, errno.EDQUOT, errno.EROFS)
_log = logging.getLogger("rasterizer")


class Batch(NamedTuple):
    """How many pictures were drawn and kept from an earlier run, and why each bad model failed."""

    drawn: int
    kept: int
    failed: dict[Path, str]


def batch(
    inputs: PathLike | Iterable[PathLike],
    output: PathLike,
    camera: AnyCamera = None,
    style: Style | None = None,
    *,
    size: Size | None = None,
    views: Sequence[str] = (),
    format: str = "png",
    parts: Sequence[str] = (),
    color_by: str | None = None,
    layout: Layout | None = None,
    buffers: bool = False,
    manifest: PathLike | None = None,
    contact_sheet: PathLike | None = None,
    resume: bool = False,
    prune: bool = False,
    threads: int | None = None,
    executor: Executor | None = None,
    scheduler: str | None = None,
    progress: bool = False,
) -> Batch:
    """Draw each model among the files and folders into the folder `output`, mirroring their tree.

    views: names such as "front", for a picture from each side in place of the camera's.
    format: the extension of any still format. With no `size`, it has its usual one.
    parts, color_by: as for `Mesh.select` and `colored`.
    layout: a sheet or a page to draw each model on, with its name as the title.
    manifest: a JSON Lines file to write, with a line for each picture or bad model.
    contact_sheet: an image to write, with a labelled thumbnail of each picture.
    prune: remove what an earlier batch drew of a model that now fails.
    The rest are as for `Animation.save`. Failures are also logged as they happen, and so are
    warnings, each with the name of its model.
    """
    workers, folder = (
        Workers(threads, executor, scheduler, progress),
        files.as_path("output", output),
    )
    resume, prune = checks.flag("resume", resume), checks.flag("prune", prune)
    recipe = Recipe.checked(camera, style, size, views, format, parts, color_by, layout)
    if checks.flag("buffers", buffers) and recipe.layout:
        raise RasterizerError(data_sets.NOT_FOR_PAGES)
    recipe = replace(recipe, buffers=bool(buffers))
    models = find_models(files.as_paths("inputs", inputs))
    if not models:
        raise RasterizerError(f"found no models: their names end in {', '.join(EXTENSIONS)}")
    if len(models) > limits.BATCH:
        raise RasterizerError(f"{len(models):,} models is past the limit of {limits.BATCH:,}")
    reports = [
        files.as_path("a report", path) for path in (manifest, contact_sheet) if path is not None
    ]
    plan, sheet = _prepare(models, folder, recipe, reports, resume), None
    if contact_sheet is not None:
        from rasterizer.jobs.contact_sheet import ContactSheet

        labels = [path.relative_to(folder).with_suffix("").as_posix() for p in plan for path in p]
        sheet = ContactSheet(Path(contact_sheet), labels, recipe.size, recipe.style)
        recipe = replace(recipe, thumbnail=sheet.thumbnail)

    def order(model: Found, outputs: list[Path]) -> Order:
        notes = (recipe.stamp.read(path) if resume else None for path in outputs)
        digests = [note.digest if note else None for note in notes]
        if buffers:
            pairs = zip(outputs, digests, strict=True)
            digests = [d if data_sets.is_current(path, d) else None for path, d in pairs]
        return _order(model, digests)

    drawn, kept, failed = 0, 0, {}
    stale: dict[Path, Stamp] = {}
    written: list[tuple[Path, str | None]] = []
    plain: list[Path] = []
    with (
        nullcontext() if sheet is None else sheet.saving(),
        open_manifest(manifest) as note,
        workers.results(recipe.follow, map(order, models, plan), len(models), "model") as results,
    ):
        for (pictures, error, warnings), model, outputs in zip(results, models, plan, strict=True):
            for warning in warnings:
                _log.warning("%s", escaped(warning))
            stamp = _stamp(model, folder, recipe)
            error = error or _write(pictures, outputs, stamp)
            if error:
                _log.warning("%s", escaped(error))
                failed[model.path] = error
                note(model.path, None, None, error)
                stale |= dict.fromkeys(outputs, stamp)
            else:
                for picture, path in zip(pictures, outputs, strict=True):
                    drawn, kept = drawn + bool(picture.data), kept + (not picture.data)
                    note(model.path, path, picture, None)
                    written.append((path, picture.digest))
                if not pictures[0].colored:
                    plain.append(model.path)
            if sheet is not None:
                for index in range(len(outputs)):
                    sheet.add(None if error else pictures[index].thumbnail)
    report_stale(stale, prune, "of models that now fail")
    report_outdated(() if buffers else written)
    if need := COLOR_SOURCES.get(color_by or ""):
        warn_of(plain, f"--color-by {color_by} does nothing without {need}")
    return Batch(drawn, kept, failed)


def _order(model: Found, digests: list[str | None]) -> Order:
    return Order(model.path, locate(model.path).absolute(), digests)


def _stamp(model: Found, folder: Path, recipe: Recipe) -> Stamp:
    return recipe.stamp._replace(origin=origin_of(model.path, folder / model.place.parent))


def _prepare(
    models: list[Found], folder: Path, recipe: Recipe, reports: list[Path], resume: bool
) -> list[list[Path]]:
    """Each model's outputs, with the way cleared for them."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise RasterizerError(f"cannot make the folder: {error.strerror}", folder) from error
    claimed, spared = _claimed(reports, folder), []

    def reserved(model: Found, place: Path) -> bool:
        if files.folded(place) in claimed:
            return True
        if not os.path.lexists(path := folder / place) or os.path.isdir(path):  # noqa: PTH112
            return False  # A folder fails when it is written.
        stamp = _stamp(model, folder, recipe)
        if stamp.may_replace(path):
            return False
        order = _order(model, [None] * len(recipe.cameras))
        if note := stamp.read(path):
            # Another model's, unless this one gives the very same picture: it was only moved.
            if note.digest in recipe.digests(order):
                return False
            spared.append(path)
            return True

        def redraw() -> Iterator[tuple[bytes, str | None]]:
            yield from ((one.data or b"", one.digest) for one in recipe.follow(order, 1)[0])

        # Any other picture is the user's: a model's texture, perhaps.
        return not (resume and stamp.is_cut_short(path, redraw()))

    places = name_pictures(models, recipe.endings, reserved)
    warn_of(spared, "kept, as drawn from other models: the new pictures take other names")
    plan = [[folder / place for place in some] for some in places]
    outputs = [*reports, *(path for some in plan for path in some)]
    files.protect((locate(model.path) for model in models), outputs)
    names = defaultdict(set)
    for path in outputs:
        names[path.parent].add(path.name)
    for parent, ours in names.items():
        temporaries.discard_abandoned(parent, ours.__contains__)
    return plan


def _claimed(reports: list[Path], folder: Path) -> set[str]:
    """The reports' places as seen from the folder. A bad one is refused before the long run."""
    for path in reports:
        if os.path.isdir(path):  # noqa: PTH112 (this one never raises)
            raise RasterizerError("cannot write: it is a folder", path)
        # Which files the models refer to is known only once they are read.
        if is_model(path) or path.suffix.lower() in (".mtl", ".bin"):
            raise RasterizerError("a report must not be named like a model or its files", path)
    claimed = {files.folded(os.path.relpath(path.resolve(), folder.resolve())) for path in reports}
    if len(claimed) < len(reports):
        raise RasterizerError("the manifest and the contact sheet need a name each", reports[0])
    return claimed


def _write(pictures: list[Picture], outputs: list[Path], stamp: Stamp) -> str | None:
    """Write what was drawn, or say why that failed."""
    buffers = data_sets.stamp_of(stamp.origin)
    try:
        for picture, path in zip(pictures, outputs, strict=True):
            if picture.buffers is not None:
                place = data_sets.beside(path, stamp.origin, picture.digest)
                buffers.write(place, picture.buffers, picture.digest)
            if picture.data is not None:
                stamp.write(path, picture.data, picture.digest)
            else:
                stamp.adopt(path, picture.digest)
                buffers.adopt(data_sets.place(path), picture.digest)
    except RasterizerError as error:
        if getattr(error.__cause__, "errno", None) in _FATAL:
            raise
        return str(error)
    return None
