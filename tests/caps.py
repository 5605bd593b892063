"""Meshes to cut, and measures of the caps and hatches of a section."""

import numpy as np
import solids

import rasterizer as rz
from rasterizer.curves.posed import in_world


def mesh_of(*parts, **traits):
    return rz.Mesh(*solids.together(*parts), **traits)


def inverted(part):
    return part[0], [face[::-1] for face in part[1]]


def placed(scene, role):
    """The world's vertices and the mesh of each cap or hatch."""
    items = [item for item in scene.objects if (item.name or "").split("/")[-1] == role]
    return [(in_world(item.mesh.vertices, rz.Scene([item]).poses[0]), item.mesh) for item in items]


def cap_area(scene):
    quads = np.concatenate([np.empty((0, 4, 3))] + [v[m.faces] for v, m in placed(scene, "cap")])
    diagonals = quads[:, 2] - quads[:, 0], quads[:, 3] - quads[:, 1]
    return np.linalg.norm(np.cross(*diagonals), axis=1).sum() / 2


def hatch(scene):
    return np.concatenate([v[m.lines] for v, m in placed(scene, "hatch")])
