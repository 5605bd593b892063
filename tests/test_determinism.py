"""The same pixels and SVG text, however the code is run."""

from dataclasses import fields

import digests
import numpy as np
import pytest

import rasterizer as rz
from rasterizer.camera.lenses import Lens
from rasterizer.camera.view import camera_for

SIMD = np.show_config(mode="dicts")["SIMD Extensions"].get("found", [])
WAYS = {
    "generic-cpu": {"NUMBA_CPU_NAME": "generic"},
    "no-numpy-simd": {"NPY_DISABLE_CPU_FEATURES": " ".join(SIMD)},
    "bounds-checked": {"NUMBA_BOUNDSCHECK": 1},
    "no-jit": {"NUMBA_DISABLE_JIT": 1},
}


@pytest.fixture(scope="module")
def expected():
    return list(digests.lines(threads=1))


@pytest.mark.parametrize("threads", [2, 7])
def test_any_number_of_threads(expected, threads):
    assert list(digests.lines(threads=threads)) == expected


@pytest.mark.parametrize("way", WAYS)
def test_another_process(expected, python, way):
    small = way == "no-jit"
    done = python(digests.__file__, "--threads=3", *["--small"] * small, **WAYS[way])
    assert (done.returncode, done.stderr) == (0, "")
    wanted = [line for line in expected if not (small and line.startswith("large"))]
    assert done.stdout.splitlines() == wanted


def kinds_of(base):
    return {kind for child in base.__subclasses__() for kind in (child, *kinds_of(child))}


def test_the_scenes_cover_every_lens_and_style_option():
    lenses, options = set(), set()
    for _, subject, camera, style in digests.small_scenes():
        lenses.add(type(camera_for(camera, subject, digests.SMALL).lens))
        options |= {f.name for f in fields(style) if getattr(style, f.name) != f.default}
    assert lenses == kinds_of(Lens)
    assert options == {field.name for field in fields(rz.Style)}
