"""Frames drawn in memory, against Skia and llvmpipe."""

from collections.abc import Iterator

from benchmarks.harness import Row
from benchmarks.shots import HIDDEN, SEE_THROUGH, shot
from benchmarks.workloads import Workloads

# The targets on the small, medium and large tubes, and on real models.
_TARGETS = {"see-through": (SEE_THROUGH, (1, 3, 3), 1), "hidden": (HIDDEN, (4, 3, 2), 2)}


def rows(workloads: Workloads) -> Iterator[Row]:
    for group, (style, targets, real_target) in _TARGETS.items():
        for size, target in zip(("small", "medium", "large"), targets, strict=True):
            tube = shot(size, style)
            yield Row(f"{group}/{size}", tube.ours, tube.peers, target=target)
        for path in workloads.real_models:
            real = shot(path, style)
            yield Row(f"{group}/real/{path.stem}", real.ours, real.peers, target=real_target)
