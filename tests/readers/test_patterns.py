"""Regular expressions: none that Python 3.11.2 gets wrong, and none that backtracks for long."""

import ast
import re
from pathlib import Path

import pytest
from model_files import OBJ, STL, load, threemf

import rasterizer as rz

# An escape or a set is passed over whole, so that \++ and [*+] are not taken for quantifiers.
_TOKEN = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|((?:[*+?]|\{\d*,?\d*\})\+|\(\?>)")


def is_possessive(pattern):
    return any(_TOKEN.findall(pattern))


def test_the_scan_tells_them_apart():
    assert all(map(is_possessive, [r"\d++", r"[a]*+", "a?+", "a{2,}+", "(?>a)"]))
    assert not any(map(is_possessive, [r"\++", r"[*+]+", r"\d+", "(?:a)+"]))


def test_no_possessive_quantifier_or_atomic_group():
    found = []
    for path in Path(rz.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            text = node.value if isinstance(node, ast.Constant) else None
            text = text.decode("latin-1") if isinstance(text, bytes) else text
            if isinstance(text, str) and is_possessive(text):
                found.append(f"{path.name}:{node.lineno}")
    assert not found


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.obj", OBJ + "v 1 2 " + "1" * 300_000 + "x\n"),
        ("a.off", " " * 200_000 + "x"),
        ("a.stl", STL + "# endsolid #\n" * 99 + "x"),
        ("a.3mf", threemf(edit=lambda xml: "<vertices> " * 50_000)),
    ],
    ids=["digits", "spaces", "comments", "openings"],
)
def test_long_runs_end_in_a_message(tmp_path, name, content):
    """A pattern that backtracked would take minutes over these."""
    with pytest.raises(rz.RasterizerError):
        load(tmp_path, name, content)
