"""A picture as text: each Braille character shows two by four pixels."""

import numpy as np

from rasterizer.readers.images import Pixels

# What each dot of a cell adds to the blank character, by row and column, as Unicode numbers them.
_BLANK, _DOTS = 0x2800, np.array([[1, 8], [2, 16], [4, 32], [64, 128]], np.uint32)
_FAINTEST = 24  # A pixel nearer than this to the background, on every channel, is blank.


def encode(pixels: Pixels, profile: bytes | None = None, dpi: float | None = None) -> bytes:
    """UTF-8, with a raised dot for each pixel of ink. The background is the rim's usual colour."""
    rim = np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])
    colors, counts = np.unique(rim, axis=0, return_counts=True)
    background = colors[counts.argmax()].astype(np.int16)
    ink = abs(pixels - background)[..., 0 if background[3] else 3 :].max(axis=2)
    # Of a smooth line's pixels, those with half as much ink as the strongest near by make a crisp
    # line, whatever its colour or fade.
    near = np.pad(ink, 1)
    near = np.maximum.reduce([near[:-2], near[1:-1], near[2:]])
    near = np.maximum.reduce([near[:, :-2], near[:, 1:-1], near[:, 2:]])
    raised = (2 * ink >= near) & (ink >= _FAINTEST)
    raised = np.pad(raised, [(0, -len(ink) % 4), (0, -ink.shape[1] % 2)])
    cells = raised.reshape(len(raised) // 4, 4, -1, 2) * _DOTS[:, None]
    rows = np.pad(_BLANK + cells.sum(axis=(1, 3)), [(0, 0), (0, 1)], constant_values=ord("\n"))
    return rows.astype("<u4").tobytes().decode("utf-32-le").encode()
