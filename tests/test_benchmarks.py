"""The benchmarks' own logic and workloads. Nothing here is timed, and no peer is needed."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

import rasterizer as rz
from benchmarks import harness, pictures, shapes, table
from benchmarks.groups import all_rows, chosen, scaling
from benchmarks.harness import Figure, Row
from benchmarks.model_files import WRITERS
from benchmarks.shots import SEE_THROUGH, shot
from benchmarks.workloads import Workloads, mesh


def costing(*figures):
    """A contestant whose nth step reports the nth figure, or the last."""
    return lambda: lambda n: Figure(figures[min(n, len(figures) - 1)], "done")


def absent():
    import a_peer_that_is_not_installed  # noqa: F401


def outcome(ours, peers=None, **options):
    return harness.run(Row("job", ours, peers or {}, check=pictures.equal, **options))


def test_tubes_have_the_stated_edges():
    edges = [3 * rings * sides for rings, sides in shapes.TUBES.values()]
    assert edges == [720, 105_000, 3_000_000, 30_000_000]
    assert [len(mesh(size).edges) for size in ("small", "medium")] == edges[:2]


@pytest.mark.parametrize("make", [shapes.tube_of, shapes.fans])
def test_solids_are_closed_and_wound_outward(make):
    vertices, faces = make(800)
    sides = Counter(zip(faces.ravel(), np.roll(faces, 1, 1).ravel(), strict=True))
    assert all(count == sides[b, a] == 1 for (a, b), count in sides.items())
    assert np.linalg.det(vertices[faces]).sum() > 0


def test_awkward_shapes_have_the_size_asked_for():
    makers = shapes.grounded, shapes.fans, shapes.layers
    assert [rz.Mesh(*make(800)).face_count for make in makers] == [802, 800, 800]
    assert len(rz.Mesh(*shapes.polygon(800)).edges) == 800


@pytest.mark.parametrize("format", WRITERS)
def test_each_file_holds_the_tube(tmp_path, format):
    loaded = rz.load(Workloads(tmp_path).file("small", format))
    assert len(loaded.edges) == 720
    assert np.allclose(loaded.bounds, mesh("small").bounds, atol=1e-5)


def test_the_merged_fleet_is_the_fleet():
    fleet = scaling.fleet()
    one = scaling.merged(fleet)
    assert len(one.edges) == 36_000
    assert np.allclose(one.bounds, fleet.bounds)


def test_wrong_pictures_are_caught():
    step = shot("small", size=(960, 540)).ours()
    right = step(0)
    pictures.agree(right, rz.Frame(right).encode("jpeg"))
    for wrong, message in [
        (np.zeros_like(right), "blank"),
        (np.full_like(right, 255), "solid"),
        (right[1:], "shape"),
        (right[::-1], "overlaps"),
        (step(1), "overlaps"),
        (shot("small", SEE_THROUGH, (960, 540)).ours()(0), "times the ink"),
    ]:
        with pytest.raises(pictures.Wrong, match=message):
            pictures.agree(right, wrong)


def test_contestants_take_turns_on_the_same_steps():
    calls = []

    def noting(name):
        return lambda: lambda n: calls.append((name, n)) or "done"

    outcome(noting("ours"), {"peer": noting("peer")})
    assert calls[:4] == [("ours", 0), ("peer", 0), ("ours", 1), ("peer", 1)]
    ours, theirs = ([n for name, n in calls if name == who] for who in ("ours", "peer"))
    assert ours == theirs == list(range(len(ours)))


def test_the_ratio_is_of_medians_after_the_warm_up_against_the_best_peer():
    found = outcome(costing(99, 50, 2), {"slow": costing(9), "fast": costing(5.999)}, target=3)
    assert table.line(found) == "| job | 2 s | slow 9 s; fast 6 s | 2.99x | 3x | NO |"
    assert replace(found, row=replace(found.row, target=2)).verdict == "yes"


def test_limits():
    assert [outcome(costing(cost), limit=5).verdict for cost in (5, 6)] == ["yes", "NO"]


def test_a_missing_peer_is_no_win():
    assert outcome(costing(1), {"gone": absent}).verdict == "missing"
    assert outcome(costing(1), {"gone": absent, "slow": costing(9)}).verdict == "missing"
    assert outcome(costing(9), {"gone": absent, "fast": costing(1)}).verdict == "NO"


def test_a_wrong_result_fails_the_row():
    found = outcome(costing(1), {"idle": lambda: lambda n: Figure(9, "nothing")})
    assert (found.verdict, found.ratio) == ("FAILED", None)
    assert "idle: the result is nothing" in table.closing([found])


def test_rows_are_chosen_by_group_name_or_pattern(tmp_path):
    (tmp_path / "Own.OBJ").touch()
    rows = all_rows(Workloads(tmp_path, models=tmp_path))
    assert len({row.name for row in rows}) == len(rows)
    assert all(row.peers or row.limit for row in rows)

    def names(*patterns, quick=False):
        return [row.name for row in chosen(rows, patterns, quick=quick)]

    assert names("hidden") == [f"hidden/{end}" for end in ("small", "medium", "large", "real/Own")]
    assert names("*/real") == ["see-through/real/Own", "hidden/real/Own"]
    assert "hidden/large" not in names("hidden", quick=True)
    assert names("hidden/large", quick=True) == ["hidden/large"]
    assert not names("*huge")
