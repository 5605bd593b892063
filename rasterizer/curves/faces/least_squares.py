"""Normal equations in up to seven unknowns, as 8 rows of 8 with the right-hand side last."""

from rasterizer.jit.arrays import F64Out
from rasterizer.jit.decorators import routine
from rasterizer.jit.simd import load, pack, store

ROOM = 128  # The most equations.
# A system is its normal equations, and then the equations themselves, in rows of 8 too.
TERMS = 64
SYSTEM = TERMS + 8 * ROOM


@routine
def accumulate(system: F64Out, count: int) -> None:
    """Form the normal equations from the first `count` equations."""
    for i in range(0, 8, 4):  # The registers hold four rows at a time.
        p = q = r = s = pack(0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0)
        for at in range(TERMS + i, TERMS + 8 * count, 8):
            terms = load(system, at - i, 8)
            p, q = p + terms * system[at], q + terms * system[at + 1]
            r, s = r + terms * system[at + 2], s + terms * system[at + 3]
        for k in range(4):
            store(system, 8 * (i + k), (p, q, r, s)[k])


@routine
def eliminate(system: F64Out, start: int, stop: int) -> None:
    """Gauss-Jordan elimination of some unknowns.

    A little damping leaves alone what the data do not fix, such as the axis of a sphere.
    """
    for i in range(stop):
        system[9 * i] += 1e-12 * system[9 * i] + 1e-14 * system[63] + 1e-300
    for i in range(start, stop):
        pivot = load(system, 8 * i, 8) * (1.0 / system[9 * i])
        for other in range(start, 8):
            store(system, 8 * other, load(system, 8 * other, 8) - pivot * system[8 * other + i])
        store(system, 8 * i, pivot)
