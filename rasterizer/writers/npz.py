"""Arrays as one compressed .npz file.

`numpy.savez_compressed` takes ten times as long as a faster deflater does, and `zipfile` cannot be
handed one, so the ZIP's three kinds of record are packed here. Equal arrays give equal files.
"""

import io
import struct
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from zlib_ng import zlib_ng

try:
    from isal import isal_zlib as deflate
except ImportError:  # It has no wheel for some machines.
    deflate = zlib_ng  # type: ignore[misc]

_VERSION, _DEFLATED, _NEW_YEAR_1980 = 20, 8, 33


def encode(arrays: Mapping[str, NDArray[Any]]) -> bytes:
    """The arrays must come to less than 4 GB, as a picture's do."""
    members, directory, offset = [], b"", 0
    for key, array in arrays.items():
        name, head = f"{key}.npy".encode(), io.BytesIO()
        array = np.ascontiguousarray(array)
        np.lib.format.write_array_header_1_0(head, np.lib.format.header_data_from_array_1_0(array))
        header, data = head.getvalue(), array.data.cast("B")
        deflater = deflate.compressobj(1, wbits=-15)
        packed = [deflater.compress(header), deflater.compress(data), deflater.flush()]
        check, size = zlib_ng.crc32(data, zlib_ng.crc32(header)), sum(map(len, packed))
        fields = _VERSION, 0, _DEFLATED, 0, _NEW_YEAR_1980, check, size, len(header) + len(data)
        entry = struct.pack("<5H3I2H", *fields, len(name), 0)
        directory += b"PK\1\2" + struct.pack("<H26s10xI", _VERSION, entry, offset) + name
        members += [start := b"PK\3\4" + entry + name, *packed]
        offset += len(start) + size
    end = struct.pack("<4x2H2I2x", len(arrays), len(arrays), len(directory), offset)
    return b"".join([*members, directory, b"PK\5\6", end])
