"""Prints digests of a set of scenes: the same lines on every machine, or the promise is broken.

    python tests/digests.py [--threads N] [--small]

Each line is a scene's name, then digests of its pixels, its SVG text and its spans. Spans show a
changed last bit, which would reach a pixel or a digit only in a much larger set of scenes.
"""

import argparse
import hashlib
import logging
import random
from dataclasses import replace
from pathlib import Path

import numpy as np

import rasterizer as rz
from rasterizer.scene.style import EDGE_CHOICES, HIDDEN_MODES, THEMES
from rasterizer.transform import sin_cos

SMALL = (72, 54)
FLANGE = Path(__file__).parent.parent / "examples" / "flange.stl"


def knot(along, around):
    """A closed tube that passes in front of itself."""
    u, v = (np.indices((along, around)).reshape(2, -1).T * (360 / along, 360 / around)).T
    (sin_2u, cos_2u), (sin_3u, cos_3u), (sin_v, cos_v) = sin_cos(2 * u), sin_cos(3 * u), sin_cos(v)
    radius = 2 + cos_3u + 0.45 * cos_v
    vertices = np.stack([radius * cos_2u, sin_3u + 0.45 * sin_v, radius * sin_2u], 1)
    a = np.arange(along * around).reshape(along, around)
    b = np.roll(a, -1, 0)
    return rz.Mesh(
        vertices, np.stack([a, np.roll(a, -1, 1), np.roll(b, -1, 1), b], -1).reshape(-1, 4)
    )


def shards(count):
    """Open, warped and concave polygons that cut through one another, and loose lines."""
    draw = random.Random(count).random
    vertices = [(draw(), draw(), draw()) for _ in range(5 * count)]
    faces = [range(5 * i, 5 * i + 3 + i % 3) for i in range(count)]
    return rz.Mesh(vertices, faces, [(0, 7), (3, 11)], points=[9])


def spindle(sides):
    """Two fans of long thin triangles."""
    sine, cosine = sin_cos(np.arange(sides) * (360 / sides))
    vertices = [*np.stack([cosine, 0 * sine, sine], 1), (0, 0.2, 0), (0, -0.7, 0)]
    fans = [(sides + tip, i, (i + 1) % sides) for tip in (0, 1) for i in range(sides)]
    return rz.Mesh(vertices, fans)


def small_scenes():
    ship, tube, pile = rz.load("ship"), knot(18, 4), shards(5)
    parts = rz.Scene(
        [
            rz.Object(rz.box((1, 2, 1.5)), rotation=(10, 25, 0), spin=(7, 31, 13), color="gold"),
            rz.Object(pile, position=(0.3, 0, 0), scale=2, velocity=(0.1, 0, -0.2), width=1.7),
        ]
    )
    lenses = {
        "fov": rz.Perspective(47),
        "focal": rz.Perspective(focal=83),
        "keystone": rz.Perspective(keystone=True),
        "orthographic": rz.Orthographic(),
        "oblique": rz.Oblique(k=0.7, angle=33),
    }
    for name, lens in lenses.items():
        yield f"lens-{name}", ship, rz.View(lens=lens), rz.Style(hidden="dim")
    intrinsics = [[91.3, 0, 35.2], [0, 88.7, 27.9], [0, 0, 1]]
    cameras = {
        "opencv": rz.Camera.from_opencv(intrinsics, (0.3, -0.7, 0.2), (0.1, 0.2, 11)),
        "2d": rz.Camera2D((0.3, 0.1), 7, 5, zoom=0.9),
        "inside": rz.Camera.from_yaw_pitch((2.9, 0.1, 0.2), 200, 12, lens=rz.Perspective(100)),
        "near-far": rz.Camera((5, 3, 6), lens=rz.Perspective(45, near=7, far=9.5)),
        "viewport": rz.View("iso", up="z", zoom=1.4, stage=(0.4, 0.7), viewport=(9, 5, 50, 40)),
        "top": rz.View("top", lens=rz.Orthographic()),
    }
    for name, camera in cameras.items():
        yield f"camera-{name}", tube, camera, rz.Style()
    styles = {
        **{f"hidden-{mode}": rz.Style(hidden=mode) for mode in HIDDEN_MODES},
        **{f"edges-{kind}": rz.Style(edges=kind, dots=2.5) for kind in EDGE_CHOICES},
        **{f"theme-{name}": rz.Style.theme(name) for name in THEMES},
        "crisp": rz.Style(antialias=False, hidden="dashed"),
        "thin": rz.Style(width=0.4, color="hsl(200 80% 60% / 70%)", background="transparent"),
        "outline": rz.Style(
            edges="feature", tangent_width=1, crease_angle=55, outline_width=3.3, depth_cue=0.8
        ),
        "dashes": rz.Style(hidden="dashed", hidden_color="tomato", hidden_width=2, dash=(3.5, 2.2)),
    }
    for name, style in styles.items():
        yield name, parts.at(0.37), None, style
    square_on = rz.View("front", lens=rz.Orthographic())
    blocks = [rz.Object(rz.box(), position=(x / 2, x / 4, -x)) for x in range(3)]
    yield "edge-on", rz.Scene([*blocks, rz.box((3, 0, 3))]), square_on, rz.Style(hidden="dim")
    far_off = rz.Mesh(tube.vertices * 1e-3 + 1e6, tube.corners.reshape(-1, 4))
    yield "far-off", far_off, None, rz.Style(edges="feature", hidden="dashed")

    yield "fill", tube, cameras["inside"], rz.Style(fill="#4080c0c0", background="transparent")
    yield "fill-objects", parts, None, rz.Style(fill="object", shading=True, hidden="dashed")
    tilted = (-0.3, 0.1, 0.002, -0.001, 0.01, 0.05, 0, 0, 0.001, 0, 0.002, 0, 0.03, -0.02)
    barrel = rz.Camera.from_opencv(intrinsics, (0.3, -0.7, 0.2), (-0.6, -0.4, 3.5), tilted)
    yield "distortion", parts, barrel, rz.Style(fill="object", hidden="dim")
    heights = rz.Object(tube, values=tube.vertices[:, 1], cmap="cubehelix")
    yield "values", heights, None, rz.Style(hidden="dashed", dots=2, depth_cue=0.4)
    rainbow = rz.Object(tube, values=(tube.vertices + 3.5) / 7)
    yield "values-contours", rainbow, None, rz.Style(edges="feature", contours=5)
    slanted = rz.Style(contours=7, contour_axis=(1, 2, 3), depth_cue=0.9, depth_range=(3, 9))
    yield "contours-slanted", parts, None, slanted
    figure = rz.exploded(rz.section(rz.Scene(blocks), "1,1,0"), 0.5)
    yield "figure", figure, None, rz.Style.theme("technical", fill="white")

    start = rz.Camera((1, 2, 6), lens=rz.Perspective(50))
    keys = [rz.Keyframe(0), rz.Keyframe(1, eye=(5, 1, 2), fov=35), rz.Keyframe(3, eye=(2, 4, -4))]
    yield "turntable", *rz.Turntable(7).pose(parts, start, 1), rz.Style()
    yield "keyframes", *rz.CameraPath(keys).pose(parts, start, 1.3), rz.Style()


