"""The program of a process that compiles for another. It answers the requests of `workers`."""

import gc
import os
import queue
import threading
from base64 import b64encode
from contextlib import suppress

from rasterizer.processes import own_pipes


def serve() -> None:
    gc.disable()
    source, answers = own_pipes()
    requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def listen() -> None:
        with suppress(OSError):
            for line in source:
                requests.put(line)
        os._exit(0)  # Whoever wanted the answers has gone.

    threading.Thread(target=listen, daemon=True).start()
    from rasterizer.jit import compiler
    from rasterizer.jit.workers import ANSWER

    compiler.build(_nothing)  # numba sets itself up, and meanwhile the job shows what it needs.
    answer = b""
    while True:
        answers.write(b"\n" + ANSWER + b64encode(answer) + b"\n")
        answers.flush()
        answer = _compile(requests.get().decode().strip())


def _nothing() -> None:
    pass


def _compile(name: str) -> bytes:
    from rasterizer.jit import cache, compiler, kernels

    function = kernels.named(name)
    _, code = compiler.build(function)
    return cache.sealed(function, code) if code else b""
