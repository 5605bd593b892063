"""Flat parts with holes whose sizes are known, and pages read back by other libraries."""

import io
from itertools import pairwise

import numpy as np
import pytest

import rasterizer as rz

POINTS = 72 / 25.4


def prism(outline, low, high):
    count = len(outline)
    vertices = [(x, y, z) for z in (low, high) for x, y in outline]
    return vertices, [
        (k, (k + 1) % count, (k + 1) % count + count, k + count) for k in range(count)
    ]


def ring(x, y, radius, sides=48):
    angles = np.arange(sides) * 2 * np.pi / sides
    return np.column_stack([x + radius * np.cos(angles), y + radius * np.sin(angles)])


def plate(width=80, depth=50, height=6, holes=(), unit=None):
    """A closed slab about the origin, Z up. A hole is an anticlockwise outline, in its own strip
    of x; the strips are joined to it by keyholes."""
    holes = sorted(holes, key=lambda hole: hole[:, 0].mean())
    cuts = [(a[:, 0].max() + b[:, 0].min()) / 2 for a, b in pairwise(holes)]
    xs, y = [-width / 2, *cuts, width / 2], depth / 2
    outer = [(x, -y) for x in xs] + [(x, y) for x in xs[::-1]]
    polygons = []
    for loop in outer, *(hole[::-1] for hole in holes):
        vertices, walls = prism(loop, 0, height)
        polygons += [[vertices[k] for k in wall] for wall in walls]
    for k in range(len(xs) - 1):
        cap = [(xs[k + 1], -y), (xs[k + 1], y), (xs[k], y), (xs[k], -y), (xs[k + 1], -y)]
        if holes:
            start = (holes[k][:, 0] - holes[k][:, 1]).argmax()
            inner = np.roll(holes[k], -start, axis=0)
            cap += [*map(tuple, [inner[0], *inner[::-1]]), cap[0]]
        cap = cap[:-1]
        polygons += [[(*p, height) for p in cap], [(*p, 0) for p in cap[::-1]]]
    vertices = [corner for polygon in polygons for corner in polygon]
    faces = np.split(np.arange(len(vertices)), np.cumsum(list(map(len, polygons)))[:-1])
    return rz.Mesh(vertices, faces, up="z", unit=unit)


def pdf_page(data):
    pdfplumber = pytest.importorskip("pdfplumber", exc_type=ImportError)  # Wine cannot load it.
    return pdfplumber.open(io.BytesIO(data)).pages[0]


def pdf_strokes(data):
    """Each stroke's (n, 2) points and its width, in millimetres from the top left."""
    page = pdf_page(data)
    found = [one for one in (*page.lines, *page.curves, *page.rects) if one["stroke"]]
    return [(np.array(one["pts"]) / POINTS, one["linewidth"] / POINTS) for one in found]


def written(drawing):
    """The texts of a drawing's notes."""
    meanings = dict.fromkeys(note.meaning for note in drawing.notes if note.meaning)
    return [getattr(one.text, "text", one.text) for one in meanings]
