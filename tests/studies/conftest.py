import shutil

import numpy as np
import pandas as pd
import pytest

import ndse
from ndse.studies import scoring

SUBJECTS = ["ash", "beech", "cedar", "elm", "fir", "hazel", "larch", "maple", "oak", "pine", "rowan", "yew"]


def random_table(seed, rows=None, columns=None):
    rng = np.random.default_rng(seed)
    rows, columns = rows or 40 + seed % 20, columns or 3 + seed % 3
    y = rng.permutation(np.arange(rows) % 2)
    X = rng.normal(size=(rows, columns)) + rng.uniform(0, 1.5) * y[:, None] + rng.exponential(size=(rows, 1))
    return pd.DataFrame(X).add_prefix("x").assign(label=y)


@pytest.fixture(scope="session")
def table():
    """Makes a small table that is unrelated to those of other seeds."""
    return random_table


@pytest.fixture(scope="session")
def real(tmp_path_factory):
    """A folder of twelve unrelated tables."""
    folder = tmp_path_factory.mktemp("real")
    for seed, name in enumerate(SUBJECTS):
        random_table(seed).to_csv(folder / f"{name}.csv", index=False)
    return folder


@pytest.fixture(scope="session")
def studied(real, tmp_path_factory):
    """A study of their twins. Tests change only its copy, `folder`."""
    twins = ndse.suite(real, method="vect", budget=2, out=tmp_path_factory.mktemp("twins"))
    return ndse.study(twins.path, classifiers="nb,lda", splits=3)


@pytest.fixture
def folder(studied, tmp_path):
    return shutil.copytree(studied.path, tmp_path / "twins")


@pytest.fixture
def scored(monkeypatch):
    """The estimators that this process has cross-validated."""
    calls, score = [], scoring.cross_validated_score
    monkeypatch.setattr(scoring, "cross_validated_score", lambda *given: calls.append(given[0]) or score(*given))
    return calls
