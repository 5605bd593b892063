"""Hashing for the tables that kernels keep."""

from rasterizer.jit.decorators import helper

SCATTER = 2654435761  # A prime, whose multiples fall in with no pattern of a mesh.


@helper
def slot(a: int, b: int, size: int) -> int:
    """A place in a table of `size` for two whole numbers of up to 30 bits."""
    mixed = (a * 0x9E3779B1 + b * 0x85EBCA6B) & 0x7FFFFFFF
    return (((mixed ^ mixed >> 15) * 0x2C1B3C6D) & 0x7FFFFFFF) * size >> 31


@helper
def edge_slot(a: int, b: int, size: int) -> int:
    """The same for the ends of an edge, in whichever order they come."""
    return slot(int(min(a, b)), int(max(a, b)), size)
