"""Visibility worked out the slow way, in world space, to check `trace` against."""

import numpy as np

import rasterizer as rz

SIZE = (1200, 900)


def behind_a_face(points, corners, camera):
    """Whether the ray from each point to the eye meets one of the (t, 3, 3) triangles."""
    ahead = np.array(camera.axes[2])
    scale = np.ptp(corners.reshape(-1, 3), axis=0).max()
    origin = corners[0, 0]
    corners, points = (corners - origin) / scale, (points - origin) / scale
    if isinstance(camera.lens, rz.Orthographic):
        lean = getattr(camera.lens, "k", 0.0)
        angle = np.radians(getattr(camera.lens, "angle", 0.0))
        right, up, _ = np.array(camera.axes)
        rays = 1e3 * (lean * (np.cos(angle) * right + np.sin(angle) * up) - ahead) + 0 * points
    else:
        rays = (np.array(camera.eye) - origin) / scale - points
        if camera.lens.near:
            rays *= 1 - camera.lens.near / scale / -(rays @ ahead)[:, None]
    first, u, v = corners[:, 0], corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]
    normals = np.cross(u, v)
    areas = np.linalg.norm(normals, axis=1)
    hidden = np.zeros(len(points), bool)
    with np.errstate(all="ignore"):
        for i, (point, ray) in enumerate(zip(points, rays, strict=True)):
            offset = point - first
            height, facing = (offset * normals).sum(1), normals @ ray
            turned = np.cross(offset, ray)
            along, s, t = (
                -height / facing,
                (turned * -v).sum(1) / facing,
                (turned * u).sum(1) / facing,
            )
            inside = np.minimum(np.minimum(s, t), 1 - s - t) > -1e-9
            off_the_face = (
                (abs(height) > 1e-7 * areas) & (abs(facing) > 1e-9 * areas) & (areas > 1e-15)
            )
            hidden[i] = (inside & off_the_face & (along > 0) & (along < 1)).any()
    return hidden


def distances(pixels, spans):
    """How far each pixel is from the nearest of the (n, 2, 2) spans."""
    if not len(spans):
        return np.full(len(pixels), np.inf)
    (x, y), (run, rise) = spans[:, 0].T, (spans[:, 1] - spans[:, 0]).T
    squared = np.maximum(run * run + rise * rise, 1e-30)
    found = []
    for px, py in pixels:
        t = np.clip(((px - x) * run + (py - y) * rise) / squared, 0, 1)
        found.append(((x + t * run - px) ** 2 + (y + t * rise - py) ** 2).min())
    return np.sqrt(found)


def disagreements(mesh, camera, *, corners=None, samples=600, seed=0):
    """How many sampled points on the edges `trace` gets wrong, and how many were in view.

    Polygons are taken as fans, unless their triangles are given.
    """
    rng = np.random.default_rng(seed)
    if corners is None:
        faces = np.split(mesh.corners, mesh.face_starts[1:-1])
        fans = [(f[0], f[i], f[i + 1]) for f in faces for i in range(1, len(f) - 1)]
        corners = mesh.vertices[np.array(fans)]
    a, b = mesh.vertices[mesh.edges[rng.integers(len(mesh.edges), size=samples)].T]
    points = a + (b - a) * rng.uniform(0.01, 0.99, (samples, 1))
    pixels = camera.project(points, SIZE)
    in_view = ((pixels > 0) & (pixels < SIZE)).all(1)
    if camera.lens.near:
        in_view &= (points - camera.eye) @ camera.axes[2] > camera.lens.near
    points, pixels = points[in_view], pixels[in_view]
    hidden = behind_a_face(points, corners, camera)
    drawing = rz.trace(mesh, camera, size=SIZE)
    missed = [
        distances(pixels[~hidden], drawing.visible),
        distances(pixels[hidden], drawing.hidden),
    ]
    return int((np.concatenate(missed) > 2e-3).sum()), len(points)


def cameras(rng, mesh):
    """One of each kind of lens, one at a grazing angle, one square on, and two from within."""

    def angles():
        return {"azimuth": rng.uniform(0, 360), "elevation": rng.uniform(-85, 85)}

    views = [
        rz.View(**angles(), lens=rz.Perspective(rng.uniform(10, 100))),
        rz.View(**angles(), lens=rz.Orthographic(), zoom=rng.uniform(1, 3)),
        rz.View(**angles(), lens=rz.Oblique(k=rng.uniform(0.3, 1))),
        rz.View(azimuth=rng.uniform(0, 360), elevation=rng.uniform(0.05, 0.5)),
        rz.View(rng.choice(["front", "top", "left", "iso"]), lens=rz.Orthographic()),
    ]
    inside, target = np.median(mesh.vertices, 0) + rng.uniform(-0.4, 0.4, (2, 3))
    near = [rz.Perspective(110), rz.Perspective(110, near=0.3)]
    return [view.fit(mesh, SIZE) for view in views] + [
        rz.Camera(inside, target, lens=n) for n in near
    ]
