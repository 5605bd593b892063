"""How a mesh's vertices and faces relate to those that were first given, to Mesh() or in a file."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rasterizer.jit.arrays import I32, I64, F64x2, I32x2, frozen


class Section(NamedTuple):
    """A run of a mesh's faces, lines and points that share their names and material."""

    names: tuple[str, ...]  # Its object, then its groups.
    material: str | None
    color: tuple[int, int, int] | None  # The material's.
    faces: range
    lines: range
    points: range


class Elements(NamedTuple):
    """Faces, lines and points, as indices of the given vertices."""

    corners: I32
    face_starts: I32
    lines: I32x2
    points: I32
    sections: tuple[Section, ...] = ()


class Subset(NamedTuple):
    """Some of `total` things, by their numbers."""

    members: I32
    total: int


@dataclass(frozen=True, eq=False)
class Numbering:
    """Its maps are made on first use, so that a part of a large model costs only its own size."""

    given: Elements
    drawn: Elements  # The same, without lines of no length and points that are NaN.
    numbers: I32  # Our number for each given vertex in `some_vertices`, or -1.
    vertex_count: int  # Of our vertices.
    some_vertices: Subset | None  # None stands for all that were given.
    some_faces: Subset | None

    @property
    def given_count(self) -> int:
        return self.some_vertices.total if self.some_vertices else len(self.numbers)

    @property
    def gaps(self) -> int:
        """How many points were left out for being NaN."""
        return len(self.given.points) - len(self.drawn.points)

    @cached_property
    def vertex_from_given(self) -> I32:
        return _scattered(self.numbers, self.some_vertices)

    @cached_property
    def given_from_vertex(self) -> I32:
        # Vertices keep their order, so each number first appears as the highest so far.
        highest = np.maximum.accumulate(self.vertex_from_given)
        return frozen(np.flatnonzero(np.diff(highest, prepend=-1)).astype(np.int32))

    @cached_property
    def face_from_given(self) -> I32:
        return _scattered(np.arange(len(self.given_from_face), dtype=np.int32), self.some_faces)

    @cached_property
    def given_from_face(self) -> I32:
        count = len(self.given.face_starts) - 1
        return frozen(self.some_faces.members if self.some_faces else np.arange(count, dtype="i4"))

    @cached_property
    def _merged(self) -> tuple[I64, I64]:
        """The given vertices that were merged into earlier ones, and those earlier ones."""
        later = self.vertex_from_given >= 0
        later[self.given_from_vertex] = False
        copies = np.flatnonzero(later)
        return copies, self.given_from_vertex[self.vertex_from_given[copies]].astype(np.int64)

    def regrouped(self, positions: F64x2) -> I32 | None:
        """None if merged vertices stay together at these positions. Or else a label for each given
        vertex, which is equal for those that were merged and still coincide."""
        copies, originals = self._merged
        differs = positions.take(copies, 0) != positions.take(originals, 0)
        if not differs.any():
            return None
        apart = differs[:, 0] | differs[:, 1] | differs[:, 2]
        copies = copies[apart]
        keys = np.column_stack([positions[copies], originals[apart]])
        order = np.lexsort(keys.T)
        keys, copies = keys[order], copies[order]
        opens = np.append(True, (keys[1:] != keys[:-1]).any(axis=1))
        labels = self.vertex_from_given.copy()
        # The sort is stable, so a group is labelled by its first member, wherever it has moved.
        labels[copies] = self.vertex_count + copies[opens][np.cumsum(opens) - 1]
        return labels


def _scattered(values: I32, places: Subset | None) -> I32:
    """The values in their places, with -1 elsewhere."""
    if places is None:
        return frozen(values)
    spread = np.full(places.total, -1, np.int32)
    spread[places.members] = values
    return frozen(spread)
