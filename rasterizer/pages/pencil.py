"""Writing notes on a drawing. Places are in pixels, and sizes in millimetres of paper."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from rasterizer.color import RGBA
from rasterizer.drawing.lettering import lettered, spelled
from rasterizer.drawing.notes import Note, Pixel, Text
from rasterizer.drawing.spans import flat_spans
from rasterizer.scene.style import Pen

Line = tuple[Pixel, Pixel]

LETTER, ARROW = 3.0, 3.0  # A capital's height, and an arrowhead's length.
LABEL = LETTER + 2.0  # The strip that a label takes under a view.
THIN, MEDIUM, THICK = 0.18, 0.25, 0.5
_NARROW = 0.85  # A letter's advance, as a share of its height.


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    def grown(self, across: float, down: float) -> "Box":
        return Box(self.left - across, self.top - down, self.right + across, self.bottom + down)


def text_length(text: str, height: float = LETTER) -> float:
    return len(spelled(text)) * height * _NARROW


def polyline(*points: Pixel) -> list[Line]:
    return list(pairwise(points))


def toward(start: Pixel, end: Pixel, distance: float) -> Pixel:
    """The point this far from `start`, on the way to `end`."""
    x, y = end[0] - start[0], end[1] - start[1]
    share = distance / (math.sqrt(x * x + y * y) or 1.0)
    return start[0] + x * share, start[1] + y * share


class Pencil(NamedTuple):
    mm: float  # In pixels.
    color: RGBA

    def note(self, layer: str, lines: Any, width: float = THIN, meaning: Any = None) -> Note:
        pen = Pen(self.color, max(width * self.mm, 1.0))
        return Note(layer, flat_spans(np.array(lines, np.float64), pen), meaning)

    def placed(
        self,
        text: str,
        at: Pixel,
        *,
        align: float = 0.5,
        height: float = LETTER,
        upward: bool = False,
    ) -> Text:
        """Text whose baseline passes `at`, after the share `align` of its length."""
        length = text_length(text, height) * self.mm
        start = (at[0], at[1] + align * length) if upward else (at[0] - align * length, at[1])
        return Text(text, start, height * self.mm, length, upward)

    def write(self, layer: str, text: Text, meaning: Any = None) -> Note:
        """The strokes of some text. They mean the text, unless they are part of a dimension."""
        strokes, count = lettered(text.text, capitals=False), len(spelled(text.text))
        strokes += count / 2, -1
        strokes *= text.length / (count or 1), text.height
        strokes = (strokes[..., ::-1] * (1, -1) if text.upward else strokes) + text.start
        width = MEDIUM if text.height > 2.2 * self.mm else THIN
        return self.note(layer, strokes, width, meaning or text)

    def arrowhead(self, tip: Pixel, tail: Pixel, size: float = 1.0) -> list[Line]:
        """A head at `tip` that points away from `tail`, inked in by a fan of strokes."""
        x, y = toward(tip, tail, ARROW * size * self.mm)
        across, down = (y - tip[1]) / 7, (tip[0] - x) / 7
        base = [(x + across * share / 3, y + down * share / 3) for share in range(-3, 4)]
        return [(tip, corner) for corner in base] + [(base[0], base[-1])]

    def chain(self, start: Pixel, end: Pixel) -> list[Line]:
        """A line of long and short dashes, as for an axis or a cutting plane."""
        x, y = end[0] - start[0], end[1] - start[1]
        count = round(math.sqrt(x * x + y * y) / (12 * self.mm))
        total = 12 * count + 8.5
        marks: Sequence[float] = [
            12 * k + at for k in range(count + 1) for at in (0, 8.5, 9.8, 10.7)
        ]
        points = [(start[0] + x * at / total, start[1] + y * at / total) for at in marks[:-2]]
        return list(zip(points[::2], points[1::2], strict=True))
