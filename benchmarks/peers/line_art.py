"""Blender's Line Art, in the Python that has `bpy`. It times itself.

python line_art.py MESHES.npz LINES.npy

Each line of input asks for a view, in JSON. The reply is a line that ends with the seconds that
it took, and LINES.npy then holds the (n, 2, 3) ends of the visible segments.
"""

import json
import math
import sys
import time
from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray


def main(meshes: str, lines: str) -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    scene.render.resolution_x, scene.render.resolution_y = 1920, 1080
    arrays = list(np.load(meshes).values())
    models = [_model(*pair) for pair in zip(arrays[::2], arrays[1::2], strict=True)]
    scene.camera = _linked(lens := bpy.data.cameras.new("camera"))
    lens.sensor_fit, lens.angle_y = "VERTICAL", math.radians(30)
    pencil = _pencil()
    for request in map(json.loads, sys.stdin):
        scene.camera.matrix_world = request["camera"]  # As columns.
        distance = math.hypot(*request["camera"][3][:3])
        lens.clip_start, lens.clip_end = distance / 10, distance * 10
        if request["shift"]:
            models[-1].location.x = request["shift"]
        start = time.perf_counter()
        drawn = pencil.evaluated_get(bpy.context.evaluated_depsgraph_get())
        seconds = time.perf_counter() - start
        np.save(lines, _segments(drawn.data.layers[0].frames[0].drawing))
        print(f"\nseconds {seconds}", flush=True)


def _linked(data: Any) -> Any:
    bpy.context.scene.collection.objects.link(item := bpy.data.objects.new(data.name, data))
    return item


def _model(vertices: NDArray[Any], triangles: NDArray[Any]) -> Any:
    mesh = bpy.data.meshes.new("model")
    mesh.vertices.add(len(vertices))
    mesh.loops.add(triangles.size)
    mesh.polygons.add(len(triangles))
    mesh.vertices.foreach_set("co", vertices.astype(np.float32).ravel())
    mesh.loops.foreach_set("vertex_index", triangles.astype(np.int32).ravel())
    mesh.polygons.foreach_set("loop_start", np.arange(0, triangles.size, 3, dtype=np.int32))
    mesh.update(calc_edges=True)
    mesh.shade_flat()  # It finds no crease between smooth-shaded faces.
    return _linked(mesh)


def _pencil() -> Any:
    """An object that draws the scene's contours, creases and intersections, and nothing more."""
    bpy.ops.object.grease_pencil_add(type="LINEART_SCENE")
    art = (pencil := bpy.context.object).modifiers[0]
    art.use_contour = art.use_crease = art.use_intersection = True
    art.crease_threshold = math.radians(180 - 30)
    art.use_material = art.use_edge_mark = art.use_loose = False
    art.use_image_boundary_trimming = False
    art.overscan = art.smooth_tolerance = art.chaining_image_threshold = 0
    art.stroke_depth_offset = 0
    return pencil


def _segments(drawing: Any) -> NDArray[np.float32]:
    if "position" not in drawing.attributes:
        return np.empty((0, 2, 3), np.float32)
    positions = drawing.attributes["position"].data
    positions.foreach_get("vector", points := np.empty(3 * len(positions), np.float32))
    offsets = np.array([offset.value for offset in drawing.curve_offsets])
    starts = np.setdiff1d(np.arange(len(positions)), offsets - 1)
    ends: NDArray[np.float32] = points.reshape(-1, 3)[np.column_stack([starts, starts + 1])]
    return ends


if __name__ == "__main__":
    main(*sys.argv[1:])
