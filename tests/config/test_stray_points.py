"""The word about a stray point, and that its advice works."""

import numpy as np
import pytest

import rasterizer as rz
from rasterizer.config.diagnosis import why_blank

CLOUD = np.random.default_rng(2).uniform(-1, 1, (200, 3))
MESH = rz.Mesh(np.concatenate([CLOUD, [(3000, 0, 500)]]))


@pytest.mark.parametrize("x", [0, 1e6])
def test_the_advice_frames_the_rest(x):
    subject, size = rz.Object(MESH, position=(x, 0, 0)), (200, 100)
    word = why_blank(rz.Animation(subject, size=size, frames=1), 1)
    assert "a stray point at 3000,0,500" in word
    eye, target = (list(map(float, flag.split(","))) for flag in word.split()[-3::2])
    camera = rz.Camera(eye, target)
    pixels = camera.project(np.add(CLOUD, (x, 0, 0)), size)
    assert ((pixels > 0) & (pixels < size)).all()
    assert np.ptp(pixels[:, 1]) > 40
    assert why_blank(rz.Animation(subject, camera, size=size, frames=1), 1) is None
