"""From the lean compiler's object code to a built-in function.

This needs only llvmlite. Importing numba would be a third of the time of a warm still.
"""

import ctypes
from collections.abc import Callable
from typing import Any

import llvmlite.binding as llvm
import numpy as np

from rasterizer.jit.spinning import SPIN_WHILE, SpinWhile
from rasterizer.jit.symbols import undefined
from rasterizer.pool import GIL_HELD, POOL

ENTRY = "entry"
# What compiled code knows of Python. It gets these as its `self`, and finds them by their places.
DTYPES = [np.dtype(code) for code in "? i1 i2 i4 i8 u1 u2 u4 u8 f4 f8".split()]  # noqa: SIM905
KNOWN = (np.ndarray, TypeError, IndexError, GIL_HELD.address, *DTYPES)
_METH_VARARGS = 1


class _MethodDef(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        ("function", ctypes.c_void_p),
        ("flags", ctypes.c_int),
        ("doc", ctypes.c_char_p),
    )


_new_function = ctypes.PYFUNCTYPE(
    ctypes.py_object, ctypes.POINTER(_MethodDef), ctypes.py_object, ctypes.c_void_p
)(("PyCFunction_NewEx", ctypes.pythonapi))


def builtin(name: str, code: bytes) -> Callable[..., Any]:
    """The function `ENTRY` of an object file, which `entry` has written.

    Raises LookupError if it calls something that is not there.
    """
    llvm.check_jit_execution()
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    machine = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(jit=True)
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)
    if missing := [name for name in undefined(code) if not llvm.address_of_symbol(name)]:
        raise LookupError(f"this process has no {missing}")
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    if not (address := engine.get_function_address(ENTRY)):
        raise ValueError("the code has no entry")
    if not POOL.spin_while and (spin_while := engine.get_function_address(SPIN_WHILE)):
        POOL.spin_while = SpinWhile(spin_while)
        POOL.spin_while.engine = engine  # type: ignore[attr-defined]
    method = _MethodDef(name.encode(), address, _METH_VARARGS, None)
    # The function holds on to its `self`, and so to the memory that it needs.
    function: Callable[..., Any] = _new_function(method, (*KNOWN, engine, method, GIL_HELD), None)
    return function
