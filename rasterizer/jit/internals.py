"""A lean compiler, and kernels as bytes. This and what it imports are all of numba's internals.

Nothing here is needed for a right answer. `compiler` falls back on numba's public API if this
file cannot be imported or anything in it fails. Nothing here changes how numba treats other code.
"""

import copy
import io
import pickle
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

import numba
from llvmlite.binding import Linkage
from numba.core import (
    codegen,
    compiler,
    serialize,
    typed_passes,
)
from numba.core import untyped_passes as untyped
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target

from rasterizer.jit import passes
from rasterizer.jit.loading import ENTRY
from rasterizer.jit.lowering import Lower
from rasterizer.jit.spinning import SPIN_WHILE

Function = Callable[..., Any]

# Kernels allocate nothing, so there are no references to count.
_OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_NUMBAS = "numba", "NRT_", "_ZN", "PyExc_"  # Symbols that it gives a meaning to.


class _KernelLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    """A kernel and all its helpers, optimised together and not one by one."""

    def add_linking_library(self, library: Any) -> None:
        if library.name != "nrt":  # The runtime that allocates.
            super().add_linking_library(library)

    def _optimize_functions(self, module: Any) -> None:
        pass

    def _optimize_final_module(self) -> None:
        """numba would optimise twice, the first time only to prune the counting of references."""
        for function in self._final_module.functions:
            if not function.is_declaration and function.name not in (ENTRY, SPIN_WHILE):
                function.linkage = Linkage.internal  # So a routine can be fitted to its calls.
        steps, builder = self._codegen._module_pass_manager()
        steps.run(self._final_module, builder)

    def _finalize_final_module(self) -> None:
        self._finalized = True

    @global_compiler_lock  # type: ignore[untyped-decorator]
    def object_code(self) -> bytes:
        self.finalize()
        module = self._final_module
        for each in (*module.functions, *module.global_variables):
            foreign = each.is_declaration and each.name.startswith(_NUMBAS)
            if foreign or each.name.startswith("numba.dynamic"):
                raise ValueError(f"{each.name} is not there in a process without numba")
        return bytes(self._codegen._tm.emit_object(module))


class _HelperLibrary(_KernelLibrary):
    """LLVM IR that is only linked into its callers.

    numba would optimise each helper and make machine code of it, and then do it all again in each
    caller on the way up to the kernel.
    """

    def _optimize_final_module(self) -> None:
        pass


class _Lowering(typed_passes.NativeLowering):  # type: ignore[misc]
    lowering_class = Lower


# The passes that loops over numbers and arrays need. numba has twenty more, for closures,
# generators, `with`, array expressions and freeing memory.
_PASSES = (
    passes.Translate,
    untyped.FixupArgs,
    passes.NoteConstants,
    passes.ToSSA,
    passes.InferTypes,
    passes.FromSSA,
    _Lowering,
    typed_passes.NoPythonBackend,
)


class _Compiler(compiler.CompilerBase):  # type: ignore[misc]
    def compile_extra(self, function: Function) -> Any:
        state = self.state
        state.typingctx, state.flags.no_compile = _typing(), True
        kind = _HelperLibrary if state.flags.no_cpython_wrapper else _KernelLibrary
        state.library = kind(state.targetctx.codegen(), function.__qualname__)
        # A dispatcher wants an entry point. Any new built-in will do.
        return super().compile_extra(function)._replace(entry_point=[].append)

    def _compile_core(self) -> Any:
        with compiler.ConfigStack().enter(self.state.flags.copy()):
            for step in _PASSES:
                step().run_pass(self.state)
        return self.state.cr


@cache
def _typing() -> Any:
    context = copy.copy(cpu_target.typing_context)
    context.__class__, context.calls, context.functions = passes.Typing, {}, {}
    return context


@cache
def _helper(function: Function, inline: bool) -> Any:
    options = {"no_cpython_wrapper": True, "forceinline": inline, **_OPTIONS}
    return numba.njit(pipeline_class=_Compiler, **options)(function)


def compile_lean(
    function: Function,
    arguments: tuple[Any, ...],
    helpers: Mapping[Function, bool],
) -> bytes:
    """A kernel's object code. `helpers` says of each function that it may call if it is inlined."""
    _typing().compiled = lambda each: _helper(each, helpers[each]) if each in helpers else each
    dispatcher = numba.njit([arguments], pipeline_class=_Compiler, **_OPTIONS)(function)
    return bytes(dispatcher.overloads[arguments].library.object_code())


@global_compiler_lock  # type: ignore[untyped-decorator]
def add_symbols() -> None:
    """Give LLVM numba's stand-ins for the functions that some C runtimes lack."""
    cpu_target.target_context.refresh()


def dump(dispatcher: Any) -> bytes:
    """The machine code of a dispatcher that numba's public API has made, with one signature."""
    ((arguments, result),) = dispatcher.overloads.items()
    if result.library.has_dynamic_globals:
        raise ValueError("it holds an address in this process")
    # The loader has the arguments' types. Pickled, a named tuple might come back as another class.
    places = {id(argument): place for place, argument in enumerate(arguments)}

    class Pickler(serialize.NumbaPickler):  # type: ignore[misc]
        def persistent_id(self, value: object) -> int | None:
            return places.get(id(value))

    with global_compiler_lock:
        Pickler(stream := io.BytesIO()).dump(result._reduce())
    return stream.getvalue()


def load(function: Function, arguments: tuple[Any, ...], code: bytes) -> Any:
    """The dispatcher that `dump` was given."""

    class Unpickler(pickle.Unpickler):
        def persistent_load(self, place: int) -> Any:
            return arguments[place]

    dispatcher = numba.njit(function)
    with global_compiler_lock:
        parts = Unpickler(io.BytesIO(code)).load()
        dispatcher.targetctx.refresh()
        dispatcher.add_overload(compiler.CompileResult._rebuild(dispatcher.targetctx, *parts))
    dispatcher.disable_compile()
    return dispatcher
