"""Walls that are no cylinders, but the facets across the crown of a ball, a bead or a groove.

Their vertices fall short of the crown. But with those beside them they lie on a torus or a sphere,
and that reaches it.
"""

from collections.abc import Iterator

import numpy as np

from rasterizer.jit.arrays import I64, F64x2
from rasterizer.mesh.mesh import Mesh
from rasterizer.mesh.shells import rings_of
from rasterizer.mesh.triangulation import triangulated
from rasterizer.mesh.vectors import Mask, crosses, dots, lengths
from rasterizer.pages.circle_fits import exactly_fitted

_STEPS = 3  # From triangle to triangle: enough for two more rows on each side.
_LEVELS = 10_000  # Vertices that share one of so many heights are a row.
_LOW = 0xFFFFFFFF


def crowns_of(
    mesh: Mesh, points: F64x2, inner: Mask, members: I64, slack: float
) -> Iterator[tuple[int, list[float]]]:
    """The number of each wall that is on a crown, with the crown's x, y and radius.

    A member is a wall's number above that of one of its triangles. More are gathered across the
    `inner` sides, which are on no boundary of a face. The crown is round the third axis.
    """
    for _ in range(_STEPS):
        beside = rings_of(mesh).reshape(-1, 3)[members & _LOW] // 3
        more = members[:, None] & ~_LOW | beside
        members = np.union1d(members, more[inner[members & _LOW]])
    corners = np.unique(members[:, None] & ~_LOW | triangulated(mesh)[members & _LOW])
    walls, sets = np.unique(corners >> 32, return_inverse=True)
    points = points[corners & _LOW]
    levels = (points[:, 2] - points[:, 2].min()) / (np.ptp(points[:, 2]) or 1.0) * _LEVELS + 0.37
    keys = sets << 32 | levels.astype(np.int64)
    rows, places, sizes = np.unique(keys, return_inverse=True, return_counts=True)
    counts = np.bincount(rows >> 32)
    fullest = places == np.lexsort((sizes, rows >> 32))[counts.cumsum() - 1][sets]
    rings, on_ring = _rings(points, sets, fullest, slack)
    with np.errstate(all="ignore"):  # Points in a plane give no centre.
        balls, on_ball = _balls(points, sets, slack)
    # Any two rows are on a sphere, and any four that mirror each other on a torus.
    found, exact = np.where(on_ball[:, None], balls, rings), (on_ring | on_ball) & (counts > 4)
    return zip(walls[exact].tolist(), found[exact].tolist(), strict=True)


def _rings(points: F64x2, sets: I64, one: Mask, slack: float) -> tuple[F64x2, Mask]:
    """The crown of each set, and whether it is on a torus. `one` row of each gives its axis."""
    x, y, z = points.T
    (across, down, short), is_round = exactly_fitted(x[one], y[one], sets[one], slack)
    x, y = x - across[sets], y - down[sets]
    (middles, _, radii), is_arc = exactly_fitted(np.sqrt(x * x + y * y), z, sets, slack)
    crowns = middles + np.copysign(radii, short - middles)
    return np.column_stack([across, down, crowns]), is_round & is_arc


def _balls(points: F64x2, sets: I64, slack: float) -> tuple[F64x2, Mask]:
    """The same for a sphere, which need have no rows. The fit is Kåsa's, by Cramer's rule."""

    def means(columns: F64x2) -> F64x2:
        return np.column_stack([np.bincount(sets, each) / np.bincount(sets) for each in columns.T])

    offsets = points - (middles := means(points))[sets]
    a, b, c, d = (means(offsets * each[:, None]) for each in (*offsets.T, dots(offsets, offsets)))
    centres = crosses(b, c) * d[:, :1] + crosses(c, a) * d[:, 1:2] + crosses(a, b) * d[:, 2:]
    centres /= 2 * dots(a, crosses(b, c))[:, None]
    distances = lengths(offsets - centres[sets])
    radii = means(distances[:, None])[:, 0]
    on = abs(distances - radii[sets]) <= slack + 1e-6 * radii[sets]
    return np.column_stack([(middles + centres)[:, :2], radii]), np.bincount(sets, ~on) == 0
