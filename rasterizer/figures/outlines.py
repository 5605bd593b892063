"""The closed outline that a plane cuts from each solid of a mesh."""

from itertools import pairwise
from typing import Any

import numpy as np

from rasterizer.curves.posed import in_world
from rasterizer.figures.arranging import Member
from rasterizer.figures.clipping import Chords, labels_of, stitches
from rasterizer.figures.cutting_plane import CuttingPlane
from rasterizer.figures.duplicates import duplicates_of
from rasterizer.figures.scanlines import Outline
from rasterizer.figures.solids import solids_of
from rasterizer.jit.arrays import F64, I32, I64
from rasterizer.mesh.pieces import cuts_of, uncut
from rasterizer.mesh.shells import is_among


def outlines_of(
    member: Member, found: Chords, plane: CuttingPlane, tolerance: float
) -> dict[int, tuple[Outline, F64]]:
    """The outline and the folds of each closed solid that was cut, by its first face.

    Folds are the chords that no face of the mesh draws: those across a hole or an earlier cap.
    """
    mesh, outlines = member.mesh, {}
    if len(found.faces) and len(copies := duplicates_of(mesh)[0]):
        found = found.only(np.flatnonzero(~is_among(found.faces.astype(np.int64), copies)))
    if not len(found.faces):
        return {}
    again = cuts_of(mesh) == 1  # The solids are open, but only along one plane.
    whole = uncut(mesh) if again else mesh
    solids = solids_of(whole)
    by_face = labels_of(mesh).faces if again else solids.labels.faces
    ends, labels = found.ends, by_face[found.faces]
    firsts: Any = solids.firsts
    if again:
        firsts = dict(zip(*np.unique(by_face, return_index=True), strict=True))
    holed = np.zeros(len(solids.closed), np.bool_)
    if len(solids.of_holes):
        across = stitches(solids.holes, *plane.heights(whole.vertices, member.pose, tolerance))
        holed[owners := solids.of_holes[across.faces]] = True
        if not again:
            ends, labels = np.concatenate([ends, across.ends]), np.append(labels, owners)
    chords, order = plane.flat(in_world(ends, member.pose)), labels.argsort(kind="stable")
    labels = labels[order]
    stops = [*((labels[1:] != labels[:-1]).nonzero()[0] + 1).tolist(), len(labels)]
    for start, stop in pairwise([0, *stops]):
        solid, own = labels[start], order[start:stop]
        mine, folds = chords.take(own, axis=0), chords[:0]
        if solids.closed[solid] and all(np.count_nonzero(c != c[0]) for c in mine.reshape(-1, 2).T):
            wound = bool(solids.wound[solid])
            if again and len(loose := _unpaired(found.pairs.take(own, axis=0).ravel())):
                if holed[solid]:  # Not all loose ends need be on the first cut.
                    continue
                folds, wound = _paired(mine.reshape(-1, 2)[loose]), False
                mine = np.concatenate([mine, folds])
            elif holed[solid]:
                folds = mine[own >= len(found.faces)]
                folds = folds[abs(folds[:, 1] - folds[:, 0]).max(axis=1) > 8 * tolerance]
            outlines[int(firsts[solid])] = Outline(mine, wound), folds
    return dict(sorted(outlines.items()))


def _unpaired(ends: I32) -> I64:
    """The first place of each number that occurs an odd number of times."""
    if not np.count_nonzero(np.diff(np.sort(ends).reshape(-1, 2))):
        return np.empty(0, np.int64)
    _, firsts, counts = np.unique(ends, return_index=True, return_counts=True)
    return np.asarray(firsts[counts % 2 == 1])


def _paired(ends: F64) -> F64:
    """Chords between points in a line, which goes into a solid and out of it by turns."""
    along = ends[:, np.ptp(ends, axis=0).argmax()]
    return np.asarray(ends[np.argsort(along, kind="stable")].reshape(-1, 2, 2))
