"""Teaches numba the vectors of `simd`: each operation's result type, and its LLVM code.

numba's `overload` would compile a small function for each use. Its low-level extension API compiles
nothing, which keeps the first run short.
"""

import inspect
import operator
from collections.abc import Callable
from typing import Any, TypeVar

from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, models, register_model, type_callable

from rasterizer.jit.arrays import LINE

F = TypeVar("F", bound=Callable[..., Any])
Rule = Callable[..., Any]


class Vector(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any, count: int) -> None:
        self.dtype, self.count = dtype, count
        super().__init__(f"{dtype}x{count}")


@register_model(Vector)
class _Model(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, vector: Vector) -> None:
        item = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(item, vector.count))


class _Call:
    """One use of an operation, while its code is being written."""

    def __init__(self, context: Any, builder: Any, typed: Any, values: Any) -> None:
        self.context, self.builder, self.values = context, builder, values
        self.types, self.result = typed.args, typed.return_type

    def llvm(self, numba_type: Any) -> Any:
        return self.context.get_value_type(numba_type)

    def number(self, place: int, dtype: Any) -> Any:
        return self.context.cast(self.builder, self.values[place], self.types[place], dtype)

    def vector(self, place: int, like: Vector) -> Any:
        """An argument as lanes: a number fills them all."""
        if isinstance(self.types[place], Vector):
            return self.values[place]
        empty = self.llvm(like)(ir.Undefined)
        first = self.builder.insert_element(empty, self.number(place, like.dtype), _INT(0))
        return self.builder.shuffle_vector(first, empty, _constants([0] * like.count))

    def item(self) -> Any:
        """Where an item lies, for arguments that begin with an array and a flat index."""
        array = self.context.make_array(self.types[0])(self.context, self.builder, self.values[0])
        return self.builder.gep(array.data, [self.number(1, types.intp)])

    def address(self, like: Vector) -> Any:
        """The same, for lanes."""
        if self.context.enable_boundscheck:
            array = self.context.make_array(self.types[0])(
                self.context, self.builder, self.values[0]
            )
            index, shape = self.number(1, types.intp), types.none(types.intp, types.intp)
            last = self.builder.sub(array.nitems, index.type(like.count))
            self.context.compile_internal(self.builder, _check_index, shape, [index, last])
        return self.builder.bitcast(self.item(), self.llvm(like).as_pointer())

    def compare(self, symbol: str) -> tuple[Any, Any, Any]:
        like = _common(*self.types)
        a, b = self.vector(0, like), self.vector(1, like)
        kind = _kind(like.dtype)
        test = {"f": "fcmp_ordered", "s": "icmp_signed", "u": "icmp_unsigned"}[kind]
        return getattr(self.builder, test)(symbol, a, b), a, b


_INT = ir.IntType(32)


def _check_index(index: int, last: int) -> None:
    if not 0 <= index <= last:
        raise IndexError("index is out of bounds")


def _constants(values: list[int]) -> Any:
    return ir.VectorType(_INT, len(values))(values)


def _kind(dtype: Any) -> str:
    return "f" if isinstance(dtype, types.Float) else "s" if getattr(dtype, "signed", 0) else "u"


def _common(*arguments: Any) -> Any:
    """The one vector type among the arguments, if there is exactly one."""
    vectors = {argument for argument in arguments if isinstance(argument, Vector)}
    return vectors.pop() if len(vectors) == 1 else None


def _known(*arguments: Any) -> bool | None:
    """Whether these are constants. Given None, numba asks again and shows their values."""
    return all(isinstance(argument, types.IntegerLiteral) for argument in arguments) or None


def _mask(*arguments: Any) -> Any:
    return (like := _common(*arguments)) and Vector(types.boolean, like.count)


def _define(function: Any, result: Rule, code: Rule, *patterns: tuple[Any, ...]) -> None:
    def typer(*arguments: Any) -> Any:
        # numba would gather `*arguments` into one tuple, so it is shown a name for each.
        names = (f"argument{place}" for place in range(len(arguments)))
        each = [inspect.Parameter(name, inspect.Parameter.POSITIONAL_ONLY) for name in names]
        typer.pysig = inspect.Signature(each)  # type: ignore[attr-defined]
        return result(*arguments)

    type_callable(function)(lambda _: typer)
    for pattern in patterns:
        lower_builtin(function, *pattern)(lambda *parts: code(_Call(*parts)))


