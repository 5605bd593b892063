"""How the lean compiler's functions are called. It is part of `internals`.

numba takes each array and tuple apart for a call, and puts it together again in the callee. That is
kept for a routine, so that LLVM can drop the fields that it does not use. A helper, which is
inlined, gets its arguments whole, and a kernel gets the address of one record of them all.
The result and any error go through the first two arguments, as in numba.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import callconv, cgutils


def define(context: Any, module: Any, described: Any, is_kernel: bool) -> tuple[Any, Any]:
    """The block in which a function's body starts, and the values of its arguments."""
    packer = context.get_arg_packer(described.argtypes)
    if is_kernel:
        given = [_record(context, described).as_pointer()]
    else:
        given = _record(context, described).elements if described.inline else packer.argument_types
    function = _declare(context, module, described, given)
    builder, values = ir.IRBuilder(function.append_basic_block("entry")), function.args[2:]
    if is_kernel:
        places = (cgutils.gep(builder, values[0], 0, n) for n in range(len(described.argtypes)))
        values = [*map(builder.load, places)]
    elif not described.inline:
        values = packer.from_arguments(builder, values)
    return builder.block, values


def call_helper(context: Any, builder: Any, described: Any, values: Any) -> Any:
    """The result of a helper or a routine."""
    if not described.inline:
        values = context.get_arg_packer(described.argtypes).as_arguments(builder, values)
    status, result = _call(context, builder, described, values, builder.function.args[1])
    if context.enable_boundscheck:  # Nothing else can raise.
        with builder.if_then(builder.icmp_signed(">", status, status.type(0))):
            builder.ret(status)
    return result


def wrapper(context: Any, described: Any) -> Any:
    """The module through which Python calls a kernel.

    The dispatcher has checked the type of each argument. numba's wrapper would check them again,
    with a way out for each, and for a small kernel that is most of the code.
    """
    module, anything = context.create_module("wrapper"), context.get_value_type(types.pyobject)
    shape = ir.FunctionType(anything, [anything] * 3)
    function = ir.Function(module, shape, described.llvm_cpython_wrapper_name)
    builder = ir.IRBuilder(function.append_basic_block())
    python = context.get_python_api(builder)

    def unbox(kind: Any, value: Any, place: Any) -> None:
        if isinstance(kind, types.BaseTuple | tuple):
            for n, each in enumerate(kind):
                unbox(each, python.tuple_getitem(value, n), cgutils.gep(builder, place, 0, n))
        elif isinstance(kind, types.Array):
            python.numba_array_adaptor(value, builder.bitcast(place, python.voidptr))
        else:
            builder.store(python.to_native_value(kind, value).value, place)

    record = builder.alloca(_record(context, described))
    unbox(tuple(described.argtypes), function.args[1], record)
    with builder.if_then(python.c_api_error(), likely=False):  # A number was too large.
        builder.ret(anything(None))
    error, thread = cgutils.alloca_once(builder, callconv.excinfo_ptr_t), python.save_thread()
    status, result = _call(context, builder, described, [record], error)
    status.attributes.add("noinline")  # Or all of the kernel would be optimised twice.
    python.restore_thread(thread)
    with builder.if_then(builder.icmp_signed(">", status, status.type(0)), likely=False):
        python.raise_object(python.unserialize(builder.load(error)))
        builder.ret(anything(None))
    builder.ret(python.from_native_return(described.restype, result, None))
    return module


def _record(context: Any, described: Any) -> Any:
    return ir.LiteralStructType(map(context.get_value_type, described.argtypes))


def _declare(context: Any, module: Any, described: Any, given: Any) -> Any:
    """The LLVM function of a kernel or a helper, with arguments of these LLVM types."""
    bare = context.call_conv.get_function_type(described.restype, ())
    shape = ir.FunctionType(bare.return_type, [*bare.args, *given])
    function = cgutils.get_or_insert_function(module, shape, described.mangled_name)
    function.args[0].add_attribute("noalias")
    if described.inline:
        function.attributes.add("alwaysinline")
    return function


def _call(context: Any, builder: Any, described: Any, values: Any, error: Any) -> tuple[Any, Any]:
    """A function's status, which is positive if it has put an exception at `error`, and result."""
    callee = _declare(context, builder.module, described, [value.type for value in values])
    out = cgutils.alloca_once(builder, callee.args[0].type.pointee)
    status = builder.call(callee, [out, error, *values])
    return status, context.get_returned_value(builder, described.restype, builder.load(out))
