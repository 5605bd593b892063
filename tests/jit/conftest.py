"""A copy of the package to run, edit and damage."""

import os
import shutil
import subprocess
import sys

import pytest

from rasterizer.jit.cache import PACKAGE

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
@kernel
def total(values: I64) -> int:
    result = 0
    for value in values:
        result += times(value)
    return result
""",
}


class Install:
    # Prints a line for each kernel that is compiled, and one word for each notice.
    START = """
import logging, pathlib, sys, numpy
class Shown(logging.Handler):
    def emit(self, record):
        text = record.getMessage()
        if getattr(record, "notice", False):
            text = "once" if "happens once" in text else "cannot be kept" in text and "always"
        print("slow" if "slow way" in text else text)
logging.getLogger("rasterizer").addHandler(Shown())
logging.getLogger("rasterizer").setLevel("INFO")
from rasterizer.jit.tiny import item, total
"""
    CALL = "print(item(numpy.arange(20)[:11], 10))\n"

    def __init__(self, folder):
        self.site, self.work = folder / "site", folder / "work"
        self.kernels = self.site / "rasterizer/jit"
        # Only jit/ and what it imports: the tiny kernels are all that there is to compile.
        ignored = shutil.ignore_patterns("__pycache__")
        shutil.copytree(PACKAGE / "jit", self.kernels, ignore=ignored)
        for file in PACKAGE.glob("*.py"):
            shutil.copy(file, self.kernels.parent)
        self.work.mkdir()
        for name, source in TINY.items():
            (self.kernels / f"{name}.py").write_text(source)

    def files(self):
        return sorted(self.site.rglob("*.nbc"))

    def start(self, code, prefix=(), **settings):
        hidden = ("NUMBA_", "XDG_", "HOME", "LOCALAPPDATA", "PYTHONPYCACHE")
        kept = {key: value for key, value in os.environ.items() if not key.startswith(hidden)}
        return subprocess.Popen(
            [*prefix, sys.executable, "-B", "-c", code],
            cwd=self.work,
            env=kept | {"PYTHONPATH": str(self.site), "RASTERIZER_COMPILERS": "1"} | settings,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def run(self, code=START + CALL, prefix=(), **settings):
        return self.start(code, prefix, **settings).communicate(timeout=300)[0]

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
            return self.run(nobody + self.START + self.CALL, prefix, **settings)
        finally:
            for folder in folders:
                folder.chmod(0o755)


@pytest.fixture
def install(tmp_path):
    return Install(tmp_path)
