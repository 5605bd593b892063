"""Skia's hairlines, from points that were projected and handed over beforehand, and its PDF."""

from typing import Any

import numpy as np
import skia
from numpy.typing import NDArray

# A recorded picture plays back a tenth faster than a path, but needs a Python object a point.
_MOST_RECORDED = 500_000
_PATH_VERSION, _MOVE, _LINE = 5, 0, 1


class Skia:
    def __init__(self, size: tuple[int, int], width: float) -> None:
        self._size = size
        self._pixels = np.empty((size[1], size[0], 4), np.uint8)
        # Any other layout is three to four times slower.
        layout = skia.kBGRA_8888_ColorType, skia.kPremul_AlphaType
        self._surface = skia.Surface(self._pixels, *layout)
        self._paint = skia.Paint(
            AntiAlias=True,
            Color=skia.ColorWHITE,
            Style=skia.Paint.kStroke_Style,
            StrokeWidth=0 if width == 1 else width,
        )

    def record(self, segments: NDArray[np.float32]) -> Any:
        """(n, 2, 2) pixel coordinates, in the form that Skia draws fastest."""
        count, path = 2 * len(segments), _path(segments)
        recorder = skia.PictureRecorder()
        canvas = recorder.beginRecording(skia.Rect(*self._size))
        if len(segments) > _MOST_RECORDED:
            canvas.drawPath(path, self._paint)
        else:
            canvas.drawPoints(skia.Canvas.kLines_PointMode, path.getPoints(count), self._paint)
        return recorder.finishRecordingAsPicture()

    def draw(self, picture: Any) -> NDArray[np.uint8]:
        canvas = self._surface.getCanvas()
        canvas.clear(skia.ColorBLACK)
        picture.playback(canvas)
        return self._pixels


def pdf(segments: NDArray[np.float32], size: tuple[int, int]) -> bytes:
    """One page with the segments as one stroked path, compressed."""
    paint = skia.Paint(Color=skia.ColorWHITE, Style=skia.Paint.kStroke_Style, StrokeWidth=1)
    stream = skia.DynamicMemoryWStream()
    with skia.PDF.MakeDocument(stream) as document, document.page(*size) as canvas:
        canvas.clear(skia.ColorBLACK)
        canvas.drawPath(_path(segments), paint)
    return bytes(stream.detachAsData())


def _path(segments: NDArray[np.float32]) -> Any:
    count = 2 * len(segments)
    header = np.array([_PATH_VERSION, count, 0, count], np.int32).tobytes()
    verbs = bytes([_MOVE, _LINE]) * len(segments) + bytes(-count % 4)
    path = skia.Path()
    path.readFromMemory(header + segments.tobytes() + verbs)
    return path
