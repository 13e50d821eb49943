"""However a search ends, it leaves a whole dataset, from which `--init` goes on."""

import hashlib
import itertools
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import ndse
from ndse.fitness.distance import Distance

pytestmark = pytest.mark.usefixtures("small_target", "plain_report")

ENDLESS = "generate --target small.json --budget 100000000 --out first"


@pytest.fixture
def ctrl_c():
    """Presses Ctrl-C. A shell starts its background jobs with that key ignored, so the default is set."""
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield lambda: signal.raise_signal(signal.SIGINT)
    signal.signal(signal.SIGINT, earlier)


def assert_whole_and_continued(cli, saved):
    first = saved("first")
    assert hashlib.sha256(Path("first/dataset.csv").read_bytes()).hexdigest() == first["sha256"]
    assert cli("generate --target small.json --init first/dataset.csv --budget 20 --out second").status == 0
    second = saved("second")
    assert second["improvements"][0] == [1, pytest.approx(first["error"], abs=1e-9)]
    assert second["error"] <= first["error"] + 1e-9


def test_ctrl_c(cli, saved, ctrl_c):
    def interrupted_distance(target, extractor):
        distance, calls = Distance(target, extractor), itertools.count(1)

        def score(dataset):
            if next(calls) == 30:
                ctrl_c()
            return distance(dataset)

        return score

    ndse.register("fitness", "interrupted", interrupted_distance)
    ran = cli(f"{ENDLESS} --fitness interrupted")
    assert ran.status == 130
    assert "--init first " in ran.err
    assert (saved("first")["status"], saved("first")["evaluations"]) == ("interrupted", 30)
    assert Path("first/report.html").exists()
    assert_whole_and_continued(cli, saved)


def test_ctrl_c_before_the_search_does_not_claim_an_earlier_result(cli, saved, ctrl_c):
    cli("generate --target small.json --budget 5 --out first")
    ndse.register("fitness", "interrupted", lambda: ctrl_c() or (lambda dataset: float("nan")))
    ran = cli(f"{ENDLESS} --fitness interrupted --force")
    assert ran.status == 130 and "before there was a result" in ran.err
    assert saved("first")["evaluations"] == 5


def test_time_limit(cli, saved):
    ran = cli(f"{ENDLESS} --time 0.05")
    assert ran.status == 0 and "time limit" in ran.out
    assert saved("first")["status"] == "time limit"
    assert_whole_and_continued(cli, saved)


def test_kill(cli, saved):
    with subprocess.Popen([sys.executable, "-m", "ndse", *ENDLESS.split()]) as process:
        try:
            deadline = time.monotonic() + 240
            while not Path("first/result.json").exists():
                assert process.poll() is None and time.monotonic() < deadline
                time.sleep(0.02)
        finally:
            process.kill()
    assert saved("first")["status"] == "running"
    assert_whole_and_continued(cli, saved)
