"""Stream compaction by table: listing the set bits of a mask with no branch."""

import numpy as np

from rasterizer.jit.arrays import U8, I32Out, U8Out, frozen
from rasterizer.jit.decorators import helper
from rasterizer.jit.simd import bit_count, cast, load, pack, reinterpret, store

# Row b lists the places of the bits that are set in the byte b.
_BITS = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1, bitorder="little")
SET_BITS = frozen(np.argsort(1 - _BITS, axis=1, kind="stable").astype(np.uint8).ravel())


@helper
def add_set_bits(into: I32Out, count: int, byte: int, first: int, table: U8) -> int:
    """Add `first` plus the place of each set bit to a list, and return its new length.

    The list needs room for eight more, and the table is `SET_BITS`.
    """
    store(into, count, cast(load(table, 8 * byte, 8), np.int32) + first)
    return count + bit_count(byte)


@helper
def add_word_bits(into: I32Out, count: int, word: int, first: int, table: U8) -> int:
    """The same for 32 bits."""
    for part in range(0, 32, 8):
        count = add_set_bits(into, count, word >> part & 255, first + part, table)
    return count


@helper
def add_set_bits_as_bytes(into: U8Out, count: int, byte: int, first: int, table: U8) -> int:
    """For numbers below 256. One addition of 64 bits does all eight, and leaves SIMD units free."""
    places = reinterpret(load(table, 8 * byte, 8), np.uint64)[0]
    places += np.uint64(first) * np.uint64(0x0101010101010101)
    store(into, count, reinterpret(pack(places), np.uint8))
    return count + bit_count(byte)
