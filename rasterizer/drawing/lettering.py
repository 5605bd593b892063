"""Letters made of single strokes, so that text needs no font and a pen can draw them."""

import re
import unicodedata
from functools import lru_cache
from itertools import pairwise

import numpy as np

from rasterizer.jit.arrays import F64x2

# A glyph is polylines on a grid 4 wide and 6 high, y down. Each point is an x digit and a y digit.
# Lower case stands on the same line, 4 high, and reaches down to 8.
_GLYPHS = {
    "A": "0602204246 0444",
    "B": "0333424130000636454433",
    "C": "4130100105163645",
    "D": "00304145360600",
    "E": "40000646 0333",
    "F": "400006 0333",
    "G": "41301001051636454323",
    "H": "0006 0343 4046",
    "I": "1030 2026 1636",
    "J": "204045361605",
    "K": "0006 401346 0313",
    "L": "000646",
    "M": "0600234046",
    "N": "06004640",
    "O": "103041453616050110",
    "P": "06003041423303",
    "Q": "103041453616050110 2446",
    "R": "06003041423303 2346",
    "S": "413010010213334445361605",
    "T": "0040 2026",
    "U": "000516364540",
    "V": "002640",
    "W": "0016223640",
    "X": "0046 4006",
    "Y": "002340 2326",
    "Z": "00400646",
    "a": "12324346 4414051646",
    "b": "00063645433202",
    "c": "421203051646",
    "d": "4046 421203051646",
    "e": "044443321203051646",
    "f": "40201116 0232",
    "g": "42473818 421203051646",
    "h": "0006 02324346",
    "i": "122226 1636 1020",
    "j": "2232372818 2030",
    "k": "0006 421404 1446",
    "l": "10202536",
    "m": "0602324346 2226",
    "n": "0602324346",
    "o": "123243453616050312",
    "p": "08023243453606",
    "q": "48421203051646",
    "r": "1216 142232 3243",
    "s": "42120314344536 3606",
    "t": "10152636 0232",
    "u": "0205164642",
    "v": "022642",
    "w": "0216243642",
    "x": "0246 4206",
    "y": "0226 421808",
    "z": "02420646",
    "0": "103041453616050110 3214",
    "1": "112026 1636",
    "2": "0110304142050646",
    "3": "01103041423323 334445361605",
    "4": "36300444",
    "5": "400002324345361605",
    "6": "30100105163645443303",
    "7": "004016",
    "8": "13020110304142331304051636454433",
    "9": "16364541301001021343",
    "-": "1333",
    "+": "0343 2125",
    "=": "0242 0444",
    "_": "0646",
    "/": "3016",
    ".": "2526",
    ",": "2517",
    ":": "2122 2425",
    "(": "30212536",
    ")": "10212516",
    "°": "2031221120",
    "?": "0110304142332324 2526",
    "\N{MULTIPLICATION SIGN}": "0145 4105",
    "\N{DIAMETER SIGN}": "113142443515040211 4006",
    "\N{PLUS-MINUS SIGN}": "0242 2024 0646",
    "!": "2023 2526",
    "'": "2021",
    '"': "1011 3031",
    "#": "1115 3135 0242 0444",
    "%": "4006 0010110100 3545463635",
    "&": "4602011021220405162644",
    "*": "2125 0244 4204",
    ";": "2122 2517",
    "<": "410345",
    ">": "014305",
    "[": "30101636",
    "]": "10303616",
    "\\": "1036",
    "|": "2026",
    "$": "4111021333443505 2026",
    "@": "341413223234444130100105163646",
    "^": "022042",
    "`": "1021",
    "{": "30212213242536",
    "}": "10212233242516",
    "~": "0413233443",
    "ß": "06011020313223444536 3626",
    "\N{GREEK SMALL LETTER MU}": "0208 0516263532 3546",
    "\N{GREEK CAPITAL LETTER OMEGA}": "06161503011030414335 353646",
    "\N{LATIN SMALL LETTER O WITH STROKE}": "123243453616050312 4206",
    " ": "",
}
# What Unicode does not decompose, but has a near likeness among the glyphs.
_ALIKE = str.maketrans(
    dict.fromkeys("\u2010\u2012\u2013\u2014\u2212", "-")  # Dashes, and the minus sign.
    | dict.fromkeys("\u2018\u2019\u2032", "'")  # Curly quotes, and the prime.
    | dict.fromkeys("\u201c\u201d\u201e", '"')
    | dict.fromkeys("Ø\N{EMPTY SET}", "\N{DIAMETER SIGN}")
    | {"\N{FRACTION SLASH}": "/", "\N{LATIN SMALL LETTER DOTLESS I}": "i", "·": "."}
    | {"Æ": "AE", "æ": "ae", "Œ": "OE", "œ": "oe", "Ł": "L", "ł": "l", "Đ": "D", "đ": "d"}
)
_ADVANCE = 6


@lru_cache(1024)  # A layout measures the same text many times.
def spelled(text: str) -> str:
    """The characters that are drawn for some text, one to a place. Accents are left off."""
    text = re.sub(r"(?<=\d)(?=[¼-¾⅐-⅞])", " ", text)  # One and a half is not 11/2.
    plain = unicodedata.normalize("NFKD", text).translate(_ALIKE)
    return "".join(c for c in plain if not unicodedata.combining(c))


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
    for line in _GLYPHS.get(letter, _GLYPHS["?"]).split():
        strokes += pairwise(zip(map(int, line[::2]), map(int, line[1::2]), strict=True))
    return np.array(strokes, np.float64).reshape(-1, 2, 2)
