"""Feature lines of real parts, against the drawings that OpenCascade makes of their solids."""

import numpy as np
import pytest
from PIL import Image, ImageDraw

import rasterizer as rz
from rasterizer.curves.faces.boundaries import boundaries_of
from rasterizer.curves.features import unpacked
from rasterizer.mesh.triangulation import triangulated

SIDE = 1500


def ink(segments, width=1):
    image = Image.new("1", (SIDE, SIDE))
    pen = ImageDraw.Draw(image)
    for ends in segments.reshape(-1, 4).tolist():
        pen.line(ends, 1, width)
    for x, y in segments.reshape(-1, 2).tolist() if width > 1 else ():
        pen.circle((x, y), width // 2, 1)
    return np.array(image)


def test_parts_are_drawn_as_their_solids_are(corpus):
    if not (paths := sorted((corpus.parent / "parts").glob("*.stl"))):
        pytest.skip("there are no parts beside the corpus")
    counts = np.zeros((3, 2))
    for path in paths:
        mesh, drawing = rz.load(path), np.load(path.with_suffix(".npz"))
        height, eye, middle = float(drawing["diagonal"]), drawing["eyes"][0], mesh.bounds.mean(0)
        lens = rz.Orthographic(height=height)
        camera = rz.Camera(eye=middle + 2 * height * eye, target=middle, up="z", lens=lens)
        ours = rz.trace(mesh, camera, rz.Style(edges="feature"), size=(SIDE, SIDE)).visible
        origin = camera.project(np.zeros((1, 3)), (SIDE, SIDE))[0]
        sharp, tangent, seam = (
            origin + drawing[f"{kind}0"] * (1, -1) * SIDE / height
            for kind in ("sharp", "tangent", "seam")
        )
        near_ours, near_theirs = ink(ours, 7), ink(np.concatenate([sharp, tangent, seam]), 7)
        checks = (sharp, near_ours), (tangent, near_ours), (ours, near_theirs)
        counts += [(near[ink(lines)].sum(), ink(lines).sum()) for lines, near in checks]
    assert (counts[:, 0] / counts[:, 1] >= (0.99, 0.95, 0.995)).all()


def test_a_part_with_free_form_blends_keeps_its_lines_in_six_digits(corpus):
    if not (path := corpus.parent / "parts" / "Wrist_Roll_Follower_SO101.stl").exists():
        pytest.skip("there are no parts beside the corpus")
    mesh = rz.load(path)
    points = np.array([[float(f"{value:.6g}") for value in point] for point in mesh.vertices])
    exact, rounded = (
        np.concatenate(boundaries_of(some)[:2])
        for some in (mesh, rz.Mesh(points, triangulated(mesh)))
    )
    lengths = np.linalg.norm(np.diff(points[unpacked(exact)], axis=1)[:, 0], axis=1)
    assert lengths[np.isin(exact, rounded)].sum() > 0.97 * lengths.sum()


@pytest.mark.parametrize("name", ["stanford-bunny", "spot", "suzanne", "teapot", "beast"])
def test_scans_and_sculptures_gain_no_lines(corpus, name):
    assert not any(map(len, boundaries_of(rz.load(corpus / "models" / f"{name}.obj"))))


@pytest.mark.parametrize(
    ("name", "length"), [("csg_six_digits.obj", 114.67), ("pieces.stl", 13.24)]
)
def test_rounding_brings_no_false_lines(corpus, name, length):
    mesh = rz.load(corpus / "faults" / name)
    middle, lens = mesh.bounds.mean(0), rz.Orthographic(height=20)
    camera = rz.Camera(eye=np.add(middle, (30, -30, 30)), target=middle, up="z", lens=lens)
    spans = rz.trace(mesh, camera, rz.Style(edges="feature"), size=(2000, 2000)).visible
    pixels = np.linalg.norm(spans[:, 0] - spans[:, 1], axis=1).sum()
    assert pixels / 100 * 1.5**0.5 == pytest.approx(length, abs=0.01)


def test_ramps_have_their_folds(corpus):
    assert len(boundaries_of(rz.load(corpus / "faults" / "ramps.stl")).creases) == 8
