"""Real files, from the folder that RASTERIZER_CORPUS names, against its table of answers."""

import csv
import os
from pathlib import Path

import numpy as np
import pytest

import rasterizer as rz

CORPUS = os.environ.get("RASTERIZER_CORPUS")


def expected():
    if not CORPUS:
        return []
    lines = Path(CORPUS, "expected.tsv").read_text(encoding="utf-8").splitlines()
    return list(csv.DictReader(lines, delimiter="\t"))


@pytest.mark.parametrize("row", expected(), ids=lambda row: row["path"])
def test_edges_and_bounds(row):
    mesh = rz.load(Path(CORPUS, row["path"]))
    bounds = [[float(row[f"{end}_{axis}"]) for axis in "xyz"] for end in ("min", "max")]
    if row["edges"]:
        assert len(mesh.edges) == int(row["edges"])
        assert mesh.bounds.tolist() == bounds
    else:  # Transforms were applied, in another order of arithmetic.
        np.testing.assert_allclose(mesh.bounds, bounds, atol=1e-9)
