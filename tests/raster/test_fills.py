import pickle
from dataclasses import replace

import numpy as np
import pytest
from digests import knot
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from pixel_rays import CAMERAS, cast, crossing_boxes

import rasterizer as rz
from rasterizer.raster.sheets import SMOOTH

SIZE = (117, 83)
BARE = rz.Style(edges="none")
FILLS = np.array([(255, 0, 0, 255), (0, 255, 0, 255), (0, 0, 255, 255), (255, 255, 255, 255)])
PAINTED = crossing_boxes(*({"fill": tuple(fill)} for fill in FILLS))
FLAT = rz.Camera2D.from_bounds(0, 20, 0, 20)


def square(left, right, z=0.0, **look):
    corners = [(left, 4, z), (right, 4, z), (right, 16, z), (left, 16, z)]
    return rz.Object(rz.Mesh(corners, [(0, 1, 2, 3)]), **look)


def row_of(subject, over=None, **style):
    """The middle row of a picture 20 pixels square."""
    frame = rz.render(subject, FLAT, rz.Style(**style), size=(20, 20), over=over)
    return frame.pixels[10].tolist()


@pytest.mark.parametrize("name", CAMERAS)
def test_a_crisp_fill_is_what_a_ray_caster_sees(name):
    pixels = rz.render(PAINTED, CAMERAS[name], replace(BARE, antialias=False), size=SIZE).pixels
    expected = np.vstack([FILLS, (0, 0, 0, 255)])[cast(PAINTED, CAMERAS[name], SIZE)[1]]
    assert (pixels == expected).all()


def test_a_smooth_fill_is_near_the_mean_of_many_rays():
    camera, colors = CAMERAS["perspective"], np.vstack([FILLS, (0, 0, 0, 255)])
    places = (np.indices((6, 6)).reshape(2, -1).T + 0.5) / 6
    mean = np.mean([colors[cast(PAINTED, camera, SIZE, place)[1]] for place in places], axis=0)
    error = abs(rz.render(PAINTED, camera, BARE, size=SIZE).pixels - mean)
    assert error.max() < 255 * (1 / 4 + 1 / 12) and error[error > 0].mean() < 16


@pytest.mark.parametrize("antialias", [True, False])
@pytest.mark.parametrize("name", CAMERAS)
def test_one_colour_by_its_outline_equals_every_triangle_scanned(name, antialias):
    scene = rz.Scene([crossing_boxes(), rz.Object(knot(30, 5), scale=0.5)])
    style = replace(BARE, fill=(200, 90, 30, 180), antialias=antialias)
    drawing = rz.trace(scene, CAMERAS[name], style, size=SIZE)
    scanned = replace(drawing, solids=(drawing.solids[0]._replace(uniform=False),))
    assert drawing.solids[0].uniform and rz.draw(drawing).pixels[..., 0].max() == 141
    assert (rz.draw(drawing).pixels == rz.draw(scanned).pixels).all()


