"""The picture of a difference: removed lines red, added lines green, the rest grey."""

import numpy as np
from numpy.typing import NDArray

from rasterizer.color import RGBA
from rasterizer.readers.images import Pixels, to_image

# Even a change of one level is drawn this bright, or nobody would find it.
_FAINTEST = 160
_DARKEST = 190  # On a light background, none is brighter than this.


def draw_diff(
    expected: Pixels, actual: Pixels, changed: NDArray[np.bool_] | None, background: RGBA | None
) -> Pixels:
    """A changed pixel is red if it lost ink, green if it gained ink, and else yellow.

    `changed` covers the part where the two pictures overlap. A `background` that is known stays.
    """
    height, width = np.maximum(expected.shape[:2], actual.shape[:2])
    before, after = np.zeros((2, height, width), np.int16)
    for ink, pixels in ((before, expected), (after, actual)):
        ink[: len(pixels), : pixels.shape[1]] = _ink(pixels * (pixels[..., 3:] > 0), background)
    marked = before != after  # Outside the overlap, all ink was removed or added.
    rows, columns = np.minimum(expected.shape[:2], actual.shape[:2])
    marked[:rows, :columns] = False if changed is None else changed

    paper = np.array((background if background and background[3] else (0, 0, 0))[:3], np.int16)
    light = int(paper.sum()) > 3 * 128
    picture = np.full((height, width, 4), 255, np.uint8)
    greys = after * 3 // 8
    for channel in range(3):
        picture[..., channel] = (
            paper[channel] + greys * ((0 if light else 255) - paper[channel]) // 255
        )
    gain = after[marked] - before[marked]
    strength = _FAINTEST + np.abs(gain) * ((_DARKEST if light else 255) - _FAINTEST) // 255
    picture[marked, :3] = np.stack([gain <= 0, gain >= 0, gain * 0], -1) * strength[:, None]
    return picture


def _ink(pixels: Pixels, known: RGBA | None) -> NDArray[np.int16]:
    """How far each pixel stands out from the background, from 0 to 255."""
    background = _background(pixels) if known is None else np.array(known)
    channels = [3] if not background[..., 3].any() else range(4)
    away = [np.abs(pixels[..., c] - background[..., c].astype(np.int16)) for c in channels]
    ink: NDArray[np.int16] = np.maximum.reduce(away)
    return ink


def _background(pixels: Pixels) -> Pixels:
    """The commonest colour round the rim. In a photograph, each pixel's surroundings."""
    from PIL import ImageFilter

    rim = np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])
    colors, counts = np.unique(rim, axis=0, return_counts=True)
    plain = counts.max() * 8 >= len(rim)
    return np.asarray(
        colors[counts.argmax()] if plain else to_image(pixels).filter(ImageFilter.BoxBlur(8))
    )
