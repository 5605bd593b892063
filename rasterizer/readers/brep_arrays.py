"""OpenCascade's triangulations as arrays.

Its bindings give one point or triangle for each call, which takes half as long as tessellating.
But it can write them all to memory in its binary format, where they lie as plain arrays.
"""

import io
import struct
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from OCP.BinTools import BinTools, BinTools_FormatVersion_VERSION_3
from OCP.BRep import BRep_Builder
from OCP.TopoDS import TopoDS_Compound, TopoDS_Face

from rasterizer.jit.arrays import F64x2, I32x2

# Counts of points and triangles, whether (u, v) follow the points, and the chord error.
_HEADER = struct.Struct("<ii?d")


def arrays_of(triangulations: Sequence[Any]) -> Iterator[tuple[F64x2, I32x2]]:
    """The points of each Poly_Triangulation or None, and its triangles, which count from 1."""
    whole, builder = TopoDS_Compound(), BRep_Builder()
    builder.MakeCompound(whole)
    # Faces that are copies of one another share a triangulation, which is written once.
    distinct = {id(each): each for each in triangulations if each and each.NbTriangles()}
    for each in distinct.values():
        builder.MakeFace(face := TopoDS_Face(), each)
        builder.Add(whole, face)
    BinTools.Write_s(whole, file := io.BytesIO(), True, False, BinTools_FormatVersion_VERSION_3)
    data, title = file.getvalue(), b"\nTriangulations %d\n" % len(distinct)
    at, arrays = data.index(title) + len(title), {}
    for key in distinct:
        points, triangles, has_uv, _ = _HEADER.unpack_from(data, at)
        nodes = np.ndarray((points, 3), "<f8", data, at := at + _HEADER.size)
        corners = np.ndarray((triangles, 3), "<i4", data, at := at + points * (24 + 16 * has_uv))
        at, arrays[key] = at + corners.nbytes, (nodes, corners)
    none = np.empty((0, 3)), np.empty((0, 3), np.int32)
    return (arrays.get(id(each), none) for each in triangulations)
