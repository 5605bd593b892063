"""Which settings exclude one another, and what one set does to another that it overrides.

Nothing heavy is imported here, so the command line can refuse conflicting flags at once.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import fields
from itertools import combinations
from typing import Any

from rasterizer.errors import RasterizerError

Settings = Mapping[str, Any]

_FLAT = ("center extent zoom", "bounds zoom")
_CALIBRATION = "camera_matrix rvec tvec dist"
_OPENCV = f"{_CALIBRATION} near far"
_PARALLEL = "ortho ortho_height ortho_width oblique oblique_angle"
FRAMING = "zoom stage viewport target ortho_height"

# For each choice, the ways to make it. Two of its settings go together if one way holds both.
_WAYS = {
    "place the camera": (
        "view azimuth elevation target up zoom stage near far",
        "eye target up zoom stage near far",
        "eye yaw pitch distance up zoom stage near far",
        "sheet up",
        *_FLAT,
        _OPENCV,
    ),
    "choose the side": ("views", "view azimuth elevation eye yaw pitch distance"),
    "choose the lens": (
        "fov keystone zoom near far",
        "focal keystone zoom near far",
        f"{_PARALLEL} zoom near far",
        "sheet ortho",
        *_FLAT,
        _OPENCV,
    ),
    "move the camera": ("turntable", "keyframes loop", "steps", "flight", "still"),
    "set the length": ("frames sequence explode_time", "duration sequence explode_time"),
    "draw, as a sheet or a page is one still": (
        "sheet page scale dimensions",
        "turntable keyframes loop steps flight still frames duration sequence explode_time",
    ),
    "pick one moment": ("time", "frame"),
    "fill the picture": ("sheet page scale dimensions", "over viewport"),
    "size the picture": ("size units_per_mm", "page scale"),
    "set the scale": (
        "scale dimensions",
        f"fov focal keystone ortho_height ortho_width {' '.join(_FLAT)} {_CALIBRATION}",
    ),
    # No flag is called `centred`: see `layouts.check_layout`.
    "frame the model": ("centred", FRAMING),
    "colour the parts": ("color_by", "highlight"),
}
_CHOICES = {choice: [set(way.split()) for way in ways] for choice, ways in _WAYS.items()}

# Settings that could go together, but where one that overrides is meant to start afresh.
_REPLACES = {
    "view": "azimuth elevation",
    "view azimuth elevation eye yaw pitch center bounds tvec": "keyframes loop flight",
    "ortho": "oblique oblique_angle",
    "turntable flight": "frames duration",
    "turntable flight frames duration": "time frame",
    "theme": "color background hidden_color depth_cue",
    "over": "size",
}


def _rivalry(first: str, second: str) -> str | None:
    """The choice that these two settings would each make, if there is one."""
    for choice, ways in _CHOICES.items():
        pair = {first, second}
        if pair <= set().union(*ways) and not any(pair <= way for way in ways):
            return choice
    return None


def _chosen(settings: Settings) -> list[str]:
    """A scene file may keep the views of a sheet that it has switched off."""
    idle = "views" if settings.get("sheet") is False else None
    return [name for name, value in settings.items() if value is not False and name != idle]


def check_conflicts(settings: Settings, spell: Callable[[str], str] = str) -> None:
    for first, second in combinations(_chosen(settings), 2):
        if choice := _rivalry(first, second):
            raise RasterizerError(
                f"{spell(first)} and {spell(second)} cannot be used together: "
                f"they belong to different ways to {choice}"
            )


def check_implied(settings: Settings, name: str, cause: str) -> None:
    """Refuse what conflicts with the setting `name`, if that only follows from `cause`."""
    if name not in settings:
        check_conflicts({name: True, **settings}, lambda one: cause if one == name else one)


def overridden(stored: Settings, given: Settings) -> dict[str, Any]:
    """`given`, and what is left of `stored` without the settings that would work against it."""
    chosen = set(_chosen(given))
    dropped = {old for old in stored for new in chosen if _rivalry(old, new)}
    for names, replaced in _REPLACES.items():
        if not chosen.isdisjoint(names.split()):
            dropped.update(replaced.split())
    if "eye" in dropped:
        dropped |= {"near", "far"}  # They were measured from that eye.
    kept = {name: value for name, value in stored.items() if name not in dropped}
    if "keyframes" in kept:
        lens = {"fov"} if any(new == "zoom" or _rivalry("fov", new) for new in chosen) else set()
        fixed = (chosen | lens) & {"target", "up", "fov"}
        kept["keyframes"] = [key | dict.fromkeys(fixed) for key in kept["keyframes"]]
    return kept | dict(given)


def picked(settings: Settings, names: str | Iterable[str]) -> dict[str, Any]:
    """Those of `names`, which may be joined by spaces, that are set."""
    names = names.split() if isinstance(names, str) else names
    return {name: settings[name] for name in names if name in settings}


def picked_for(owner: Any, settings: Settings) -> dict[str, Any]:
    """The settings that are named like the fields of a dataclass."""
    return picked(settings, (field.name for field in fields(owner)))


def needs(settings: Settings, names: str, required: str) -> bool:
    """Whether any of `names` is set. If so, all of `required` must be."""
    for name in picked(settings, names):
        if missing := [other for other in required.split() if other not in settings]:
            raise RasterizerError(f"{name} needs {' and '.join(missing)} too")
        return True
    return False
