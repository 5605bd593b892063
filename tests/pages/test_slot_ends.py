"""Slots that are not closed and straight have the sizes that they were made with."""

import numpy as np
import pytest
import shapely
from plates import plate, prism, written

import rasterizer as rz
from rasterizer.drawing.notes import Text

TIMES = "\N{MULTIPLICATION SIGN}"


def half(centre, radius, start, strips=16):
    """Half a circle in the complex plane, anticlockwise from the direction `start`."""
    return centre + radius * start * np.exp(1j * np.linspace(0, np.pi, strips + 1))


def curved(width, radius, degrees, strips=12):
    ways = np.exp(1j * np.radians(np.linspace(0, degrees, strips + 1)))
    ends = half(radius * ways[-1], width / 2, ways[-1]), half(radius, width / 2, -1)
    outer, inner = ((radius + side * width / 2) * ways[1:-1] for side in (1, -1))
    return np.concatenate([outer, ends[0], inner[::-1], ends[1]])


def xy(outline):
    return np.column_stack([outline.real, outline.imag])


def drawn(part):
    part = rz.Mesh(part.vertices.astype(np.float32), part.faces, up="z")
    return rz.on_page(part, rz.View("top"), page=rz.Page("A3", scale=1), dimensions=True)


def slots(drawing):
    return [text for text in written(drawing) if "SLOT" in text]


def arrow_tip(drawing, part):
    """In the model's x and y."""
    notes = (n for n in drawing.notes if n.layer == "dimensions" and not n.meaning)
    leader, corners = next(notes).spans, drawing.visible.reshape(-1, 2)
    offset = leader.points[leader.pairs[0, 0], :2] - (corners.min(0) + corners.max(0)) / 2
    middle = (part.vertices.min(0) + part.vertices.max(0))[:2] / 2
    return shapely.Point(middle + offset * (1, -1) / drawing.paper.pixels_per_mm)


@pytest.mark.parametrize("turn", [0, 37, 90, 200])
@pytest.mark.parametrize(
    ("width", "radius", "degrees", "strips"),
    [(6, 25, 70, 12), (3.3, 40, 20, 4), (4, 18.5, 180, 24), (5, 30, 300, 40)],
)
def test_a_curved_slot_has_its_width_and_radius(width, radius, degrees, strips, turn):
    outline = xy(curved(width, radius, degrees, strips) * np.exp(1j * np.radians(turn)))
    part = plate(120, 100, holes=[outline])
    drawing = drawn(part)
    assert slots(drawing) == [f"SLOT {width} ON R{radius}"]
    assert shapely.LinearRing(outline).distance(arrow_tip(drawing, part)) < 0.03
    assert all(isinstance(n.meaning, Text) for n in drawing.notes if "SLOT" in str(n.meaning))


def test_equal_curved_slots_are_counted():
    outline = curved(6, 25, 60) * np.exp(-1j * np.pi / 6)
    part = plate(holes=[xy(outline), xy(-outline)])
    assert slots(drawn(part)) == [f"2 {TIMES} SLOT 6 ON R25"]


def test_what_is_only_like_a_curved_slot_is_none():
    outline, bent = curved(6, 25, 70), np.exp(1j * np.pi / 6)
    bulging, corner = outline.copy(), 3j * np.sqrt(bent) / np.cos(np.pi / 12)
    bulging[:11] *= 1 + 0.02 * np.sin(np.linspace(0, np.pi, 13)[1:-1])
    mitred = np.concatenate([half(-15, 3, 1j), [-corner], half(15 * bent, 3, -1j * bent), [corner]])
    parts = [plate(120, 100, holes=[xy(hole)]) for hole in (bulging, mitred)]
    parts.append(rz.Mesh(*prism(xy(outline), 0, 5)))  # A curved bar.
    assert [slots(drawn(part)) for part in parts] == [[]] * 3


def notched(side, turn=0):
    """A plate with a notch 6 wide that ends round the origin. `side` is its lower side, from
    that end out to x = 20."""
    side = np.array(side)
    corners = [20 + 15j, -20 + 15j, -20 - 15j, 20 - 15j]
    outline = np.concatenate([corners, side[::-1], half(0, 3, 1j)[::-1], side.conj()])
    outline = xy(outline * np.exp(1j * np.radians(turn)))
    (vertices, walls), count = prism(outline, 0, 5), len(outline)
    return rz.Mesh(vertices, [*walls, range(count)[::-1], range(count, 2 * count)]), outline


@pytest.mark.parametrize("turn", [0, 17, 90, 180, 250])
@pytest.mark.parametrize("side", [[20 - 3j], [18 - 3j, 20 - 5j], [4 - 3j, 4 - 9j, 20 - 9j]])
def test_an_open_slot_has_its_width_and_a_leader_that_ends_on_it(side, turn):
    part, outline = notched(side, turn)
    drawing = drawn(part)
    assert slots(drawing) == ["SLOT 6 WIDE"]
    tip = arrow_tip(drawing, part)
    assert shapely.LinearRing(outline).distance(tip) < 0.03
    assert np.hypot(tip.x, tip.y) == pytest.approx(3, abs=0.01)


@pytest.mark.parametrize(
    "side",
    [
        [20 - 4j],  # It tapers.
        [1 - 3j, 1 - 9j, 20 - 9j],  # A scallop.
        [15 - 3j, 17 - 1j, 20 - 1j],  # Its mouth is narrower.
    ],
)
def test_what_is_only_like_an_open_slot_is_none(side):
    assert slots(drawn(notched(side)[0])) == []


def test_a_hole_with_one_round_end_is_not_open():
    hole = np.append(half(0, 3, 1j), [20 - 3j, 20 + 3j])
    assert slots(drawn(plate(holes=[xy(hole)]))) == []
