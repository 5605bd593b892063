"""One pass of the window's loop, from reading input to showing the frame."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import cast

import rasterizer as rz
from benchmarks.harness import POSES, Figure, Missing, Row, Step, timed
from benchmarks.workloads import Workloads, mesh
from rasterizer.motion.source import Source
from rasterizer.viewer.loop import Loop
from rasterizer.viewer.state import State, controller_for

_SIZE = 1280, 720


def rows(workloads: Workloads) -> Iterator[Row]:
    rates: dict[str | Path, int] = {"ship": 60, "cruiser": 60, "medium": 30}
    rates |= {path: 30 for path in workloads.real_models if "bunny" in path.stem}
    for model, rate in rates.items():
        yield Row(f"window/{Path(model).stem}", partial(_ticks, workloads, model), limit=1 / rate)


def _ticks(workloads: Workloads, model: str | Path) -> Step:
    try:
        from rasterizer.viewer.pygame_window import opened

        with opened(_SIZE, ""):
            pass
    except rz.RasterizerError as error:
        raise Missing(str(error)) from None
    turn = rz.Animation(mesh(model), motion=rz.Turntable(1), size=_SIZE)
    state = State(
        scene=turn.scene,
        size=turn.size,
        style=turn.style,
        camera=turn.camera,
        home=turn.camera,
        motion=turn.motion,
        controller=controller_for(turn.scene),
    )

    def step(n: int) -> Figure:
        """The mean pass of one turn, and what the window then holds."""
        import pygame

        with opened(_SIZE, "benchmark") as window:
            loop = Loop(window, state, Source(), workloads.folder, None)
            loop.tick(0)
            seconds, _ = timed(lambda: list(map(loop.tick, [1 / POSES] * POSES)))
            screen = pygame.surfarray.array3d(cast(pygame.Surface, pygame.display.get_surface()))
        return Figure(seconds / POSES, screen[:, : _SIZE[1] - 50])  # Above the status line.

    return step
