"""What a recorded flight is of. Every setup has one, so this must not wait for msgspec."""

from collections.abc import Mapping
from typing import Any, NamedTuple

SUFFIX = ".json"  # Of a recording.


class Source(NamedTuple):
    """What was flown through: models or a scene file, and the settings that went with them."""

    inputs: tuple[str, ...] = ()
    settings: Mapping[str, Any] = {}
