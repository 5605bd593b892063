"""How the command's process ends: on errors, on signals and when it is killed."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import rasterizer as rz

linux = pytest.mark.skipif(sys.platform != "linux", reason="needs signals, /dev/full and /proc")
RUN = "from rasterizer.cli.process import run\n"
LONG = "-m rasterizer render ship --size 64x48 --turntable 100000 -o"


@pytest.fixture
def start(tmp_path):
    children = []

    def begin(*arguments, **options):
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
        children.append(subprocess.Popen([sys.executable, *arguments], cwd=tmp_path, **streams))
        return children[-1]

    yield begin
    for child in children:
        child.kill()
        child.wait()


def wait_for(condition, child):
    while not (found := condition()):
        assert child.poll() is None, child.stderr.read()
        time.sleep(0.01)
    return found


def test_lack_of_memory_is_one_line(python):
    done = python("-c", f"{RUN}run(lambda: bytearray(1 << 60))")
    assert done.returncode == 2 and done.stderr.startswith("there is not enough memory")
    assert done.stderr.count("\n") == 1


@pytest.mark.parametrize(
    "cause", [pytest.param("No space left on device", marks=linux), "Broken pipe"]
)
def test_output_that_cannot_be_written_is_one_line(start, cause):
    reader, pipe = os.pipe()
    os.close(reader)
    with open(pipe if "pipe" in cause else "/dev/full", "wb") as stream:  # noqa: PTH123
        child = start("-m", "rasterizer", "--help", stdout=stream)
    assert child.communicate()[1] == f"cannot write the output: {cause}\n"
    assert child.returncode == 2


def test_compiling_is_said_once_and_only_on_the_first_run(python, tmp_path):
    arguments = "-m", "rasterizer", "info", "cube"
    first, second = (
        python(*arguments, NUMBA_CACHE_DIR=tmp_path, NUMBA_DISABLE_JIT=0) for _ in "12"
    )
    assert first.stderr.startswith("Compiling") and first.stderr.count("\n") == 1
    assert (second.stderr, second.stdout) == ("", first.stdout)


@linux
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_native_code_that_would_never_return(start, tmp_path, number):
    endless = """
import hashlib
from rasterizer import files
def body():
    with files.replacing("a.png") as temporary:
        temporary.write_text("half")
        print(flush=True)
        hashlib.pbkdf2_hmac("sha512", b"", b"", 2**31 - 1)
run(body)
"""
    (tmp_path / "a.png").write_text("earlier")
    (child := start("-c", RUN + endless)).stdout.readline()
    time.sleep(0.1)
    child.send_signal(number)
    assert child.communicate(timeout=30) == ("", "") and child.returncode == 128 + number
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_ctrl_c_removes_a_file_that_is_still_open(python, tmp_path):
    streaming = """
import signal, time
from rasterizer import files
def body():
    with files.replacing("a.gif") as temporary, temporary.open("wb") as file:
        signal.raise_signal(signal.SIGINT)
        while file.write(bytes(10_000)):
            time.sleep(0.01)
run(body)
"""
    assert python("-c", RUN + streaming).returncode == 130
    assert not any(tmp_path.iterdir())


@linux
def test_ctrl_c_leaves_no_ffmpeg_and_no_half_a_video(start, tmp_path):
    pytest.importorskip("imageio_ffmpeg")
    child = start(*LONG.split(), "a.mp4")
    wait_for(lambda: any(tmp_path.iterdir()), child)
    (ffmpeg,) = Path(f"/proc/{child.pid}/task/{child.pid}/children").read_text().split()
    child.send_signal(signal.SIGINT)
    assert child.wait(30) == 130
    assert not any(tmp_path.iterdir()) and not Path("/proc", ffmpeg).exists()


def test_a_killed_run_is_resumed_to_the_same_frames(start, tmp_path):
    child = start(*LONG.split(), "killed/%d.png")
    wait_for((tmp_path / "killed/20.png").exists, child)
    child.kill()
    child.wait()
    assert start(*LONG.split(), "killed/%d.png", "--frames=10", "--resume", "--prune").wait() == 0
    whole = rz.load_scene("ship", size=(64, 48), turntable=100_000, frames=10)
    assert whole.save(tmp_path / "killed/%d.png", resume=True) == (0, 10)
    assert sorted(path.name for path in (tmp_path / "killed").iterdir()) == [
        f"{n}.png" for n in range(10)
    ]
