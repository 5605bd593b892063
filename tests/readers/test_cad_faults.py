"""STEP files whose syntax or references are wrong, and OpenCascade's process."""

import io
import re
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from model_files import step

import rasterizer as rz
from rasterizer.readers import cad_process
from rasterizer.readers.step_references import References

pytest.importorskip("OCP")

from OCP.BRepPrimAPI import BRepPrimAPI_MakeCylinder
from OCP.STEPControl import STEPControl_AsIs, STEPControl_Writer

from rasterizer.readers import brep


@pytest.fixture(scope="module")
def can(tmp_path_factory):
    path = tmp_path_factory.mktemp("step") / "can.step"
    with brep.silence():
        writer = STEPControl_Writer()
        writer.Transfer(BRepPrimAPI_MakeCylinder(2, 5).Shape(), STEPControl_AsIs)
        writer.Write(str(path))
    return path.read_text()


def read(text):
    return rz.load(io.StringIO(text), format="step")


def altered(text, kind, target):
    """With the last reference of the first such entity changed; its number, and its line."""
    found = re.search(rf"(#\d+) = {kind}\([^;]*(#\d+)", text)
    text = text[: found.start(2)] + target.replace("self", found[1]) + text[found.end(2) :]
    return text, found[1], text[: found.start()].count("\n") + 1


@pytest.mark.parametrize("kind", ["LINE", "VECTOR", "ORIENTED_EDGE", "FACE_BOUND", "CLOSED_SHELL"])
@pytest.mark.parametrize(
    ("target", "cause"),
    [
        ("#9999", "refers to #9999, which is not in the file"),
        ("#2", "refers to an entity of a wrong or unknown type"),
        ("self", "refers to itself"),
        ("$", "lacks a reference"),
    ],
)
def test_a_bad_reference_is_named_with_its_line(can, kind, target, cause):
    text, number, line = altered(can, kind, target)
    with pytest.raises(rz.RasterizerError, match=f"^line {line}: .*{kind} {number} {cause}"):
        read(text)


def test_a_number_that_is_used_twice(can):
    with pytest.raises(rz.RasterizerError, match="#20 has the number of an earlier entity"):
        read(can.replace("#21 =", "#20 ="))


def test_a_bad_product_is_a_warning_unless_it_leaves_nothing(can, caplog):
    text, number, line = altered(can, "PRODUCT", "#12")
    assert read(text).face_count == read(can).face_count
    (said,) = caplog.messages
    assert f"STEP:{line}:" in said and f"PRODUCT {number}" in said
    text, number, line = altered(can, "SHAPE_DEFINITION_REPRESENTATION", "#12")
    with pytest.raises(rz.RasterizerError, match=f"^line {line}: .*{number}"):
        read(text)


def test_faults_that_no_shape_depends_on_are_passed_over(can, caplog):
    extra = "#900=LINE('it''s #900=',#2,#900); /* #901=VECTOR('',#901,1.); */\nENDSEC;\nEND"
    assert read(can.replace("ENDSEC;\nEND", extra)).face_count == read(can).face_count
    assert not caplog.messages


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.lists(st.integers(0, 5), max_size=2), min_size=6, max_size=6))
def test_a_ring_is_found_exactly_when_a_shape_reaches_one(links):
    def goes_round(path):
        return any(n in path or goes_round([*path, n]) for n in links[path[-1]])

    kinds = ["SHAPE_DEFINITION_REPRESENTATION", *"ABCDE"]
    rows = (f"#{n}={kinds[n]}('#1',({','.join(f'#{k}' for k in links[n])}));" for n in range(6))
    references = References("\n".join(rows).encode())
    if goes_round([0]):
        with pytest.raises(rz.RasterizerError, match="refers to itself"):
            references.check_rings()
    else:
        references.check_rings()


def test_a_crash_is_an_error_and_the_next_file_is_read(tmp_path, monkeypatch):
    (tmp_path / "crashing.py").write_text("import os\ndef parts_of(*_): os._exit(1)")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(cad_process._pool, "idle", [])
    with pytest.raises(rz.RasterizerError, match="OpenCascade crashed"):
        cad_process.parts_of("crashing", tmp_path, "a.step", print)
    assert read(step()).face_count == 6
    cad_process._pool.take().end()


def test_threads_get_their_own_files():
    with ThreadPoolExecutor(2) as pool:
        meshes = list(pool.map(read, (step(name=name) for name in "abcdef")))
    assert [mesh.parts for mesh in meshes] == [(name,) for name in "abcdef"]


def test_a_frozen_application_reads_the_same_in_its_own_process(can, monkeypatch):
    apart = read(can)
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    monkeypatch.setattr(cad_process, "_pool", None)
    assert read(can).vertices.tolist() == apart.vertices.tolist()


@pytest.mark.parametrize("line", [4, 18, 41])
def test_a_syntax_error_names_its_own_line(can, line):
    lines = can.split("\n")
    lines[line - 1] = "= " + lines[line - 1]
    with pytest.raises(rz.RasterizerError, match=r"not STEP \(Incorrect syntax") as caught:
        read("\n".join(lines))
    assert caught.value.line == line
