"""Compiled lanes give the bits of their numpy bodies, which run when the JIT is off."""

import numpy as np
import pytest

from rasterizer.jit import simd as ln
from rasterizer.jit.arrays import F64, U32, F64Out, U32Out
from rasterizer.jit.decorators import kernel


def floats(values: F64, out: F64Out) -> None:
    for i in range(0, len(values) - 7, 8):
        a, b, at = ln.load(values, i, 4), ln.load(values, i + 4, 4), 4 * i
        ln.store(out, at, a * b + a)  # Must not become one fused, once-rounded operation.
        ln.store(out, at + 4, ln.vabs(1.0 - a) / b)
        ln.store(out, at + 8, ln.vsqrt(a))
        ln.store(out, at + 12, ln.vmin(a, b))
        ln.store(out, at + 16, ln.vmax(a, b))
        ln.store(out, at + 20, ln.select(a <= b, ln.shuffled(a, 3, 3, 0, 1), 2.0))
        ln.store(out, at + 24, ln.cast(ln.cast(a, np.float32) * 0.1 + 0.3, np.float64))
        ln.store(out, at + 28, ln.pack(a[2], ln.bits(a > b), ln.bits(a >= b), ln.bits(a < 0.0)))


def integers(values: U32, out: U32Out) -> None:
    for i in range(0, len(values) - 7, 8):
        a, at = ln.load(values, i, 8), 7 * i
        signed = ln.cast(a, np.int32)
        ln.store(out, at, a * a - 7 + (a << 9))
        ln.store(out, at + 8, (a >> 3) & 0xFF00FF00 | 1)
        ln.store(out, at + 16, ln.cast((signed >> 3) + ln.ramp(8), np.uint32))
        ln.store(out, at + 24, ln.cast(ln.cast(a, np.uint8), np.uint32))
        ln.store(out, at + 32, ln.vmax(a, 1 << 30) + ln.cast(ln.vmax(signed, 5), np.uint32))
        ln.store(
            out, at + 40, ln.cast(ln.cast(ln.cast(signed, np.float32) / 3.0, np.int32), np.uint32)
        )
        out[at + 48] = ln.lowest_bit(ln.bits((signed < 0) & (a > 3 << 30)) | 256)


def bitwise(values: U32, out: U32Out) -> None:
    for i in range(0, len(values) - 7, 8):
        a, at = ln.load(values, i, 8), 4 * i
        signed = ln.cast(a, np.int32)
        ln.prefetch(values, i + 10**6)
        ln.prefetch_to_write(out, i - 10**6)
        ln.store(out, at, ~a ^ a >> 5)
        ln.store(out, at + 8, ln.cast(ln.vabs(signed), np.uint32))
        ln.store(out, at + 16, ln.concat(ln.load(values, i + 4, 4), ln.load(values, i, 4)))
        out[at + 24] = ln.bit_count(ln.bits(~(signed < 0)))
        ln.store(out, at + 25, ln.sliced(a, 2, 7) + len(a))


def both_ways(function, values, room):
    compiled, plain = np.zeros((2, room * len(values)), values.dtype)
    kernel(function)(values, compiled)
    with np.errstate(all="ignore"):
        function(values, plain)
    return compiled, plain


def test_floats_with_zeros_infinities_and_nan():
    random = np.random.default_rng(5)
    odd = random.choice([0.0, -0.0, 1.0, np.inf, -np.inf, np.nan, 5e-324, 1e300], 800)
    compiled, plain = both_ways(floats, np.concatenate([random.normal(size=800), odd]), 4)
    np.testing.assert_array_equal(compiled, plain)
    assert (np.signbit(compiled) == np.signbit(plain))[~np.isnan(plain)].all()


def test_integers_wrap_and_keep_their_sign():
    values = np.random.default_rng(6).integers(0, 1 << 32, 800, np.uint32)
    np.testing.assert_array_equal(*both_ways(integers, values, 7))


def test_bitwise_operations():
    values = np.random.default_rng(7).integers(0, 1 << 32, 800, np.uint32)
    np.testing.assert_array_equal(*both_ways(bitwise, values, 4))


@pytest.mark.parametrize(("mask", "value"), [([1, 0, 0, 1], 9), ([0, 1, 1, 0], 6), ([0] * 4, 0)])
def test_lane_zero_is_the_lowest_bit(mask, value):
    assert ln.bits(np.array(mask, bool)) == value
