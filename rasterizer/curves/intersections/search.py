"""Finding the segments along which triangles meet, within a mesh and between objects."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rasterizer import transform as tf
from rasterizer.curves.intersections import traversal
from rasterizer.curves.intersections.box_pairs import AREA, NORMALS, ORIGIN, TOLERANCE
from rasterizer.curves.posed import boxes_in_world, in_world, inverses_of, stretches
from rasterizer.jit.arrays import F64, F64x2, I32x2, aligned, joined
from rasterizer.mesh.bvh import Bvh, bvh_of
from rasterizer.mesh.derived import derived
from rasterizer.mesh.mesh import Mesh
from rasterizer.mesh.precision import precision_of
from rasterizer.mesh.tiering import tiered
from rasterizer.scene.packing import Group
from rasterizer.scene.scene import Scene
from rasterizer.threads import shares, spread

MOST_MEETINGS = 4_000_000
# A mesh that was rounded and then transformed looks precise. No tolerance is a lesser share of
# its size than this.
_LEAST = 2.5e-7

_SHARE = 20_000  # About the triangles that are worth handing to another thread.
_MOST_SHARES = 32

_Job = tuple[Bvh, Bvh, I32x2, int, int]  # With the tasks, start and stop of `find_meetings`.


class TooManyMeetings(Exception):
    """There are more than `MOST_MEETINGS`, of triangles or of objects."""


class Meetings(NamedTuple):
    """Along `ends[k]`, triangle `triangles[k, i]` of the object in row `rows[k, i]` meets the
    other. Points within `tolerances[k]` may be one point."""

    rows: I32x2
    triangles: I32x2
    ends: F64  # (n, 2, 3)
    tolerances: F64


@derived
def blur_of(mesh: Mesh) -> float:
    """How far a vertex may be from where it was meant to be."""
    low, high = mesh.bounds.tolist()
    return max(1.75 * precision_of(mesh), _LEAST * tf.length(tf.subtract(high, low)))


def meetings_within(mesh: Mesh, threads: int = 1) -> Meetings | None:
    """In the mesh's coordinates. All rows are 0."""
    bvh, frames = bvh_of(mesh), np.ones((1, AREA + 1))
    frames[0, TOLERANCE], tasks = blur_of(mesh), np.zeros((1, 2), np.int32)
    return _meetings(frames, _jobs(bvh, bvh, tasks), threads)


def meetings_between(scene: Scene, groups: Sequence[Group], threads: int = 1) -> Meetings | None:
    """In the world, among the objects of these groups."""
    poses, counts = scene.poses, [group.rows.stop - group.rows.start for group in groups]
    rows = np.concatenate([np.arange(group.rows.start, group.rows.stop) for group in groups])
    owners = np.arange(len(groups)).repeat(counts)
    boxes = boxes_in_world(np.array([group.mesh.bounds for group in groups])[owners], poses[rows])
    scales = stretches(poses[rows])
    blurs = np.array([blur_of(group.mesh) for group in groups])[owners] * scales
    blurs += 2e-15 * abs(boxes).max(axis=(1, 2))
    if not len(pairs := _overlaps(boxes + blurs[:, None, None] * np.array([[-1.0], [1.0]]))):
        return None
    frames = np.zeros((len(poses), AREA + 1))
    frames[:, :ORIGIN], frames[:, ORIGIN:NORMALS] = poses[:, :9], in_world(np.zeros(3), poses)
    frames[:, NORMALS:TOLERANCE] = inverses_of(scene)[0].reshape(-1, 9)
    frames[rows, TOLERANCE], frames[rows, AREA] = blurs, scales * scales

    keys = owners[pairs[:, 0]] * len(groups) + owners[pairs[:, 1]]
    order = np.argsort(keys, kind="stable")
    tasks, (keys, starts) = rows[pairs[order]].astype(np.int32), np.unique(keys[order], True)
    jobs = []
    for key, run in zip(keys.tolist(), pairwise([*starts.tolist(), len(tasks)]), strict=True):
        a, b = divmod(key, len(groups))
        jobs += _jobs(bvh_of(groups[a].mesh), bvh_of(groups[b].mesh), tasks[slice(*run)])
    return _meetings(frames, jobs, threads)


