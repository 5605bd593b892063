"""Compiled kernels are kept, never stale, and never needed: shown on a copy of the package."""

import ast
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from rasterizer.jit import cache

PACKAGE = Path(cache.__file__).parents[1]
# The kernel is in one file, its helper in a second, and the helper's constant in a third.
TINY = {
    "tiny_constant": "FACTOR = 2\n",
    "tiny_helper": """
from rasterizer.jit import tiny_constant
from rasterizer.jit.decorators import helper
@helper
def times(x):
    return x * tiny_constant.FACTOR
""",
    "tiny": """
from rasterizer.jit.arrays import I64
from rasterizer.jit.decorators import kernel
from rasterizer.jit.tiny_helper import (
    times,
)
@kernel
def item(values: I64, index: int) -> int:
    return times(values[index])
""",
}
START = """
import logging, pathlib, sys, numpy
logging.basicConfig(stream=sys.stdout, format="%(message)s")
logging.getLogger("rasterizer").setLevel("INFO")
from rasterizer.jit.tiny import item
"""
CALL = "print(item(numpy.arange(20)[:11], 10))\n"
COMPILED, CACHED = "compiling item\n{}\n", "{}\n"


class Install:
    def __init__(self, folder):
        self.site, self.work = folder / "site", folder / "work"
        self.kernels = self.site / "rasterizer/jit"
        shutil.copytree(PACKAGE, self.kernels.parent, ignore=shutil.ignore_patterns("__pycache__"))
        self.work.mkdir()
        for name, source in TINY.items():
            (self.kernels / f"{name}.py").write_text(source)

    def run(self, code=START + CALL, prefix=(), **settings):
        hidden = ("NUMBA_", "XDG_", "HOME")
        kept = {key: value for key, value in os.environ.items() if not key.startswith(hidden)}
        done = subprocess.run(
            [*prefix, sys.executable, "-B", "-c", code],
            cwd=self.work,
            env=kept | {"PYTHONPATH": str(self.site)} | settings,
            capture_output=True,
            text=True,
        )
        return done.stdout + done.stderr

    def run_read_only(self, **settings):
        """As a user who has no account, and so no home, and may not write to the install."""
        # Root writes anywhere unless it gives up that right.
        prefix = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
        if prefix and not (shutil.which("setpriv") and self.run("", prefix) == ""):
            pytest.skip("root cannot be kept from writing here")
        folders = [path for path in self.site.rglob("*") if path.is_dir()]
        try:
            for folder in folders:
                folder.chmod(0o555)
            nobody = "import pwd; pwd.getpwuid = {}.__getitem__\n"
            return self.run(nobody + START + CALL, prefix, **settings)
        finally:
            for folder in folders:
                folder.chmod(0o755)


@pytest.fixture
def install(tmp_path):
    return Install(tmp_path)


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
    assert install.run(START + upgrade + CALL) == COMPILED.format(20)
    assert install.run() == COMPILED.format(70)


def test_a_damaged_cache_is_mended_and_a_warm_one_does_not_hide_bounds_checks(install):
    install.run()
    for file in install.kernels.glob("__pycache__/*.nb?"):
        file.write_bytes(file.read_bytes()[:40])
    assert (install.run(), install.run()) == (COMPILED.format(20), CACHED.format(20))
    assert "IndexError" in install.run(START + CALL.replace("10", "11"), NUMBA_BOUNDSCHECK="1")


def test_eight_processes_start_at_once_on_an_empty_cache(install):
    meet = """
import os, time
pathlib.Path(str(os.getpid())).touch()
deadline = time.monotonic() + 60
while len(os.listdir()) < 8 and time.monotonic() < deadline:
    time.sleep(0.01)
"""
    with ThreadPoolExecutor(8) as pool:
        outputs = set(pool.map(install.run, [START + meet + CALL] * 8))
    assert outputs - {CACHED.format(20)} == {COMPILED.format(20)}
    assert install.run() == CACHED.format(20)


@pytest.mark.skipif(sys.platform != "linux", reason="needs file modes and Linux's cache folder")
def test_a_read_only_install_with_no_home(install, tmp_path):
    assert install.run_read_only() == COMPILED.format(20)
    assert [*tmp_path.rglob("*.nb?"), *install.work.iterdir()] == []
    assert install.run_read_only(HOME=str(tmp_path / "home")) == COMPILED.format(20)
    assert len(list(tmp_path.glob("home/.cache/**/*.nbc"))) == 1
    install.run()  # As while building a container image.
    assert install.run_read_only() == CACHED.format(20)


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
    [path for path in sorted(PACKAGE.rglob("*.py")) if "@kernel" in path.read_text("utf-8")],
    ids=lambda path: path.name,
)
def test_the_cache_sees_every_import_of_a_kernel_module(path):
    assert {file.read_text("utf-8") for file in imported_files(path)} <= {*cache.sources(str(path))}
