"""The code through which Python calls a kernel. It is part of `internals`.

It stands in for numba's dispatcher and wrapper: it checks and unpacks the arguments, and releases
the GIL. It uses only the C APIs of Python and numpy, so it runs without numba.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import callconv, cgutils

from rasterizer.jit import calling
from rasterizer.jit.loading import DTYPES, ENTRY, KNOWN
from rasterizer.pool import GIL_HELD

# numpy's flags. Like numba we take unaligned arrays, which is how Dask unpickles them.
_C_CONTIGUOUS, _WRITEABLE = 0x1, 0x400
_INT = ir.IntType(32)

# Fills in numba's record of an array, but for its item size, if the value is an array of this dtype
# and number of dimensions with these flags. The fields after its head are those of PyArrayObject:
# data, nd, dimensions, strides, base, descr and flags.
UNBOX_ARRAY = """
%array = type { [HEAD x i8], ptr, i32, ptr, ptr, ptr, ptr, i32 }
%record = type { ptr, ptr, WORD, WORD, ptr, [0 x WORD] }
declare i32 @PyObject_IsInstance(ptr, ptr)
declare i32 @PyObject_RichCompareBool(ptr, ptr, i32)

define linkonce_odr i1 @unbox_array(
    ptr %value, ptr %ndarray, ptr %dtype, i32 %nd, i32 %flags, ptr %out) noinline {
  %is_array = call i32 @PyObject_IsInstance(ptr %value, ptr %ndarray)
  %readable = icmp eq i32 %is_array, 1
  br i1 %readable, label %check, label %refuse
check:
  %array = load %array, ptr %value
  %its_nd = extractvalue %array %array, 2
  %its_dtype = extractvalue %array %array, 6
  %its_flags = extractvalue %array %array, 7
  %equal = call i32 @PyObject_RichCompareBool(ptr %its_dtype, ptr %dtype, i32 2)
  %shared_flags = and i32 %its_flags, %flags
  %dtype_fits = icmp eq i32 %equal, 1
  %nd_fits = icmp eq i32 %its_nd, %nd
  %flags_fit = icmp eq i32 %shared_flags, %flags
  %both_fit = and i1 %dtype_fits, %nd_fits
  %all_fit = and i1 %both_fit, %flags_fit
  %data = extractvalue %array %array, 1
  %sizes = extractvalue %array %array, 3
  %strides = extractvalue %array %array, 4
  br i1 %all_fit, label %copy, label %refuse
copy:
  %axis = phi i32 [0, %check], [%next, %copy]
  %so_far = phi WORD [1, %check], [%count, %copy]
  %size_from = getelementptr WORD, ptr %sizes, i32 %axis
  %size_to = getelementptr %record, ptr %out, i32 0, i32 5, i32 %axis
  %size = load WORD, ptr %size_from
  store WORD %size, ptr %size_to
  %stride_from = getelementptr WORD, ptr %strides, i32 %axis
  %stride_to = getelementptr WORD, ptr %size_to, i32 %nd
  %stride = load WORD, ptr %stride_from
  store WORD %stride, ptr %stride_to
  %count = mul WORD %so_far, %size
  %next = add i32 %axis, 1
  %more = icmp slt i32 %next, %nd
  br i1 %more, label %copy, label %accept, !llvm.loop !0
accept:
  %count_to = getelementptr %record, ptr %out, i32 0, i32 2
  store WORD %count, ptr %count_to
  %data_to = getelementptr %record, ptr %out, i32 0, i32 4
  store ptr %data, ptr %data_to
  ret i1 true
refuse:
  ret i1 false
}
!0 = distinct !{!0, !{!"llvm.loop.disable_nonforced"}}
""".replace("HEAD", str(object.__basicsize__)).replace("WORD", str(cgutils.intp_t))


def entry_module(context: Any, described: Any) -> Any:
    """A module with the function `ENTRY`, whose `self` begins with `KNOWN`."""
    module, anything = context.create_module(ENTRY), context.get_value_type(types.pyobject)
    function = ir.Function(module, ir.FunctionType(anything, [anything] * 2), ENTRY)
    shape = ir.FunctionType(cgutils.bool_t, [*[anything] * 3, _INT, _INT, anything])
    unbox_array = ir.Function(module, shape, "unbox_array")
    drop_gil = ir.Function(module, ir.FunctionType(anything, [anything]), "drop_gil")
    take_gil = ir.Function(module, ir.FunctionType(ir.VoidType(), [anything] * 2), "take_gil")
    builder = ir.IRBuilder(function.append_basic_block())
    python = context.get_python_api(builder)

    def known(place: int) -> Any:
        return python.tuple_getitem(function.args[0], place)

    def failure(error: type[Exception], message: str) -> Any:
        with builder.goto_block(block := builder.append_basic_block()):
            python.err_set_string(known(KNOWN.index(error)), message)
            builder.ret(anything(None))
        return block

    def require(condition: Any, otherwise: Any) -> None:
        builder.cbranch(condition, onward := builder.append_basic_block(), otherwise)
        builder.position_at_end(onward)

    def unbox(kind: Any, value: Any, place: Any) -> None:
        if isinstance(kind, types.BaseTuple | tuple):
            size = python.tuple_size(value)
            require(builder.icmp_signed("==", size, size.type(len(kind))), mismatch)
            for n, each in enumerate(kind):
                unbox(each, python.tuple_getitem(value, n), cgutils.gep(builder, place, 0, n))
        elif isinstance(kind, types.Array):
            dtype = np.dtype(kind.dtype.name)
            builder.store(cgutils.intp_t(dtype.itemsize), cgutils.gep(builder, place, 0, 3))
            wanted = ndarray, known(len(KNOWN) - len(DTYPES) + DTYPES.index(dtype))
            layout = _INT(kind.ndim), _INT(_C_CONTIGUOUS | _WRITEABLE * kind.mutable)
            given = [value, *wanted, *layout, builder.bitcast(place, anything)]
            require(builder.call(unbox_array, given), mismatch)
        else:
            number = python.to_native_value(kind, value)
            require(builder.not_(number.is_error), mismatch)
            builder.store(number.value, place)

    record, error = map(
        builder.alloca, (calling.record(context, described), callconv.excinfo_ptr_t)
    )
    ndarray = known(KNOWN.index(np.ndarray))
    mismatch = failure(TypeError, f"{described.qualname} was not given what its annotations say")
    unbox(tuple(described.argtypes), function.args[1], record)
    held = python.long_as_voidptr(known(KNOWN.index(GIL_HELD.address)))
    thread = builder.call(drop_gil, [held])
    status, result = calling.call(context, builder, described, [record], error)
    status.attributes.add("noinline")  # Or all of the kernel would be optimised twice.
    builder.call(take_gil, [held, thread])
    outside = failure(IndexError, "index is out of bounds")
    require(builder.icmp_signed("<=", status, status.type(0)), outside)
    builder.ret(python.from_native_return(described.restype, result, None))
    return module
