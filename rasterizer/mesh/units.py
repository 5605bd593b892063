"""The units of length that a mesh may be in."""

import math

MILLIMETRES = {
    "nm": 1e-6,
    "um": 1e-3,
    "mm": 1.0,
    "cm": 10.0,
    "dm": 100.0,
    "m": 1e3,
    "km": 1e6,
    "microinch": 2.54e-5,
    "mil": 0.0254,
    "inch": 25.4,
    "foot": 304.8,
    "yard": 914.4,
    "mile": 1_609_344.0,
}
_PREFIXES = {
    "nano": "n",
    "micro": "u",
    "milli": "m",
    "centi": "c",
    "deci": "d",
    "": "",
    "kilo": "k",
}
_SPELLINGS = {
    **{"in": "inch", "inches": "inch", "ft": "foot", "feet": "foot", "micron": "um"},
    **{prefix + word: f"{p}m" for prefix, p in _PREFIXES.items() for word in ("metre", "meter")},
}


def unit_of(millimetres: float) -> str | None:
    """The name of the unit that is this long, if it has one."""
    close = (name for name, size in MILLIMETRES.items() if math.isclose(size, millimetres))
    return next(close, None)


def unit_named(name: str) -> str | None:
    """Our name for a unit as others spell it, such as "MILLIMETRE" or "inches"."""
    word = name.strip().lower()
    word = _SPELLINGS.get(word) or _SPELLINGS.get(word := word.removesuffix("s"), word)
    return word if word in MILLIMETRES else None
