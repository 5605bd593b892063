"""A part has the same lines however it was turned and moved before its numbers were rounded."""

import numpy as np
import pytest
from profiles import arc, lathe, lengths, rounded_box

import rasterizer as rz
from rasterizer.curves.faces.surfaces import fit_surfaces
from rasterizer.curves.faces.tessellation import tessellation
from rasterizer.curves.features import dihedrals_of
from rasterizer.transform import rotation_matrices


def rounded(points, digits):
    """As in a text file, or with no digits, as in a binary one."""
    if digits is None:
        return np.float32(points)
    return np.array([float(f"{value:.{digits}g}") for value in points.ravel()]).reshape(-1, 3)


def poses(points, faces, digits=None, count=8):
    rng = np.random.default_rng(0)
    for turn in rotation_matrices(rng.uniform(0, 360, (count, 3))):
        yield rz.Mesh(rounded(points @ turn + rng.uniform(-40, 40, 3), digits), faces)


@pytest.mark.parametrize("digits", [None, 7])
@pytest.mark.parametrize(
    ("half", "steps"), [((27, 17, 2), 7), ((27, 17, 1), 5), ((27, 3, 3), 5), ((27, 17, 2), 4)]
)
def test_a_narrow_plane_between_coarse_fillets_keeps_its_edges(half, steps, digits):
    # Each of the twelve cylinders has two straight sides, and a quarter circle at each end.
    quarter = steps * 2 * 3 * np.sin(np.pi / 4 / steps)
    for mesh in poses(*rounded_box(half, 3, steps), digits):
        assert lengths(mesh) == pytest.approx([0, 16 * sum(half) + 24 * quarter], rel=1e-4)


@pytest.mark.parametrize("digits", [None, 7, 6])
@pytest.mark.parametrize(("sides", "steps"), [(45, 5), (90, 12)])
def test_a_round_cap_loses_no_triangle_to_its_fillet(sides, steps, digits):
    # The cap has no centre, so all its corners are on the torus.
    points, faces = lathe([(20, -8), *arc((17, 0), 3, 0, 90, steps)], sides)
    first = len(points) - sides
    faces += [[first, first + k, first + k + 1] for k in range(1, sides - 1)]
    rims = 2 * sides * (20 + 17) * np.sin(np.pi / sides)
    for mesh in poses(points, faces, digits, 16):
        assert lengths(mesh) == pytest.approx([0, rims], rel=1e-4)


def test_fits_have_one_tolerance_though_the_bounding_box_changes():
    tolerances, scales = [], set()
    for mesh in poses(*rounded_box((29, 19, 2), 3, 5)):
        found = dihedrals_of(mesh)
        graph = tessellation(found, found.shallow_edges, found.shallow_pairs)
        tolerances.append(fit_surfaces(graph, 0.0, None).tolerance / found.scale)
        scales.add(found.scale)
    assert len(scales) > 1
    assert tolerances == pytest.approx([tolerances[0]] * len(tolerances), rel=1e-4)
