"""The lean compiler's step from numba's IR to LLVM's. It is part of `internals`.

numba writes general code for an index, a loop or a call, most of which LLVM then has to remove.
This writes only what a kernel needs. A negative index does not count from the end here.
"""

import operator
from collections import Counter
from typing import Any

from llvmlite.binding import get_process_triple, parse_assembly
from llvmlite.ir import InsertValue, IRBuilder
from numba import types
from numba.core import analysis, cgutils, ir, lowering

from rasterizer.jit import calling, entry, spinning
from rasterizer.jit.simd_llvm import Vector

_PLAIN = types.Number, types.Boolean, Vector
_OPERATIONS: dict[Any, Any] = {}


def are_numbers(given: Any) -> bool:
    return len(given) > 1 and all(isinstance(each, types.Number) for each in given)


def is_real(given: Any) -> bool:
    return len(given) == 1 and isinstance(given[0], types.Integer | types.Float | types.Boolean)


class _Builder(IRBuilder):  # type: ignore[misc]
    def extract_value(self, whole: Any, place: Any, name: str = "") -> Any:
        """What has just been put in a tuple need not be taken out."""
        packed, path = whole, [*place] if isinstance(place, tuple | list) else [place]
        while isinstance(packed, InsertValue) and len(packed.indices) == len(path) == 1:
            if [*packed.indices] == path:
                return packed.value
            packed = packed.aggregate
        return super().extract_value(whole, path, name)


