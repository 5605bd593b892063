"""How tiles are shared among threads."""

import pytest

from rasterizer import threads


@pytest.mark.parametrize("total", [0, 1, 7, 100, 5001])
@pytest.mark.parametrize("count", [1, 2, 16])
def test_tapered_shares_hold_each_tile_once(total, count):
    pieces = threads.tapered(total, count)
    assert [tile for piece in pieces for tile in range(*piece)] == list(range(total))
