"""What each pixel sees, found by casting a ray at every triangle in the world."""

import numpy as np

import rasterizer as rz


def world_triangles(scene):
    """The corners, object and given face of each triangle, with convex polygons as fans."""
    rows = []
    for number, item in enumerate(scene.objects):
        mesh, packing = item.mesh, rz.Scene([item])
        x, y, z, middle, place = packing.poses[0].reshape(5, 3)
        vertices = (mesh.vertices - middle) @ np.array([x, y, z]) + place
        for face, given in zip(mesh.faces, mesh.given_from_face, strict=True):
            fan = ([face[0], face[k], face[k + 1]] for k in range(1, len(face) - 1))
            rows += [(vertices[corners], number, given) for corners in fan]
    return rows


def cast(subject, camera, size, offset=(0.5, 0.5)):
    """The depth, object and face that a ray through this place in each pixel meets first."""
    pixels = np.moveaxis(np.indices(size[::-1])[::-1], 0, -1) + offset
    one, two = (camera.unproject(pixels, size, depth) for depth in (1.0, 2.0))
    starts, ways, lens = 2 * one - two, two - one, camera.lens
    near = lens.near or (-np.inf if isinstance(lens, rz.Orthographic) else 0)
    depth, (objects, faces) = np.full(size[::-1], np.inf), np.full((2, *size[::-1]), -1)
    left, top, width, height = camera.viewport or (0, 0, *size)
    shown = ((pixels >= (left, top)) & (pixels < (left + width, top + height))).all(-1)
    for (a, b, c), number, face in world_triangles(rz.Scene.of(subject)):
        normal, turned = np.cross(b - a, c - a), np.cross(starts - a, ways)
        with np.errstate(all="ignore"):
            facing = ways @ normal
            along = (a - starts) @ normal / facing
            u, v = turned @ (a - c) / facing, turned @ (b - a) / facing
            hit = (np.minimum(np.minimum(u, v), 1 - u - v) >= 0) & shown & (along < depth)
        hit &= (along >= near) & (along <= (lens.far or np.inf))
        depth[hit], objects[hit], faces[hit] = along[hit], number, face
    return depth, objects, faces


def crossing_boxes(*looks):
    """Three boxes that cut through one another, on a floor. Each may be given settings."""
    places = [
        (rz.box((2, 1, 1)), (0.1, 0.2, 0), (10, 25, 5)),
        (rz.box((0.7, 2.1, 0.9)), (0.4, 0.1, 0.2), (31, 7, 13)),
        (rz.box(0.8), (-0.9, -0.3, 0.9), (3, 40, 20)),
        (rz.box((5, 0.1, 5)), (0, -0.6, 0), (0, 0, 0)),
    ]
    return rz.Scene(
        rz.Object(mesh, position=position, rotation=rotation, **look)
        for (mesh, position, rotation), look in zip(places, [*looks, {}, {}, {}, {}], strict=False)
    )


CAMERAS = {
    "perspective": rz.Camera((3.1, 2.3, 4.7), lens=rz.Perspective(41)),
    "keystone": rz.Camera((3.1, 2.3, 4.7), lens=rz.Perspective(41, keystone=True)),
    "orthographic": rz.Camera((0.31, 0.23, 0.47), lens=rz.Orthographic(4.1)),
    "oblique": rz.Camera((0.3, 0.7, 4.7), lens=rz.Oblique(4.3, k=0.6, angle=33)),
    "pinhole": rz.Camera((3.1, 2.3, 4.7), lens=rz.Pinhole(130, 110, 51.3, 47.9)),
    "inside": rz.Camera((1.3, -0.2, 1.5), (0, -0.1, 0), lens=rz.Perspective(100)),
    "near-far": rz.Camera((3.1, 2.3, 4.7), lens=rz.Perspective(41, near=5.3, far=6.9)),
    "slab": rz.Camera((3.1, 2.3, 4.7), lens=rz.Orthographic(4.1, near=5.3, far=6.9)),
    "viewport": rz.Camera((1.1, 1.3, 2.7), stage=(0.4, 0.6), viewport=(13, -5, 70, 66)),
}
