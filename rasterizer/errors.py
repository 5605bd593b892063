"""The error for input that cannot be used."""

import os
from collections.abc import Collection, Sequence


class RasterizerError(ValueError):
    """Bad input. Reads `path:line: cause`, with as much of the place as is known."""

    def __init__(
        self, cause: str, path: str | os.PathLike[str] | None = None, line: int | None = None
    ) -> None:
        super().__init__(cause, path, line)
        self.cause, self.path, self.line = cause, path, line

    def __str__(self) -> str:
        if self.path is None and self.line is not None:
            return f"line {self.line}: {self.cause}"
        place = ":".join(str(part) for part in (self.path, self.line) if part is not None)
        return f"{place}: {self.cause}" if place else self.cause


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    """Refuse a value that is not one of `choices`, and list them."""
    if not isinstance(value, str) or value not in choices:
        raise RasterizerError(f"{name} must be one of {_listed(choices)}, not {value!r}")


def check_choices(name: str, values: Sequence[object], choices: Collection[str]) -> None:
    """The same for each value of a list, which must not be empty."""
    if not values:
        raise RasterizerError(f"{name} must be one of {_listed(choices)}, but the list is empty")
    for value in values:
        check_choice(name, value, choices)


def _listed(choices: Collection[str]) -> str:
    return ", ".join(map(printable, choices))


def missing_extra(job: str, extra: str) -> RasterizerError:
    """The error for a job whose optional libraries are not installed."""
    return RasterizerError(
        f'{job} needs the "{extra}" extra: run pip install ".[{extra}]" in a clone, '
        f'or pip install "wireframe-rasterizer[{extra}] @ git+URL"'
    )


def printable(name: str) -> str:
    """A name from a file, with no control characters for the terminal to act on."""
    return name if name.isprintable() else ascii(name)
