"""A hash of all that a picture depends on, by content, for resuming.

It walks whatever it is given, so a new field of a style, an object, a mesh or a camera is covered
with no edit here. It gives up on what could change unseen: a function, a file, or an instance of
another package's class, whose code may be another by the next run.
"""

from dataclasses import fields, is_dataclass
from functools import cache
from hashlib import sha256
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from rasterizer import __version__
from rasterizer.mesh.mesh import Mesh
from rasterizer.scene.object import Object
from rasterizer.scene.scene import Scene

_PLAIN = {type(None), bool, int, float, str, range}  # The repr of these leaves nothing out.
_meshes: WeakKeyDictionary[Mesh, str] = WeakKeyDictionary()  # They are large, and never change.


class _Opaque(Exception):
    """A value's content cannot be known."""


def digest_of(*values: object) -> str | None:
    """32 hex digits for the values and this release, or None if they cannot be known."""
    try:
        return _hashed(_spelled((__version__, values), {}).encode())
    except (_Opaque, RecursionError):
        return None


def _hashed(data: Any) -> str:
    return sha256(data).hexdigest()[:32]


def _spelled(value: Any, arrays: dict[int, tuple[Any, str]]) -> str:
    """Text that differs if the values do. `arrays` holds those already hashed, by identity."""
    kind = type(value)
    if kind in _PLAIN:
        return repr(value)
    if kind in (tuple, list) and _PLAIN.issuperset(map(type, value)):
        return repr(tuple(value))
    if kind is bytes:
        return f"bytes {_hashed(value)}"
    if (kind is np.ndarray or isinstance(value, np.generic)) and not value.dtype.hasobject:
        if id(value) not in arrays:
            content = _hashed(np.ascontiguousarray(value).reshape(-1).view(np.uint8))
            arrays[id(value)] = value, f"{value.dtype.descr}{value.shape}{content}"
        return arrays[id(value)][1]
    if kind in (set, frozenset):
        return f"set {sorted(_spelled(item, arrays) for item in value)}"
    if kind is Mesh and value in _meshes:
        return _meshes[value]
    parts = _parts(value)  # Most are plain, and a call for each would double the time.
    text = ",".join([repr(p) if type(p) in _PLAIN else _spelled(p, arrays) for p in parts])
    if kind is Mesh:
        return _meshes.setdefault(value, f"mesh {_hashed(text.encode())}")
    return f"{kind.__qualname__}({text})"


def _parts(value: Any) -> Any:
    """The values that make up a container, or an instance of one of this package's classes."""
    kind: type = type(value)
    if kind is dict:
        return value.items()
    ours = kind.__module__.startswith("rasterizer.")
    if kind in (tuple, list) or (ours and isinstance(value, tuple)):
        return value
    if ours and is_dataclass(kind):
        return [getattr(value, name) for name in _field_names(kind)]
    if kind is Scene:  # What it is remade from on a worker. A bare mesh stands for its object.
        members, *rest = value.__reduce__()[1]
        return [[Object(one) if isinstance(one, Mesh) else one for one in members], *rest]
    raise _Opaque


@cache
def _field_names(kind: Any) -> list[str]:
    """An object's name reaches no picture, so renaming a model does not draw it again."""
    return [field.name for field in fields(kind) if (kind, field.name) != (Object, "name")]
