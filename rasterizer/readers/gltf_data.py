"""The numbers of a glTF file: buffers, views of them, and accessors, compressed or not."""

from base64 import b64decode
from importlib import import_module
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray

from rasterizer import limits
from rasterizer.errors import RasterizerError, missing_extra
from rasterizer.readers import impostors
from rasterizer.readers.elements import truncated
from rasterizer.readers.indices import checked_indices
from rasterizer.readers.sidecars import neighbor

Tree = dict[str, Any]

DRACO = "KHR_draco_mesh_compression"
MESHOPT = ("EXT_meshopt_compression", "KHR_meshopt_compression")

_TYPES = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5124: "<i4", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
_FREE_ZEROS = 1 << 20  # Rows that an accessor may claim beyond those that the file holds.


def extension(holder: Tree, name: str) -> Tree:
    found: Tree = holder.get("extensions", {}).get(name, {})
    return found


class Data:
    """Reads each buffer, and decodes each view, at most once and only if it is needed."""

    def __init__(self, tree: Tree, embedded: bytes, path: Path | None) -> None:
        self._tree, self._path = tree, path
        self._buffers: dict[Path | str | None, memoryview] = {None: memoryview(embedded)}
        self._views: dict[int, memoryview] = {}
        self._dracos: dict[int, Any] = {}

    def accessor(self, index: int, rows: int | None = None) -> NDArray[Any]:
        """Its values, as (count, width). With `rows`, there must be that many."""
        accessor = self._tree["accessors"][index]
        count, sparse = accessor["count"], accessor.get("sparse")
        if rows is not None and count != rows:
            raise RasterizerError(f"accessor {index} has {count:,} rows where {rows:,} are needed")
        limits.check_counts(corners=count)
        kind, width = _TYPES[accessor["componentType"]], _WIDTHS[accessor["type"]]
        if "bufferView" in accessor:
            values = self._rows(accessor, kind, count, width)
        elif rows is None and not sparse:
            raise RasterizerError(f"accessor {index} has no data")
        elif rows is None and count > _FREE_ZEROS + len(self._view(sparse["values"]["bufferView"])):
            raise truncated(f"{count:,} rows")
        else:
            values = np.zeros((count, width), kind)
        if sparse:
            where, changed = sparse["indices"], sparse["count"]
            places = self._rows(where, _TYPES[where["componentType"]], changed, 1).ravel()
            values = values.copy()
            values[checked_indices(places, count)] = self._rows(
                sparse["values"], kind, changed, width
            )
        return _normalized(values, accessor)

    def attribute(self, primitive: Tree, name: str, rows: int | None = None) -> NDArray[Any]:
        index = primitive["attributes"][name]
        if (number := extension(primitive, DRACO).get("attributes", {}).get(name)) is not None and (
            draco := self._draco(primitive)
        ):
            values = draco.get_attribute_by_unique_id(number)["data"]
            return _normalized(values, self._tree["accessors"][index])
        return self.accessor(index, rows)

    def indices(self, primitive: Tree) -> NDArray[Any] | None:
        if draco := self._draco(primitive):
            return np.ravel(draco.faces) if hasattr(draco, "faces") else None
        return self.accessor(primitive["indices"]).ravel() if "indices" in primitive else None

    def is_compressed(self, primitive: Tree) -> bool:
        """Whether it has Draco data and no plain copy."""
        positions = self._tree["accessors"][primitive["attributes"]["POSITION"]]
        return bool(extension(primitive, DRACO)) and "bufferView" not in positions

    def _draco(self, primitive: Tree) -> Any:
        if not self.is_compressed(primitive):
            return None
        if (view := extension(primitive, DRACO)["bufferView"]) not in self._dracos:
            self._dracos[view] = _library("DracoPy", "Draco").decode(bytes(self._view(view)))
        return self._dracos[view]

    def _rows(self, place: Tree, kind: str, count: int, width: int) -> NDArray[Any]:
        view, item = self._view(place["bufferView"]), np.dtype(kind).itemsize
        stride = self._tree["bufferViews"][place["bufferView"]].get("byteStride") or item * width
        start = place.get("byteOffset", 0)
        if start < 0 or stride < item * width:
            raise RasterizerError("an accessor's offset or stride is too small")
        if start + (count - 1) * stride + item * width > len(view):
            raise truncated(f"{count:,} rows")
        return np.ndarray((count, width), kind, view, start, (stride, item))

    def _view(self, index: int) -> memoryview:
        if index not in self._views:
            view = self._tree["bufferViews"][index]
            name = next((name for name in MESHOPT if extension(view, name)), None)
            has_no_copy = name in self._tree.get("extensionsRequired", ()) or extension(
                self._tree["buffers"][view["buffer"]], name or ""
            ).get("fallback")
            if name and has_no_copy:
                packed = extension(view, name)
                self._views[index] = _meshopt(self._slice(packed), packed)
            else:
                self._views[index] = self._slice(view)
        return self._views[index]

    def _slice(self, view: Tree) -> memoryview:
        buffer = self._tree["buffers"][view["buffer"]]
        source = uri = buffer.get("uri")
        if uri is not None and not uri.startswith("data:"):
            source = neighbor(self._path, unquote(uri))
        if source not in self._buffers:
            in_file = isinstance(source, Path)
            content = source.read_bytes() if in_file else b64decode(source.partition(",")[2])
            self._buffers[source] = memoryview(content)
        if buffer["byteLength"] > len(self._buffers[source]):
            if isinstance(source, Path):
                cause = impostors.cause_at(source) or "it is truncated"
                raise RasterizerError(f"it refers to {source.name!r}, but {cause}")
            raise truncated(f"a buffer of {buffer['byteLength']:,} bytes")
        return self._buffers[source][view.get("byteOffset", 0) :][: view["byteLength"]]


def _normalized(values: NDArray[Any], accessor: Tree) -> NDArray[Any]:
    """Integers that stand for numbers from -1 to 1, as those numbers."""
    if accessor.get("normalized") and values.dtype.kind != "f":
        values = np.maximum(values / np.iinfo(values.dtype).max, -1.0)
    return values


def _library(module: str, compression: str) -> Any:
    try:
        return import_module(module)
    except ImportError:
        raise missing_extra(f"reading glTF with {compression} compression", "gltf") from None


def _meshopt(packed: memoryview, layout: Tree) -> memoryview:
    library, count, stride = _library("meshopt", "meshopt"), layout["count"], layout["byteStride"]
    limits.check_file_size(count * stride)
    try:
        values = library.decode_gltf_buffer(
            bytes(packed), count, stride, layout["mode"], layout.get("filter")
        )
    except (ValueError, RuntimeError) as error:
        raise RasterizerError(f"its meshopt data cannot be decoded: {error}") from None
    return memoryview(values.reshape(-1).view(np.uint8))
