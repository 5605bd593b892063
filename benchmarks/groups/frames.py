"""Frames drawn in memory, against Skia and llvmpipe."""

from collections.abc import Iterator

from benchmarks.harness import Row
from benchmarks.shots import HIDDEN, SEE_THROUGH, shot
from benchmarks.workloads import Workloads

# The targets on the small, medium and large tubes, and on real models.
_TARGETS = {"see-through": (SEE_THROUGH, (1, 5, 8), 5), "hidden": (HIDDEN, (5, 7, 5), 5)}
# See-through, a model in a smaller file costs little but filling the frame, as the small tube does.
_SMALL_FILE = 1_000_000


def rows(workloads: Workloads) -> Iterator[Row]:
    for group, (style, targets, real_target) in _TARGETS.items():
        for size, target in zip(("small", "medium", "large"), targets, strict=True):
            tube = shot(size, style)
            yield Row(f"{group}/{size}", tube.ours, tube.peers, target=target)
        for path in workloads.real_models:
            real = shot(path, style)
            is_small = style is SEE_THROUGH and path.stat().st_size < _SMALL_FILE
            target = targets[0] if is_small else real_target
            yield Row(f"{group}/real/{path.stem}", real.ours, real.peers, target=target)