def _jobs(one: Bvh, two: Bvh, tasks: I32x2) -> list[_Job]:
    """The work in shares. They do not depend on the threads, so nor does the order of meetings."""
    count = len(one.numbers)
    if (parts := min(count * len(tasks) // _SHARE, _MOST_SHARES)) < 2:
        return [(one, two, tasks, 0, count)]
    if len(tasks) >= parts:
        return [(one, two, tasks[a:b], 0, count) for a, b in shares(len(tasks), parts)]
    return [(one, two, tasks, *share) for share in shares(count, parts)]


def _overlaps(boxes: F64) -> I32x2:
    """The pairs of (n, 2, 3) boxes that overlap, each with its lower number first."""
    room = boxes[:, 0].max(0) - boxes[:, 0].min(0)
    first = int(np.argmax(room / ((boxes[:, 1] - boxes[:, 0]).max(0) + 1e-300)))
    order = np.argsort(boxes[:, 0, first], kind="stable")
    swept = np.ascontiguousarray(np.roll(boxes[order], -first, axis=2).reshape(-1, 6))
    sweep, pairs = tiered(traversal.overlapping_boxes, len(boxes)), np.empty((0, 2), np.int32)
    count = 4 * len(boxes)
    while count > len(pairs):
        pairs = np.empty((count, 2), np.int32)
        if (count := sweep(swept, pairs)) > MOST_MEETINGS:
            raise TooManyMeetings
    return np.sort(order[pairs[:count]], axis=1).astype(np.int32)


def _meetings(frames: F64x2, jobs: list[_Job], threads: int) -> Meetings | None:
    counts: dict[int, int] = {}  # How many meetings each run of jobs has so far.

    def search(run: tuple[int, int]) -> tuple[I32x2, F64x2]:
        numbers = aligned(traversal.SCRATCH, make=np.empty)
        scratch = np.empty(traversal.STATE, np.int64), numbers
        hits, ends, count = (
            np.empty((2 * traversal.ROOM, 4), np.int32),
            np.empty((2 * traversal.ROOM, 6)),
            0,
        )
        for one, two, tasks, start, stop in jobs[slice(*run)]:
            size = len(tasks) * (stop - start + len(two.numbers) * (len(frames) > 1))
            find, done, depth = tiered(traversal.find_meetings, size), 0, 0
            while done < len(tasks):
                if count + traversal.ROOM > len(hits):
                    hits, ends = (_longer(array, count) for array in (hits, ends))
                work = one, two, frames, tasks, start, stop, done, depth, count
                done, depth, count = find(*work, *scratch, hits, ends)
                counts[run[0]] = count
                if sum(counts.copy().values()) > MOST_MEETINGS:
                    raise TooManyMeetings
        return hits[:count], ends[:count]

    large = sum(len(job[2]) * (job[4] - job[3]) for job in jobs) >= 2 * _SHARE
    runs = shares(len(jobs), min(len(jobs), _MOST_SHARES) if large and threads > 1 else 1)
    hits, ends = (joined([*part]) for part in zip(*spread(search, runs, threads), strict=True))
    if not len(hits):
        return None
    rows, blurs = hits[:, ::2], frames[:, TOLERANCE]
    tolerances = blurs[rows[:, 0]] + blurs[rows[:, 1]]
    return Meetings(rows, hits[:, 1::2], ends.reshape(-1, 2, 3), tolerances)


def _longer(rows: NDArray[Any], used: int) -> NDArray[Any]:
    longer = np.empty(
        (min(8 * len(rows), MOST_MEETINGS + traversal.ROOM), rows.shape[1]), rows.dtype
    )
    longer[:used] = rows[:used]
    return longer
