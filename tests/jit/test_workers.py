"""Other processes help to compile, and no run depends on them."""

import os
import select
import sys

import pytest

from rasterizer.jit import workers

FORECAST = "def forecast(*_): return ['jit.tiny']"
WAIT = """
import threading
for thread in threading.enumerate():
    if thread.name == "rasterizer-compiler":
        thread.join()
"""
TOTAL = "print(total(numpy.arange(5)))\n"
ALL = "from rasterizer.jit.kernels import compile_all; print(*compile_all(2)[:2])\n"


@pytest.fixture
def helped(install):
    (install.kernels / "forecast.py").write_text(FORECAST)
    return lambda code: install.run(install.START + code, RASTERIZER_COMPILERS="2")


def test_a_worker_compiles_what_a_picture_will_need_in_spite_of_a_noisy_site(install, helped):
    (install.site / "sitecustomize.py").write_text("print('Welcome', end='')")
    assert helped(install.CALL + WAIT + TOTAL) == "Welcomecompiling item\nonce\n20\n20\n"
    assert len(install.files()) == 2


@pytest.mark.parametrize(
    "mishap",
    [
        "sys.executable = str(pathlib.Path('python-is-gone').absolute())",
        "sys.frozen = True",
        "pathlib.Path('../site/rasterizer/jit/tiny_constant.py').write_text('FACTOR = 7')",
        "open('../site/rasterizer/jit/worker.py', 'a').write('_compile = lambda _: os._exit(1)')",
    ],
    ids=["no-python", "frozen", "upgraded", "dies"],
)
def test_what_a_worker_cannot_do_is_done_at_home(install, helped, mishap):
    output = helped(f"{mishap}\n{install.CALL}{WAIT}{TOTAL}")
    assert output == "compiling item\nonce\n20\ncompiling total\n20\n"


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs a named pipe")
def test_a_busy_worker_ends_when_its_parent_is_killed(install):
    os.mkfifo(pipe := install.work / "pipe")
    busy = f"_compile = lambda _: (open({str(pipe)!r}, 'wb'), threading.Event().wait(600))"
    (install.kernels / "forecast.py").write_text(FORECAST)
    with (install.kernels / "worker.py").open("a") as worker:
        worker.write(busy)
    with install.start(install.START + install.CALL + WAIT, RASTERIZER_COMPILERS="2") as parent:
        with pipe.open("rb") as held:  # Opens when the worker has come to its sleep.
            parent.kill()
            assert select.select([held], [], [], 60)[0] and held.read() == b""
        assert "Traceback" not in parent.stdout.read()


def test_no_workers_for_an_application_that_embeds_python(monkeypatch):
    monkeypatch.setattr(sys, "executable", "/usr/bin/python3.12")
    assert [workers.allowed(3, processes) for processes in (1, 2, 16)] == [0, 1, 3]
    for program in "/opt/blender/blender", "", None:
        monkeypatch.setattr(sys, "executable", program)
        assert workers.allowed(3, 16) == 0


def test_compiling_ahead_finds_every_kernel_and_leaves_nothing_to_compile(install):
    assert (install.run(ALL), install.run(ALL)) == ("2 2\n", "0 2\n")
    assert install.run(install.START + install.CALL + TOTAL) == "20\n20\n"


def test_compiling_ahead_refuses_at_once_if_nothing_can_be_kept(install, tmp_path):
    (blocked := install.kernels / "__pycache__").touch()
    output = install.run(ALL, XDG_CACHE_HOME=str(blocked), LOCALAPPDATA=str(blocked))
    assert "RasterizerError: compiled code cannot be kept" in output
