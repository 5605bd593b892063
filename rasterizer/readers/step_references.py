"""Which entities of a STEP file refer to which, to find a bad reference and name its line."""

import re
from functools import cached_property
from graphlib import CycleError, TopologicalSorter

import numpy as np

from rasterizer.errors import RasterizerError
from rasterizer.jit.arrays import I64

# Strings and comments. As in OpenCascade, a quote ends a string only where a parameter can end.
_PROSE = rb"'.*?(?:'(?=\s*[,)])|\Z)|/\*.*?(?:\*/|\Z)"
_KINDS = re.compile(rb"#\d+=\(?(\w*)")
# What places a shape in the model. Shapes are all that these refer to, at any remove.
_ROOTS = re.compile(
    rb"(SHAPE_DEFINITION|CONTEXT_DEPENDENT_SHAPE)_REPRESENTATION|"
    rb"SHAPE_REPRESENTATION_RELATIONSHIP|NEXT_ASSEMBLY_USAGE_OCCURRENCE"
)
_DIGITS = 18  # So many fit in 64 bits.
_USUAL_DEPTH = 64


class References:
    """Entities are counted from 0 in the file's order. Their *numbers* are what follows a #."""

    def __init__(self, content: bytes) -> None:
        self._content = content
        self._bare = re.sub(_PROSE, b"", content, flags=re.DOTALL).translate(None, b" \t\r\n")
        text = np.frombuffer(self._bare + b";", np.uint8)
        numbers, ends = _numbers_at(text, np.flatnonzero(text == ord("#")) + 1)
        defines = text[ends] == ord("=")
        owners = np.cumsum(defines) - 1
        refers = ~defines & (owners >= 0)
        self._numbers, self._owners, self._wanted = (
            numbers[defines],
            owners[refers],
            numbers[refers],
        )
        order = np.argsort(self._numbers, kind="stable")
        places = np.searchsorted(self._numbers[order], self._wanted).clip(max=len(order) - 1)
        self._found = self._numbers[order[places]] == self._wanted
        self._tails, self._heads = self._owners[self._found], order[places[self._found]]

    def fault(self, entity: int, cause: str) -> RasterizerError:
        """An error that names an entity and its line."""
        words = re.finditer(_PROSE + rb"|(#)\d+\s*(?:/\*[^;]*?\*/\s*)?=", self._content, re.DOTALL)
        starts = [word.start() for word in words if word[1]]
        line = len(self._content[: starts[entity] + 1].splitlines())
        name = f"{self._kinds[entity][:80].decode()} #{self._numbers[entity]}"
        return RasterizerError(f"it is damaged: {name} {cause}", line=line)

    def check_numbers(self) -> None:
        """Refuse two entities with one number, and a reference to a number that none has."""
        firsts = np.unique(self._numbers, return_index=True)[1]
        if len(repeats := np.delete(np.arange(len(self._numbers)), firsts)):
            raise self.fault(int(repeats[0]), "has the number of an earlier entity")
        if not self._found.all():
            first = np.argmin(self._found)
            cause = f"refers to #{self._wanted[first]}, which is not in the file"
            raise self.fault(int(self._owners[first]), cause)

    def check_rings(self) -> None:
        """Refuse a shape that is made from itself."""
        tails, heads = self._tails, self._heads
        for _ in range(_USUAL_DEPTH):  # What refers to nothing is in no ring, so drop it, in bulk.
            refers = np.zeros(len(self._numbers), bool)
            refers[tails] = True
            tails, heads = tails[refers[heads]], heads[refers[heads]]
            if not len(tails):
                return
        rest = TopologicalSorter[int]()
        for tail, head in zip(tails.tolist(), heads.tolist(), strict=True):
            if self.is_needed(tail):
                rest.add(head, tail)
        try:
            rest.prepare()
        except CycleError as error:
            first, *others, _ = error.args[1]
            way = ", ".join(f"#{self._numbers[entity]}" for entity in others[:16])
            raise self.fault(first, "refers to itself" + f" through {way}" * bool(way)) from None

    def is_needed(self, entity: int) -> bool:
        """Whether any shape, or its place, depends on an entity."""
        return entity in self._needed

    @cached_property
    def _kinds(self) -> list[bytes]:
        return _KINDS.findall(self._bare)

    @cached_property
    def _needed(self) -> set[int]:
        starts = np.searchsorted(self._tails, np.arange(len(self._numbers) + 1)).tolist()
        todo = [entity for entity, kind in enumerate(self._kinds) if _ROOTS.fullmatch(kind)]
        needed, heads = set(todo), self._heads.tolist()
        for entity in todo:
            todo += (new := set(heads[starts[entity] : starts[entity + 1]]) - needed)
            needed |= new
        return needed


def _numbers_at(text: np.ndarray, starts: I64) -> tuple[I64, I64]:
    """The whole numbers that start at any of these places, and where each ends."""
    numbers, ends = np.zeros(len(starts), np.int64), starts.copy()
    for _ in range(_DIGITS):
        digits = text[ends] - np.uint8(ord("0"))
        if not (more := digits < 10).any():
            break
        numbers = np.where(more, 10 * numbers + digits, numbers)
        ends += more
    return numbers[ends > starts], ends[ends > starts]
