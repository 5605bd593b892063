"""The picture of a difference: removed lines red, added lines green, the rest grey."""

import numpy as np
from numpy.typing import NDArray

from rasterizer.formats.images import Pixels, to_image

# Even a change of one level is drawn this bright, or nobody would find it.
_FAINTEST = 160


def draw_diff(expected: Pixels, actual: Pixels, changed: NDArray[np.bool_] | None) -> Pixels:
    """A changed pixel is red if it lost ink, green if it gained ink, and else yellow.

    `changed` covers the part where the two pictures overlap.
    """
    height, width = np.maximum(expected.shape[:2], actual.shape[:2])
    before, after = np.zeros((2, height, width), np.int16)
    for ink, pixels in ((before, expected), (after, actual)):
        ink[: len(pixels), : pixels.shape[1]] = _ink(pixels)
    marked = before != after  # Outside the overlap, all ink was removed or added.
    rows, columns = np.minimum(expected.shape[:2], actual.shape[:2])
    marked[:rows, :columns] = False if changed is None else changed

    picture = np.full((height, width, 4), 255, np.uint8)
    for channel in range(3):
        picture[..., channel] = after * 3 // 8
    gain = after[marked] - before[marked]
    strength = _FAINTEST + np.abs(gain) * (255 - _FAINTEST) // 255
    picture[marked, :3] = np.stack([gain <= 0, gain >= 0, gain * 0], -1) * strength[:, None]
    return picture


def _ink(pixels: Pixels) -> NDArray[np.int16]:
    """How far each pixel stands out from the background, from 0 to 255."""
    rim = np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])
    colors, counts = np.unique(rim, axis=0, return_counts=True)
    background = colors[counts.argmax()]
    if background[3] == 0:
        return pixels[..., 3].astype(np.int16)
    if counts.max() * 8 < len(rim):  # A photograph: lines stand out from their surroundings.
        from PIL import ImageFilter

        background = np.asarray(to_image(pixels).filter(ImageFilter.BoxBlur(8)))
    away = [np.abs(pixels[..., c].astype(np.int16) - background[..., c]) for c in range(4)]
    ink: NDArray[np.int16] = np.maximum.reduce(away)
    return ink
