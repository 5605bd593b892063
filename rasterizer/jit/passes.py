"""The lean compiler's steps from bytecode to typed IR. It is part of `internals`."""

from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from numba import types
from numba.core import analysis, errors, interpreter, ir, ssa, typed_passes, typeinfer, typing
from numba.core.ir_utils import build_definitions

from rasterizer.jit.lowering import are_numbers, is_real


class Typing(typing.Context):  # type: ignore[misc]
    """Knows our helpers, and remembers the type of each call that it has worked out."""

    compiled: Callable[[Any], Any]  # A helper's dispatcher. Any other function stays as it is.
    calls: dict[Any, Any]
    functions: dict[Any, Any]

    def resolve_value_type(self, value: Any) -> Any:
        if not callable(value):
            return super().resolve_value_type(value)
        if value not in self.functions:
            self.functions[value] = super().resolve_value_type(self.compiled(value))
        return self.functions[value]

    def resolve_function_type(self, function: Any, given: Any, named: Any) -> Any:
        call = function, tuple(given), tuple(dict(named).items())
        if not all(isinstance(each, types.Type) for each in given):  # A constant index.
            return super().resolve_function_type(function, given, named)
        if call not in self.calls:
            self.calls[call] = self._resolve(function, tuple(given), named)
        return self.calls[call]

    def _resolve(self, function: Any, given: Any, named: Any) -> Any:
        plain, builtin = tuple(map(types.unliteral, given)), getattr(function, "typing_key", None)
        if builtin in (min, max) and are_numbers(plain):
            return self.unify_types(*plain)(*plain)
        if builtin is int and is_real(plain):
            return (plain[0] if isinstance(plain[0], types.Integer) else types.intp)(*plain)
        if plain != given and (isinstance(function, types.Dispatcher) or are_numbers(plain)):
            with suppress(errors.TypingError):  # Or each constant is worked out, or compiled, anew.
                if found := self.resolve_function_type(function, plain, named):
                    return found
        return super().resolve_function_type(function, given, named)

    def resolve_static_getitem(self, value: Any, index: Any) -> Any:
        if isinstance(value, types.BaseTuple) and isinstance(index, int):
            return value[index](value, types.intp)
        return (
            None if isinstance(value, types.Array) else super().resolve_static_getitem(value, index)
        )

    def refresh(self) -> None:
        """numba's own context is refreshed, and this one shares its tables."""


class _Interpreter(interpreter.Interpreter):  # type: ignore[misc]
    def post_process(self, peepholes: Any, function: Any) -> Any:
        """The others look for dictionaries, keywords, `with` and `try`."""
        return interpreter.peep_hole_list_to_tuple(function)

    def _op_JUMP_IF(self, inst: Any, pred: str, iftrue: bool) -> None:
        """A branch casts its condition, so it needs no call of `bool`."""
        ways = (inst.get_jump_target(), inst.next)[:: 1 if iftrue else -1]
        self.current_block.append(ir.Branch(self.get(pred), *ways, self.loc))


class Translate:
    def run_pass(self, state: Any) -> None:
        state.func_ir = _Interpreter(state.func_id).interpret(state.bc)


class NoteConstants:
    """The type of a tuple's item depends on the value of its index."""

    def run_pass(self, state: Any) -> None:
        for block in state.func_ir.blocks.values():
            for step in block.find_insts(ir.Assign):
                if isinstance(item := step.value, ir.Expr) and item.op == "getitem":
                    with suppress(errors.ConstantInferenceError):
                        index = state.func_ir.infer_constant(item.index)
                        step.value = ir.Expr.static_getitem(item.value, index, item.index, step.loc)


class _Inferer(typeinfer.TypeInferer):  # type: ignore[misc]
    """numba would go through every constraint again until no type changes. This goes through only
    those whose inputs have changed."""

    def build_constraint(self) -> None:
        self.rules = []
        for block in self.blocks.values():
            for step in block.body:
                self.constraints.constraints = []
                self.constrain_statement(step)
                target = step.target if isinstance(step, ir.Assign) else None
                inputs = [self.typevars[v.name] for v in step.list_vars() if v is not target]
                self.rules += [(rule, inputs) for rule in self.constraints.constraints]

    def propagate(self, raise_errors: bool = True) -> None:
        seen: dict[Any, list[Any]] = {}
        failures: dict[Any, Exception] = {}
        busy = True
        while busy:
            busy = False
            for rule, inputs in self.rules:
                if (now := [each.type for each in inputs]) != seen.get(rule):
                    seen[rule], busy = now, True
                    failures.pop(rule, None)
                    try:
                        rule(self)
                    except errors.TypingError as error:  # Its inputs may yet change.
                        failures[rule] = error
        for failure in failures.values():
            raise failure


class InferTypes:
    def run_pass(self, state: Any) -> None:
        function = state.func_ir
        inferer = _Inferer(state.typingctx, function, None)
        stack = state.typingctx.callstack
        with stack.register(state.targetctx.target, inferer, function.func_id, state.args):
            for index, name in enumerate(function.arg_names):
                inferer.seed_argument(name, index, state.args[index])
            inferer.build_constraint()
            inferer.propagate()
            state.typemap, state.return_type, state.calltypes = inferer.unify()


# numba follows each of the next two steps with an analysis of lifetimes, which only generators and
# the freeing of memory need.
class ToSSA:
    def run_pass(self, state: Any) -> None:
        """numba would rewrite every block for each variable. Few can hold it, or a phi of it."""
        blocks, homes = state.func_ir.blocks, defaultdict[str, set[int]](set)
        graph, listed = analysis.compute_cfg_from_blocks(blocks), ssa._CacheListVars()
        frontiers = ssa._iterated_domfronts(graph)
        for label, block in blocks.items():
            for name in {each.name for step in block.body for each in listed.get(step)}:
                homes[name] |= {label, *frontiers[label]}
        for name in ssa._find_defs_violators(blocks, graph):
            own = {label: block for label, block in blocks.items() if label in homes[name]}
            own, definitions = ssa._fresh_vars(own, name)
            blocks |= ssa._fix_ssa_vars(own, name, definitions, graph, frontiers, listed)
        state.func_ir._definitions = build_definitions(state.func_ir.blocks)


class FromSSA:
    def run_pass(self, state: Any) -> None:
        typed_passes.PreLowerStripPhis()._strip_phi_nodes(state.func_ir)
        state.func_ir._definitions = build_definitions(state.func_ir.blocks)
