"""The types that a scene file is checked against, made from the settings in keys.py."""

from collections.abc import Iterable
from typing import Any

from msgspec import Struct, defstruct

from rasterizer.config import keys
from rasterizer.settings import Kind, Setting

VERSION = 1

# Each table by the key that holds it, with "" for the file itself.
STRUCTS: dict[str, type[Struct]] = {}


def _struct(name: str, table: Iterable[Setting]) -> type[Struct]:
    """A key that is left out is None in the struct, and absent from `msgspec.to_builtins`."""
    fields: list[Any] = []
    for key, kind, _, required in table:
        stored: Any = kind.stored
        if isinstance(stored, tuple):
            stored = list[_struct(key, stored)]  # type: ignore[misc]
        fields.append((key, stored) if required else (key, stored | None, None))
    STRUCTS[name] = defstruct(
        name or "file", fields, forbid_unknown_fields=True, omit_defaults=True
    )
    return STRUCTS[name]


TABLES = {name: _struct(name, table) for name, table in keys.TABLES.items()}
SceneFile = _struct(
    "",
    [
        Setting("version", Kind(int), required=True),
        Setting("objects", Kind(keys.OBJECT), required=True),
        *(Setting(name, Kind(table)) for name, table in TABLES.items()),
    ],
)
