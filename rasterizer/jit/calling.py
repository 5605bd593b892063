"""How the lean compiler's functions are called. It is part of `internals`.

numba takes each array and tuple apart for a call, and puts it together again in the callee. That is
kept for a routine, so that LLVM can drop the fields that it does not use. A helper, which is
inlined, gets its arguments whole, and a kernel gets the address of one record of them all.
The result and any error go through the first two arguments, as in numba.
"""

from typing import Any

from llvmlite import ir
from numba.core import cgutils
from numba.core.types.misc import Omitted


def define(context: Any, module: Any, described: Any, is_kernel: bool) -> tuple[Any, Any]:
    """The block in which a function's body starts, and the values of its arguments."""
    packer = context.get_arg_packer(described.argtypes)
    if is_kernel:
        given = [record(context, described).as_pointer()]
    else:
        given = record(context, described).elements if described.inline else packer.argument_types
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
    if described.inline:
        # numba gives an omitted argument a value of another type than the callee's. On Windows,
        # that would move the later arguments to other registers.
        each = zip(described.argtypes, record(context, described).elements, values, strict=True)
        values = [held(None) if isinstance(kind, Omitted) else v for kind, held, v in each]
    else:
        values = context.get_arg_packer(described.argtypes).as_arguments(builder, values)
    status, result = call(context, builder, described, values, builder.function.args[1])
    if context.enable_boundscheck:  # Nothing else can raise.
        with builder.if_then(builder.icmp_signed(">", status, status.type(0))):
            builder.ret(status)
    return result


def record(context: Any, described: Any) -> Any:
    """The type of all of a function's arguments together."""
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


def call(context: Any, builder: Any, described: Any, values: Any, error: Any) -> tuple[Any, Any]:
    """A function's status, which is positive if it has put an exception at `error`, and result."""
    callee = _declare(context, builder.module, described, [value.type for value in values])
    out = cgutils.alloca_once(builder, callee.args[0].type.pointee)
    status = builder.call(callee, [out, error, *values])
    return status, context.get_returned_value(builder, described.restype, builder.load(out))
