"""Recorded flights as JSON.

Stored recordings must open in every later release. So the structs here stand apart from the
classes that they fill: keys may be added, but none is removed, renamed or given another meaning.
"""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal, TypeVar

import msgspec
import webencodings

from rasterizer import files, limits
from rasterizer.camera.camera import Camera
from rasterizer.camera.lenses import Lens, Oblique, Orthographic, Perspective, Pinhole
from rasterizer.color import rgba
from rasterizer.errors import RasterizerError
from rasterizer.motion.flight import Flight, Moment, Switch
from rasterizer.motion.shots import Shot
from rasterizer.motion.source import Source

VERSION = 1

T = TypeVar("T")

_Vector = tuple[float, float, float]
_LENSES: dict[str, type[Lens]] = {
    "perspective": Perspective,
    "orthographic": Orthographic,
    "oblique": Oblique,
    "pinhole": Pinhole,
}


class _Record(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    pass


class _Lens(_Record, tag_field="kind", tag=lambda name: name[1:].lower(), kw_only=True):
    near: float | None = None
    far: float | None = None


class _Perspective(_Lens):
    fov: float | None = None
    focal: float | None = None
    keystone: bool = False


class _Orthographic(_Lens):
    height: float | None = None
    width: float | None = None


class _Oblique(_Orthographic, kw_only=True):
    k: float
    angle: float


class _Pinhole(_Lens):
    fx: float
    fy: float
    cx: float
    cy: float
    distortion: tuple[float, ...] | None = None


class _Moment(_Record):
    """A part of the camera that is left out is as it was in the moment before."""

    time: float
    clock: float
    eye: _Vector | None = None
    target: _Vector | None = None
    up: _Vector | None = None
    lens: _Perspective | _Orthographic | _Oblique | _Pinhole | None = None
    stage: tuple[float, float] | None = None


class _Shot(_Record):
    time: float
    origin: _Vector
    velocity: _Vector
    across: _Vector
    upward: _Vector
    color: tuple[int, int, int, int]


class _Switch(_Record):
    time: float
    name: str
    value: str


class _Head(msgspec.Struct):
    format: Literal["rasterizer-flight"]
    version: int


class _File(_Head, forbid_unknown_fields=True, kw_only=True):
    inputs: tuple[str, ...] = ()
    settings: dict[str, Any] = {}
    switches: tuple[_Switch, ...] = ()
    shots: tuple[_Shot, ...] = ()
    moments: tuple[_Moment, ...]


def load_flight(path: files.PathLike) -> Flight:
    """Read a flight that the window or `save_flight` wrote."""
    return read(path)[0]


def read(path: files.PathLike) -> tuple[Flight, Source]:
    """The flight, and its source with inputs relative to the file's folder."""
    try:
        with Path(path).open("rb") as file:
            data = file.read(limits.FLIGHT_BYTES + 1)
        if len(data) > limits.FLIGHT_BYTES:
            raise RasterizerError(f"past the limit of {limits.FLIGHT_BYTES:,} bytes for a flight")
        text = webencodings.decode(data, "utf-8")[0]
        if not 1 <= (version := msgspec.json.decode(text, type=_Head).version) <= VERSION:
            raise RasterizerError(f"this release reads flights of version {VERSION}, not {version}")
        stored = msgspec.json.decode(text, type=_File)
        flight = Flight(
            list(_moments(stored.moments)),
            shots=list(_made(Shot, "shots", stored.shots)),
            switches=list(_made(Switch, "switches", stored.switches)),
        )
    except OSError as error:
        raise RasterizerError(f"cannot read: {error.strerror or error}", path) from error
    except (msgspec.DecodeError, RecursionError) as error:
        cause, *place = re.split(r" \(byte (\d+)\)$", str(error))
        line = 1 + text.encode().count(b"\n", 0, int(place[0])) if place else None
        raise RasterizerError(f"not a recorded flight: {cause}", path, line) from None
    except RasterizerError as error:
        raise RasterizerError(error.cause, path) from None
    return flight, Source(stored.inputs, stored.settings)


def save_flight(flight: Flight, path: files.PathLike, source: Source | None = None) -> Path:
    """Write a flight. Inputs that are files are stored relative to it, so both can move as one."""
    inputs, settings = source or Source()
    folder = Path(os.path.realpath(path)).parent
    stored = {
        "format": "rasterizer-flight",
        "version": VERSION,
        "inputs": [_relative(name, folder) for name in inputs],
        "settings": settings,
        "switches": [vars(switch) for switch in flight.switches],
        "shots": [vars(shot) | {"color": rgba(shot.color)} for shot in flight.shots],
        "moments": list(_changes(flight)),
    }
    lines = (f'"{key}": {_in_lines(value)}' for key, value in stored.items())
    files.write_bytes(path, ("{\n" + ",\n".join(lines) + "\n}\n").encode())
    return Path(path)


def _in_lines(value: object) -> str:
    """JSON with a line for each item of a list, so that it can be read, cut and compared."""
    if isinstance(value, list) and value:
        return "[\n" + ",\n".join(map(_in_lines, value)) + "\n]"
    return msgspec.json.encode(value).decode()


def _relative(name: str, folder: Path) -> str:
    if not (Path(name).suffix or Path(name).is_file()):
        return name  # A bundled model. A numbered name is no file either, but has an extension.
    # The file itself may be a link, whose name and neighbours are the ones that count.
    path = Path(name).parent.resolve() / Path(name).name
    return Path(os.path.relpath(path, folder) if path.drive == folder.drive else path).as_posix()


def _changes(flight: Flight) -> Iterator[dict[str, Any]]:
    kinds = {lens: kind for kind, lens in _LENSES.items()}
    before: dict[str, Any] = {}
    for moment in flight.moments:
        now = {name: getattr(moment.camera, name) for name in ("eye", "target", "up", "stage")}
        given = {key: value for key, value in vars(moment.camera.lens).items() if value is not None}
        now["lens"] = {"kind": kinds[type(moment.camera.lens)], **given}
        changed = {name: value for name, value in now.items() if value != before.get(name)}
        yield {"time": moment.time, "clock": moment.clock, **changed}
        before = now


def _moments(stored: tuple[_Moment, ...]) -> Iterator[Moment]:
    parts: dict[str, Any] = {}
    for index, record in enumerate(stored):
        changed = msgspec.to_builtins(record)
        time, clock = changed.pop("time"), changed.pop("clock")
        with _at("moments", index):
            if lens := changed.get("lens"):
                changed["lens"] = _LENSES[lens.pop("kind")](**lens)
            if "eye" not in (parts := parts | changed):
                raise RasterizerError("the first moment needs an eye")
            yield Moment(time, clock, Camera(**parts))


def _made(kind: Callable[..., T], key: str, records: Iterable[_Record]) -> Iterator[T]:
    for index, record in enumerate(records):
        with _at(key, index):
            yield kind(**msgspec.structs.asdict(record))


@contextmanager
def _at(key: str, index: int) -> Iterator[None]:
    """Make an error say which item of the file it is about."""
    try:
        yield
    except RasterizerError as error:
        raise RasterizerError(f"{key}[{index}]: {error.cause}") from None
