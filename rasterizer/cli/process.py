"""How a command's process behaves: its messages, its exit status and Ctrl-C."""

import sys
from collections.abc import Callable

from rasterizer.errors import RasterizerError


def run(command: Callable[[], object]) -> None:
    try:
        command()
    except RasterizerError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
