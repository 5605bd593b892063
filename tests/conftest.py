"""What all tests share. The `golden` fixture comes from the project's own plugin."""

import os
import shutil
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import settings

ROOT = Path(__file__).parent.parent

# A first example may compile a kernel, so no example has a deadline.
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# A shell starts background jobs with Ctrl-C ignored, and the processes of tests would inherit that.
if threading.current_thread() is threading.main_thread():
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session", autouse=True)
def _checkout_on_path():
    """Processes that tests start import this checkout, whether or not it is installed."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(ROOT), prepend=os.pathsep)
        yield


@pytest.fixture(autouse=True)
def _kernels_compile_the_quick_way(caplog):
    yield
    assert not [record for record in caplog.get_records("call") if "slow way" in str(record.msg)]


@pytest.fixture
def symlinks(tmp_path_factory):
    """Skips a test where links cannot be made, as for most users of Windows."""
    link = tmp_path_factory.mktemp("links") / "link"
    with suppress(OSError):
        link.symlink_to("target")
    if not link.is_symlink():
        pytest.skip("needs symbolic links")


@pytest.fixture
def python(tmp_path):
    """Run Python with these arguments in `tmp_path`. Keywords are environment variables."""

    def run(*arguments, **environment):
        return subprocess.run(
            [sys.executable, *map(str, arguments)],
            cwd=tmp_path,
            env=os.environ | {name: str(value) for name, value in environment.items()},
            capture_output=True,
            text=True,
            timeout=300,
        )

    return run


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    """A working folder that holds the examples, as the project's root does."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def corpus():
    """The folder of real mesh files that RASTERIZER_CORPUS names."""
    if not (folder := os.environ.get("RASTERIZER_CORPUS")):
        pytest.skip("RASTERIZER_CORPUS is not set")
    return Path(folder)
