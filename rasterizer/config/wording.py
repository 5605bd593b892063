"""Messages about a scene's keys: each names the key."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager

from rasterizer.errors import RasterizerError

# What other tools call our keys, where no likeness of spelling would lead to them.
_OTHER_NAMES = {
    **dict.fromkeys(["file", "path", "mesh"], "model"),
    **dict.fromkeys(["output", "image", "render"], "picture"),
    "position": "eye",
    "animation": "motion",
    "resolution": "size",
}


@contextmanager
def inside(key: str, keys: Collection[str] = ()) -> Iterator[None]:
    """Put `key` before the cause of an error: with a dot, if the cause opens with one of `keys`."""
    try:
        yield
    except RasterizerError as error:
        joint = "." if error.path is None and re.split(r"[ :\[]", error.cause)[0] in keys else ": "
        raise RasterizerError(f"{key}{joint}{error}") from None


def suggestion(name: str, known: Collection[str]) -> str:
    """What to tell someone who typed `name` in place of one of `known`."""
    from difflib import get_close_matches

    meant = _OTHER_NAMES.get(name.lower(), name.lower())
    close = get_close_matches(meant if meant in known else name.lower(), known, 1, 0.66)
    return f"did you mean {close[0]}?" if close else f"use one of {', '.join(known)}"
