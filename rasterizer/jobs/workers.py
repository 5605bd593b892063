"""Running a job's pieces on threads or on any executor, with their results in order.

Pieces return bytes and write nothing. So one may run twice or die half-way, and only the caller
needs to reach the output.
"""

import pickle
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache, partial
from importlib import import_module
from itertools import islice
from typing import Any, TypeVar

from rasterizer import __version__, checks
from rasterizer import threads as threading
from rasterizer.errors import RasterizerError
from rasterizer.jobs.cluster import connected

T = TypeVar("T")
R = TypeVar("R")

# Work runs ahead of the result that is awaited, so that one slow item leaves no worker idle.
# It is held back once the tasks and results on their way would weigh this much.
_BYTES_A_THREAD, _BYTES_ELSEWHERE = 4 << 20, 1 << 30
_MOST_AHEAD = 512
# Every remote task carries the whole job, so that losing a worker loses nothing. A heavy job
# gets longer tasks: one more item for each so many bytes.
_BYTES_AN_ITEM = 100_000


@dataclass(frozen=True)
class Workers:
    threads: int | None = None
    executor: Executor | None = None
    scheduler: str | None = None
    progress: bool = False

    def __post_init__(self) -> None:
        threading.count(self.threads)
        checks.flag("progress", self.progress)
        if self.executor is not None and self.scheduler is not None:
            raise RasterizerError("give an executor or a scheduler, not both")
        if self.executor is not None and not isinstance(self.executor, Executor):
            raise RasterizerError(
                "executor must be a concurrent.futures.Executor (for Dask, "
                f"client.get_executor()), not {self.executor!r}"
            )

    @contextmanager
    def results(
        self, work: Callable[[T, int], R], items: Iterable[T], total: int, unit: str
    ) -> Iterator[Iterator[R]]:
        """Yield each `work(item, threads)` in order. Leaving the block cancels the rest."""
        with ExitStack() as stack:
            executor = self.executor
            if self.scheduler is not None:
                executor = stack.enter_context(connected(self.scheduler))
            run = self._local if executor is None else partial(_elsewhere, executor)
            results: Iterator[R] = stack.enter_context(closing(run(work, iter(items), total)))
            if self.progress and total > 1 and sys.stderr and sys.stderr.isatty():
                from tqdm import tqdm

                results = iter(stack.enter_context(tqdm(results, total=total, unit=unit)))
            yield results

    def _local(
        self, work: Callable[[T, int], R], items: Iterator[T], total: int
    ) -> Generator[R, None, None]:
        threads = threading.count(self.threads)
        # The first item goes alone, so that what it caches for a mesh is worked out only once.
        for item in islice(items, 1 if threads > 1 and total > 2 else None):
            yield work(item, threads)
        pool, each = ThreadPoolExecutor(threads), max(threads // max(total - 1, 1), 1)
        try:
            tasks = (pool.submit(work, item, each) for item in items)
            yield from _in_order(tasks, 2 * threads, threads * _BYTES_A_THREAD)
        finally:
            pool.shutdown(wait=False)


def _elsewhere(
    executor: Executor, work: Callable[[T, int], R], items: Iterator[T], total: int
) -> Generator[R, None, None]:
    if isinstance(executor, ThreadPoolExecutor):
        yield from _in_order(
            (executor.submit(work, item, 1) for item in items), 16, _BYTES_ELSEWHERE
        )
        return
    job = _pickled(work)
    length = min(max(len(job) // _BYTES_AN_ITEM, 4), 64, total // 32 + 1)
    least = max(min(_BYTES_ELSEWHERE // len(job), 16), 2)
    runs = iter(lambda: list(islice(items, length)), [])
    tasks = (executor.submit(_run_task, __version__, job, run) for run in runs)
    try:
        with closing(_in_order(tasks, least, _BYTES_ELSEWHERE, len(job))) as finished:
            for results in finished:
                yield from results
    except (BrokenExecutor, CancelledError) as error:
        raise RasterizerError("the workers were lost, or their tasks were cancelled") from error


def _pickled(work: object) -> bytes:
    """Dask's pickler, where it is installed, can also send a lambda."""
    try:
        return pickle.dumps(work)
    except (pickle.PicklingError, AttributeError, TypeError) as error:
        with suppress(Exception):
            return bytes(import_module("cloudpickle").dumps(work))
        raise RasterizerError(
            f"the job cannot be sent to another process ({error}): use threads, a list, "
            "or a function at the top of a module"
        ) from None


def _in_order(
    futures: Iterator[Future[R]], least: int, budget: int, task_bytes: int = 0
) -> Generator[R, None, None]:
    """The futures' results. As many are made ahead as fit the budget, and `least` at any rate."""
    waiting: deque[Future[R]] = deque()
    heaviest = 1
    try:
        waiting.extend(islice(futures, least))
        while waiting:
            result = waiting[0].result()
            waiting.popleft()
            heaviest = max(heaviest, task_bytes + len(pickle.dumps(result)))
            ahead = max(min(budget // heaviest, _MOST_AHEAD), least)
            # Growing by two at a time keeps one light result from opening the gates.
            waiting.extend(islice(futures, min(max(ahead - len(waiting), 0), 3)))
            yield result
    finally:
        for future in waiting:
            future.cancel()


_unpickled = lru_cache(maxsize=1)(pickle.loads)


def _run_task(release: str, job: bytes, items: list[Any]) -> list[Any]:
    if release != __version__:
        raise RasterizerError(f"a worker has release {__version__}, and this is {release}")
    work = _unpickled(job)
    return [work(item, 1) for item in items]
