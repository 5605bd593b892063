"""A lean compiler, and kernels as bytes. This and what it imports are all of numba's internals.

Nothing here is needed for a right answer. `compiler` falls back on numba's public API if this
file cannot be imported or anything in it fails. Nothing here changes how numba treats other code.
"""

import copy
import io
import pickle
from collections.abc import Callable, Mapping
from functools import cache, partial
from typing import Any

import numba
import numpy as np
from llvmlite.binding import Linkage, parse_assembly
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
from rasterizer.jit.lowering import Lower

Function = Callable[..., Any]

# Kernels allocate nothing, so there are no references to count.
_OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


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
            if function.linkage == Linkage.linkonce_odr:  # So a routine can be fitted to its calls.
                function.linkage = Linkage.internal
        steps, builder = self._codegen._module_pass_manager()
        steps.run(self._final_module, builder)

    def serialize_using_object_code(self) -> Any:
        """numba would add all the IR, for callers to inline, and parse it at each load. The loader
        needs only the names of the functions."""
        self._ensure_finalized()
        functions = (each for each in self._final_module.functions if not each.is_declaration)
        names = (each.name for each in functions if each.linkage != Linkage.internal)
        stubs = "".join(f'define void @"{name}"() {{ ret void }}\n' for name in names)
        return (
            self.name,
            "object",
            (self._get_compiled_object(), parse_assembly(stubs).as_bitcode()),
        )


class _HelperLibrary(_KernelLibrary):
    """LLVM IR that is only linked into its callers.

    numba would optimise each helper and make machine code of it, and then do it all again in each
    caller on the way up to the kernel.
    """

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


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
        state.typingctx = _typing()
        inner = state.flags.no_compile = state.flags.no_cpython_wrapper
        kind = _HelperLibrary if inner else _KernelLibrary
        state.library = kind(state.targetctx.codegen(), function.__qualname__)
        state.library.enable_object_caching()
        result = super().compile_extra(function)
        if inner:  # Callers look a function up by its entry point, so it needs one of its own.
            result = result._replace(entry_point=[].append)  # Any new built-in will do.
            state.targetctx.insert_user_function(result.entry_point, result.fndesc, [state.library])
        return result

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
) -> Any:
    """A kernel's dispatcher. `helpers` says of each function that it may call if it is inlined."""
    _typing().compiled = lambda each: _helper(each, helpers[each]) if each in helpers else each
    return numba.njit([arguments], nogil=True, pipeline_class=_Compiler, **_OPTIONS)(function)


def dump(dispatcher: Any) -> bytes:
    """The machine code of a dispatcher that has one signature."""
    ((arguments, result),) = dispatcher.overloads.items()
    if result.library.has_dynamic_globals:
        raise ValueError("it holds an address in this process")
    # The loader has the arguments' types. Pickled, a named tuple might come back as another class.
    places = {id(argument): place for place, argument in enumerate(arguments)}

    class Pickler(serialize.NumbaPickler):  # type: ignore[misc]
        def persistent_id(self, value: object) -> int | None:
            return places.get(id(value))

    with global_compiler_lock:
        lean = isinstance(result.library, _KernelLibrary)
        Pickler(stream := io.BytesIO()).dump((lean, result._reduce()))
    return stream.getvalue()


def load(function: Function, arguments: tuple[Any, ...], code: bytes) -> Any:
    """The dispatcher that `dump` was given."""

    class Unpickler(pickle.Unpickler):
        def persistent_load(self, place: int) -> Any:
            return arguments[place]

    dispatcher = numba.njit(function)
    with global_compiler_lock:
        lean, parts = Unpickler(io.BytesIO(code)).load()
        if not lean:  # It needs numba's runtime, which takes 0.2 s to load.
            dispatcher.targetctx.refresh()
        dispatcher.add_overload(compiler.CompileResult._rebuild(dispatcher.targetctx, *parts))
    dispatcher.disable_compile()
    dispatcher.typeof_pyval = partial(_type_of, dispatcher.typeof_pyval)
    return dispatcher


def _type_of(usual: Function, value: Any) -> Any:
    """An argument's type. To tell that of an array, numba would first import `numpy.ma`."""
    if type(value) is np.ndarray and value.flags.c_contiguous and value.flags.aligned:
        if value.dtype.kind in "biuf" and value.dtype.isnative and value.dtype != np.float16:
            item, writable = numba.from_dtype(value.dtype), value.flags.writeable
            return _kept(numba.types.Array(item, value.ndim, "C", readonly=not writable))
    elif isinstance(value, tuple) and hasattr(value, "_fields"):
        fields = [_type_of(usual, field) for field in value]
        return _kept(numba.types.BaseTuple.from_types(fields, type(value)))
    return usual(value)


@cache
def _kept(kind: Any) -> Any:
    """numba remembers a type by a code, which lasts only as long as the type."""
    return kind
