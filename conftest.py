"""Settings for every test and doctest."""

import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import ndse

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def offline(monkeypatch, tmp_path_factory):
    """No test reaches OpenML or the user's cache. One with a loopback server lifts NDSE_OFFLINE itself."""
    monkeypatch.setenv("NDSE_OFFLINE", "1")
    monkeypatch.setenv("NDSE_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))


@pytest.fixture(scope="session", autouse=True)
def share_the_compiling():
    """With cold caches, two workers would compile the same kernels at once. So each starts on its own half."""
    worker = os.environ.get("PYTEST_XDIST_WORKER")
    if worker == "gw0":
        ndse.generate("labor", budget=100)
    elif worker == "gw1":
        data = ndse.load("iris")
        ndse.extractor("paper")(*data)
        for classifier in ("nb", "svm"):
            ndse.distill(data, classifier=classifier, budget=1)


@pytest.fixture(scope="session")
def shared():
    """The folder of real data beside the checkout. Tests that need it skip without it."""
    folder = Path(__file__).resolve().parent.parent / "shared"
    if not (folder / "judge.py").exists():
        pytest.skip("the real data is not beside this checkout")
    return folder
