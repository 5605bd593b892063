"""Putting off Ctrl-C, so that a recording is saved first."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def signals_put_off() -> Iterator[list[int]]:
    """Gather Ctrl-C and the like in a list, and let the first take its course afterwards."""
    caught: list[int] = []
    names = ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")
    numbers = [getattr(signal, name) for name in names if hasattr(signal, name)]
    usual = {
        number: signal.signal(number, lambda number, _: caught.append(number))
        for number in (numbers if threading.current_thread() is threading.main_thread() else [])
        if signal.getsignal(number) not in (signal.SIG_IGN, None)
    }
    try:
        yield caught
    finally:
        for number, handler in usual.items():
            signal.signal(number, handler)
    if caught:
        signal.raise_signal(caught[0])
        raise SystemExit(128 + caught[0])
