"""Starting another Python, which serves this one through a pair of pipes."""

import os
import subprocess
import sys
from pathlib import Path
from typing import IO, cast

Child = subprocess.Popen[bytes]


def can_start() -> bool:
    """In a frozen or embedded Python, sys.executable is the application itself."""
    program = Path(sys.executable or "").name.lower()
    return program.startswith("python") and not getattr(sys, "frozen", False)


def start(module: str) -> Child:
    """Run a module's `serve()`. It should end when its requests do."""
    # multiprocessing would import the user's main script again, and run it if it has no guard.
    program = f"import sys; sys.path[:] = sys.argv[1:]; from {module} import serve; serve()"
    flags = ["-B"] * sys.dont_write_bytecode
    paths = [str(Path(path).absolute()) for path in sys.path]
    return subprocess.Popen(
        [sys.executable, "-P", *flags, "-c", program, *paths],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        cwd=Path(__file__).parent,  # Windows cannot remove a folder that a process is in.
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


def pipes_of(child: Child) -> tuple[IO[bytes], IO[bytes]]:
    """Where to write its requests, and read its answers."""
    return cast(IO[bytes], child.stdin), cast(IO[bytes], child.stdout)


def own_pipes() -> tuple[IO[bytes], IO[bytes]]:
    """In the child, its requests and its answers. They are moved out of libraries' reach: one may
    print, and on Windows one that is being loaded would wait for a read of the standard input."""
    pipes = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nothing = os.open(os.devnull, os.O_RDWR)
    os.dup2(nothing, 0)
    os.dup2(nothing, 1)
    return pipes
