"""Drawings made straight from pixel coordinates, and ways to read them back."""

import io
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

import rasterizer as rz
from rasterizer.color import rgba
from rasterizer.drawing.spans import Spans
from rasterizer.scene.style import Pen

SVG = "{http://www.w3.org/2000/svg}"


def flat(visible=(), behind=(), size=(100, 100), **style):
    """A drawing of rows x1 y1 x2 y2. A row that ends where it starts is a dot."""
    style = rz.Style(**style)
    pen = Pen(rgba(style.color), style.width)
    layers = _spans(visible, pen), _spans(behind, style.hidden_pen(pen))
    return rz.Drawing(size, style, (0, 0, *size), *layers, wireframe="all" in style.edge_kinds)


def _spans(rows, pen):
    ends = np.array(rows, float).reshape(-1, 2)
    points = np.column_stack([ends, np.full((len(ends), 2), (0.5, 1.0))])
    pairs = np.arange(len(ends), dtype=np.int32).reshape(-1, 2)
    pairs[(ends[::2] == ends[1::2]).all(1), 1] -= 1
    return Spans(points, pairs, np.array([0, len(pairs)], np.int64), (pen,))


def ink(drawing):
    """How much of each pixel white lines cover on black, from 0 to 1."""
    return rz.draw(drawing).pixels[..., 0] / 255


def along(points):
    """The rows of a polyline."""
    return np.hstack([points[:-1], points[1:]])


def shuffled(rows, seed=0):
    """The same rows in any order and direction."""
    random = np.random.default_rng(seed)
    rows = random.permutation(np.array(rows, float))
    return np.where(random.random((len(rows), 1)) < 0.5, rows, rows[:, [2, 3, 0, 1]])


def circle(radius, count, centre=(50, 50)):
    angles = np.arange(count + 1) % count * (2 * np.pi / count)
    return along(np.column_stack([np.cos(angles), np.sin(angles)]) * radius + centre)


def polylines(svg, layer="visible"):
    """The (n, 2) points of each stroke in a layer, in the order drawn."""
    paths = ElementTree.fromstring(svg).iterfind(f"{SVG}g[@id='{layer}']//{SVG}path")
    strokes = (stroke for path in paths for stroke in path.get("d").split("M")[1:])
    return [
        np.array(re.split("[L ]", stroke.rstrip("Z")), float).reshape(-1, 2) for stroke in strokes
    ]


def length(*lines):
    return sum(np.linalg.norm(np.diff(line, axis=0), axis=1).sum() for line in lines)


def by_resvg(svg, **options):
    resvg_py = pytest.importorskip("resvg_py", exc_type=ImportError)  # It does not load on Wine.
    png = resvg_py.svg_to_bytes(svg_string=svg, skip_system_fonts=True, **options)
    return np.asarray(Image.open(io.BytesIO(bytes(png))).convert("RGBA"))
