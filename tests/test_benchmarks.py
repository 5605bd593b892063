"""The benchmarks' own logic and workloads. Nothing here is judged by its time."""

import shutil
from collections import Counter
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

import rasterizer as rz
from benchmarks import accuracy, harness, lines, pictures, report, shapes, table
from benchmarks.__main__ import main
from benchmarks.groups import all_rows, chosen, scaling, vectors
from benchmarks.groups.threads import serial_share, share_alone
from benchmarks.harness import Figure, Row
from benchmarks.model_files import WRITERS
from benchmarks.shots import SEE_THROUGH, shot
from benchmarks.workloads import Workloads, mesh, shape_of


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
    groups = "see-through", "hidden", "intersections", "contours", "section", "deforming"
    assert names("*/real") == [f"{group}/real/Own" for group in groups]
    assert "hidden/large" not in names("hidden", quick=True)
    assert names("hidden/large", quick=True) == ["hidden/large"]
    assert not names("*huge")


def test_peers_come_first_and_have_a_count_of_their_own():
    row = partial(Row, ours=costing(1), check=pictures.equal)
    rows = [
        row("floor", peers={"one view": costing(2)}),
        row("won", peers={"Skia": costing(3)}, target=2),
        row("limit", limit=5),
        row("ahead", peers={"llvmpipe": costing(1.5)}, target=2),
        row("behind", peers={"F3D": costing(0.5)}, target=0.2),
        row("absent", peers={"Line Art": absent}),
    ]
    outcomes = []
    _, peers, others = "\n".join(report.timings(rows, outcomes, quick=True)).split("###")
    assert [o.row.name for o in outcomes] == ["won", "ahead", "behind", "absent", "floor", "limit"]
    assert "2 of 4 targets met. We are level or ahead in 2 of the 3 " in peers
    assert "2 of 2 targets met.\n" in others


def test_only_other_programs_count_as_peers(tmp_path):
    rows = {row.name: row for row in all_rows(Workloads(tmp_path))}
    for name in "hidden/small", "recovery/flange", "intersections/small", "start/first-run":
        assert rows[name].has_peer
    for name in "write/jpeg/small", "write/dxf/small", "read/step/flange", "threads/hidden/large":
        assert not rows[name].has_peer


def test_the_serial_share_is_the_work_that_has_no_company(monkeypatch):
    # Of 8 seconds of work, the caller does one alone, and a helper another while it waits.
    caller, helper, waiting = [(0, 1), (5, -1)], [(1, 1), (5, -1)], [(4, -1), (5, 1)]
    assert share_alone(caller + helper + waiting) == 0.25
    assert serial_share(lambda _: sum(range(1000)), 3) == 1
    # Two threads then take 2 + 6 / 2, and sixteen 2 + 6 / 16.
    monkeypatch.setattr(report, "serial_share", lambda step: 0.25)
    row = Row("threads/job", costing(5), {"one thread": costing(8)}, check=pictures.equal)
    line = "| threads/job | 1.60x | 25% | 1.60x | 3.36x |"
    assert line in report.serial_shares([harness.run(row)])


def test_blender_is_missing_unless_it_is_named(tmp_path):
    (row,) = chosen(all_rows(Workloads(tmp_path)), ["intersections/small"])
    with pytest.raises(harness.Missing, match="--blender"):
        row.peers["Line Art"]()


def level(start, stop, y):
    return np.array([[(start, y), (stop, y)]], float)


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.floats(0, 900), st.floats(0, 2 * np.pi))
def test_a_share_is_of_length_in_any_direction(drawn, angle):
    turn = np.array([(np.cos(angle), np.sin(angle)), (-np.sin(angle), np.cos(angle))])
    share = lines.covered(level(0, 1000, 0) @ turn, level(-10, drawn, 0) @ turn)
    assert share.whole == pytest.approx(1000)
    assert share.part == pytest.approx(drawn + lines.REACH, abs=lines.REACH)


def test_each_score_counts_its_own_lines():
    sharp, seam = np.vstack([level(0, 300, 0), level(0, 100, 50)]), level(0, 100, 200)
    tangent = np.vstack([level(0, 60, 100), level(0, 240, 150), level(0, 300, 1)])
    ours = np.vstack([level(0, 300, 2), level(0, 60, 100), seam, level(0, 40, 154)])
    assert list(map(str, accuracy.score(ours, sharp, tangent, seam))) == ["75.0%", "20.0%", "92.0%"]
    nothing = np.empty((0, 2, 2))
    assert list(map(str, accuracy.score(nothing, sharp, nothing, nothing))) == [
        "0.0%",
        "none",
        "none",
    ]
    with pytest.raises(pictures.Wrong):
        lines.lie_on(nothing, sharp, 0.5, "our")


def test_a_part_is_scored_against_its_own_solid(tmp_path):
    pytest.importorskip("OCP")
    link = Workloads(tmp_path).part("link")
    # A box has the link's bounds, but neither its holes nor its round corners.
    box = shape_of(rz.box((60, 20, 6)))
    WRITERS["stl"](
        tmp_path / "box.stl", box._replace(vertices=box.vertices + np.array([30, 10, 3]))
    )
    shutil.copy(link.with_suffix(".step"), tmp_path / "box.stp")
    right, wrong = (accuracy.whole_score(path) for path in (link, tmp_path / "box.stl"))
    assert all(share.part > 0.98 * share.whole > 0 for share in right)
    assert all(share.part < 0.8 * share.whole for share in wrong)

    (tmp_path / "box.stl").rename(tmp_path / "broken.stl")
    (tmp_path / "broken.step").write_text("no solid")
    done = CliRunner().invoke(main, ["--parts", str(tmp_path), "accuracy"])
    assert done.exit_code == 1
    assert "| broken | FAILED |" in done.output
    assert table.cells("link", *right) in done.output


def test_parts_come_in_pairs(tmp_path):
    (tmp_path / "alone.stl").touch()
    for arguments, message in (["--parts", str(tmp_path)], "no STL"), (["accuracy"], "--parts"):
        done = CliRunner().invoke(main, arguments)
        assert (done.exit_code, message in done.output) == (2, True)


def test_no_drawing_is_written_twice(tmp_path):
    drawings = []

    def save(drawing, path):
        drawings.append(drawing)
        path.touch()

    step = vectors.writer(Workloads(tmp_path), "small", "svg", [], save)
    step(0), step(0)
    assert len({id(drawing.seen) for drawing in drawings}) == len(drawings) > 2
