"""Models in different units are measured in one, or refused if that would be a guess."""

import re
from functools import partial

import numpy as np
import pytest
from model_files import threemf
from plates import plate, written

import rasterizer as rz


def lengths(subject, **options):
    return written(rz.on_page(subject, rz.View("top"), dimensions=True, **options))[:2]


@pytest.fixture
def files(tmp_path):
    """Triangles that reach 100 mm along x, and 5 inches along y."""

    def in_unit(unit, x, y, model):
        corners = "".join(f'<vertex x="{a}" y="{b}" z="0"/>' for a, b in ((0, 0), (x, 0), (0, y)))
        mesh = f'<vertices>{corners}</vertices><triangles><triangle v1="0" v2="1" v3="2"/>'
        model = re.sub("<vertices>.*(?=</triangles>)", mesh, model)
        return model.replace("<model", f'<model unit="{unit}"')

    paths = []
    for unit, x, y in ("millimeter", 100, 10), ("inch", 1, 5):
        paths.append(tmp_path / f"{unit}.3mf")
        paths[-1].write_bytes(threemf(edit=partial(in_unit, unit, x, y)))
    return paths


def test_files_that_state_units_are_brought_to_the_first(files):
    scene = rz.load_scene(*files).scene
    assert scene.bounds == pytest.approx(np.array([(0, 0, 0), (100, 127, 0)]))
    assert lengths(scene) == ["100", "127"]
    assert lengths(rz.load_scene(*files[::-1]).scene) == ["3.937", "5"]


def test_a_unit_that_is_given_stands_for_that_of_every_file(files):
    assert rz.load_scene(*files, unit="mm").scene.bounds[1].tolist() == [100, 10, 0]


@pytest.mark.parametrize("other", [None, "mm"])
def test_sizes_that_are_unclear_are_refused_but_pictures_are_drawn(other):
    models = [plate(80, 50, 6, unit=other), plate(2, 1, 1, unit="inch")]
    cause = rf"units differ \({other or 'not stated'}, inch\)"
    with pytest.raises(rz.RasterizerError, match=cause):
        lengths(models)
    with pytest.raises(rz.RasterizerError, match=cause):
        rz.sheet(models, page="A4")
    with pytest.raises(rz.RasterizerError, match=cause):
        rz.trace(models, rz.View("top", lens=rz.Orthographic())).encode("dxf")
    assert len(rz.sheet(models).visible)
    assert lengths(models, page=rz.Page("A4", unit="mm")) == ["80", "50"]


def test_a_scale_that_converts_a_model_is_understood():
    inches = rz.Object(plate(4, 1, 1, unit="inch"), scale=25.4)
    assert lengths([inches, plate(80, 50, 6)]) == ["101.6", "50"]


def test_a_grid_has_no_say():
    assert lengths([plate(2, 1, 1, unit="m"), rz.grid(0.5, 0.25)]) == ["2000", "1000"]


def test_a_section_that_leaves_only_a_scaled_model_keeps_the_unit():
    inches = rz.Object(plate(4, 1, 1, unit="inch"), scale=25.4, position=(0, 0, -30))
    left = rz.section([plate(80, 50, 6), inches], "z=-25", toward="z")
    assert lengths(left) == ["101.6", "25.4"]


def test_a_unit_that_stops_the_scaling_is_not_called_idle(files, tmp_path, caplog):
    rz.load_scene(*files, unit="mm", size=(64, 64)).save(tmp_path / "both.png")
    assert not caplog.text
