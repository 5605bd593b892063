"""Keeping the warnings that one model of a batch gives, to be told with its name.

They go back with its pictures, so they come in the models' order, and from other processes too.
A warning of what all models share, such as the style, is logged with `extra={"shared": True}`.
"""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from rasterizer.readers.load import model_stem

_keeper = ContextVar[Callable[[logging.LogRecord], None] | None]("keeper", default=None)


@contextmanager
def kept_warnings(name: Path, source: Path) -> Iterator[list[str]]:
    """A list that takes, in place of the log, each warning of this thread and its workers once.

    `name` is the model as the user gave it, and `source` the path that it is read from.
    """
    messages: list[str] = []

    def keep(record: logging.LogRecord) -> None:
        if (message := _named(record, name, source)) not in messages:
            messages.append(message)

    token = _keeper.set(keep)
    try:
        yield messages
    finally:
        _keeper.reset(token)


def _named(record: logging.LogRecord, name: Path, source: Path) -> str:
    message = record.getMessage()
    if message.startswith(f"{source}:"):  # A reader's, perhaps with the number of a line.
        return f"{name}{message.removeprefix(str(source))}"
    quotes_name = repr(model_stem(source)) in message  # As a title, where none was given.
    if getattr(record, "shared", False) and not quotes_name:
        return message
    return f"{name}: {message}"


def _is_logged(record: logging.LogRecord) -> bool:
    if record.levelno < logging.WARNING or (keep := _keeper.get()) is None:
        return True
    keep(record)
    return False


logging.getLogger("rasterizer").addFilter(_is_logged)
