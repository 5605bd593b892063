"""Colours, as CSS writes them."""

import re
from collections.abc import Sequence
from functools import lru_cache
from numbers import Integral

from rasterizer.errors import RasterizerError

Color = str | Sequence[int]
RGBA = tuple[int, int, int, int]

# With these and the themes' hexadecimal colours, a plain picture need not import a parser.
_USUAL = {"white": "#ffffff", "black": "#000000"}


def rgba(color: Color, name: str = "color") -> RGBA:
    """A CSS colour, or three or four integers from 0 to 255, as bytes with straight alpha."""
    if isinstance(color, str):
        if len(channels := _css(color)) == 4:
            return channels[0], channels[1], channels[2], channels[3]
    else:
        is_list = isinstance(color, list | tuple) or getattr(color, "ndim", 0) == 1
        channels = list(color) if is_list else []
    if len(channels) not in (3, 4) or not all(
        isinstance(channel, Integral) and 0 <= channel <= 255 for channel in channels
    ):
        raise RasterizerError(
            f"{name} must be a CSS colour such as 'teal', '#0af' or 'rgb(0 128 255 / 50%)', "
            f"or three or four integers from 0 to 255, not {color!r}"
        )
    red, green, blue, alpha = map(int, [*channels, 255][:4])
    return red, green, blue, alpha


def packed(color: RGBA) -> int:
    """A colour as the little-endian word of a pixel."""
    return int.from_bytes(bytes(color), "little")


def mixed(ink: RGBA, paper: RGBA, share: int) -> RGBA:
    """The opaque colour that `share` of 255 of the ink leaves on the paper."""
    red, green, blue = ((ink[k] * share + paper[k] * (255 - share) + 127) // 255 for k in range(3))
    return red, green, blue, 255


@lru_cache(maxsize=4096)
def _css(text: str) -> list[int]:
    if re.fullmatch("#[0-9a-f]{6}", plain := _USUAL.get(text, text)):
        return [*bytes.fromhex(plain[1:]), 255]
    from tinycss2.color4 import parse_color

    parsed = parse_color(text)
    if getattr(parsed, "space", None) not in ("srgb", "hsl", "hwb"):
        return []
    return [int(min(max(0.0, channel or 0.0), 1.0) * 255 + 0.5) for channel in parsed.to("srgb")]
