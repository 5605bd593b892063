"""Walking two hierarchies of boxes together, down to the pairs of triangles that meet."""

from rasterizer.curves.intersections.box_pairs import AREA, TOLERANCE, overlapping, place_boxes
from rasterizer.curves.intersections.triangle_pairs import (
    UNPACKED,
    candidates,
    meet,
    near,
    neighbours,
    unpack,
)
from rasterizer.jit.arrays import F64, F64Out, F64x2, F64x2Out, I32x2, I32x2Out, I64Out
from rasterizer.jit.decorators import helper, kernel
from rasterizer.jit.simd import lowest_bit
from rasterizer.mesh.bvh import (
    BOXES,
    CHILD,
    CHILDREN,
    DEEPEST,
    GIRTH,
    HALVES,
    HUB,
    LEAF,
    START,
    STOP,
    WIDE,
    Bvh,
    box_of,
)

# Pairs of nodes are taken so many at a time, and sorted by what they need. Then the CPU can foresee
# its branches, and overlap the tests of several.
_BATCH = 16
ROOM = _BATCH * LEAF * LEAF  # The most meetings of one batch.
# The scratch keeps some unpacked leaves and some placed boxes of each side. The state says which
# those are, and then has pairs of nodes: a batch's inner ones, its leaves, and a stack.
_KEPT = 64
_BOXES, _INNER = 2 * _KEPT * UNPACKED, 4 * _KEPT
_LEAVES, _STACK = _INNER + _BATCH, _INNER + 2 * _BATCH
SCRATCH, STATE = _BOXES + 2 * _KEPT * BOXES, _STACK + 4 * WIDE * DEEPEST * _BATCH
# All the boxes of a fan overlap at its hub. One of more triangles than this is taken not to
# cross itself.
_FAN = 256
_STEPS = 1 << 15  # Batches for one call of the kernel, which Ctrl-C cannot stop.

_Task = tuple[int, int, float]  # Its two frames, and their tolerance.


@kernel
def find_meetings(
    one: Bvh,
    two: Bvh,
    frames: F64x2,
    tasks: I32x2,
    start: int,
    stop: int,
    done: int,
    depth: int,
    count: int,
    state: I64Out,
    scratch: F64Out,
    hits: I32x2Out,
    ends: F64x2Out,
) -> tuple[int, int, int]:
    """Add to `count` segments along which triangles meet, for a while or until room is short.

    A task is a frame for `one`, and a frame for `two`. If they are the same, that mesh stays in its
    own coordinates. Only the leaves of `one` that begin from `start` to `stop` count. A hit is a
    frame and a triangle of each. Returns the tasks that are `done`, the `depth` of the stack and
    the `count`, with which to call again.
    """
    for slot in range(_INNER):
        state[slot] = -1
    for _ in range(_STEPS):
        if depth == 0:
            state[_STACK], depth = 0, 1
        first, second = int(tasks[done, 0]), int(tasks[done, 1])
        tolerance, itself = frames[first, TOLERANCE] + frames[second, TOLERANCE], first == second
        task, inner, leaves = (first, second, tolerance), _INNER, _LEAVES
        for _ in range(min(depth, _BATCH)):
            depth -= 1
            a, b = _nodes(state[_STACK + depth])
            start_a, hub = int(one.nodes[a, START]), one.nodes[a, HUB]
            size_a, size_b = one.nodes[a, STOP] - start_a, two.nodes[b, STOP] - two.nodes[b, START]
            child_a, child_b = one.nodes[a, CHILD], two.nodes[b, CHILD]
            fan = itself & (size_a + size_b > _FAN) & (hub >= 0) & (hub == two.nodes[b, HUB])
            flat = itself & (a == b) & (2 * one.boxes[box_of(a) + HALVES + 2 * WIDE] <= tolerance)
            own = (start_a < stop) & (start_a + (size_a if child_a else 1) > start)
            wanted = own & (not fan | flat)
            state[inner] = state[leaves] = state[_STACK + depth]
            inner += wanted & (child_a | child_b != 0)
            leaves += wanted & (child_a | child_b == 0)
        for at in range(inner - 1, _INNER - 1, -1):
            depth = _descend(one, two, frames, task, state[at], depth, state, scratch)
        for at in range(_LEAVES, leaves):
            count = _meet_leaves(
                one, two, frames, task, state[at], count, state, scratch, hits, ends
            )
        done += depth == 0
        if done == len(tasks) or count + ROOM > len(hits):
            break
    return done, depth, count


@helper
def _nodes(pair: int) -> tuple[int, int]:
    return int(pair) >> 32, int(pair) & 0xFFFFFFFF


