"""The program of a process that compiles for another. It answers the requests of `workers`."""

import gc
import os
import queue
import threading
from base64 import b64encode
from contextlib import suppress
from importlib import import_module
from typing import Any

import rasterizer as rz
from rasterizer.processes import own_pipes

_SIZE = 16, 12
# The kernels of these jobs are told by their modules, as no model that is quick to rehearse reaches
# them. A name belongs to the first job that claims it.
_MODULES = {
    "part": (
        "curves.faces.tessellation:_link",
        "curves.faces.facets:",
        "curves.intersections.traversal:find",
        "mesh.bvh:",
        "curves.smooth.facets:",
        "curves.smooth.regions:",
    ),
    "fits": ("curves.faces.",),  # A large scan is passed over without them.
    "scan": ("curves.smooth.",),
    "wireframe": ("visibility.pruning:", "visibility.sorting:"),
}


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
    from rasterizer.jit.workers import ANSWER

    answer = b""
    while True:
        answers.write(b"\n" + ANSWER + b64encode(answer) + b"\n")
        answers.flush()
        verb, name = requests.get().decode().split()
        answer = _compile(name) if verb == "compile" else _rehearse(name)


def _compile(name: str) -> bytes:
    from rasterizer.jit import cache, compiler, kernels

    function = kernels.named(name)
    code = compiler.dump(compiler.build(function))
    return cache.sealed(function, code) if code else b""


def _rehearse(job: str) -> bytes:
    """Do a tiny job in the interpreter, which takes milliseconds, to see which kernels it calls."""
    from rasterizer.jit import decorators, kernels

    if job in _MODULES:
        with suppress(ImportError):  # A drawing has imported the rest.
            import_module("rasterizer.curves.smooth.restroking")
        return " ".join(name for name in kernels.REGISTERED if _job_of(name) == job).encode()
    called = []

    def interpret(function: Any, arguments: Any = ()) -> Any:
        called.append(kernels.name_of(function))
        return decorators.for_size(function, 0)

    kernels.obtain = interpret
    with suppress(Exception):  # The kernels that it reached are still worth having.
        style = rz.Style.theme("technical", hidden="dashed") if job == "drawing" else rz.Style()
        rz.render(rz.box(), style=style, size=_SIZE, threads=1).encode()
    return " ".join(called).encode()


def _job_of(name: str) -> str | None:
    name = name.removeprefix("rasterizer.")
    return next((job for job, modules in _MODULES.items() if name.startswith(modules)), None)
