"""From placed copies of geometry to one Mesh."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rasterizer import limits
from rasterizer.errors import RasterizerError
from rasterizer.jit.arrays import joined as end_to_end
from rasterizer.mesh.mesh import Mesh
from rasterizer.readers.assemblies import IDENTITY, Instance, times
from rasterizer.readers.elements import Label, build


def joined(instances: Sequence[Instance], **traits: Any) -> Mesh:
    """One mesh, with each instance as a part. `traits` are those of `assemble`."""
    if not (instances := [each for each in instances if each.copies and len(each.geometry.sizes)]):
        raise RasterizerError("it holds no geometry, so there is nothing to draw")
    limits.check_instances(sum(each.copies for each in instances))
    limits.check_counts(
        sum(each.copies * len(each.geometry.vertices) for each in instances),
        sum(each.copies * len(each.geometry.indices) for each in instances),
    )
    vertices, indices, sizes, kinds, patches, labels = [], [], [], [], [], []
    vertex = element = patch = 0
    for instance in instances:
        (names, geometry, matrix), copies = instance, instance.copies
        xyz = geometry.vertices
        if matrix.ndim > 2 or not np.array_equal(matrix, IDENTITY):
            xyz = times(xyz, matrix[..., :3, :3].swapaxes(-1, -2)) + matrix[..., None, :3, 3]
        vertices.append(xyz.reshape(-1, 3))
        firsts = vertex + len(geometry.vertices) * np.arange(copies, dtype=np.int32)
        indices.append((geometry.indices + firsts[:, None]).ravel())
        sizes += [geometry.sizes] * copies
        kinds += [geometry.kinds] * copies
        for first, more in geometry.pieces:
            labels.append(Label(element + first, tuple(dict.fromkeys(filter(None, names + more)))))
        if geometry.patches is not None:
            patches.append(geometry.patches + np.int32(patch))
            patch += int(geometry.patches.max(initial=-1)) + 1
        vertex, element = vertex + len(vertices[-1]), element + copies * len(geometry.sizes)
    if len(patches) == len(instances):
        traits["patches"] = end_to_end(patches)
    arrays = end_to_end(vertices), end_to_end(indices), end_to_end(sizes), end_to_end(kinds)
    return build(*arrays, labels=labels, **traits)
