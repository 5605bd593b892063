"""glTF beyond plain arrays: skins, morphs, instances, sparse accessors and compression."""

import base64
import json
import sys

import numpy as np
import pytest
from model_files import TRIANGLES, VERTICES, edges_of, expected_edges, gltf, load

import rasterizer as rz

XYZ = np.array(VERTICES)
QUARTER_ABOUT_Z = [0, 0, 0.5**0.5, 0.5**0.5]
TURNED = XYZ[:, [1, 0, 2]] * (-1, 1, 1)


class File:
    """The pyramid's file, to which data can be added."""

    def __init__(self, folder):
        self.folder, self.tree = folder, json.loads(gltf())
        self.node, self.mesh = self.tree["nodes"][0], self.tree["meshes"][0]
        self.primitive = self.mesh["primitives"][0]

    def add(self, kind, item):
        self.tree[kind].append(item)
        return len(self.tree[kind]) - 1

    def span(self, data):
        uri = "data:;base64," + base64.b64encode(data).decode()
        buffer = self.add("buffers", {"uri": uri, "byteLength": len(data)})
        return {"buffer": buffer, "byteLength": len(data)}

    def view(self, values, dtype):
        return self.add("bufferViews", self.span(np.asarray(values, dtype).tobytes()))

    def accessor(self, rows, dtype="<f4", **more):
        kind = {3: "VEC3", 4: "VEC4", 16: "MAT4"}[len(rows[0])]
        code = {"<f4": 5126, "u1": 5121}[dtype]
        fields = {"bufferView": self.view(rows, dtype), "count": len(rows), "componentType": code}
        return self.add("accessors", fields | {"type": kind} | more)

    def sparse(self, places, rows):
        indices = {"bufferView": self.view(places, "u1"), "componentType": 5121}
        values = {"bufferView": self.view(rows, "<f4")}
        return {"count": len(places), "indices": indices, "values": values}

    def load(self, *required):
        return load(self.folder, "a.gltf", json.dumps(self.tree | {"extensionsRequired": required}))


@pytest.fixture
def file(tmp_path):
    return File(tmp_path)


def test_joints_place_a_skinned_mesh_and_its_own_node_does_not(file):
    file.node |= {"skin": 0, "translation": [99, 0, 0]}
    file.tree["nodes"] += [
        {"translation": [0, 0, 8], "children": [2]},
        {"rotation": QUARTER_ABOUT_Z},
    ]
    binds = np.array([np.identity(4)] * 2)
    binds[0, 3, 0] = -1  # Columns come first.
    file.tree["skins"] = [
        {"joints": [1, 2], "inverseBindMatrices": file.accessor(binds.reshape(2, 16))}
    ]
    share = np.array([0, 51, 102, 204, 255])
    for n, weights in enumerate([share, 255 - share]):
        file.primitive["attributes"] |= {
            f"JOINTS_{n}": file.accessor([(n, 77, 0, 0)] * 5, "u1"),
            f"WEIGHTS_{n}": file.accessor([(w, 0, 0, 0) for w in weights], "u1", normalized=True),
        }
    w = share[:, None] / 255
    wanted = w * np.add(XYZ, (-1, 0, 8)) + (1 - w) * np.add(TURNED, (0, 0, 8))
    np.testing.assert_allclose(file.load().vertices, wanted, atol=1e-12)


def test_morph_weights_of_the_mesh_give_way_to_those_of_the_node(file):
    lift = {
        "count": 5,
        "type": "VEC3",
        "componentType": 5126,
        "sparse": file.sparse([4], [0, 0, 8]),
    }
    file.primitive["targets"] = [{"NORMAL": 0}, {"POSITION": file.add("accessors", lift)}]
    file.mesh["weights"] = [1, 0.5]
    assert file.load().vertices.tolist() == [*XYZ[:4].tolist(), [1, 0.75, 0.75]]
    file.node["weights"] = [0, 1]
    assert file.load().vertices[4, 2] == 4.75


def test_sparse_positions(file):
    file.tree["accessors"][0]["sparse"] = file.sparse([1], [7, 8, 9])
    assert file.load().vertices.tolist() == [[0, 0, 0], [7, 8, 9], *XYZ[2:].tolist()]
    file.tree["accessors"][0]["sparse"] = file.sparse([5], [7, 8, 9])
    with pytest.raises(rz.RasterizerError, match="index 5 is out of range"):
        file.load()


