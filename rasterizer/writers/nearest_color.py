"""Finding each pixel's nearest colour in a palette."""

import numpy as np

from rasterizer.jit.arrays import U8, U32, I16Out, U8Out
from rasterizer.jit.decorators import helper, kernel

CLEAR = 255
MATTE = 128


@kernel
def index(pixels: U32, palette: U8, answers: I16Out, numbers: U8Out) -> None:
    """`answers` holds, for each 24-bit colour met so far, its number plus one.

    Threads may share it: two that race write the same value.
    """
    last, number = 0, CLEAR
    for i in range(len(pixels)):
        pixel = int(np.int64(pixels[i]))
        if pixel != last:
            last, number, alpha = pixel, CLEAR, pixel >> 24
            if alpha > 0:
                red, green = _solid(pixel, alpha), _solid(pixel >> 8, alpha)
                blue = _solid(pixel >> 16, alpha)
                key = red | green << 8 | blue << 16
                if answers[key] == 0:
                    answers[key] = _nearest(palette, red, green, blue) + 1
                number = answers[key] - 1
        numbers[i] = number


@helper
def _solid(channel: int, alpha: int) -> int:
    return ((channel & 255) * alpha + MATTE * (255 - alpha) + 127) // 255


@helper
def _nearest(palette: U8, red: int, green: int, blue: int) -> int:
    best = 1 << 30  # The squared distance above the number, so that the first of equals wins.
    for n in range(len(palette) // 3):
        r, g = red - np.int64(palette[3 * n]), green - np.int64(palette[3 * n + 1])
        b = blue - np.int64(palette[3 * n + 2])
        best = min(best, int(r * r + g * g + b * b) << 8 | n)
    return best & 255
