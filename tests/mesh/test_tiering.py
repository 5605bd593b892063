"""Tiny jobs wait for no compiler."""

CODE = """
import rasterizer as rz
from rasterizer.mesh import tiering
from rasterizer.curves.intersections import search
scene = rz.Scene([rz.box(), rz.Object(rz.box(), position=(0.5, 0.4, 0.3))])
tiering.place = lambda function: None  # As on a first run.
search.meetings_within(rz.box())
print(len(search.meetings_between(scene, list(scene.packing.groups)).rows) >= 6)
from rasterizer.jit import kernels
print([f.__name__ for f in kernels._session.ready if f.__module__.endswith(("bvh", "traversal"))])
"""


def test_two_boxes_are_searched_without_the_kernels(python):
    assert python("-c", CODE).stdout.split() == ["True", "[]"]