def _operator(function: Any, result: Rule, code: Rule) -> None:
    _define(
        function, result, code, (Vector, Vector), (Vector, types.Number), (types.Number, Vector)
    )


def _arithmetic(**names: str) -> Rule:
    def code(call: _Call) -> Any:
        name = names.get(_kind(call.result.dtype)) or names["s"]
        return getattr(call.builder, name)(call.vector(0, call.result), call.vector(1, call.result))

    return code


def _comparison(symbol: str) -> Rule:
    return lambda call: call.compare(symbol)[0]


def _lanes(call: _Call) -> Any:
    vector = call.llvm(call.result)(ir.Undefined)
    for place in range(call.result.count):
        item = call.number(place, call.result.dtype)
        vector = call.builder.insert_element(vector, item, _INT(place))
    return vector


def _cast(call: _Call) -> Any:
    source, target = call.types[0].dtype, call.result.dtype
    kinds = _kind(source) + _kind(target)
    wider = target.bitwidth > source.bitwidth
    name = {"fs": "fptosi", "sf": "sitofp", "ff": "fpext" if wider else "fptrunc"}.get(kinds)
    name = name or ("trunc" if not wider else "sext" if kinds[0] == "s" else "zext")
    if call.llvm(source) == call.llvm(target):
        return call.values[0]
    return getattr(call.builder, name)(call.values[0], call.llvm(call.result))


def _intrinsic(call: _Call, name: str, *more: Any) -> Any:
    """One of LLVM's functions that take a vector and give another like it."""
    like = call.result
    kind = f"v{like.count}{'f' if _kind(like.dtype) == 'f' else 'i'}{like.dtype.bitwidth}"
    shape = ir.FunctionType(call.llvm(like), [each.type for each in (*call.values, *more)])
    function = call.builder.module.declare_intrinsic(f"llvm.{name}.{kind}", fnty=shape)
    return call.builder.call(function, [*call.values, *more])


def _reinterpreted(like: Vector, dtype: Any) -> Vector:
    item = dtype.instance_type
    return Vector(item, like.count * like.dtype.bitwidth // item.bitwidth)


def _abs(call: _Call) -> Any:
    if _kind(call.result.dtype) == "f":
        return _intrinsic(call, "fabs")
    return _intrinsic(call, "abs", ir.IntType(1)(0))


def _concat(call: _Call) -> Any:
    return call.builder.shuffle_vector(*call.values, _constants(list(range(call.result.count))))


def _stored(array: Any, _: Any, like: Vector) -> Any:
    return types.none if array.dtype == like.dtype else None


def _store(call: _Call) -> Any:
    call.builder.store(call.values[2], call.address(call.types[2]), align=1)
    return call.context.get_dummy_value()


def _store_uncached(call: _Call) -> Any:
    step = call.builder.store(call.values[2], call.address(call.types[2]), align=LINE)
    step.set_metadata("nontemporal", call.builder.module.add_metadata([_INT(1)]))
    return call.context.get_dummy_value()


def _prefetch(call: _Call, writing: int) -> Any:
    item = call.builder.bitcast(call.item(), ir.IntType(8).as_pointer())
    shape = ir.FunctionType(ir.VoidType(), [item.type, _INT, _INT, _INT])
    function = call.builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=shape)
    call.builder.call(function, [item, _INT(writing), _INT(3), _INT(1)])  # Soon, as data.
    return call.context.get_dummy_value()


def _select(call: _Call) -> Any:
    return call.builder.select(call.values[0], *(call.vector(i, call.result) for i in (1, 2)))


def _shuffled(call: _Call) -> Any:
    order = _constants([place.literal_value for place in call.types[1:]])
    return call.builder.shuffle_vector(call.values[0], call.values[0], order)


def _sliced(call: _Call) -> Any:
    order = _constants(list(range(*(place.literal_value for place in call.types[1:]))))
    return call.builder.shuffle_vector(call.values[0], call.values[0], order)