def test_instances_are_placed_before_their_node(file):
    attributes = {
        "TRANSLATION": file.accessor([(10, 0, 0), (20, 0, 0)]),
        "ROTATION": file.accessor([(0, 0, 0, 1), QUARTER_ABOUT_Z]),
        "SCALE": file.accessor([(1, 1, 1), (1, 1, 2)]),
    }
    instancing = {"EXT_mesh_gpu_instancing": {"attributes": attributes}}
    file.node |= {"scale": [3, 3, 3], "extensions": instancing}
    wanted = 3 * np.concatenate([np.add(XYZ, (10, 0, 0)), TURNED * (1, 1, 2) + (20, 0, 0)])
    np.testing.assert_allclose(file.load(*instancing).vertices, wanted, atol=1e-9)


def test_an_invisible_node_hides_its_children(file):
    file.node |= {"name": "shown", "children": [1]}
    hidden = {"extensions": {"KHR_node_visibility": {"visible": False}}, "children": [2]}
    file.tree["nodes"] += [hidden, {"mesh": 0, "name": "hidden"}]
    assert file.load("KHR_node_visibility").parts == ("shown",)


def test_extensions_of_looks_pass(file):
    mesh = file.load("KHR_materials_unlit", "KHR_texture_basisu", "EXT_texture_webp")
    assert (edges_of(mesh), mesh.unit) == (expected_edges("a.gltf"), "m")


def test_primitives_that_share_vertices_number_them_as_the_file_does(file):
    file.tree["accessors"][1]["count"] = 3
    file.mesh["primitives"] *= 2
    assert file.load().vertex_from_given.tolist() == [0, 1, 2, -1, -1]


def test_draco(file, monkeypatch):
    data = pytest.importorskip("DracoPy").encode(XYZ, np.array(TRIANGLES), quantization_bits=20)
    draco = {"bufferView": file.add("bufferViews", file.span(data)), "attributes": {"POSITION": 0}}
    file.primitive["extensions"] = {"KHR_draco_mesh_compression": draco}
    for accessor in file.tree["accessors"]:
        del accessor["bufferView"]
    mesh = file.load("KHR_draco_mesh_compression")
    np.testing.assert_allclose(mesh.bounds, [XYZ.min(0), XYZ.max(0)], atol=1e-4)
    assert len(mesh.edges) == 9
    monkeypatch.setitem(sys.modules, "DracoPy", None)
    with pytest.raises(rz.RasterizerError, match='Draco compression needs the "gltf" extra'):
        file.load()


@pytest.mark.parametrize("mode", ["TRIANGLES", "INDICES"])
def test_meshopt(file, mode):
    library, name = pytest.importorskip("meshopt"), "EXT_meshopt_compression"
    # The filter's words hold a mantissa in 24 bits, under an exponent, here -2.
    words = ((XYZ * 4).astype("i4") & 0xFFFFFF | -2 << 24).view("f4")
    layouts = [
        file.span(library.encode_gltf_buffer(words, "ATTRIBUTES"))
        | {"count": 5, "byteStride": 12, "mode": "ATTRIBUTES", "filter": "EXPONENTIAL"},
        file.span(library.encode_gltf_buffer(np.ravel(TRIANGLES).astype("u4"), mode))
        | {"count": 18, "byteStride": 2, "mode": mode},
    ]
    file.tree["buffers"][0] = {"byteLength": 96, "extensions": {name: {"fallback": True}}}
    for view, layout in zip(file.tree["bufferViews"], layouts, strict=True):
        view["extensions"] = {name: layout}
    assert edges_of(file.load(name)) == expected_edges("a.gltf")
    layouts[0]["filter"] = "QUATERNION"
    with pytest.raises(rz.RasterizerError, match="meshopt data cannot be decoded"):
        file.load(name)


def test_a_mesh_with_no_name_takes_that_of_its_group(tmp_path):
    file = File(tmp_path)
    file.mesh.pop("name", None)
    file.tree["scenes"] = [{"nodes": [0]}]
    file.tree["nodes"] = [
        {"name": "car", "children": [1, 3]},
        {"name": "wheel", "children": [2], "translation": [9, 0, 0]},
        {"mesh": 0},
        {"mesh": 0},
    ]
    mesh = file.load()
    assert mesh.parts == ("wheel", "car")
    assert mesh.select("wheel").bounds[0, 0] == 9
