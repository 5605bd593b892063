"""Getting kernels ready to call: from the cache, from another process, or by compiling them here.

numba compiles under one lock, so only processes can work side by side. When a kernel is not in the
cache, others are likely missing too. While this process compiles each kernel as it comes to it,
workers compile those that are forecast, the largest first.
"""

import functools
import logging
import os
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from importlib import import_module
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rasterizer.errors import RasterizerError
from rasterizer.jit import cache, compiler
from rasterizer.jit.forecast import forecast

if TYPE_CHECKING:
    from rasterizer.jit.workers import Worker

Function = Callable[..., Any]

_ONCE = "Compiling for this machine; this happens once for each feature."
_EVERY_TIME = (
    "Compiling for this machine. The result cannot be kept, so every run will wait for this: "
    "see that NUMBA_CACHE_DIR names a folder that can be written."
)
# A first picture is no sooner for more workers than this, as it waits for its largest kernel.
_MOST_WORKERS = 3
_PATIENCE = 1.0  # Seconds that a worker with nothing to do waits for the job to show more.
_log = logging.getLogger("rasterizer")
REGISTERED: dict[str, Function] = {}


def is_disabled() -> bool:
    return bool((cache.setting("DISABLE_JIT") or "").strip("0 "))


def name_of(function: Function) -> str:
    return f"{function.__module__}:{function.__qualname__}"


def register(function: Function) -> None:
    REGISTERED[name_of(function)] = function


def named(name: str) -> Function:
    if name not in REGISTERED:
        import_module(name.partition(":")[0])
    return REGISTERED[name]


@functools.cache
def kernels_of(place: str) -> list[Function]:
    """Those of a "module:kernel", of a module, or of a package."""
    from pkgutil import iter_modules

    with suppress(ImportError):
        module = import_module(f"rasterizer.{place.partition(':')[0]}")
        for inner in iter_modules(getattr(module, "__path__", ()), f"{module.__name__}."):
            import_module(inner.name)
    starts = tuple(f"rasterizer.{place}{mark}" for mark in ":.")
    return [each for name, each in REGISTERED.copy().items() if f"{name}:".startswith(starts)]


