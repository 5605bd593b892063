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


def unit_of(millimetres: float) -> str | None:
    """The name of the unit that is this long, if it has one."""
    close = (name for name, size in MILLIMETRES.items() if math.isclose(size, millimetres))
    return next(close, None)
