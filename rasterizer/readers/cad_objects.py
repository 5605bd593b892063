"""The shapes in objects of build123d and CadQuery, both of which are built on OpenCascade."""

from collections.abc import Iterator
from typing import Any

from rasterizer.readers import brep
from rasterizer.readers.assemblies import Instance, decoding
from rasterizer.readers.brep_shapes import Shape, compound


def parts_of(source: Any) -> Iterator[Instance]:
    name = type(source).__name__
    with brep.silence(), decoding(f"a sound {name}"):
        parts = [
            Instance((label,), brep.tessellate(shape, name)) for label, shape in _shapes(source)
        ]
    return iter(parts)


def _shapes(source: Any) -> Iterator[tuple[str, Shape]]:
    """Each shape in its place, with its name."""
    if hasattr(source, "TShape"):
        if not source.IsNull():
            yield "", source
    elif hasattr(source, "toCompound"):  # An Assembly names a part by its path.
        for shape, path, location, _ in source:
            yield path.rpartition("/")[2], shape.wrapped.Moved(location.wrapped)
    elif hasattr(type(source), "wrapped") or hasattr(source, "wrapped"):
        yield from _wrapped(source)
    elif hasattr(source, "finalize") or isinstance(source, list):
        yield "", compound(shape.wrapped for shape in source)
    elif hasattr(source, "vals"):
        # A Workplane's stack may also hold points and places, which have no faces.
        drawn = [each for each in source.vals() if hasattr(each, "faces")]
        yield "", compound(shape for each in drawn for _, shape in _shapes(each))
    elif source._obj is not None:
        yield from _shapes(source._obj)


def _wrapped(source: Any) -> Iterator[tuple[str, Shape]]:
    label = getattr(source, "label", "")
    try:
        own = source.wrapped
    except (AssertionError, ValueError):  # How some versions of build123d say that it is empty.
        own = None
    if own is None:
        return
    if not (children := getattr(source, "children", ())):
        yield label, own
    for child in children:
        for name, shape in _shapes(child):
            yield name or label, shape.Moved(own.Location())