def large_scenes():
    """Enough lines that every stage shares its work among threads."""
    tube = knot(1200, 50)
    fleet = rz.Scene(
        rz.Object(
            rz.box(0.9),
            position=(i % 30, 0, i // 30),
            rotation=(i, 7 * i, 0),
            color=(i % 256, 200, 90),
        )
        for i in range(900)
    )
    for mode in HIDDEN_MODES:
        yield f"large-{mode}", tube, rz.View(zoom=1.2), rz.Style(hidden=mode, depth_cue=0.5)
    yield "large-feature", tube, None, rz.Style(edges="feature", hidden="dashed", outline_width=4)
    yield "large-pair", rz.Scene([tube, rz.Object(tube, rotation=(90, 0, 0))]), None, rz.Style()
    yield "large-fleet", fleet, rz.View(zoom=1.5), rz.Style(width=2.5, background="transparent")
    yield "large-shaded", tube, None, rz.Style(fill="teal", shading=True, edges="none")
    yield "large-values", rz.Object(tube, values=tube.vertices[:, 0]), None, rz.Style(fill="black")
    yield "large-crowd", shards(1500), None, rz.Style()
    yield "large-part", rz.load(FLANGE), None, rz.Style.theme("technical", hidden="dashed")
    yield "large-fans", spindle(3000), None, rz.Style()
    yield "large-shards", shards(300), None, replace(rz.Style.theme("paper"), hidden="dim")


def drawings(threads, small):
    groups = [(small_scenes, SMALL)] + [(large_scenes, (1001, 700))] * (not small)
    for scenes, size in groups:
        for name, subject, camera, style in scenes():
            yield name, rz.trace(subject, camera, style, size=size, threads=threads)
    if not small:
        page = rz.Page("A4", dpi=100)
        yield (
            "large-page",
            rz.sheet(FLANGE, page=page, dimensions=True, section="y", threads=threads),
        )


def lines(*, threads=None, small=False):
    for name, drawing in drawings(threads, small):
        pixels = rz.draw(drawing, threads=threads).pixels
        assert (pixels != pixels[0, 0]).any(), f"{name} is blank"
        spans = np.concatenate([drawing.visible, drawing.hidden]) + 0.0
        parts = pixels.tobytes(), drawing.svg().encode(), spans.tobytes()
        yield " ".join([name, *(hashlib.sha256(part).hexdigest()[:16] for part in parts)])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--threads", type=int)
    parser.add_argument("--small", action="store_true", help="leave out the large scenes")
    logging.getLogger("rasterizer").addFilter(lambda record: "shading" not in record.getMessage())
    print(*lines(**vars(parser.parse_args())), sep="\n")
