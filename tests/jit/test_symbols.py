"""The symbols that an object file needs, on each system."""

import llvmlite.binding as llvm
import pytest

from rasterizer.jit.symbols import undefined

PROGRAM = """
@_Py_NoneStruct = external global i8
@shared = common global ptr null
@own = global double 1.5
declare double @PyFloat_AsDouble(ptr)
declare void @never_called()
define double @entry(double %x) {
  %y = call double @PyFloat_AsDouble(ptr @_Py_NoneStruct)
  %rest = frem double %x, %y
  store double %rest, ptr @own
  ret double %rest
}
"""


@pytest.mark.parametrize(
    "triple",
    [
        "x86_64-unknown-linux-gnu",
        "aarch64-unknown-linux-gnu",
        "x86_64-apple-darwin",
        "arm64-apple-darwin",
        "x86_64-pc-windows-msvc-elf",
    ],
)
def test_what_is_declared_and_what_the_backend_adds(triple):
    llvm.initialize_all_targets(), llvm.initialize_all_asmprinters()
    try:
        machine = llvm.Target.from_triple(triple).create_target_machine(jit=True)
    except RuntimeError:
        pytest.skip("this LLVM was built without that target")
    found = undefined(machine.emit_object(llvm.parse_assembly(PROGRAM)))
    assert found - {"_fltused"} == {"_Py_NoneStruct", "PyFloat_AsDouble", "fmod"}


def test_an_unknown_kind_of_file_is_refused():
    with pytest.raises(ValueError, match="unknown kind"):
        undefined(b"\x7fELF\x01\x02" + bytes(64))
