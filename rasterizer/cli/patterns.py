"""Expanding `*.obj` and `~`, which the shells of Windows leave to the program."""

import glob
import os
from collections.abc import Iterator

import click


def expanded(command: click.Command, words: list[str]) -> Iterator[str]:
    """A command's words. Only an input can be a pattern, and only if no file has that name."""
    options = (param for param in command.params if isinstance(param, click.Option))
    valued = {name for option in options if not option.is_flag for name in option.opts}
    is_value = False
    for word in words:
        if os.path.lexists(word):
            yield word
        elif is_value or word.startswith("-"):
            yield _from_home(word)
        else:
            yield from _matches(_from_home(word))
        is_value = not is_value and word in valued


def _from_home(word: str) -> str:
    return os.path.expanduser(word) if word[:2] in ("~", "~/", "~\\") else word  # noqa: PTH111


def _matches(pattern: str) -> list[str]:
    """Brackets are tried as text first, for a pattern such as "scans [old]/*.ply"."""
    for attempt in (pattern.replace("[", "[[]"), pattern):
        if found := glob.glob(attempt, recursive=True):  # noqa: PTH207
            return sorted(found)
    return [pattern]
