"""What workers are told to compile is what jobs go on to call."""

import json
from pathlib import Path

import pytest

from rasterizer.jit import forecast, kernels

FLANGE = Path(__file__).parents[2] / "examples/flange.stl"
# Prints the large kernels that were forecast, and those that were called.
JOB = """
import json, numpy as np, rasterizer as rz
from rasterizer.jit import compiler, kernels
def hills(side):
    x, y = np.mgrid[:side, :side].reshape(2, -1) / side
    corners = np.arange(side * side).reshape(side, side)[:-1, :-1].reshape(-1, 1)
    return rz.Mesh(np.c_[x, x * y, y], corners + [0, 1, side + 1, side])
rz.Animation({}, frames=1, size=(640, 480)).save({!r})
session = kernels._session
places = kernels.forecast(session.called, session.vector)
told = [each for place in places for each in kernels.kernels_of(place)]
large = lambda some: sorted({{each.__name__ for each in some if compiler.size(each) > 10_000}})
print(json.dumps([large(told), large(session.ready)]))
"""

pytestmark = pytest.mark.skipif(kernels.is_disabled(), reason="nothing is compiled")


def test_every_name_is_that_of_a_kernel():
    for first, size in forecast._PRUNED.items():
        for length in 1, size:
            called = {first: length, "visibility.tiles:hide_in_tiles": 0}
            called = called | dict.fromkeys(forecast._AFTER, 0) | called
            places = [*forecast.forecast(called, True), *forecast.forecast(called, False), *called]
            assert [place for place in places if not kernels.kernels_of(place)] == []


@pytest.mark.parametrize(
    ("job", "name", "largest"),
    [
        ("rz.box()", "a.png", "hide_in_tiles"),
        ("hills(100)", "a.png", "prune_tiles"),
        ("hills(100)", "a.svg", "prune_tiles"),
        (f"rz.load({str(FLANGE)!r}), style=rz.Style(edges='feature')", "a.pdf", "find_meetings"),
    ],
    ids=["small", "large", "vector", "part"],
)
def test_the_large_kernels_are_foreseen_and_no_others(python, tmp_path, job, name, largest):
    told, called = json.loads(python("-c", JOB.format(job, str(tmp_path / name))).stdout)
    assert told == called and largest in told
