"""Styles, sizes and framings, drawn in memory."""

from collections.abc import Iterator
from functools import partial

import rasterizer as rz
from benchmarks import pictures, shapes
from benchmarks.harness import Row, Step
from benchmarks.shots import HIDDEN, SEE_THROUGH, Shot, shot
from benchmarks.workloads import Workloads, mesh

# llvmpipe draws plain hidden lines in place of these, so its picture differs.
_LOOKS = {
    "dashed": rz.Style(hidden="dashed"),
    "depth-cue": rz.Style(depth_cue=0.6),
    "feature-edges": rz.Style(edges="feature"),
}


def rows(workloads: Workloads) -> Iterator[Row]:
    for size in "small", "medium":
        for name, style in _LOOKS.items():
            look = shot(size, style)
            yield Row(f"{name}/{size}", look.ours, look.peers, check=pictures.shown)
        views = {"four views": partial(_views, size)}
        yield Row(f"sheet/{size}", partial(_sheet, size), views, target=0.8, check=pictures.shown)
    for mode, style in ("see-through", SEE_THROUGH), ("hidden", HIDDEN):
        shots = {
            f"close-up/{mode}/{size}": shot(size, style, zoom=3) for size in ("small", "large")
        }
        for size in "small", "medium":
            shots |= {
                f"wide/{mode}/{size}": shot(size, rz.Style(hidden=style.hidden, width=4)),
                f"thumbnail/{mode}/{size}": shot(size, style, (256, 256)),
            }
        shots[f"8k/{mode}/small"] = shot("small", style, (7680, 4320))
        yield from (Row(name, each.ours, each.peers) for name, each in shots.items())
    chords = Shot(lambda: rz.Mesh.from_segments(shapes.chords(2000)), SEE_THROUGH)
    yield Row("long-lines/see-through", chords.ours, chords.peers)
    slivers = Shot(lambda: rz.Mesh(*shapes.fans(2000)))
    yield Row("long-lines/hidden", slivers.ours, slivers.peers)


def _sheet(size: str) -> Step:
    model = mesh(size)
    return lambda _: rz.draw(rz.sheet(model)).pixels


def _views(size: str) -> Step:
    model, lens = mesh(size), rz.Orthographic()
    views = [rz.View(name, lens=lens) for name in ("front", "top", "right", "iso")]
    return lambda _: [rz.render(model, view, size=(960, 540)).pixels for view in views].pop()