class _Session:
    """What this process has got ready, and the work that it shares with its workers."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.ready: dict[Function, Any] = {}
        self.called: dict[str, int] = {}  # See `forecast`.
        self.vector = False
        self.wanted: list[Function] = []  # In place of a forecast.
        self.is_kept = functools.cache(lambda function: bool(cache.read(function)))
        self.news = threading.Condition()  # Of another kernel that has been called.
        self.workers: list[threading.Thread] = []
        self.failed = False
        # Whoever first puts a future here compiles that kernel. A worker that fails gives None.
        self.claims: dict[Function, Future[bytes | None]] = {}

    def obtain(self, function: Function, length: int) -> Any:
        with self.news:
            self.called.setdefault(name_of(function).removeprefix("rasterizer."), length)
            self.news.notify_all()
        with self.lock:
            if function not in self.ready:
                found = compiler.load(function, cache.read(function))
                self.ready[function] = found or self._missing(function)
            return self.ready[function]

    def _missing(self, function: Function) -> Any:
        _log.info("compiling %s", function.__name__)
        if (mine := self.claim(function)) and function.__module__.startswith("rasterizer."):
            self.employ(_MOST_WORKERS)  # First, so that they import numba while this process does.
        _tell(_ONCE if compiler.can_dump() and cache.home(function) else _EVERY_TIME)
        if not mine:
            while not self.claims[function].done() and (other := self.take()):
                self.ready[other] = self.build(other)
            return compiler.load(function, self.claims[function].result()) or self.build(function)
        return self.build(function)

    def employ(self, most: int, processes: int | None = None) -> None:
        """Start as many workers as are allowed, and have work."""
        from rasterizer.jit import workers  # A warm start need not import `subprocess`.

        self.workers = [thread for thread in self.workers if thread.is_alive()]
        if not self.failed and (allowed := workers.allowed(most, processes)) > len(self.workers):
            count = min(allowed, len(self.waiting())) - len(self.workers)
            self.workers += [workers.start(self.drain, self.give_up) for _ in range(count)]

    def give_up(self) -> None:
        """A worker that cannot start, or has other sources or settings, would only fail again."""
        self.failed = True

    def build(self, function: Function) -> Any:
        code = None
        try:
            compiled, code = compiler.build(function)
            self.keep(function, code)
        finally:
            if not self.claims[function].done():
                self.claims[function].set_result(code)
        return compiled

    def keep(self, function: Function, code: bytes | None) -> None:
        if not (code and cache.write(function, code)):
            _tell(_EVERY_TIME)

    def claim(self, function: Function) -> bool:
        mine: Future[bytes | None] = Future()
        return self.claims.setdefault(function, mine) is mine

    def waiting(self) -> list[Function]:
        """The kernels that will be needed, and that nobody has or is compiling."""
        places = forecast(self.called.copy(), self.vector)
        needed = self.wanted or dict.fromkeys(chain.from_iterable(map(kernels_of, places)))
        return [each for each in needed if each not in self.claims and not self.is_kept(each)]

    def take(self) -> Function | None:
        """Claim the largest kernel that is waiting."""
        return next(filter(self.claim, sorted(self.waiting(), key=compiler.size)[::-1]), None)

    def drain(self, worker: "Worker") -> None:
        while True:
            calls = len(self.called)
            if function := self.take():
                self._delegate(function, worker)
                continue
            with self.news:
                if calls == len(self.called) and (self.wanted or not self.news.wait(_PATIENCE)):
                    return

    def _delegate(self, function: Function, worker: "Worker") -> None:
        code = None
        try:
            if not (code := cache.unsealed(function, worker.compile(name_of(function)))):
                raise RasterizerError("a worker has built something else")
            self.keep(function, code)
        finally:
            self.claims[function].set_result(code)


_session = _Session()
if hasattr(os, "register_at_fork"):
    # Other threads do not survive a fork. One that was loading would leave LLVM locked for good,
    # so the fork waits for it; and those that would finish the claims are forgotten.
    os.register_at_fork(
        before=lambda: _session.lock.acquire(),
        after_in_parent=lambda: _session.lock.release(),
        after_in_child=lambda: _Session.__init__(_session),
    )


def obtain(function: Function, arguments: tuple[Any, ...] = ()) -> Any:
    """A kernel's compiled form. The arguments that it is wanted for hint at the size of the job."""
    shape = getattr(arguments[0], "shape", ()) if arguments else ()
    return _session.obtain(function, shape[0] if shape else 0)


def expect_vectors(vector: bool) -> None:
    """Say whether the job writes lines, so that workers spend no time on the kernels of pixels."""
    _session.vector = vector


def compile_all(processes: int | None = None) -> tuple[int, int, Path]:
    """Fill the cache with every kernel of the package, by default on all cores.

    Returns how many were compiled, how many there are, and the folder that holds them all.
    """
    if is_disabled():
        raise RasterizerError("there is nothing to compile while NUMBA_DISABLE_JIT is set")
    functions = _all_kernels()
    missing = [function for function in functions if not cache.read(function)]
    if not functions or not all(map(cache.home, missing)) or not compiler.can_dump():
        raise _cannot_keep()
    with _session.lock:
        _session.wanted = functions
        # The largest kernel takes as long however many there are, and each costs 200 MB.
        sizes = [*map(compiler.size, missing)]
        _session.employ(sum(sizes[1:]) and sum(sizes) // max(sizes), processes)
        while function := _session.take():
            _session.build(function)
        for function in missing:
            if not _session.claims[function].result():
                _session.build(function)
    places = [cache.place(function) for function in functions]
    if not all(places):
        raise _cannot_keep()
    return len(missing), len(functions), Path(os.path.commonpath([*filter(None, places)]))


def _all_kernels() -> list[Function]:
    # Reading before importing leaves alone the modules that need an extra.
    for path in sorted(cache.PACKAGE.rglob("*.py")):
        if "\n@kernel" in path.read_text("utf-8"):
            import_module(".".join(path.relative_to(cache.PACKAGE.parent).with_suffix("").parts))
    return [function for name, function in REGISTERED.items() if name.startswith("rasterizer.")]


def _cannot_keep() -> RasterizerError:
    return RasterizerError(
        "compiled code cannot be kept: see that NUMBA_CACHE_DIR names a folder that can be written"
    )


@functools.cache
def _tell(sentence: str) -> None:
    """Log, once, a sentence that a command should show to its user."""
    _log.info(sentence, extra={"notice": True})
