import json
import os
import subprocess
import sys
import time
from contextlib import ExitStack

import pytest

import ndse
from ndse.fitness.distance import Distance

LOOPBACK_ONLY = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def test_two_workers_give_the_same_bytes(tmp_path, runs, finished, contents):
    ndse.suite(out=tmp_path, jobs=2, **runs["suite"])
    assert contents(tmp_path) == contents(finished["suite"])


def test_a_target_that_kills_its_worker_fails_alone(tmp_path, finished):
    class Deadly(Distance):
        def __init__(self, target, extractor):
            if target.values["nr_inst"] == 57:
                os._exit(1)
            super().__init__(target, extractor)

    suite = ndse.suite("trains,labor", fitness=Deadly, budget=40, jobs=2, out=tmp_path)
    (failure,) = suite.manifest["failures"]
    assert failure["name"] == "labor" and "died" in failure["reason"]
    assert suite["trains"].record["sha256"] == ndse.load_suite(finished["suite"])["trains_1"].record["sha256"]


@pytest.fixture
def cluster(tmp_path_factory):
    """A scheduler's address and its two worker processes, whose folder is not the test's."""
    distributed = pytest.importorskip("distributed")
    home = tmp_path_factory.mktemp("cluster")
    with ExitStack() as stack:

        def start(*arguments):
            command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK_ONLY]
            process = stack.enter_context(subprocess.Popen(command, cwd=home, stderr=subprocess.DEVNULL))
            stack.callback(process.kill)
            return process

        scheduler, address = start("scheduler", "--port", "0", "--scheduler-file", "scheduler.json"), None
        while address is None:
            assert scheduler.poll() is None
            time.sleep(0.1)
            try:
                address = json.loads((home / "scheduler.json").read_bytes())["address"]
            except (OSError, ValueError):
                continue
        workers = [
            start("worker", address, "--nthreads", "2", "--no-nanny", "--local-directory", home) for _ in range(2)
        ]
        with distributed.Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
        yield address, scheduler, workers


def test_a_dask_cluster_that_loses_a_worker_gives_the_same_bytes(
    tmp_path, monkeypatch, cluster, runs, finished, contents
):
    address, scheduler, workers = cluster

    def kill_after_one(process):
        return lambda done, total: done == 1 and process.kill()

    ndse.suite(out=tmp_path / "suite", scheduler=address, progress=kill_after_one(workers[0]), **runs["suite"])
    assert workers[0].wait(10) != 0 and contents(tmp_path / "suite") == contents(finished["suite"])

    ndse.fill(out=tmp_path / "fill", scheduler=address, **runs["fill"])
    assert contents(tmp_path / "fill") == contents(finished["fill"])

    with monkeypatch.context() as patch, pytest.raises(ndse.NdseError, match=r"worker tcp.* and this is 0\.0\.1"):
        patch.setitem(vars(ndse), "__version__", "0.0.1")
        ndse.suite("labor", out=tmp_path / "other", scheduler=address)
    assert not (tmp_path / "other").exists()

    with pytest.raises(ndse.NdseError, match="again to resume"):
        ndse.suite("corpus", budget=40, out=tmp_path / "lost", scheduler=address, progress=kill_after_one(scheduler))
    assert len(list((tmp_path / "lost" / "datasets").iterdir())) >= 1


def test_without_dask_the_extra_is_named(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(ndse.InputError, match=r"ndse\[dask\]"):
        ndse.suite("labor", scheduler="tcp://127.0.0.1:1", out=tmp_path)
