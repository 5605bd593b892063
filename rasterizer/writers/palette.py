"""Choosing 256 colours for line pictures, and mapping pixels to them.

A palette's pixels are either there or not. One that is partly transparent, as on a dimmed line,
is mixed with grey instead, which looks fainter on both light and dark pages.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from rasterizer.color import RGBA, packed
from rasterizer.jit.arrays import U32, I16Out
from rasterizer.readers.images import Pixels
from rasterizer.writers import nearest_color
from rasterizer.writers.nearest_color import CLEAR, MATTE

__all__ = ["CLEAR", "choose", "indexed", "sample"]

_SAMPLES_A_FRAME = 8_192
_MOST_PENS = 128


def sample(pixels: Pixels, background: RGBA) -> U32:
    """Some of the pixels that are not background."""
    words = pixels.view("<u4").reshape(-1)
    inked: U32 = words[words != packed(background)]
    return inked[:: len(inked) // _SAMPLES_A_FRAME | 1].copy()


def choose(background: RGBA, pens: Sequence[RGBA], samples: Iterable[U32], opaque: bool) -> bytes:
    """RGB triples: the background, the pens, and then each time the colour served worst so far."""
    inks = list(dict.fromkeys((*pen[:3], 255) for pen in pens))[:_MOST_PENS]
    exact = _solid(np.array([background, *inks], np.uint8))
    shares = np.arange(0, 256, len(inks) // 16 + 1, dtype=np.int32)[:, None, None]
    ramps = _mixed(exact[1:], exact[0], shares).reshape(-1, 3)
    words, counts = np.unique(np.concatenate(list(samples)), return_counts=True)
    candidates = np.concatenate([exact, ramps, _solid(words.view(np.uint8).reshape(-1, 4))])
    weights = np.concatenate([np.ones(len(exact) + len(ramps)), np.sqrt(counts)])

    red, green, blue = channels = np.ascontiguousarray(candidates.T)
    errors, chosen = np.full(len(candidates), np.iinfo(np.int32).max, np.int32), b""
    for turn in range(256 if opaque else CLEAR):
        r, g, b = channels[:, turn if turn < len(exact) else (errors * weights).argmax()].tolist()
        chosen += bytes([r, g, b])
        np.minimum(errors, (red - r) ** 2 + (green - g) ** 2 + (blue - b) ** 2, out=errors)
    return chosen


def indexed(pixels: Pixels, colors: bytes) -> Pixels:
    """Each pixel's nearest colour, by its number, or `CLEAR`."""
    numbers = np.empty(pixels.shape[:2], np.uint8)
    words, palette = pixels.view("<u4").reshape(-1), np.frombuffer(colors, np.uint8)
    nearest_color.index(words, palette, _answers(colors), numbers.reshape(-1))
    return numbers


@lru_cache(maxsize=1)
def _answers(colors: bytes) -> I16Out:
    """The kernel's notes for a palette. Only the pages that it touches take up memory."""
    return np.zeros(1 << 24, np.int16)


def _solid(colors: Pixels) -> NDArray[np.int32]:
    wide = colors.astype(np.int32)
    return _mixed(wide[:, :3], np.full(3, MATTE, np.int32), wide[:, 3:])


def _mixed(
    top: NDArray[np.int32], under: NDArray[np.int32], share: NDArray[np.int32]
) -> NDArray[np.int32]:
    return np.asarray((top * share + under * (255 - share) + 127) // 255)
