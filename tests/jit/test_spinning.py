"""The compiled code that waits without sleeping."""

import threading

import llvmlite.binding as llvm
import pytest

import rasterizer as rz
from rasterizer.jit.kernels import is_disabled
from rasterizer.jit.spinning import code_for
from rasterizer.pool import GIL_HELD, POOL, Signal


@pytest.fixture
def spin_while():
    if is_disabled():
        pytest.skip("plain Python only sleeps")
    rz.render(rz.box(), size=(8, 8))
    return POOL.spin_while


def test_it_ends_when_the_signal_differs_or_the_pauses_are_spent(spin_while):
    signal = Signal()
    signal.value = 7
    assert spin_while(GIL_HELD.address, signal.address, 7, 100) == 0
    assert spin_while(GIL_HELD.address, signal.address, 6, 100) == 99


def test_python_runs_meanwhile_and_is_heard(spin_while):
    signal, held = Signal(), Signal()
    held.value = 1

    def answer():
        while held.value:  # Until the other thread has dropped the GIL.
            pass
        held.value = signal.value = 1  # The note stays wrong, which must not keep it waiting.

    threading.Thread(target=answer, daemon=True).start()
    assert spin_while(held.address, signal.address, 0, 3_000_000_000) > 0


@pytest.mark.parametrize(
    ("triple", "pause"),
    [
        ("x86_64-unknown-linux-gnu", "pause"),
        ("x86_64-pc-windows-msvc-elf", "pause"),
        ("aarch64-unknown-linux-gnu", "isb"),
        ("arm64-apple-darwin", "isb"),
        ("powerpc64le-unknown-linux-gnu", "PyEval_RestoreThread"),
    ],
)
def test_each_architecture_gets_its_own_pause(triple, pause):
    llvm.initialize_all_targets(), llvm.initialize_all_asmprinters()
    try:
        machine = llvm.Target.from_triple(triple).create_target_machine(jit=True)
    except RuntimeError:
        pytest.skip("this LLVM was built without that target")
    (module := llvm.parse_assembly(code_for(triple))).verify()
    assert pause in machine.emit_assembly(module).split()
