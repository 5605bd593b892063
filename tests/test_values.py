"""Colours, numbers and sizes as callers give them."""

import pickle
import re

import numpy as np
import pytest
from PIL import ImageColor

from rasterizer import checks, limits
from rasterizer.color import rgba
from rasterizer.errors import RasterizerError, check_choice


@pytest.mark.parametrize(
    ("color", "channels"),
    [
        ("#0af", (0, 170, 255, 255)),
        ("#0AF8", (0, 170, 255, 136)),
        ("#12345678", (0x12, 0x34, 0x56, 0x78)),
        (" Teal\n", (0, 128, 128, 255)),
        ("transparent", (0, 0, 0, 0)),
        ("rgb(0 128 255 / 50%)", (0, 128, 255, 128)),
        ("rgba(1, 2, 3, 0.2)", (1, 2, 3, 51)),
        ("rgb(300 -5 none)", (255, 0, 0, 255)),
        ("hsl(120deg 100% 25%)", (0, 128, 0, 255)),
        ("hwb(240 20% 0%)", (51, 51, 255, 255)),
        ((1, 2, 3), (1, 2, 3, 255)),
        (np.array([1, 2, 3, 4], np.uint8), (1, 2, 3, 4)),
    ],
)
def test_colours(color, channels):
    assert rgba(color) == channels


def test_every_named_colour_agrees_with_pillow():
    for name in list(ImageColor.colormap):
        assert rgba(name) == ImageColor.getcolor(name, "RGBA")


@pytest.mark.parametrize(
    "color",
    [
        "",
        "blu",
        "#12",
        "currentcolor",
        "red blue",
        (1.0, 0.5, 0.0),
        (0, 0, 256),
        (1, 2),
        7,
        None,
        b"red",
        np.array(3),
    ],
)
def test_what_is_no_colour_is_refused(color):
    with pytest.raises(RasterizerError, match="background must be a CSS colour"):
        rgba(color, "background")


def test_numbers_become_plain_floats():
    values = checks.number("n", np.float32(2)), *checks.vector("v", np.arange(3))
    assert values == (2, 0, 1, 2)
    assert {type(value) for value in values} == {float}
    assert {checks.vector("v", np.arange(3).reshape(-1, n)) for n in (1, 3)} == {(0, 1, 2)}
    assert checks.numbers("eye", np.arange(3).reshape(3, 1), 3) == (0, 1, 2)
    assert (checks.axis("up", "-Z"), checks.axis("up", [0, 2, 0])) == ((0, 0, -1), (0, 2, 0))


@pytest.mark.parametrize(
    ("check", "arguments", "message"),
    [
        (checks.number, ["1"], "x must be a finite number, not '1'"),
        (checks.number, [None], "x must be a finite number"),
        (checks.number, [float("nan")], "x must be a finite number"),
        (checks.number, [10**400], "x must be a finite number"),
        (checks.number, [1e101], "x must be from -1e+100 to 1e+100"),
        (checks.number, [3, 0, 2], "x must be from 0 to 2, not 3"),
        (checks.positive, [0], "x must be above 0"),
        (checks.vector, ["123"], "x must be 3 numbers"),
        (checks.vector, [(1, 2)], "x must be 3 numbers"),
        (checks.vector, [(1, 2, float("inf"))], "each part of x must be a finite number"),
        (checks.axis, ["w"], "x must be x, y, z or three numbers"),
        (checks.axis, [(0, 0, 0)], "x must be a direction"),
        (check_choice, [["a"], ("a", "b")], "x must be one of a, b"),
    ],
)
def test_a_wrong_value_is_named(check, arguments, message):
    with pytest.raises(RasterizerError, match=re.escape(message)):
        check("x", *arguments)


def test_sizes_up_to_the_limit():
    assert limits.check_size(np.array([16_384, 16_384])) == (16_384, 16_384)
    assert limits.check_size([32_768, 1]) == (32_768, 1)


@pytest.mark.parametrize(
    "size", [(0, 1), (5, -5), (32_769, 1), (16_385, 16_384), (1.5, 2), (1, 2, 3), "12", 100, None]
)
def test_an_absurd_size_is_refused(size):
    with pytest.raises(RasterizerError, match="size"):
        limits.check_size(size)


def test_an_error_keeps_its_place_between_processes():
    error = pickle.loads(pickle.dumps(RasterizerError("index 0", "a.obj", 7)))
    assert (str(error), str(RasterizerError("no place"))) == ("a.obj:7: index 0", "no place")
