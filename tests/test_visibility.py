"""Hidden lines against a ray caster, and against answers that can be worked out by hand."""

import numpy as np
import pytest
import solids
from raycast import SIZE, disagreements

import rasterizer as rz

GROUND = (
    np.array([(-40, -0.5, -40), (40, -0.5, -40), (40, -0.5, 40), (-40, -0.5, 40)]),
    [[0, 1, 2, 3]],
)
SCENES = {
    "soup": lambda rng: solids.soup(rng, 60, 0.5),
    "fine soup": lambda rng: solids.soup(rng, 2500, 0.08),
    "torus": lambda rng: solids.torus(16, 8),
    "dense torus": lambda rng: solids.torus(120, 50),
    "crossed tori": lambda rng: solids.together(
        solids.torus(90, 40), solids.torus(70, 30, at=(0.7, 0.13, 0.2))
    ),
    "spoiled torus": lambda rng: solids.spoiled(rng, *solids.torus(90, 40)),
    "terrain": lambda rng: solids.terrain(70, 0.3),
    "voxels": solids.voxels,
    "layers": lambda rng: solids.layers(200),
    "ground": lambda rng: solids.together(solids.torus(80, 40), GROUND),
    "hub fans": lambda rng: solids.drum(1500),
    "rim fans": lambda rng: solids.drum(1500, "rim"),
    "cones": lambda rng: solids.drum(1500, peak=0.4),
    "polygons": lambda rng: solids.drum(2000, "polygon"),
}


def cameras(rng, mesh):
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


@pytest.mark.parametrize("name", SCENES)
def test_agrees_with_a_ray_caster(name):
    rng = np.random.default_rng(list(name.encode()))
    mesh = rz.Mesh(*SCENES[name](rng))
    counts = [disagreements(mesh, camera, samples=350) for camera in cameras(rng, mesh)]
    wrong, sampled = np.sum(counts, 0)
    assert sampled > 1000
    assert wrong <= sampled / 1000, counts
