"""The forms of strings and spacing that ISO 10303-21 allows."""

import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from model_files import step

import rasterizer as rz

pytest.importorskip("OCP")


def parts(text):
    return rz.load(io.StringIO(text), format="step").parts


@pytest.mark.parametrize(
    ("written", "name"),
    [
        ("Pipe (2'')", "Pipe (2')"),
        ("Pipe 2'''' , long", "Pipe 2'' , long"),
        ("Pipe (2'\r\n'\n)", "Pipe (2')"),
        (r"C:\dir (2'')", r"C:\dir (2')"),
        (r"(\S\')", "(§)"),
        (r"\PE\\S\', b", "Ї, b"),
        (r"(\\S\\'')", r"(\S\')"),
        (r"(\X\E4\X2\30A2\X0\\X4\0001F600\X0\'')", "(äア😀')"),
        ("a /* b; #1\t=", "a /* b; #1\t="),
        ("Bob's", "Bob's"),  # These two are not legal, but some programs write them.
        ("Pipe 2'", "Pipe 2'"),
    ],
)
def test_strings(written, name):
    assert parts(step(name=written)) == (name,)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.text("',) \\/*#1=;S", max_size=8))
def test_any_name_comes_back(middle):
    name = f"a{middle}z"
    assert parts(step(name=name.replace("'", "''").replace("\\", "\\\\"))) == (name,)


@pytest.mark.parametrize("gap", ["\t", "\r\n", " /* it's ',' */ "])
@pytest.mark.parametrize("mark", ",)=")
def test_spacing(gap, mark):
    assert parts(step().replace(mark, gap + mark)) == ("pyramid",)


def test_later_lines_keep_their_numbers():
    text = step(name="a\n(2'')").replace("=", "/*\n*/=").replace("ENDSEC;\nEND", "=\nENDSEC;\nEND")
    with pytest.raises(rz.RasterizerError) as caught:
        parts(text)
    assert caught.value.line == text.split("\n").index("=") + 1
