"""What is written on a drawing besides the model's own lines, and the paper that it is on."""

from typing import NamedTuple

from rasterizer.drawing.spans import Spans

Pixel = tuple[float, float]


class Paper(NamedTuple):
    """A page's width and height in millimetres, and how many pixels make one."""

    width: float
    height: float
    pixels_per_mm: float
    title: str = ""


class Text(NamedTuple):
    """A line of text, by the left end of its baseline. It runs to the right, or else `upward`."""

    text: str
    start: Pixel
    height: float
    length: float
    upward: bool = False


class Linear(NamedTuple):
    """The distance from `a` to `b`, along the direction of the text. Its line passes `through`."""

    a: Pixel
    b: Pixel
    through: Pixel
    per_pixel: float  # What a pixel's length is written as.
    text: Text


class Diameter(NamedTuple):
    """The diameter of a circle, with a leader that goes to `elbow`."""

    centre: Pixel
    radius: float
    elbow: Pixel
    per_pixel: float  # What a pixel's length is written as.
    text: Text


class Note(NamedTuple):
    """Strokes on a named layer, and what they mean, for a format that can say so itself."""

    layer: str
    spans: Spans
    meaning: Text | Linear | Diameter | None = None
