"""What is worked out from a mesh is worked out once, whichever threads ask."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import rasterizer as rz
from rasterizer.mesh.derived import derived


def test_each_variant_is_found_once_and_waits_for_no_other():
    both, calls, mesh = threading.Barrier(2), [], rz.box()

    @derived
    def doubled(mesh, number):
        calls.append(number)
        both.wait(timeout=10)
        return 2 * number

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(lambda n: doubled(mesh, n), [1, 1, 1, 2, 2, 2])) == [2, 2, 2, 4, 4, 4]
    assert sorted(calls) == [1, 2]


def test_a_failure_is_not_kept():
    answers, mesh = iter([0, 4]), rz.box()
    inverse = derived(lambda mesh: 1 / next(answers))
    with pytest.raises(ZeroDivisionError):
        inverse(mesh)
    assert inverse(mesh) == inverse(mesh) == 0.25