class Lower(lowering.Lower):  # type: ignore[misc]
    """Writes LLVM IR without preparing, at each step, for a debugger or an error message."""

    def setup_function(self, described: Any) -> None:
        is_kernel = not self.flags.no_cpython_wrapper
        start, self.fnargs = calling.define(self.context, self.module, described, is_kernel)
        self.function, self.builder = start.function, _Builder(start)
        self._ends: dict[int, Any] = {}  # The last instruction of each block.
        self.call_helper = self.call_conv.init_call_helper(self.builder)

    def extract_function_arguments(self) -> None:
        """`setup_function` has done so."""

    def create_cpython_wrapper(self, release_gil: bool) -> None:
        self.library.add_ir_module(entry.entry_module(self.context, self.fndesc))
        self.library.add_llvm_module(parse_assembly(entry.UNBOX_ARRAY))
        self.library.add_llvm_module(parse_assembly(spinning.code_for(get_process_triple())))

    def lower_block(self, block: Any) -> None:
        for statement in block.body:
            self.loc = statement.loc
            if isinstance(statement, ir.Assign):
                name = statement.target.name
                value = self.lower_assign(self.typeof(name), statement)
                if name in self._singly_assigned_vars:
                    self._blk_local_varmap[name] = value
                else:
                    self.builder.store(value, self.getvar(name))
            else:
                self.lower_inst(statement)
        self._ends[id(block)] = self.builder.block.terminator

    def post_lower(self) -> None:
        """LLVM would unroll loops of unknown length. That adds code, and no speed to ours."""
        hint = self.module.add_metadata(["llvm.loop.unroll.runtime.disable"])
        for label, block in self.blocks.items():
            for head in (target for target in block.terminator.get_targets() if target <= label):
                loop = self.module.add_metadata([str(head), hint])
                loop.operands = loop, hint  # A loop's node begins with itself.
                self._ends[id(block)].set_metadata("llvm.loop", loop)

    def lower_binop(self, result: Any, expression: Any, operation: Any) -> Any:
        """Arithmetic, for which numba would work out the types all over again."""
        typed = self.fndesc.calltypes[expression]
        if operation is operator.pow or not all(isinstance(each, _PLAIN) for each in typed.args):
            return super().lower_binop(result, expression, operation)
        values = [*map(self._cast_var, (expression.lhs, expression.rhs), typed.args)]
        if (operation, typed) not in _OPERATIONS:
            _OPERATIONS[operation, typed] = self.context.get_function(operation, typed)
        value = _OPERATIONS[operation, typed](self.builder, values)
        return self.context.cast(self.builder, value, typed.return_type, result)

    def lower_call(self, result: Any, call: Any) -> Any:
        function, typed = self.typeof(call.func.name), self.fndesc.calltypes[call]
        builtin, given = getattr(function, "typing_key", None), typed.args
        if isinstance(function, types.Dispatcher):
            values = self.fold_call_args(function, typed, [*call.args], call.vararg, call.kws)
            compiled = function.dispatcher.overloads[given]
            self.context.add_linking_libs([compiled.library])
            value = calling.call_helper(self.context, self.builder, compiled.fndesc, values)
        elif call.vararg or call.kws:
            return super().lower_call(result, call)
        elif builtin in (min, max) and are_numbers(given):  # numba compiles a function at each use.
            from numba.cpython.builtins import do_minmax  # Slow to import, and not needed to load.

            better = operator.lt if builtin is min else operator.gt
            values = [*map(self._cast_var, call.args, given)]
            value = do_minmax(self.context, self.builder, given, values, better)
        elif builtin is int and is_real(given):  # Likewise.
            value = self._cast_var(call.args[0], typed.return_type)
        elif builtin is len and isinstance(given[0], types.Array):
            value = self._field(call.args[0], "shape", 0)
        elif builtin is range and len(given) < 3:
            *start, stop = map(self._cast_var, call.args, given)
            bounds = *(start or [stop.type(0)]), stop, stop.type(1)
            value = cgutils.make_anonymous_struct(self.builder, bounds)
        else:
            return super().lower_call(result, call)
        return self.context.cast(self.builder, value, typed.return_type, result)

    def lower_getitem(self, result: Any, whole: Any, array: Any, index: Any, typed: Any) -> Any:
        if (place := self._place(array, index)) is None:
            return super().lower_getitem(result, whole, array, index, typed)
        value = self.context.unpack_value(self.builder, typed.return_type, place)
        return self.context.cast(self.builder, value, typed.return_type, result)

    def lower_setitem(self, array: Any, index: Any, value: Any, typed: Any) -> Any:
        if (place := self._place(array, index)) is None:
            return super().lower_setitem(array, index, value, typed)
        item = self.typeof(array.name).dtype
        return self.context.pack_value(self.builder, item, self._cast_var(value, item), place)

    def _field(self, array: Any, name: str, *within: int) -> Any:
        model = self.context.data_model_manager[self.typeof(array.name)]
        path = [model.get_field_position(name), *within]
        return self.builder.extract_value(self.loadvar(array.name), path)

    def _place(self, array: Any, index: Any) -> Any:
        """The address of one item of a C-contiguous array, or None for any other indexing."""
        whole, given, builder = self.typeof(array.name), self.typeof(index.name), self.builder
        parts = [*given] if isinstance(given, types.BaseTuple) else [given]
        if not (
            isinstance(whole, types.Array) and whole.layout == "C" and whole.ndim == len(parts)
        ):
            return None
        if not all(isinstance(part, types.Integer) for part in parts):
            return None
        indices, flat = self.loadvar(index.name), None
        for axis, part in enumerate(parts):
            value = indices if given is part else builder.extract_value(indices, axis)
            value = self.context.cast(builder, value, part, types.intp)
            if self.context.enable_boundscheck:
                size = self._field(array, "shape", axis)
                cgutils.do_boundscheck(self.context, builder, value, size, axis)
            if flat is not None:
                row = builder.mul(flat, self._field(array, "shape", axis), flags=["nsw"])
                value = builder.add(row, value, flags=["nsw"])
            flat = value
        return builder.gep(self._field(array, "data"), [flat], inbounds=True)

    def lower_expr(self, result: Any, expression: Any) -> Any:
        if expression.op in ("getiter", "iternext"):
            return self._lower_loop(result, expression)
        if expression.op not in ("pair_first", "pair_second", "static_getitem", "getattr"):
            return super().lower_expr(result, expression)
        name, op = expression.value.name, expression.op
        if isinstance(whole := self.typeof(name), types.Pair):
            return self.builder.extract_value(self.loadvar(name), int(op == "pair_second"))
        if op == "static_getitem":
            if isinstance(whole, types.Array | Vector):
                parts = expression.value, expression.index_var, self.fndesc.calltypes[expression]
                return self.lower_getitem(result, expression, *parts)
            if isinstance(whole, types.BaseTuple) and whole[expression.index] == result:
                return self.builder.extract_value(self.loadvar(name), expression.index % len(whole))
        if op == "getattr" and isinstance(whole, types.Array) and expression.attr == "shape":
            return self._field(expression.value, "shape")
        return super().lower_expr(result, expression)

    def _lower_loop(self, result: Any, expression: Any) -> Any:
        """A loop over a range is a counter, a stop and a step."""
        builder, kind = self.builder, self.typeof(expression.value.name)
        if not isinstance(kind, types.RangeType | types.RangeIteratorType):
            return super().lower_expr(result, expression)
        whole = self.loadvar(expression.value.name)
        counter, stop, step = (builder.extract_value(whole, field) for field in range(3))
        if expression.op == "getiter":
            builder.store(counter, place := cgutils.alloca_once(builder, counter.type))
            return cgutils.make_anonymous_struct(
                builder, [place, stop, step, place], self.context.get_value_type(result)
            )
        now = builder.load(counter)
        rising = builder.icmp_signed(">", step, step.type(0))
        more = builder.select(rising, *(builder.icmp_signed(way, now, stop) for way in "<>"))
        builder.store(builder.add(now, step, flags=["nsw"]), counter)
        return cgutils.make_anonymous_struct(
            builder, [now, more], self.context.get_value_type(result)
        )

    def _find_singly_assigned_variable(self) -> None:
        """Such a variable needs no place on the stack, if every way to a use of it assigns it."""
        above = analysis.compute_cfg_from_blocks(self.blocks).dominators()
        counts: Counter[str] = Counter()
        homes: dict[str, int] = {}
        for label, block in sorted(self.blocks.items()):
            for statement in block.body:
                target = statement.target if isinstance(statement, ir.Assign) else None
                for variable in statement.list_vars():
                    if variable is not target and homes.get(variable.name) not in above[label]:
                        counts[variable.name] += 2
                if target is not None:
                    homes[target.name] = label
                    counts[target.name] += 1
        self._singly_assigned_vars = {name for name, count in counts.items() if count == 1}
        self._blk_local_varmap: dict[str, Any] = {}

    def alloca(self, name: str, numba_type: Any) -> Any:
        with self.builder.goto_entry_block():
            place = self.builder.alloca(held := self.context.get_value_type(numba_type))
            self.builder.store(held(None), place)
        return place
