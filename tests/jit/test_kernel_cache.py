"""Compiled kernels are kept, never stale, and never needed: shown on a copy of the package."""

import ast
import os
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rasterizer.jit import cache
from rasterizer.jit.cache import PACKAGE

COMPILED, CACHED = "compiling item\nonce\n{}\n", "{}\n"
NOT_KEPT = "compiling item\nalways\n20\n"


def test_an_edit_in_another_file_is_noticed_even_with_the_same_size_and_date(install):
    assert (install.run(), install.run()) == (COMPILED.format(20), CACHED.format(20))
    constant = install.kernels / "tiny_constant.py"
    old = constant.stat()
    constant.write_text("FACTOR = 3\n")
    os.utime(constant, ns=(old.st_atime_ns, old.st_mtime_ns))
    assert install.run() == COMPILED.format(30)


def test_an_upgrade_under_a_running_process_does_not_poison_the_cache(install):
    constant = install.kernels / "tiny_constant.py"
    upgrade = f"pathlib.Path({str(constant)!r}).write_text('FACTOR = 7')\n"
    assert install.run(install.START + upgrade + install.CALL) == COMPILED.format(20)
    assert install.run() == COMPILED.format(70)


def test_a_zeroed_block_is_mended_and_a_warm_cache_does_not_hide_bounds_checks(install):
    install.run()
    (file,) = install.files()
    whole = file.read_bytes()
    file.write_bytes(whole[:512] + bytes(4096) + whole[4608:])
    assert (install.run(), install.run()) == (COMPILED.format(20), CACHED.format(20))
    outside = install.START + install.CALL.replace("10", "11")
    assert "IndexError" in install.run(outside, NUMBA_BOUNDSCHECK="1")


@given(st.binary(min_size=1), st.data())
def test_any_damage_and_another_kernels_file_are_misses(code, data):
    whole = cache.sealed(imported_files, code)
    assert cache.unsealed(imported_files, whole) == code
    at, change = data.draw(st.integers(0, len(whole) - 1)), data.draw(st.integers(1, 255))
    flipped = whole[:at] + bytes([whole[at] ^ change]) + whole[at + 1 :]
    for damaged in flipped, whole[:at], whole + b"\0", bytes(len(whole)):
        assert cache.unsealed(imported_files, damaged) is None
    assert cache.unsealed(cache.sealed, whole) is None


def test_eight_processes_start_at_once_on_an_empty_cache(install):
    meet = """
import os, time
pathlib.Path(str(os.getpid())).touch()
deadline = time.monotonic() + 60
while len(os.listdir()) < 8 and time.monotonic() < deadline:
    time.sleep(0.01)
"""
    with ThreadPoolExecutor(8) as pool:
        outputs = set(pool.map(install.run, [install.START + meet + install.CALL] * 8))
    assert outputs - {CACHED.format(20)} == {COMPILED.format(20)}
    assert install.run() == CACHED.format(20)
    assert list((install.kernels / "__pycache__").iterdir()) == install.files()


@pytest.mark.skipif(sys.platform != "linux", reason="needs file modes and Linux's cache folder")
def test_a_read_only_install_with_no_home(install, tmp_path):
    assert install.run_read_only() == NOT_KEPT
    assert [*tmp_path.rglob("*.nbc"), *install.work.iterdir()] == []
    assert install.run_read_only(HOME=str(tmp_path / "home")) == COMPILED.format(20)
    assert len(list(tmp_path.glob("home/.cache/**/*.nbc"))) == 1
    install.run()  # As while building a container image.
    assert install.run_read_only() == CACHED.format(20)
    assert install.run_read_only(HOME=str(tmp_path / "new-home")) == CACHED.format(20)


def test_a_program_with_no_source_files_runs_and_says_that_nothing_is_kept(install, tmp_path):
    with zipfile.ZipFile(tmp_path / "program.zip", "w") as archive:
        for file in install.site.rglob("*.py"):
            archive.write(file, file.relative_to(install.site))
    assert install.run(PYTHONPATH=str(tmp_path / "program.zip")) == NOT_KEPT


def test_a_cache_made_for_any_cpu_can_be_moved_to_another_machine(install, tmp_path):
    install.run(NUMBA_CPU_NAME="generic", NUMBA_CACHE_DIR=str(tmp_path / "made"))
    (tmp_path / "made").rename(tmp_path / "moved")
    site = install.site.rename(tmp_path / "elsewhere")
    other = "import llvmlite.binding as llvm; llvm.get_host_cpu_name = lambda: 'other'\n"
    there = {"NUMBA_CACHE_DIR": str(tmp_path / "moved"), "PYTHONPATH": str(site)}
    code = other + install.START + install.CALL
    assert install.run(code, NUMBA_CPU_NAME="generic", **there) == CACHED.format(20)
    assert install.run(**there) == COMPILED.format(20)


def imported_files(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            assert not getattr(node, "level", 0)
            parts = getattr(node, "module", "").split(".")
            for alias in node.names:
                stem = PACKAGE.parent.joinpath(*parts, *alias.name.split("."))
                yield from (file for s in (stem, stem.parent) if (file := Path(f"{s}.py")).exists())


@pytest.mark.parametrize(
    "path",
    [path for path in sorted(PACKAGE.rglob("*.py")) if "\n@kernel" in path.read_text("utf-8")],
    ids=lambda path: path.name,
)
def test_the_cache_sees_every_import_of_a_kernel_module(path):
    assert {file.read_text("utf-8") for file in imported_files(path)} <= {*cache.sources(str(path))}
