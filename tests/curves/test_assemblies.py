"""Many small meshes that are taken together have the lines that each has alone."""

import numpy as np
import pytest
import solids

import rasterizer as rz
from rasterizer.curves import assemblies, finding
from rasterizer.curves.choosing import chosen_curves


def heap(turned):
    rng = np.random.default_rng(0)
    patch = solids.sheet(rng.random((3, 4, 3)))
    shapes = [solids.cube(), solids.drum(40), patch, solids.torus(8, 6), solids.drum(4000)]
    meshes = [rz.Mesh(v * rng.uniform(0.5, 2), f) for v, f in shapes[:4] * 5 + shapes[4:]]
    return [
        rz.Object(
            mesh,
            position=tuple(9 * rng.random(3)),
            rotation=tuple(turned * 360 * rng.random(3)),
            edges="crease,border" if k % 2 else None,
        )
        for k, mesh in enumerate([*meshes, rz.axes(), *meshes[:4]])
    ]


@pytest.mark.parametrize("edges", ["feature", "silhouette", "all"])
@pytest.mark.parametrize("view", [rz.View(), rz.View("top", lens=rz.Orthographic())])
@pytest.mark.parametrize("turned", [False, True])
def test_an_assembly_has_the_lines_of_its_parts(monkeypatch, edges, view, turned):
    def lines():
        scene = rz.Scene(objects)
        projection = view.fit(scene).projection((800, 600), scene.bounding_box)
        found = chosen_curves(scene, projection, style).segments
        return sorted(np.column_stack([found.pairs, found.objects, found.kinds]).tolist())

    objects, calls = heap(turned), []
    style = rz.Style(edges=edges, outline_width=2)
    taken = assemblies.Assembly.edges
    monkeypatch.setattr(assemblies.Assembly, "edges", lambda *a: calls.append(1) or taken(*a))
    together = lines()
    assert len(calls) == 2
    monkeypatch.setattr(finding, "FEWEST", 1000)
    assert lines() == together
    assert len(calls) == 2
