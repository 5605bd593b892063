"""The rows of a table: lines of numbers in text, or records of mixed length in binary."""

from rasterizer.jit.arrays import U8, F64Out, F64x2, I32Out, I64x2, U8Out
from rasterizer.jit.decorators import kernel
from rasterizer.readers.decimals import CR, HASH, LF, LOWER, at, decimal, ends_word, line_end

_VERTEX, _END = b"ve"


@kernel
def text_rows(
    text: U8,
    powers: F64x2,
    stl: bool,
    values: F64Out,
    sizes: I32Out,
    lines: I32Out,
    hard: I32Out,
) -> tuple[int, int, int, int]:
    """Read each word as a number, and note the size and line of each row that has any.

    `hard` gets the place in the text of each NaN. With `stl`, lines begin with a keyword: only
    those with `vertex` are read, and the `end...` after them is a row of size 0.
    Returns the numbers of values, rows, NaNs and lines.
    """
    i = line = count = first = rows = hards = 0
    keyword, closing, closed = stl, False, False
    while i < len(text):
        byte = at(text, i)
        if (byte == LF) | (byte == CR):
            i += 1
            if byte == CR and i < len(text) and at(text, i) == LF:
                i += 1
            if (count > first) | closing & (not closed):
                sizes[rows], lines[rows] = count - first, line
                rows += 1
                first, closed = count, closing
            keyword, closing = stl, False
            line += 1
        elif (byte == HASH) | keyword & (byte | LOWER != _VERTEX) & (not ends_word(byte)):
            closing |= keyword & (byte | LOWER == _END)
            i = line_end(text, i)
        elif ends_word(byte):
            i += 1
        else:
            if not keyword:
                hard[hards] = i
                value, i = decimal(text, i, powers)
                values[count] = value
                count += 1
                hards += int(value != value)
            keyword = False
            while not ends_word(at(text, i)):
                i += 1
    return count, rows, hards, line


@kernel
def binary_rows(
    data: U8,
    place: int,
    layout: I64x2,
    big_endian: bool,
    wanted: int,
    sizes: I32Out,
    items: U8Out,
    used: int,
) -> tuple[int, int]:
    """Walk `len(sizes)` records from `place`, adding one property's bytes to the `used` in `items`.

    A property's row of `layout` holds the bytes in its count (0 if it is no list) and in an item.
    Returns where the walk ends, or -1 if that is past the data, and the bytes now used.
    """
    for row in range(len(sizes)):
        for column in range(len(layout)):
            width = layout[column, 0]
            if place + width > len(data):
                return -1, used
            size = int(width == 0)
            for k in range(width):
                size = size << 8 | at(data, place + (k if big_endian else width - 1 - k))
            place += width
            length = size * layout[column, 1]
            if (size >> 31 != 0) | (place + length > len(data)):
                return -1, used
            if column == wanted:
                sizes[row] = size
                for k in range(length):
                    items[used + k] = at(data, place + k)
                used += length
            place += length
    return place, used
