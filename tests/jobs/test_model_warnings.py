"""Each warning of a batch says which model it is about."""

from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import pytest

import rasterizer as rz

TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"
ONE_PIECE = "--explode does nothing without two parts or more: the model is all one piece"


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def batch(models, **options):
    for name, text in models.items():
        Path(name).write_text(text)
    return rz.batch(list(models), "out", size=(64, 48), **options)


@pytest.mark.parametrize("threads", [1, 2])
def test_each_model_of_one_piece_is_named_once_and_in_order(caplog, threads):
    pair = f"o a\n{TRIANGLE}o b\nv 0 0 1\nv 1 0 1\nv 0 1 1\nf 4 5 6\n"
    models = {"a.obj": TRIANGLE, "b.obj": pair, "c.obj": TRIANGLE, "d.obj": TRIANGLE}
    batch(models, layout=rz.Layout(explode=0.5), views=["top", "iso"], threads=threads)
    assert caplog.messages == [f"{name}.obj: {ONE_PIECE}" for name in "acd"]


def test_warnings_come_back_from_other_processes(caplog):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        batch({"a.obj": TRIANGLE}, layout=rz.Layout(explode=0.5), executor=pool)
    assert caplog.messages == [f"a.obj: {ONE_PIECE}"]


def test_a_reader_names_the_model_as_the_user_did_and_keeps_the_line(caplog):
    batch({"a.obj": f"{TRIANGLE}curv 0 1 1 2\n", "b.obj": "v 0 0 0\nv 1 1 1\nv nan 0 0\n"})
    assert [said.split()[:2] for said in caplog.messages] == [
        ["a.obj:5:", "free-form"],
        ["b.obj:", "left"],
    ]


def test_a_title_is_the_fault_of_a_model_only_if_it_is_its_name(caplog):
    for title, start in ("", "零件.obj: some of '零件'"), ("图", "some of '图'"):
        caplog.clear()
        layout = rz.Layout(("front",), rz.Page("A5", title=title))
        batch({"零件.obj": TRIANGLE}, layout=layout, format="pdf")
        assert [said.startswith(start) for said in caplog.messages] == [True]


def test_a_warning_about_the_style_names_no_model(caplog):
    batch({"a.obj": TRIANGLE}, style=rz.Style(fill="red", shading=True), format="svg")
    assert caplog.messages == ["shading is for pixels only: here the fill is flat"]


def test_after_a_batch_warnings_are_logged_as_ever(caplog):
    batch({"a.obj": TRIANGLE}, threads=1)
    rz.exploded(rz.load("a.obj"), 0.5)
    assert caplog.messages == [ONE_PIECE]