def _bits(call: _Call) -> Any:
    packed = call.builder.bitcast(call.values[0], ir.IntType(call.types[0].count))
    return call.builder.zext(packed, ir.IntType(64))


_OPERATIONS: dict[str, tuple[Rule, Rule]] = {
    "load": (
        lambda array, _, count: _known(count) and Vector(array.dtype, count.literal_value),
        lambda call: call.builder.load(call.address(call.result), align=1),
    ),
    "store": (_stored, _store),
    "store_uncached": (_stored, _store_uncached),
    "pack": (lambda *values: Vector(types.unliteral(values[0]), len(values)), _lanes),
    "ramp": (
        lambda count: _known(count) and Vector(types.int32, count.literal_value),
        lambda call: _constants(list(range(call.result.count))),
    ),
    "cast": (lambda like, dtype: Vector(dtype.instance_type, like.count), _cast),
    "reinterpret": (
        _reinterpreted,
        lambda call: call.builder.bitcast(call.values[0], call.llvm(call.result)),
    ),
    "select": (lambda _, *choices: _common(*choices), _select),
    "vmin": (_common, lambda call: call.builder.select(*call.compare("<"))),
    "vmax": (_common, lambda call: call.builder.select(*call.compare(">"))),
    "vabs": (_common, _abs),
    "vsqrt": (_common, lambda call: _intrinsic(call, "sqrt")),
    "concat": (
        lambda low, high: Vector(low.dtype, 2 * low.count) if low == high else None,
        _concat,
    ),
    "shuffled": (lambda like, *order: _known(*order) and Vector(like.dtype, len(order)), _shuffled),
    "sliced": (
        lambda like, a, b: _known(a, b) and Vector(like.dtype, b.literal_value - a.literal_value),
        _sliced,
    ),
    "bits": (lambda _: types.int64, _bits),
    "bit_count": (
        lambda _: types.int64,
        lambda call: call.builder.ctpop(call.number(0, types.int64)),
    ),
    "fetch_add": (
        lambda *_: types.int64,
        lambda call: call.builder.atomic_rmw(
            "add", call.item(), call.number(2, types.int64), "seq_cst"
        ),
    ),
    "prefetch": (lambda *_: types.none, lambda call: _prefetch(call, 0)),
    "prefetch_to_write": (lambda *_: types.none, lambda call: _prefetch(call, 1)),
    "lowest_bit": (
        lambda _: types.int64,
        lambda call: call.builder.cttz(call.values[0], ir.IntType(1)(1)),
    ),
}


def compiled(function: F) -> F:
    """Give one of the functions in `simd` its compiled form."""
    _define(function, *_OPERATIONS[function.__name__], (types.VarArg(types.Any),))
    return function


_operator(operator.add, _common, _arithmetic(f="fadd", s="add"))
_operator(operator.sub, _common, _arithmetic(f="fsub", s="sub"))
_operator(operator.mul, _common, _arithmetic(f="fmul", s="mul"))
_operator(operator.truediv, _common, _arithmetic(f="fdiv"))
_operator(operator.and_, _common, _arithmetic(s="and_"))
_operator(operator.or_, _common, _arithmetic(s="or_"))
_operator(operator.xor, _common, _arithmetic(s="xor"))
_define(operator.invert, _common, lambda call: call.builder.not_(call.values[0]), (Vector,))
_operator(operator.lshift, _common, _arithmetic(s="shl"))
_operator(operator.rshift, _common, _arithmetic(s="ashr", u="lshr"))
_operator(operator.lt, _mask, _comparison("<"))
_operator(operator.le, _mask, _comparison("<="))
_operator(operator.gt, _mask, _comparison(">"))
_operator(operator.ge, _mask, _comparison(">="))
_define(
    len,
    lambda like: types.literal(like.count) if isinstance(like, Vector) else None,
    lambda call: call.context.get_constant(types.intp, call.types[0].count),
    (Vector,),
)
_define(
    operator.getitem,
    lambda like, _: like.dtype if isinstance(like, Vector) else None,
    lambda call: call.builder.extract_element(*call.values),
    (Vector, types.Integer),
)
