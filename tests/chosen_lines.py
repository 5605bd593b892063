"""The lines that a style chooses, in the world and before any are hidden."""

import numpy as np

import rasterizer as rz
from rasterizer.curves.choosing import chosen_curves
from rasterizer.curves.posed import in_world


def chosen(subject, style):
    """The (n, 2, 3) ends of the lines that a style chooses, hidden or not, and their kinds."""
    scene = rz.Scene.of(subject)
    projection = rz.View().fit(scene).projection((800, 600), scene.bounding_box)
    segments = chosen_curves(scene, projection, style).segments
    blocks = [(scene.packing.vertices, scene.packing.table, scene.poses), *segments.points]
    points = [
        in_world(vertices[source : source + count], pose)
        for vertices, table, poses in blocks
        for (source, _, count), pose in zip(table, poses, strict=True)
    ]
    return np.concatenate(points)[segments.pairs], segments.kinds


def total_length(ends):
    return np.linalg.norm(ends[:, 1] - ends[:, 0], axis=1).sum()