@given(st.integers(0, 10**6), st.sampled_from([0.05, 1, 30, 3000]), st.booleans())
def test_each_pixel_has_the_samples_that_lie_in_any_triangle(seed, height, upright):
    random, size = np.random.default_rng(seed), (75, 70)
    corners = random.uniform(0, 70, (5, 1, 2)) + random.normal(size=(5, 3, 2)) * (40, height)
    corners[0, 1, 0], corners[1, 1, 1] = corners[0, 0, 0], corners[1, 0, 1]
    corners = corners[..., ::-1] if upright else corners
    mesh = rz.Mesh(np.c_[corners.reshape(-1, 2), np.zeros(15)], np.arange(15).reshape(5, 3))
    camera = rz.Camera2D.from_bounds(0, 75, 0, 70)
    style = replace(BARE, fill="white", shading=True, background="transparent")
    alpha = rz.render(mesh, camera, style, size=size).pixels[..., 3]

    y, x = np.indices(size[::-1])[..., None]
    x, y = x + SMOOTH.xs, 70 - y - SMOOTH.ys
    inside = np.zeros(x.shape, bool)
    for triangle in corners:
        sides = zip(triangle, np.roll(triangle, -1, axis=0) - triangle, strict=True)
        left = sum((y - p[1]) * way[0] > (x - p[0]) * way[1] for p, way in sides)
        inside |= left % 3 == 0
    assert (alpha == (inside.sum(-1) * 255 + 4) // 8).all()


@pytest.mark.parametrize("seed", range(4))
def test_each_sample_finds_the_nearest_of_many_leaning_layers(seed):
    """Each has a crack far finer than a pixel, through which samples see what no centre does."""
    random, size, layers = np.random.default_rng(seed), (50, 70), []
    slope = random.normal(size=2) * seed
    for place, depth in enumerate(random.permutation(24)):
        a, b, c, d = random.uniform(-40, 110, (4, 2))
        aside = (b - a)[::-1] * (1, -1) / np.hypot(*(b - a))
        c, d = (abs((p - a) @ aside) * aside + (a + b) / 2 for p in (c, d))
        flat = np.array([a, b, c, a - 0.1 * aside, b - 0.1 * aside, a + b - d])
        mesh = rz.Mesh(np.c_[flat, flat @ slope + 3 * depth], [(0, 1, 2), (3, 4, 5)])
        layers.append(rz.Object(mesh, fill=tuple(FILLS[place % 4])))
    scene = rz.Scene(layers)
    camera = rz.Camera((25, 35, 2000), (25, 35, 0), lens=rz.Orthographic(height=70))
    colors = np.vstack([np.tile(FILLS, (6, 1)), (0, 0, 0, 255)])
    places = np.c_[SMOOTH.xs, SMOOTH.ys]
    mean = np.mean([colors[cast(scene, camera, size, place)[1]] for place in places], axis=0)
    assert abs(rz.render(scene, camera, BARE, size=size).pixels - mean).max() <= 1


def test_edges_are_covered_in_proportion_and_keep_their_colour_on_nothing():
    row = row_of(square(3.25, 8.5), edges="none", fill="orange", background="transparent")
    assert [pixel[3] for pixel in row[2:10]] == [0, 191, 255, 255, 255, 255, 128, 0]
    assert {tuple(pixel[:3]) for pixel in row[3:9]} == {(255, 165, 0)}


def test_what_is_too_thin_to_cover_a_centre_still_shows():
    scene = rz.Scene([square(2, 18, fill="red"), square(9.625, 9.875, 1, fill="blue")])
    assert row_of(scene, edges="none")[8:11] == [
        [255, 0, 0, 255],
        [191, 0, 64, 255],
        [255, 0, 0, 255],
    ]


def test_two_colours_meet_with_no_crack():
    pair = rz.Scene([square(2, 9.5, fill="red"), square(9.5, 17, fill="blue")])
    assert row_of(pair, edges="none", background="lime")[9] == [128, 0, 128, 255]


def test_lines_lie_on_the_fill_with_no_halo_and_no_crack():
    row = row_of(square(4.3, 15.6), fill="blue", color="red", background="lime", width=2)
    assert all(blue == 0 for _, _, blue, _ in row[:5] + row[15:])
    assert all(green == 0 for _, green, _, _ in row[4:16])


def test_the_nearest_translucent_face_is_blended_once_over_a_photograph():
    stack = rz.Scene(
        [square(2, 12, fill=(255, 0, 0, 128)), square(8, 18, 1, fill=(0, 0, 255, 128))]
    )
    row = row_of(stack, np.full((20, 20, 3), 100, np.uint8), edges="none")
    assert row[0] == [100, 100, 100, 255] and row[5] == [178, 50, 50, 255]
    assert row[10] == row[15] == [50, 50, 178, 255]


def test_a_face_with_no_fill_still_hides_and_a_group_passes_its_fill_on():
    group = rz.Object(rz.Scene([square(2, 12), square(8, 18, 1, fill="none")]), fill="red")
    row = row_of(group, edges="none", fill="blue")
    assert row[5] == [255, 0, 0, 255] and row[10] == row[15] == [0, 0, 0, 255]


def test_with_hidden_lines_shown_they_lie_on_the_fill():
    scene = rz.Scene([square(2, 18), square(6.5, 30, -1)])
    assert row_of(scene, fill="navy")[6] == [0, 0, 128, 255]
    assert row_of(scene, fill="navy", hidden="show")[5:7] == [[0, 0, 128, 255], [255] * 4]


def test_each_object_part_or_material_gets_a_colour(tmp_path):
    (tmp_path / "a.mtl").write_text("newmtl gold\nKd 1 0.8 0\n")
    (tmp_path / "a.obj").write_text(
        "mtllib a.mtl\nv 1 4 0\nv 6 4 0\nv 6 16 0\nv 1 16 0\nv 11 4 0\nv 11 16 0\n"
        "o a\nf 1 2 3 4\no b\nusemtl gold\nf 2 5 6 3\n"
    )
    scene = rz.Scene([rz.load(tmp_path / "a.obj"), square(13.5, 18.5, color="red")])

    def fills(by):
        return [tuple(row_of(scene, fill=by)[x][:3]) for x in (3, 8, 16)]

    assert fills("material") == [(128, 128, 128), (255, 204, 0), (128, 128, 128)]
    assert fills("part")[0] != fills("part")[1]
    assert fills("object")[0] == fills("object")[1] != fills("object")[2] == (255, 0, 0)
    assert row_of(scene, fill="object")[13] == [255] * 4  # Red lines would be lost on red.


@pytest.mark.parametrize("name", CAMERAS)
def test_shading_is_lambert_s_law_for_each_face(name):
    camera, box = CAMERAS[name], rz.box((2, 0.4, 1.5))
    style = replace(BARE, fill="white", shading=True, antialias=False)
    pixels, faces = (
        rz.render(box, camera, style, size=SIZE).pixels,
        rz.buffers(box, camera, size=SIZE),
    )
    light = np.array([-0.35, 0.6, -0.72]) @ camera.axes
    eye = camera.projection(SIZE).eye
    for face in np.unique(faces.face[faces.mask]):
        a, b, c = box.vertices[box.faces[face][:3]]
        normal = np.cross(b - a, c - a)
        normal *= np.sign(normal @ (eye[:3] - a * eye[3])) / np.linalg.norm(normal)
        expected = 255 * (0.4 + 0.6 * max(normal @ light / np.linalg.norm(light), 0))
        (shade,) = np.unique(pixels[faces.face == face, 0])
        assert shade == pytest.approx(expected, abs=1.5)


def test_threads_and_pickling_change_nothing():
    for style in rz.Style(fill="teal"), rz.Style(fill="teal", shading=True):
        drawing = pickle.loads(pickle.dumps(rz.trace(knot(200, 20), None, style, size=(900, 700))))
        one, other = (rz.draw(drawing, threads=count).pixels for count in (1, 5))
        assert (one == other).all()


def test_a_face_that_threads_share_gets_one_shade():
    mesh, style = knot(901, 29), replace(BARE, fill="teal", shading=True)
    one, other = (rz.trace(mesh, None, style, threads=n).solids[0].lit for n in (1, 3))
    assert (one == other).all() and (one[::2] == one[1::2]).all()


def test_a_gif_keeps_the_fills_exactly(tmp_path):
    animation = rz.Animation(PAINTED, motion=rz.Turntable(1), size=(160, 120), fps=3)
    animation.save(tmp_path / "a.gif")
    stored, drawn = np.asarray(Image.open(tmp_path / "a.gif").convert("RGBA")), animation.render(0)
    for fill in FILLS:
        assert (own := (drawn.pixels == fill).all(-1)).any() and (stored[own] == fill).all()


def test_a_fixed_range_keeps_far_stars_from_cancelling_the_depth_cue():
    rods = rz.Mesh.from_segments([(x, 4, z, x, 16, z) for x, z in ((5.5, 10), (9.5, 0))])
    scene = rz.Scene([rods, rz.Mesh([(1, 1, -1e5)])])
    near, far = (row_of(scene, depth_cue=1, depth_range=(10, 30))[x][0] for x in (5, 9))
    assert near == 255 and far == pytest.approx(128, abs=4)
    assert row_of(scene, depth_cue=1)[9][0] == 255


@pytest.mark.parametrize("theme", ["paper", "dark", "blueprint"])
def test_the_hues_of_parts_stand_out_from_the_background(tmp_path, theme):
    def light(color):
        level = np.array(color[:3]) / 255
        linear = np.where(level <= 0.04045, level / 12.92, ((level + 0.055) / 1.055) ** 2.4)
        return linear @ (0.2126, 0.7152, 0.0722) + 0.05

    parts = (f"o p{n}\nv {n} 0 0\nv {n} 1 0\nl -1 -2\n" for n in range(40))
    (tmp_path / "a.obj").write_text("".join(parts))
    scene = rz.colored(rz.load(tmp_path / "a.obj"))
    drawing = rz.trace(scene, style=rz.Style.theme(theme), size=SIZE)
    ground = light(rz.draw(drawing).pixels[0, 0])
    for pen, part in zip(drawing.seen.pens, scene.objects, strict=True):
        assert max(light(pen.color) / ground, ground / light(pen.color)) >= 3
        if max(light(part.color) / ground, ground / light(part.color)) > 3.001:
            assert pen.color == part.color
