"""Letters made of single strokes, so that text needs no font and a pen can draw them."""

import re
import unicodedata
from functools import lru_cache
from itertools import pairwise

import numpy as np

from rasterizer.drawing.glyphs import GLYPHS
from rasterizer.jit.arrays import F64x2

# What Unicode does not decompose, but has a near likeness among the glyphs.
_ALIKE = str.maketrans(
    dict.fromkeys("\u2010\u2012\u2013\u2014\u2212", "-")  # Dashes, and the minus sign.
    | dict.fromkeys("\u2018\u2019\u2032", "'")  # Curly quotes, and the prime.
    | dict.fromkeys("\u201c\u201d\u201e«»", '"')
    | dict.fromkeys("Ø\N{EMPTY SET}", "\N{DIAMETER SIGN}")
    | {"\N{FRACTION SLASH}": "/", "\N{LATIN SMALL LETTER DOTLESS I}": "i", "·": "."}
    | {"Æ": "AE", "æ": "ae", "Œ": "OE", "œ": "oe", "Ł": "L", "ł": "l", "Đ": "D", "đ": "d"}
)
_ADVANCE = 6


@lru_cache(1024)  # A layout measures the same text many times.
def spelled(text: str) -> str:
    """The characters that are drawn for some text, one to a place. Accents are left off."""
    text = re.sub(r"(?<=\d)(?=[¼-¾⅐-⅞])", " ", text)  # One and a half is not 11/2.
    return "".join(map(_plain, unicodedata.normalize("NFC", text)))


def can_letter(text: str) -> bool:
    return all(letter in GLYPHS for letter in spelled(text))


def _plain(letter: str) -> str:
    if letter in GLYPHS:
        return letter
    parts = unicodedata.normalize("NFKD", letter).translate(_ALIKE)
    plain = "".join(part for part in parts if not unicodedata.combining(part))
    if unicodedata.east_asian_width(letter) == "W" and not plain.isascii():
        return f"{letter} "  # It keeps its room, for a format that can show it.
    return plain


def lettered(text: str, *, capitals: bool = True) -> F64x2:
    """The (n, 2, 2) strokes of a line of text one unit high, with the middle of its top at 0.

    A character that has no glyph becomes a question mark.
    """
    letters = spelled(text.upper() if capitals else text)
    # Among dimensions, a zero with a stroke through it would read as a diameter.
    glyphs = [_strokes(c) for c in (letters if capitals else letters.replace("0", "O"))]
    strokes = np.concatenate([_strokes(" "), *glyphs])
    lefts = (np.arange(len(letters)) - len(letters) / 2) * _ADVANCE + 1
    strokes[..., 0] += lefts.repeat([len(glyph) for glyph in glyphs])[:, None]
    return strokes / 6


@lru_cache(256)
def _strokes(letter: str) -> F64x2:
    strokes: list[object] = []
    for line in GLYPHS.get(letter, GLYPHS["?"]).split():
        strokes += pairwise(zip(map(int, line[::2]), map(int, line[1::2]), strict=True))
    return np.array(strokes, np.float64).reshape(-1, 2, 2)
