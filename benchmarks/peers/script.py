"""The quickest script we could make of other libraries: rapidobj, llvmpipe and OpenCV."""

import argparse
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import cv2
import numpy as np
import rapidobj
from numpy.typing import NDArray

from benchmarks.peers.llvmpipe import Llvmpipe

_ENCODERS = 2


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("model")
    parser.add_argument("-o", dest="pattern")
    parser.add_argument("--camera", type=lambda text: np.array(text.split(","), float))
    parser.add_argument("--turntable", type=int)
    parser.add_argument("--size", type=lambda text: tuple(map(int, text.split("x"))))
    parser.add_argument("--hidden", default="hide")
    parser.add_argument("--width", type=float, default=1.0)
    parser.add_argument("--zoom", type=float, default=1.0)
    given, _ = parser.parse_known_args()  # It draws plain lines in place of other styles.

    parsed = rapidobj.parse_obj(given.model)
    vertices, triangles = parsed.vertices, parsed.faces
    gl = Llvmpipe(given.size, given.width)
    gl.upload(vertices, _edges(triangles), None if given.hidden == "show" else triangles)
    radius = float(np.linalg.norm(vertices, axis=1).max())
    target = given.camera[3:]
    x, y, z = given.camera[:3] - target
    buffers = np.empty((2 * _ENCODERS, *given.size[::-1], 4), np.uint8)
    pending: deque[Future[None]] = deque()
    with ThreadPoolExecutor(_ENCODERS) as pool:
        for n in range(given.turntable):
            if len(pending) == len(buffers):
                pending.popleft().result()
            turned = complex(x, z) * np.exp(2j * np.pi * n / given.turntable)
            eye = target + np.array([turned.real, y, turned.imag])
            pixels = gl.draw(gl.matrix(eye, target, radius, given.zoom), buffers[n % len(buffers)])
            pending.append(pool.submit(_save, given.pattern % n, pixels))


def _edges(triangles: NDArray[Any]) -> NDArray[Any]:
    a, b = triangles.astype(np.int64), np.roll(triangles, 1, 1)
    keys = np.sort(np.minimum(a, b) << 32 | np.maximum(a, b), axis=None)
    pairs: NDArray[Any] = keys[np.append(True, keys[1:] != keys[:-1])].view(np.int32)
    return pairs


def _save(path: str, pixels: NDArray[np.uint8]) -> None:
    cv2.imwrite(path, cv2.cvtColor(pixels, cv2.COLOR_RGBA2BGR))


if __name__ == "__main__":
    main()
