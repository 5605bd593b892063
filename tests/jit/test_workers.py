"""Other processes help to compile, and no run depends on them."""

import os
import select
import sys
import threading

import pytest

from rasterizer.jit import kernels, workers

# The package's picture, which workers rehearse, is here two tiny kernels.
API = """
import numpy
from rasterizer.jit.tiny import item, total
__all__ = ["Style", "box", "render"]
Style = box = dict
def render(*_, **__):
    return str(item(numpy.arange(3), 1) + total(numpy.arange(3)))
"""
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
    (install.kernels.parent / "api.py").write_text(API)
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
    busy = f"held = open({str(pipe)!r}, 'wb')\nimport time; time.sleep(600)"
    (install.kernels.parent / "api.py").write_text(busy)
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


def test_a_worker_knows_of_the_kernels_that_only_a_part_reaches(python):
    code = (
        "from rasterizer.jit.worker import _rehearse as names\n"
        "names('drawing'); print(names('part').decode(), names('fits').decode())"
    )
    names = {name.partition(":")[2] for name in python("-c", code).stdout.split()}
    assert {"_find", "_bound", "find_meetings"} <= names


class Rehearser:
    """A worker that only rehearses."""

    JOBS = {  # noqa: RUF012
        "picture": ["visibility.tiles:hide_in_tiles", "mesh.welding:weld"],
        "wireframe": ["visibility.pruning:prune_tiles"],
    }

    def rehearse(self, job):
        return [f"rasterizer.{name}" for name in self.JOBS.get(job, [])]


@pytest.mark.parametrize(
    ("file", "vertices", "missed", "largest"),
    [
        (10**6, 10**6, "projection.transforming:project", "prune_tiles"),
        (10**6, 10**6, "curves.dihedrals:face_planes", "hide_in_tiles"),
        (10**6, 10**3, "projection.transforming:project", "hide_in_tiles"),
        (10**3, 10**3, "projection.transforming:project", "hide_in_tiles"),
    ],
)
def test_only_a_large_wireframe_is_prepared_for_pruning(
    monkeypatch, file, vertices, missed, largest
):
    monkeypatch.setattr(kernels.cache, "read", lambda _: None)
    session = kernels._Session()
    session.file_bytes, session.mesh_bytes = file, vertices
    session.missed, session.drain = {f"rasterizer.{missed}"}, lambda _: None
    session.loaded.set()
    session.lead(threading.Event(), Rehearser())
    assert [function.__name__ for function in session.waiting] == ["weld", largest]
