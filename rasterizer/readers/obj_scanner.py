"""The statements of a piece of an OBJ file. A piece needs to know nothing of those before it."""

from rasterizer.jit.arrays import U8, F64Out, F64x2, I32Out, I32x2Out
from rasterizer.jit.decorators import kernel
from rasterizer.readers.decimals import (
    BACKSLASH,
    CR,
    HASH,
    LF,
    LOWER,
    MINUS,
    PLUS,
    SLASH,
    SPACE,
    at,
    decimal,
    ends_word,
    line_end,
    whole,
)
from rasterizer.readers.kinds import FACE, LINE, POINTS

VERTEX, _SMOOTHING, _A, _Z = b"vsaz"
_NOTHING, _IGNORED = 0, 1

# An index that counts back is stored as its place in the piece, less RELATIVE.
RELATIVE = 1 << 30
LARGEST_INDEX = 1 << 28

# What a note says of a place in the text.
KEYWORD, HARD_NUMBER, BAD_INDEX, SHORT_VERTEX, FLAT_VERTEX = range(5)


@kernel
def scan(
    text: U8,
    powers: F64x2,
    coordinates: F64Out,
    indices: I32Out,
    elements: I32x2Out,
    notes: I32x2Out,
) -> tuple[int, int, int, int, int]:
    """Fill the four arrays; return how much of each is used, and the number of lines.

    The rows of `elements` get the kind, size and line of each `f`, `l` and `p`. All that is rare
    is left to Python, as a note: what it is, its place and line, and the elements before it.
    """
    i = line = numbers = corners = count = noted = first = 0
    kind, continued = _NOTHING, False
    while i < len(text):
        start, byte, note = i, at(text, i), -1
        i += 1
        if byte == SPACE:
            continue
        if (byte == LF) | (byte == CR):
            if byte == CR and i < len(text) and at(text, i) == LF:
                i += 1
            if not continued:
                if kind == VERTEX:
                    note = SHORT_VERTEX
                    if numbers % 3 == 2:
                        note, coordinates[numbers] = FLAT_VERTEX, 0.0
                        numbers += 1
                elif corners > first:
                    elements[0, count] = kind
                    elements[1, count] = corners - first
                    elements[2, count] = line
                    count += 1
                kind, first = _NOTHING, corners
            continued = False
            line += 1
        elif byte == HASH:
            i = line_end(text, i)
        elif ends_word(byte):
            continued |= byte == BACKSLASH
        else:
            continued = False
            if kind == VERTEX:
                value, i = decimal(text, start, powers)
                coordinates[numbers] = value
                numbers += 1
                if numbers % 3 == 0:
                    kind = _IGNORED  # A weight or a colour may follow.
                if value - value != 0:
                    note = HARD_NUMBER
            elif kind > _IGNORED:
                index, i = whole(text, start + ((byte == MINUS) | (byte == PLUS)))
                ended = ends_word(at(text, i)) | (at(text, i) == SLASH)
                if (index == 0) | (index > LARGEST_INDEX) | (not ended):
                    note, index = BAD_INDEX, 1
                indices[corners] = numbers // 3 - index - RELATIVE if byte == MINUS else index - 1
                corners += 1
            elif kind == _NOTHING:
                byte |= LOWER
                alone = (at(text, i) | LOWER < _A) | (at(text, i) | LOWER > _Z)
                kind = _IGNORED
                if alone & ((byte == VERTEX) | (byte == FACE) | (byte == LINE) | (byte == POINTS)):
                    kind = byte
                    continue
                if not (byte == VERTEX) | (byte == _SMOOTHING) & alone:  # Common, and of no use.
                    note = KEYWORD
            while not ends_word(at(text, i)):
                i += 1
        if note >= 0:
            notes[noted, 0], notes[noted, 1] = note, start
            notes[noted, 2], notes[noted, 3] = line - (note >= SHORT_VERTEX), count
            noted += 1
    return numbers, corners, count, noted, line
