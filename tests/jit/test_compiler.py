"""The lean compiler gives Python's answers, and numba's public API stands in when it cannot."""

import re
from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rasterizer.jit import compiler, public
from rasterizer.jit.arrays import F64, I32, F64Out, frozen
from rasterizer.jit.cache import PACKAGE
from rasterizer.jit.decorators import helper, kernel, routine


class Range(NamedTuple):
    low: float
    high: float
    steps: I32


@helper
def clamped(value, low=-1.0, high=1):
    return min(max(value, low), high)


@routine
def ordered(a, b, rising):
    if rising and a > b:
        a, b = b, a
    return a, b


def medley(values: F64, within: Range, out: F64Out) -> int:
    """Variables that cross blocks, are swapped, or are read a turn after they are set."""
    a, b, previous, count = 0.0, 1.0, 2.0, 0
    for i, value in enumerate(values):
        out[8 * i + 7] = previous
        previous = value
        a, b = b, a
        out[8 * i], out[8 * i + 1] = ordered(value, a, i != 2)
        out[8 * i + 2] = clamped(value) + clamped(value, high=within.high)
        out[8 * i + 3] = max(value, within.low, 0)
        out[8 * i + 4] = min(within.low, value)
        out[8 * i + 5] = min((within.steps[0], i)) if value > 0 else max(i, within.steps[1]) // 2
        while count < i and value > count % 3:
            count += 2
        out[8 * i + 6] = count + len(within.steps[:1]) + within.steps[1] ** 2
    return count


compiled_medley = kernel(medley)


@given(st.lists(st.floats(), max_size=6), st.floats(), st.floats(), st.integers(-9, 9))
def test_compiled_code_gives_the_bits_of_python(values, low, high, step):
    arguments = np.array(values, float), Range(low, high, frozen(np.array([step, -step], np.int32)))
    found, wanted = np.zeros((2, 8 * len(values)))
    with np.errstate(all="ignore"):
        assert compiled_medley(*arguments, found) == medley(*arguments, wanted)
    np.testing.assert_array_equal(found, wanted)


def test_the_lean_route_needs_no_fallback_for_all_that(caplog):
    with caplog.at_level("DEBUG", "rasterizer"):
        assert compiler.build(medley)[1]
    assert not caplog.records


def test_a_helper_with_omitted_arguments_is_called_by_its_own_type_and_so_inlined():
    symbols = re.findall(rb"\w*clamped\w*", compiler.build(medley)[1])
    assert all(b"NumbaEnv" in symbol for symbol in symbols)  # Which is data, and no function.


def test_only_the_lean_compiler_uses_numbas_internals():
    private = re.compile(r"\bnumba\.(?!extending|config|types|njit|[a-z]+\d\d|boolean|__v)\w")
    users = [path.name for path in PACKAGE.rglob("*.py") if private.search(path.read_text("utf-8"))]
    assert sorted(users) == ["calling.py", "entry.py", "internals.py", "lowering.py", "passes.py"]


@pytest.mark.parametrize(
    ("name", "first", "second"),
    [
        ("emit_object", "compiling item\nonce\nslow\n20\n", "20\n"),
        ("FixupArgs", *["compiling item\nalways\nslow\n20\n"] * 2),
        ("emit_object _reduce", *["compiling item\nonce\nslow\nalways\n20\n"] * 2),
        ("emit_object _rebuild", *["compiling item\nonce\nslow\n20\n"] * 2),
    ],
)
def test_a_numba_that_has_moved_an_internal_is_only_slower(install, name, first, second):
    internals = install.kernels / "internals.py"
    for each in name.split():
        internals.write_text(internals.read_text().replace(f".{each}", ".moved"))
    assert (install.run(), install.run()) == (first, second)


@pytest.mark.parametrize("before", ["", "import rasterizer.jit.tiny"])
def test_modules_that_are_forgotten_as_pytester_forgets_them(install, before):
    code = f"""
import sys, numpy
from unittest import mock
{before}
with mock.patch.dict(sys.modules):
    from rasterizer.jit.tiny import item
    print(item(numpy.arange(5), 4))
from rasterizer.jit.tiny import total
print(total(numpy.arange(5)))
"""
    assert install.run(code) == "8\n20\n"


def test_compiling_leaves_numba_and_the_collector_as_they_were(install):
    theirs = """
import gc, numba
print(gc.isenabled(), numba.njit(lambda n: (numpy.ones(n) * max(n, 2)).sum())(3))
"""
    assert install.run(install.START + install.CALL + theirs).endswith("20\nTrue 9.0\n")


def test_a_feature_that_is_imported_late_survives_being_forgotten(python):
    code = """
import sys, rasterizer as rz
from unittest import mock
box, style = rz.box(), rz.Style(fill="teal", shading=True)
with mock.patch.dict(sys.modules):
    first = rz.render(box, style=style, size=(40, 30)).pixels
print((rz.render(box, style=style, size=(40, 30)).pixels == first).all())
"""
    assert python("-c", code).stdout == "True\n"


def test_the_plain_route_takes_the_same_arguments(monkeypatch):
    monkeypatch.setattr(public, "_warn", lambda: None)
    plain = public.caller(public.compile_plain(medley, compiler.HELPERS))
    arguments = np.array([3.0, -1.0]), Range(0, np.float32(2), np.array([1, 2], np.int32))
    found, wanted = np.zeros((2, 16))
    assert plain(*arguments, found) == compiled_medley(*arguments, wanted)
    np.testing.assert_array_equal(found, wanted)


@pytest.mark.parametrize("decorator", ["helper", "routine"])
def test_a_checked_index_fails_through_every_call(install, decorator):
    code = f"""
import numpy
from rasterizer.jit.arrays import I64
from rasterizer.jit.decorators import helper, kernel, routine
@{decorator}
def inner(values, index): return values[index]
@helper
def outer(values, index): return inner(values, index) + 1
@kernel
def item(values: I64, index: int) -> int: return outer(values, index)
print(item(numpy.arange(3), 2))
item(numpy.arange(3), 3)
"""
    output = install.run(code, NUMBA_BOUNDSCHECK="1")
    assert "3\n" in output and output.endswith("IndexError: index is out of bounds\n")
    assert "slow way" not in output
