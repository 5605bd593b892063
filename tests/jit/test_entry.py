"""A kernel takes what its annotations say, refuses all else, and needs no numba once it is kept."""

import pickle
import sys
from typing import NamedTuple

import numpy as np
import pytest

import rasterizer as rz
from rasterizer.jit.arrays import F64x2, I64Out, frozen
from rasterizer.jit.decorators import kernel
from rasterizer.jit.kernels import is_disabled

pytestmark = pytest.mark.skipif(is_disabled(), reason="plain Python checks nothing")


class Table(NamedTuple):
    cells: F64x2
    flag: bool


@kernel
def described(table: Table, number: int, out: I64Out) -> tuple[float, bool]:
    cells = table.cells
    out[0], out[1], out[2], out[3] = cells.shape[0], cells.shape[1], cells.size, number
    return cells[len(cells) - 1][1:][0] if cells.size else 0.0, not table.flag


CELLS = np.arange(6.0).reshape(2, 3)


@pytest.mark.parametrize("cells", [CELLS, frozen(CELLS[1:]), CELLS[:0], CELLS.view(np.recarray)])
def test_arguments_arrive_and_results_return(cells):
    out = np.zeros(4, np.longlong)  # Another name for int64.
    assert described(Table(cells, True), np.int8(-7), out) == (4.0 * bool(len(cells)), False)
    assert out.tolist() == [*cells.shape, cells.size, -7]


@pytest.mark.parametrize(
    "change",
    [
        {"table": Table(CELLS.astype(np.float32), True)},
        {"table": Table(CELLS.astype(CELLS.dtype.newbyteorder()), True)},
        {"table": Table(CELLS.view(np.int64), True)},
        {"table": Table(CELLS.T, True)},
        {"table": Table(CELLS[0], True)},
        {"table": Table(CELLS.tolist(), True)},
        {"table": (CELLS,)},
        {"table": None},
        {"number": 1 << 70},
        {"number": None},
        {"out": frozen(np.zeros(4, np.int64))},
        {"extra": 1},
    ],
)
def test_anything_else_is_refused(change):
    given = {"table": Table(CELLS, True), "number": 1, "out": np.zeros(4, np.int64)} | change
    with pytest.raises(TypeError, match="described was not given"):
        described(*given.values())


@pytest.mark.parametrize("make", [rz.load, rz.trace])
def test_what_is_unpickled_from_within_a_message_can_be_drawn(make):
    """Its arrays are then unaligned, as on a Dask worker."""
    parts, draw = [], rz.render if make is rz.load else rz.draw
    head = pickle.dumps(original := make("ship"), 5, buffer_callback=parts.append)
    copy = pickle.loads(head, buffers=[memoryview(b"\0" + bytes(p.raw()))[1:] for p in parts])
    assert parts and np.array_equal(draw(copy).pixels, draw(original).pixels)


def test_a_call_holds_on_to_nothing():
    arguments = Table(CELLS.copy(), False), 1 << 40, np.zeros(4, np.int64)
    watched = *arguments, arguments[0].cells
    described(*arguments)
    before = [*map(sys.getrefcount, watched)]
    described(*arguments)
    assert [*map(sys.getrefcount, watched)] == before


def test_a_kept_kernel_runs_without_numba(install):
    code = install.START + install.CALL + "print('numba' in sys.modules)"
    assert install.run(code).endswith("20\nTrue\n")
    assert install.run(code) == "20\nFalse\n"


def test_kept_code_that_cannot_be_loaded_is_compiled_through_numba(install):
    install.run()
    broken = "import llvmlite.binding as llvm; del llvm.ExecutionEngine.add_object_file\n"
    code = broken + install.START + install.CALL
    assert (install.run(code), install.run(code)) == ("compiling item\nonce\nslow\n20\n", "20\n")


def test_a_warm_picture_imports_no_numba(python):
    code = "import sys, rasterizer as rz; rz.render(rz.box()).encode(); print(*sys.modules)"
    python("-c", code)
    assert "numba" not in python("-c", code).stdout.split()


def test_a_symbol_that_only_numba_has_is_taken_from_it_and_a_missing_one_is_no_crash(install):
    code = """
import sys, llvmlite.binding as llvm
from rasterizer.jit import compiler, loading
llvm.initialize_native_target(), llvm.initialize_native_asmprinter()
machine = llvm.Target.from_default_triple().create_target_machine(jit=True)
for name in "PyTuple_New", "numba_unpickle", "is_nowhere":
    text = f"declare void @{name}() define void @entry() {{ call void @{name}() ret void }}"
    found = compiler.load(print, b"L" + machine.emit_object(llvm.parse_assembly(text)))
    print(bool(found), "numba" in sys.modules)
"""
    assert install.run(code) == "True False\nTrue True\nFalse True\n"


@pytest.mark.parametrize("when", ["before", "after", "file"])
def test_numbas_own_switch_turns_compiling_off(install, when):
    switch = "import numba; numba.config.DISABLE_JIT = True\n"
    if when == "file":
        pytest.importorskip("yaml")
        (install.work / ".numba_config.yaml").write_text("disable_jit: 1")
    code = switch * (when == "before") + install.START + switch * (when == "after") + install.CALL
    assert (install.run(code), install.files()) == ("20\n", [])