@helper
def _descend(
    one: Bvh,
    two: Bvh,
    frames: F64x2,
    task: _Task,
    pair: int,
    depth: int,
    state: I64Out,
    scratch: F64Out,
) -> int:
    """Stack one node with each child of the other that it may overlap. Returns the new depth."""
    (first, second, tolerance), (a, b) = task, _nodes(pair)
    itself, child_a, child_b = first == second, int(one.nodes[a, CHILD]), int(two.nodes[b, CHILD])
    if itself & (a == b):
        # Each child with itself, and with its parent, which stands for its elder siblings.
        for child in range(child_a + one.nodes[a, CHILDREN] - 1, child_a - 1, -1):
            state[_STACK + depth] = child << 32 | a
            depth += child > child_a
            state[_STACK + depth] = child << 32 | child
            depth += 1
        return depth
    sibling = itself and a >> 2 == child_b >> 2
    girth_a = one.boxes[box_of(a) + GIRTH] * frames[first, AREA]
    larger = girth_a > two.boxes[box_of(b) + GIRTH] * frames[second, AREA]
    into_a = (child_b == 0) | larger & (child_a != 0) & (not sibling)
    own, other = child_a if into_a else a, b if into_a else child_b
    ones, at, fours, four = one.boxes, box_of(own), two.boxes, box_of(other)
    if not itself:
        at = _placed(ones, own, frames, first, 0, state, scratch)
        four = _placed(fours, other, frames, second, _KEPT, state, scratch)
        ones = fours = scratch
    lanes = a & 3 if sibling else two.nodes[b, CHILDREN]
    if into_a:
        ones, at, fours, four, lanes = fours, four, ones, at, one.nodes[a, CHILDREN]
    among = overlapping(ones, at, fours, four, (1 << int(lanes)) - 1, tolerance)
    for lane in range(WIDE):
        state[_STACK + depth] = (own << 32 | other) + (lane << 32 if into_a else lane)
        depth += among >> lane & 1
    return depth


@helper
def _meet_leaves(
    one: Bvh,
    two: Bvh,
    frames: F64x2,
    task: _Task,
    pair: int,
    count: int,
    state: I64Out,
    scratch: F64Out,
    hits: I32x2Out,
    ends: F64x2Out,
) -> int:
    """Add the meetings of two leaves' triangles to `count`, and return that."""
    (first, second, tolerance), (a, b) = task, _nodes(pair)
    start_a, start_b, itself = int(one.nodes[a, START]), int(two.nodes[b, START]), first == second
    size_a, size_b = int(one.nodes[a, STOP]) - start_a, int(two.nodes[b, STOP]) - start_b
    # Within one mesh both sides use the same slots, unless these two would need the same one.
    apart = (not itself) | (a != b) & (a % _KEPT == b % _KEPT)
    p = _unpacked(one, a, frames, -1 if itself else first, a % _KEPT, state, scratch)
    q = _unpacked(
        two, b, frames, -1 if itself else second, _KEPT * apart + b % _KEPT, state, scratch
    )
    # Bit 8i + j stands for triangle i of the one leaf, and j of the other.
    pairs = sides = 0
    for i in range(LEAF):
        among = (1 << (i if itself & (a == b) else size_b)) - 1 if i < size_a else 0
        pairs |= (near(scratch, p + i, q, tolerance) & among) << 8 * i
    rows = pairs
    while rows:
        i = lowest_bit(rows) >> 3
        rows &= ~(255 << 8 * i)
        among, along = candidates(scratch, p + i, q, tolerance)
        among &= ~neighbours(one.corners, start_a + i, start_b) if itself else -1
        pairs &= ~((255 ^ among) << 8 * i)
        sides |= along << 8 * i
    while pairs:
        bit = lowest_bit(pairs)
        pairs &= pairs - 1
        i, j = bit >> 3, bit & 7
        # A side that lies in the other's plane is itself the cut.
        cut, clip = (q + j, p + i) if sides >> bit & 1 else (p + i, q + j)
        if meet(scratch, cut, clip, tolerance, ends, count):
            hits[count, 0], hits[count, 1] = first, one.numbers[start_a + i]
            hits[count, 2], hits[count, 3] = second, two.numbers[start_b + j]
            count += 1
    return count


@helper
def _placed(
    boxes: F64, node: int, frames: F64x2, frame: int, side: int, state: I64Out, scratch: F64Out
) -> int:
    """Where in the scratch a node's box is, once it has been placed there if need be."""
    slot = side + (node >> 2) % _KEPT
    if state[2 * _KEPT + slot] != frame << 32 | node >> 2:
        state[2 * _KEPT + slot] = frame << 32 | node >> 2
        place_boxes(boxes, box_of(node & ~3), frames, frame, scratch, _BOXES + slot * BOXES)
    return _BOXES + slot * BOXES + (node & 3)


@helper
def _unpacked(
    bvh: Bvh, leaf: int, frames: F64x2, frame: int, slot: int, state: I64Out, scratch: F64Out
) -> int:
    """Where in the scratch a leaf is, once it has been unpacked there if need be."""
    at = slot * UNPACKED
    if state[slot] != frame + 1 << 32 | leaf:
        state[slot] = frame + 1 << 32 | leaf
        unpack(bvh.vertices, bvh.corners, bvh.nodes[leaf, START], frames, frame, scratch, at)
    return at


@kernel
def overlapping_boxes(boxes: F64x2, pairs: I32x2Out) -> int:
    """Sweep and prune. Boxes are low and high corners, sorted by their first column.

    Counts the pairs that overlap, and writes those that fit.
    """
    count = 0
    for a in range(len(boxes)):
        b = a + 1
        while b < len(boxes) and boxes[b, 0] <= boxes[a, 3]:
            across = (boxes[b, 1] <= boxes[a, 4]) & (boxes[a, 1] <= boxes[b, 4])
            if across & (boxes[b, 2] <= boxes[a, 5]) & (boxes[a, 2] <= boxes[b, 5]):
                if count < len(pairs):
                    pairs[count, 0], pairs[count, 1] = a, b
                count += 1
            b += 1
    return count
