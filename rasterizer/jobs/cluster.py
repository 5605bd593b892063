"""A Dask cluster, as an executor."""

import logging
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager

from rasterizer.errors import RasterizerError, missing_extra

_SECONDS_TO_CONNECT = 10
_log = logging.getLogger("rasterizer")


@contextmanager
def connected(address: str) -> Iterator[Executor]:
    """The workers of the scheduler at `address`. Dask runs a lost worker's tasks again."""
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise missing_extra("a scheduler", "cluster") from None
    if not isinstance(address, str) or not address.strip():  # Dask would start a cluster itself.
        raise RasterizerError(f"scheduler must be like tcp://host:8786, not {address!r}")
    try:
        client = Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise RasterizerError(f"cannot reach a Dask scheduler at {address}: {error}") from error
    try:
        if not client.nthreads():
            _log.warning("the scheduler at %s has no workers yet: waiting for one", address)
        yield client.get_executor(pure=False)
    except KilledWorker as error:
        raise RasterizerError(
            "every worker that tried one task died: see their logs, as memory may be short"
        ) from error
    except ImportError as error:
        raise RasterizerError(f"a worker lacks a package: {error}") from error
    except Exception as error:
        if client.status == "running":
            raise
        raise RasterizerError(f"lost the Dask scheduler at {address}") from error
    finally:
        client.close()
