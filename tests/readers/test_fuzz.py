"""Seeded mutations of small files: each gives a sound mesh or a message, and nothing else.

The test runs this file as a script, with the kernels' bounds checks on. To search further:
    NUMBA_BOUNDSCHECK=1 PYTHONPATH=.:tests python tests/formats/test_fuzz.py ROUNDS SEED
"""

import logging
import os
import random
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
import pytest
from model_files import OBJ, PLY_FORMATS, PLY_VERTICES, SAMPLES, edges_of, load, ply

import rasterizer as rz

WORDS = [
    *b"0 -1 255 4294967296 99999999999999999999 1e999 1e-999 nan . , - / \\ # v f l p g".split(),
    *b"list uint double vertex face edge tristrips element property endloop end_header".split(),
    *(b"\n", b"\r", b" ", b"\0", b"\xff\xff\xff\x7f", b"\xff\xfe", b"\\\n", b"\nv", b"\nf -"),
]
_LINES = [
    ("tristrips", ["list int int vertex_indices"], [((0, 1, 2, 3, -1, 1, 2, 4),)]),
    PLY_VERTICES,
    ("edge", ["int vertex1", "int vertex2"], [(0, 4)]),
]
SEEDS = {
    **SAMPLES,
    **{f"lines {format}.ply": ply(format, _LINES) for format in PLY_FORMATS},
    "rich.obj": f"mtllib a\n{OBJ}g a b\nusemtl c\nl -1/1 2 \\\n3\np 1 # d\nv 1e-3 2,5 +.3".encode(),
}


def mutated(content, generator):
    data = bytearray(content)
    for _ in range(generator.randint(1, 3)):
        at, size = generator.randrange(len(data) + 1), generator.choice([0, 1, 1, 4, 30])
        choices = generator.choice(WORDS), generator.randbytes(size), data[at : at + size] * 9, b""
        data[at : at + size] = generator.choice(choices)
    return bytes(data)


def check(mesh):
    for indices in mesh.corners, mesh.lines, mesh.points, mesh.edges:
        assert ((indices >= 0) & (indices < len(mesh.vertices))).all()
    assert np.isfinite(mesh.bounds).all()
    assert (np.diff(mesh.face_starts) >= 3).all()
    assert mesh.face_starts[-1] == len(mesh.corners)
    assert set().union(*(edges_of(each.mesh) for each in rz.colored(mesh).objects)) == edges_of(
        mesh
    )


def fuzz(rounds, seed):
    """The number of mutations that were read, and the number refused."""
    generator, read, refused = random.Random(seed), 0, 0
    # The densest files there can be, which fill the kernels' output arrays to the brim.
    dense = [
        b"v\n",
        b"f1\n",
        b"p1 ",
        b"v1 1 1\n",
        b"g\n",
        b"1\n",
        b"e\nv 1\n",
        b"\\",
        b"f0\n",
        b"v-",
    ]
    with tempfile.TemporaryDirectory() as folder:
        for name, content in SEEDS.items():
            cases = [mutated(content, generator) for _ in range(rounds)]
            for case in cases + [content + unit * 3000 + content[-17:] for unit in dense]:
                try:
                    mesh = load(Path(folder), name, case)
                except rz.RasterizerError:
                    refused += 1
                    continue
                except Exception as error:
                    error.add_note(f"{name}: {case[:2000]!r}")
                    raise
                check(mesh)
                read += 1
    return read, refused


@pytest.fixture(autouse=True)
def _samples_on_path(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parent.parent), prepend=os.pathsep)


def test_mutations_with_bounds_checks(python):
    result = python(__file__, 400, 1, NUMBA_BOUNDSCHECK=1)
    assert result.returncode == 0, result.stderr
    assert min(map(int, result.stdout.split())) > 300


def test_kernels_agree_without_the_compiler(python):
    result = python(__file__, 15, 2, NUMBA_DISABLE_JIT=1)
    assert tuple(map(int, result.stdout.split())) == fuzz(15, 2), result.stderr


if __name__ == "__main__":
    warnings.simplefilter("error", RuntimeWarning)
    logging.disable()
    print(*fuzz(*map(int, sys.argv[1:])))
