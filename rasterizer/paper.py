"""Sizes of paper, scales and lengths in millimetres, as people write them."""

import math
import re
from typing import Any

from rasterizer import checks
from rasterizer.errors import RasterizerError

MM_PER_PIXEL = 25.4 / 96  # As in CSS. It holds wherever there is no page to say otherwise.

# The long side and the short, in millimetres: ISO 216, then the US sizes of ASME Y14.1.
_INCHES = {
    "letter": (11, 8.5),
    "legal": (14, 8.5),
    "tabloid": (17, 11),
    "ledger": (17, 11),
    "ansi-a": (11, 8.5),
    "ansi-b": (17, 11),
    "ansi-c": (22, 17),
    "ansi-d": (34, 22),
    "ansi-e": (44, 34),
}
_SIDES = {
    "a": (1189, 841, 594, 420, 297, 210, 148, 105),
    "b": (1414, 1000, 707, 500, 353, 250, 176),
}
SIZES = {
    **{f"{s}{n}": sides[n : n + 2] for s, sides in _SIDES.items() for n in range(len(sides) - 1)},
    **{name: (round(a * 25.4, 1), round(b * 25.4, 1)) for name, (a, b) in _INCHES.items()},
}
_SMALLEST, _LARGEST = 10.0, 5000.0  # A PDF's page may be 200 inches long.
_UNITS = {"mm": 1.0, "cm": 10.0, "in": 25.4, '"': 25.4, "pt": 25.4 / 72}
_NUMBER, _UNIT = r"(\d{1,12}(?:\.\d{0,12})?|\.\d{1,12})", f"({'|'.join(_UNITS)})"
_TURN = re.compile(r"[-_ ,:]?(landscape|portrait)[-_ ,:]?")

# ISO 128's line widths.
PENS = (0.13, 0.18, 0.25, 0.35, 0.5, 0.7, 1.0, 1.4, 2.0)


def page_size(given: Any) -> tuple[float, float]:
    """The width and height of "A4" (landscape), "letter-portrait", "300x200mm" or two numbers."""
    if isinstance(given, str):
        text = " ".join(given.lower().split())
        turn, text = _TURN.search(text), _TURN.sub("", text, 1)
        by = rf"{_NUMBER} ?{_UNIT}? ?[x\N{{MULTIPLICATION SIGN}},] ?{_NUMBER} ?{_UNIT}?"
        if found := re.fullmatch(by, text):
            last = _UNITS[found[4] or "mm"]
            sides: Any = float(found[1]) * _UNITS.get(found[2], last), float(found[3]) * last
        elif not (sides := SIZES.get(re.sub("^ansi[ _]?(?=[a-e]$)", "ansi-", text))):
            raise RasterizerError(
                "page must be A0 to A6, B0 to B5, letter, legal, tabloid, ANSI-A to ANSI-E or a "
                f"measure such as 300x200mm, with -portrait or -landscape if wanted, not {given!r}"
            )
        given = sorted(sides, reverse=turn[1] == "landscape") if turn else sides
    width, height = (
        checks.number("a side of the page, in mm,", side, _SMALLEST, _LARGEST)
        for side in checks.numbers("page", given, 2)
    )
    return width, height


def scale_of(given: Any) -> float:
    """How many times as large as life "2:1", "1/5" or a number is."""
    if isinstance(given, str):
        found = re.fullmatch(rf"{_NUMBER}(?: ?[:/] ?{_NUMBER})?", given.strip())
        if not found or not float(found[1]) or not float(found[2] or 1):
            raise RasterizerError(f"scale must be a ratio such as 1:1, 2:1 or 1:5, not {given!r}")
        given = float(found[1]) / float(found[2] or 1)
    return checks.number("scale", checks.positive("scale", given), 1e-12, 1e12)


def ratio(scale: float) -> str:
    return f"{scale:.10g}:1" if scale >= 1 else f"1:{1 / scale:.10g}"


def standard_scales(largest: float) -> list[float]:
    """The scales of ISO 5455 that are no larger than this, largest first."""
    top = len(str(math.ceil(min(largest, 1e12))))
    scales = (float(f"{step}e{power}") for power in range(top, -13, -1) for step in (5, 2, 1))
    return [scale for scale in scales if scale <= largest]


def millimetres(given: Any) -> float | None:
    """The length of text such as "0.35mm" or "1pt", or None if it is no such text."""
    found = isinstance(given, str) and re.fullmatch(f"{_NUMBER} ?{_UNIT}", given.strip().lower())
    return float(found[1]) * _UNITS[found[2]] if found else None
