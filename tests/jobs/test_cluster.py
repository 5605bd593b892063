"""The same jobs on a real Dask cluster, bound to 127.0.0.1, and on a process pool."""

import os
import signal
import socket
import sys
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import pytest

import rasterizer as rz
from rasterizer.jobs import cluster as cluster_module
from rasterizer.jobs import workers

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        local_directory=str(tmp_path_factory.mktemp("dask")),
    ) as running:
        yield running


def turning(frames):
    return rz.Animation(rz.load("ship"), motion=rz.Turntable(frames / 30), size=(96, 64))


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_frames_movies_and_batches_equal_the_local_ones(cluster, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # The workers stand in another folder.
    (tmp_path / "good.obj").write_text("v 0 0 0\nv 1 2 3\nl 1 2\n")
    (tmp_path / "bad.obj").write_text("l 1 2\n")
    reports = []
    for folder, where in {"here": {}, "there": {"scheduler": cluster.scheduler_address}}.items():
        turning(6).save(f"{folder}/%d.png", **where)
        turning(6).save(f"{folder}/a.gif", **where)
        models = ["good.obj", "bad.obj", "cube"]
        reports.append(rz.batch(models, folder, contact_sheet=f"{folder}/all.png", **where))
    assert contents(tmp_path / "here") == contents(tmp_path / "there")
    assert reports[0] == reports[1] and len(contents(tmp_path / "there")) == 10


def test_lists_of_relative_paths_mean_the_callers_files(cluster, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # The workers stand in another folder.
    (tmp_path / "a.obj").write_text("v 0 0 0\nv 1 2 3\nl 1 2\n")
    turning(2).render(1).save("photo.png")
    animation = rz.Animation(["a.obj", "cube"], over=["photo.png"] * 2)
    animation.save("here/%d.png")
    animation.save("there/%d.png", scheduler=cluster.scheduler_address)
    assert contents(tmp_path / "here") == contents(tmp_path / "there")


def test_the_command_takes_a_scheduler(cluster, python, tmp_path):
    command = "-m rasterizer render ship --size 96x64 --turntable 6 -o there/%d.png --scheduler"
    done = python(*command.split(), cluster.scheduler_address)
    turning(6).save(tmp_path / "here/%d.png")
    assert done.returncode == 0 and contents(tmp_path / "here") == contents(tmp_path / "there")


def test_killing_a_worker_mid_job_loses_no_frame(cluster, tmp_path):
    victim, left = cluster.workers[0].pid, []

    def kill():
        while not (tmp_path / "there/0.png").exists():
            time.sleep(0.001)
        os.kill(victim, signal.SIGTERM if os.name == "nt" else signal.SIGKILL)
        left.append(400 - len(list((tmp_path / "there").iterdir())))

    threading.Thread(target=kill, daemon=True).start()
    turning(400).save(tmp_path / "there/%d.png", scheduler=cluster.scheduler_address)
    turning(400).save(tmp_path / "here/%d.png")
    assert left[0] > 0 and contents(tmp_path / "here") == contents(tmp_path / "there")


def test_any_executor_will_do_if_it_has_the_same_release(tmp_path, monkeypatch):
    turning(6).save(tmp_path / "here/%d.png")
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        turning(6).save(tmp_path / "there/%d.png", executor=pool)
        monkeypatch.setattr(workers, "__version__", "99")
        with pytest.raises(rz.RasterizerError, match="a worker has release"):
            turning(6).save(tmp_path / "there/%d.png", executor=pool)
    assert contents(tmp_path / "here") == contents(tmp_path / "there")


def test_a_scheduler_that_is_not_there_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(cluster_module, "_SECONDS_TO_CONNECT", 0.3)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(rz.RasterizerError, match=f"cannot reach a Dask scheduler at {address}"):
            turning(2).save(tmp_path / "%d.png", scheduler=address)
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(rz.RasterizerError, match='"cluster" extra'):
        turning(2).save(tmp_path / "%d.png", scheduler=address)
