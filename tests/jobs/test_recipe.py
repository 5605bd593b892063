import rasterizer as rz

PLY = (
    "ply\nformat ascii 1.0\nelement vertex 3\n"
    + "".join(f"property float {axis}\n" for axis in "xyz")
    + "".join(f"property uchar {channel}\n" for channel in ("red", "green", "blue"))
    + "element face 1\nproperty list uchar int vertex_indices\nend_header\n"
    "0 0 0 255 0 0\n1 0 0 255 0 0\n0 1 0 255 0 0\n3 0 1 2\n"
)


def test_a_batch_takes_the_colours_of_vertices(tmp_path):
    (tmp_path / "red.ply").write_text(PLY)
    rz.batch([tmp_path / "red.ply"], tmp_path / "out", size=(40, 40), color_by="vertex")
    pixels = rz.Frame(tmp_path / "out" / "red.png").pixels
    assert pixels[..., 0].max() > 200 and pixels[..., 1:3].max() == 0
