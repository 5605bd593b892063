"""Linking, the envelope and thinning, on lines laid out by hand."""

import numpy as np
import pytest

from rasterizer.curves.smooth.envelope import envelope_of
from rasterizer.curves.smooth.linking import linked
from rasterizer.curves.smooth.roles import FIXED, OUTER, OUTLINE, RIDGE, Roles
from rasterizer.curves.smooth.thinning import thinned
from rasterizer.curves.smooth.thresholds import thresholds_of


def strokes(*lines, thin=False, noise=0.0):
    """Each line is a role and its points. Gives the points of each stroke, longest first."""
    points = np.array([(*point, 0.5, 1) for _, *own in lines for point in own], float)
    lasts = np.cumsum([len(line) - 1 for line in lines]) - 1
    tails = np.delete(np.arange(len(points), dtype=np.int32), lasts)
    roles, objects = Roles.unknown(len(tails)), np.zeros(len(tails), np.int32)
    roles.roles[:] = [role for role, *own in lines for _ in own[1:]]
    roles.marks[:] = OUTER * (roles.roles == OUTLINE)
    roles.noise[:] = noise
    pieces, tips = linked(points, np.c_[tails, tails + 1], roles, np.arange(len(tails)))
    found, held, closed = envelope_of(pieces, objects, roles, np.zeros(len(tips), bool))
    if thin:
        found = thinned(found, thresholds_of(found, roles, objects, held, closed))
    order = np.argsort(-np.diff(found.distances[found.starts]), kind="stable")
    parts = np.split(found.ends, found.starts[1:-1])
    return [np.r_[parts[k][:1, :2], parts[k][:, 4:6]].round(6).tolist() for k in order]


def test_ridges_join_by_place_either_way_round_but_not_three_at_once():
    a, b = (RIDGE, (0, 0), (9, 0)), (RIDGE, (9, 5), (9, 0))
    assert strokes(a, b) == [[[0, 0], [9, 0], [9, 5]]]
    assert len(strokes(a, b, (RIDGE, (9, 0), (20, 0)))) == 3


def test_an_outline_turns_onto_the_stem_of_a_junction():
    tile, next_tile = (OUTLINE, (0, 50), (200, 50)), (OUTLINE, (180, 50), (400, 40))
    assert strokes(tile, next_tile) == [[[0, 50], [180, 50], [400, 40]], [[180, 50], [200, 50]]]


def test_an_outline_stops_where_a_fixed_line_meets_it():
    found = strokes((OUTLINE, (0, 50), (200, 50)), (FIXED, (120, 50), (120, 60)))
    assert found[:2] == [[[0, 50], [120, 50]], [[120, 50], [200, 50]]]


@pytest.mark.parametrize(("gap", "length", "count"), [(2, 90, 1), (4, 90, 2), (30, 8, 1)])
def test_a_ridge_is_drawn_only_if_enough_of_it_is_clear(gap, length, count):
    ridge = RIDGE, (5, 50 + gap), (5 + length, 50 + gap)
    assert len(strokes((OUTLINE, (0, 50), (100, 50)), ridge, thin=True)) == count


def test_on_a_noisy_mesh_a_small_hole_keeps_its_outline_and_a_small_bump_loses_it():
    def square(low, high):
        return [(low, low), (high, low), (high, high), (low, high), (low, low)]

    body = OUTLINE, *square(0, 200)
    assert len(strokes(body, (OUTLINE, *square(50, 58)), thin=True, noise=12)) == 1
    assert len(strokes(body, (OUTLINE, *square(50, 58)[::-1]), thin=True, noise=12)) == 2
