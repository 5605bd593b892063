"""Getting kernels ready to call: from the cache, from another process, or by compiling them here.

numba compiles under one lock, so only processes can work side by side. When a kernel is not in the
cache, others are likely missing too. While this process compiles each kernel as it comes to it,
workers find out what else a picture needs, and compile that, the largest first.
"""

import functools
import logging
import os
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numba

from rasterizer.errors import RasterizerError
from rasterizer.jit import cache, compiler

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
# Bytes of a kernel's first argument: a file, and vertices, of about 4,000 edges.
_LARGE_FILE, _LARGE_MESH = 100_000, 33_000
_LOADING = "rasterizer.readers.", "rasterizer.mesh.", "rasterizer.scene."
# Jobs that a worker knows, besides a picture.
_EXTRAS = "drawing", "part", "fits", "scan", "wireframe"
_log = logging.getLogger("rasterizer")
REGISTERED: dict[str, Function] = {}


def name_of(function: Function) -> str:
    return f"{function.__module__}:{function.__qualname__}"


def register(function: Function) -> None:
    REGISTERED[name_of(function)] = function


def named(name: str) -> Function:
    if name not in REGISTERED:
        import_module(name.partition(":")[0])
    return REGISTERED[name]


class _Session:
    """What this process has got ready, and the work that it shares with its workers."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.ready: dict[Function, Any] = {}
        self.missed: set[str] = set()
        self.waiting: list[Function] = []  # The largest is last.
        # The input of the first kernel that was missed, and of the first after loading a model.
        self.file_bytes = self.mesh_bytes = 0
        self.loaded = threading.Event()
        # What other jobs add to a picture. Each is queued once any of it is missed.
        self.extras: dict[str, list[str]] = {}
        self.draining: set[Worker] = set()
        # Whoever first puts a future here compiles that kernel. A worker that fails gives None.
        self.claims: dict[Function, Future[bytes | None]] = {}

    def obtain(self, function: Function, size: int) -> Any:
        with self.lock:
            if function not in self.ready:
                found = compiler.load(function, cache.read(function))
                self.ready[function] = found or self._missing(function, size)
            return self.ready[function]

    def _missing(self, function: Function, size: int) -> Any:
        from rasterizer.jit import workers  # A warm start need not import `subprocess`.

        _log.info("compiling %s", function.__name__)
        _tell(_ONCE if compiler.can_dump() and cache.home(function) else _EVERY_TIME)
        if not self.claim(function):
            while not self.claims[function].done() and (other := self.take()):
                self.ready[other] = self.build(other)
            return compiler.load(function, self.claims[function].result()) or self.build(function)
        if function.__module__.startswith("rasterizer."):
            first = not self.missed
            self.missed.add(name_of(function))
            self.file_bytes = size if first else self.file_bytes
            if not (self.loaded.is_set() or function.__module__.startswith(_LOADING)):
                self.mesh_bytes = size
                self.loaded.set()
            if first and (count := workers.allowed(_MOST_WORKERS)):
                planned = threading.Event()
                workers.start(functools.partial(self.lead, planned))
                for _ in range(count - 1):
                    workers.start(functools.partial(self.follow, planned))
            elif any(name_of(function) in names for names in self.extras.copy().values()):
                self.queue_extras()  # Workers end when they have nothing to do.
                for _ in range(workers.allowed(_MOST_WORKERS) - len(self.draining)):
                    workers.start(self.drain)
        return self.build(function)

    def build(self, function: Function) -> Any:
        code = None
        try:
            dispatcher = compiler.build(function)
            self.keep(function, code := compiler.dump(dispatcher))
        finally:
            if not self.claims[function].done():
                self.claims[function].set_result(code)
        return dispatcher

    def keep(self, function: Function, code: bytes | None) -> None:
        if not (code and cache.write(function, code)):
            _tell(_EVERY_TIME)

    def claim(self, function: Function) -> bool:
        mine: Future[bytes | None] = Future()
        return self.claims.setdefault(function, mine) is mine

    def queue(self, functions: Iterable[Function]) -> None:
        missing = [function for function in functions if not cache.read(function)]
        self.waiting = sorted([*self.waiting, *missing], key=compiler.size)

    def queue_extras(self) -> None:
        for job, names in self.extras.copy().items():
            if self.missed.intersection(names):
                self.queue(map(named, self.extras.pop(job, [])))

    def take(self) -> Function | None:
        """Claim the largest kernel that is waiting."""
        self.queue_extras()
        try:
            while not self.claim(function := self.waiting.pop()):
                pass
        except IndexError:
            return None
        return function

    def lead(self, planned: threading.Event, worker: "Worker") -> None:
        self.draining.add(worker)  # Or another would be started while it plans.
        try:
            needed = [*map(named, worker.rehearse("picture"))]
            self.queue(needed if self.file_bytes < _LARGE_FILE else [])
            self.extras = {job: worker.rehearse(job) for job in _EXTRAS}
            if self.file_bytes >= _LARGE_FILE:
                if self.is_large_wireframe():  # It has its own kernel in place of the largest.
                    needed = sorted(needed, key=compiler.size)[:-1]
                    needed += map(named, worker.rehearse("wireframe"))
                self.queue(needed)
        finally:
            planned.set()
        self.drain(worker)

    def is_large_wireframe(self) -> bool:
        """The kernel that comes after loading tells. That is worth a short wait."""
        self.loaded.wait(2)
        has_features = any(name.startswith("rasterizer.curves.") for name in self.missed.copy())
        return self.mesh_bytes >= _LARGE_MESH and not has_features

    def follow(self, planned: threading.Event, worker: "Worker") -> None:
        self.draining.add(worker)
        planned.wait(60)
        self.drain(worker)

    def drain(self, worker: "Worker") -> None:
        self.draining.add(worker)
        try:
            while function := self.take():
                code = None
                try:
                    if code := cache.unsealed(function, worker.compile(name_of(function))):
                        self.keep(function, code)
                finally:
                    self.claims[function].set_result(code)
                if not code:  # Its sources or settings are not ours, so it would only fail again.
                    return
        finally:
            self.draining.discard(worker)


_session = _Session()
if hasattr(os, "register_at_fork"):  # The threads that would finish the claims do not survive.
    os.register_at_fork(after_in_child=lambda: _Session.__init__(_session))


def obtain(function: Function, arguments: tuple[Any, ...] = ()) -> Any:
    """A kernel's compiled form. The arguments that it is wanted for hint at the size of the job."""
    return _session.obtain(function, getattr(arguments[0], "nbytes", 0) if arguments else 0)


def compile_all(processes: int | None = None) -> tuple[int, int, Path]:
    """Fill the cache with every kernel of the package, by default on all cores.

    Returns how many were compiled, how many there are, and the folder that holds them all.
    """
    from rasterizer.jit import workers

    if numba.config.DISABLE_JIT:
        raise RasterizerError("there is nothing to compile while NUMBA_DISABLE_JIT is set")
    functions = _all_kernels()
    missing = [function for function in functions if not cache.read(function)]
    if not functions or not all(map(cache.home, missing)) or not compiler.can_dump():
        raise _cannot_keep()
    with _session.lock:
        _session.queue(missing)
        # The largest kernel takes as long however many there are, and each costs 200 MB.
        sizes = [*map(compiler.size, missing)]
        for _ in range(workers.allowed(sum(sizes[1:]) and sum(sizes) // max(sizes), processes)):
            workers.start(_session.drain)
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
