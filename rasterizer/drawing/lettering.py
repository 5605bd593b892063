"""Letters made of single strokes, so that text needs no font and a pen can draw them."""

import unicodedata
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
    "i": "122226 1636 2020",
    "j": "2232372818 3030",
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
    "!": "2024 2626",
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
    " ": "",
}
_ADVANCE = 6


def lettered(text: str, *, capitals: bool = True) -> F64x2:
    """The (n, 2, 2) strokes of a line of text one unit high, with the middle of its top at 0.

    Accents are left off, and a character that has no glyph becomes a question mark.
    """
    text = (text.upper() if capitals else text).replace("Ø", "\N{DIAMETER SIGN}")
    letters = [c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c)]
    strokes: list[object] = []
    for place, letter in enumerate(letters):
        left = (place - len(letters) / 2) * _ADVANCE + 1
        # Among dimensions, a zero with a stroke through it would read as a diameter.
        glyph = "O" if letter == "0" and not capitals else letter
        for line in _GLYPHS.get(glyph, _GLYPHS["?"]).split():
            points = zip(line[::2], line[1::2], strict=True)
            strokes += pairwise((left + int(x), int(y)) for x, y in points)
    return np.array(strokes, np.float64).reshape(-1, 2, 2) / 6
