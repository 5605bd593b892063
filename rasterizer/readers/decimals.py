"""Reading words and decimal numbers from text, which must end with a line end."""

from functools import cache

import numpy as np

from rasterizer.jit.arrays import U8, F64x2, frozen
from rasterizer.jit.decorators import helper, routine

LF, CR, SPACE, HASH, PLUS, COMMA, MINUS, DOT, SLASH, ZERO, BACKSLASH = b"\n\r #+,-./0\\"
LOWER = 32  # The bit that makes a letter lower case.
_E, _N = b"en"
_LOWEST, _HIGHEST = -200, 80  # Eighteen digits times these stay within the limit on coordinates.
_ROOM = 10**17


@cache
def powers_of_ten() -> F64x2:
    """Each power from _LOWEST to _HIGHEST, as the nearest float and what that leaves over."""
    rows = []
    for exponent in range(_LOWEST, _HIGHEST + 1):
        top, bottom = 10 ** max(exponent, 0), 10 ** max(-exponent, 0)
        a, b = (top / bottom).as_integer_ratio()  # Python divides integers with one rounding.
        rows.append((a / b, (top * b - a * bottom) / (bottom * b)))
    return frozen(np.array(rows))


@helper
def at(text: U8, i: int) -> int:
    return np.int64(text[np.uint64(i)])  # type: ignore[return-value]  # Unsigned: no wrap to test.


@helper
def ends_word(byte: int) -> bool:
    """Whether this is white space, or starts a comment or a continuation."""
    return (byte == SPACE) | ((byte >= 9) & (byte <= CR)) | (byte == HASH) | (byte == BACKSLASH)


@helper
def line_end(text: U8, i: int) -> int:
    while (at(text, i) != LF) & (at(text, i) != CR):
        i += 1
    return i


@routine
def _product(digits: int, doubt: float, high: float, low: float) -> float:
    """digits * (high + low), rounded correctly; NaN if `doubt` more in digits could change it.

    Splitting two floats into halves of 26 bits makes the error of their product exact (Dekker),
    so the sum below is good to about 100 bits.
    """
    a = float(digits)
    rest = float(digits - int(a))
    a1, b1 = a * 134217729.0, high * 134217729.0
    a1, b1 = a1 - (a1 - a), b1 - (b1 - high)
    a2, b2 = a - a1, high - b1
    product = a * high
    error = a1 * b1 - product + a1 * b2 + a2 * b1 + a2 * b2 + (a * low + rest * high)
    margin = product * 1e-29
    least = product + (error - margin)
    return least if least == product + (error + margin + doubt * high) else np.nan


@helper
def decimal(text: U8, start: int, powers: F64x2) -> tuple[float, int]:
    """The number at `start` as Python's float() gives it, and where it ends.

    The point may be a comma. A word that is no plain number gives infinity. The rare number that
    is too close to a tie, or too extreme, gives NaN and is left to Python, as is a word like "nan".
    """
    sign = at(text, start)
    i = first = start + ((sign == MINUS) | (sign == PLUS))
    digits = exponent = fraction = 0
    doubt = 0.0
    while True:
        byte = at(text, i)
        if (byte >= ZERO) & (byte <= ZERO + 9):
            if digits < _ROOM:
                digits = digits * 10 + (byte - ZERO)
            else:
                exponent += 1
                doubt = 1.0
        elif ((byte == DOT) | (byte == COMMA)) & (fraction == 0):
            fraction = i + 1
        else:
            break
        i += 1
    valid = i - first > (fraction > 0)
    exponent -= (i - fraction) * (fraction > 0)
    if byte | LOWER == _E:
        byte = at(text, i + 1)
        first = i + 1 + ((byte == MINUS) | (byte == PLUS))
        power, i = whole(text, first)
        exponent += -power if byte == MINUS else power
        valid &= i > first
    if (i == fraction) & (at(text, i) == HASH):
        value, i = np.nan, i + 1  # Old Windows programs print 1.#QNAN: it is not 1 and a comment.
    elif not valid & ends_word(at(text, i)):
        value = np.nan if at(text, first) | LOWER == _N else np.inf
    elif (exponent < _LOWEST) | (exponent > _HIGHEST):
        value = np.nan
    elif (digits < 1 << 53) & (exponent <= 0) & (exponent >= -22):
        value = digits / powers[-exponent - _LOWEST, 0]  # Both are exact, so this rounds once.
    else:
        row = exponent - _LOWEST
        value = _product(digits, doubt, powers[row, 0], powers[row, 1])
    return value * (1.0 - 2.0 * (sign == MINUS)), i


@helper
def whole(text: U8, i: int) -> tuple[int, int]:
    """The digits from `i` on as a number, and where they end. A huge number stays huge."""
    value = 0
    while True:
        digit = at(text, i) - ZERO
        if (digit < 0) | (digit > 9):
            return value, i
        if value < _ROOM:
            value = value * 10 + digit
        i += 1
