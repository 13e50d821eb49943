from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import ndse

RUNS = {
    "suite": {"source": "labor,fertility,trains", "per_target": 2, "budget": 40},
    "fill": {"count": 10, "budget": 30, "rows": 60, "columns": 4},
}


@pytest.fixture(scope="session")
def runs():
    """The keywords of one small run of each command."""
    return RUNS


@pytest.fixture(scope="session")
def contents():
    """Every file of a folder, hidden ones too, by its name there."""
    return lambda folder: {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in Path(folder).rglob("*")
        if path.is_file() and path.name != ".lock"
    }


@pytest.fixture(scope="session")
def finished(tmp_path_factory):
    """The folder of each of `runs`, made by one process without a break. Tests copy what they change."""
    folders = {command: tmp_path_factory.mktemp(command) for command in RUNS}
    for command, folder in folders.items():
        getattr(ndse, command)(out=folder, **RUNS[command])
    return folders


@pytest.fixture
def searched(monkeypatch):
    """The names of the tasks that this process has run."""
    from ndse.execution import executor as workers

    names, perform = [], workers.perform
    monkeypatch.setattr(workers, "perform", lambda task: names.append(task.name) or perform(task))
    return names


@pytest.fixture
def table():
    """Makes a small random table, a quarter of which is the class 1 unless there are more classes."""

    def make(seed, rows=48, classes=2):
        rng = np.random.default_rng(seed)
        y = np.maximum(np.arange(rows) % 4 - (4 - classes), 0)
        X = rng.normal(size=(rows, 3 + seed % 3)) + rng.uniform(0, 2) * y[:, None]
        return pd.DataFrame(X + rng.uniform(0, 2) * rng.exponential(size=(rows, 1))).add_prefix("x").assign(label=y)

    return make
