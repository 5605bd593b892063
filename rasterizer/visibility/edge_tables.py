"""Hash tables of edges, each known by the numbers of its two points. An empty place holds 0."""

from rasterizer.jit.arrays import I64Out
from rasterizer.jit.decorators import helper
from rasterizer.jit.hashing import edge_slot
from rasterizer.jit.simd import prefetch


@helper
def fetch_place(table: I64Out, a: int, b: int) -> None:
    """Start to load where an edge's search begins."""
    prefetch(table, edge_slot(a, b, len(table)))


@helper
def place_of(table: I64Out, a: int, b: int) -> tuple[int, int]:
    """An edge's key, whose last bit is free for a mark, and where it is in a table, or would go."""
    low, high = int(min(a, b)), int(max(a, b))
    key, at = (low << 31 | high) << 1, edge_slot(a, b, len(table))
    while table[at] and table[at] >> 1 != key >> 1:
        at = at + 1 if at + 1 < len(table) else 0
    return key, at
