"""Writing pictures and animations, against OpenCV, Pillow and ffmpeg."""

import io
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import rasterizer as rz
from benchmarks.harness import Figure, Row, Step
from benchmarks.processes import writing
from benchmarks.workloads import Workloads, mesh

# Pillow gets the quality that we write.
_PILLOW: dict[str, dict[str, Any]] = {
    "jpeg": {"quality": 92, "subsampling": 0},
    "webp": {"lossless": True, "method": 1, "quality": 20},
    "apng": {"compress_level": 1},
}


def rows(workloads: Workloads) -> Iterator[Row]:
    for size in "small", "medium":
        ours, pillow = partial(_ours, size), partial(_pillow, size)
        yield Row(f"write/png/{size}", partial(ours, "png"), {"OpenCV": partial(_opencv, size)})
        mine, theirs = (partial(_length, encoder) for encoder in (ours, pillow))
        yield Row(f"write/png-size/{size}", mine, {"Pillow": theirs}, target=0.8, unit="kB")
        for format in "jpeg", "webp":  # These go through Pillow, which is thus a floor.
            floor = {"Pillow alone": partial(pillow, format)}
            yield Row(f"write/{format}/{size}", partial(ours, format), floor, target=0.9)
        for format in "gif", "apng", "webp", "mp4":
            name, save = ("ffmpeg", _by_ffmpeg) if format == "mp4" else ("Pillow", _by_pillow)
            movie = partial(_movie, workloads, size, format)
            peers = {name: partial(movie, save)}
            yield Row(f"animate/{format}/{size}", partial(movie, rz.Animation.save), peers)


def _ours(size: str, format: str) -> Step:
    frame = rz.render(mesh(size))
    return lambda _: frame.encode(format)


def _pillow(size: str, format: str) -> Step:
    image = rz.render(mesh(size)).image.convert("RGB")

    def step(_: int) -> bytes:
        image.save(file := io.BytesIO(), format, **_PILLOW.get(format, {}))
        return file.getvalue()

    return step


def _opencv(size: str) -> Step:
    import cv2

    pixels = np.ascontiguousarray(rz.render(mesh(size)).pixels[..., :3])
    return lambda _: cv2.imencode(".png", pixels)[1].tobytes()


def _length(encoder: Callable[[str], Step]) -> Step:
    png = encoder("png")(0)
    return lambda _: Figure(len(png) / 1000, png)


def _movie(
    workloads: Workloads, size: str, format: str, save: Callable[[rz.Animation, Path], object]
) -> Step:
    """Every contestant has us draw the frames."""
    if format == "mp4":
        import imageio_ffmpeg  # noqa: F401
    animation = rz.Animation(mesh(size), motion=rz.Turntable(1), fps=20, size=(640, 368))
    return writing(workloads, lambda out: save(animation, out / f"a.{format}"))


def _by_pillow(animation: rz.Animation, path: Path) -> None:
    first, *rest = (frame.image.convert("RGB") for frame in animation)
    options = _PILLOW.get(path.suffix[1:], {})
    first.save(path, save_all=True, append_images=rest, duration=50, loop=0, **options)


def _by_ffmpeg(animation: rz.Animation, path: Path) -> None:
    import imageio_ffmpeg

    options = {"quality": None, "output_params": ["-preset", "veryfast", "-crf", "16"]}
    pipe = imageio_ffmpeg.write_frames(path, animation.size, "rgba", fps=animation.fps, **options)
    pipe.send(None)
    for frame in animation:
        pipe.send(frame.pixels)
    pipe.close()
