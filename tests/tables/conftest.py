import io

import numpy as np
import pandas as pd
import pytest

import ndse
from ndse.generation.schemas import read_dataset
from ndse.io.writers import serialise
from ndse.models.model import stacked


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def twin_of(monkeypatch):
    """The twin of some columns, beside a measurement and a label, with the least search."""
    monkeypatch.setattr("ndse.models.exposure.measure_exposure", lambda real, rng: None)

    def twin_of(columns, **options):
        data = _labelled(columns) if isinstance(columns, dict) else columns
        return ndse.twin(data, **{"budget": 1, "features": "skewness.mean", "steer": False} | options)

    return twin_of


@pytest.fixture
def written(twin_of, tmp_path):
    """The cells of a CSV sample from the twin of a CSV file. Its twin's folder must also verify."""

    def written(columns, rows=1000, **options):
        _labelled(columns).to_csv(tmp_path / "real.csv", index=False)
        twin = twin_of(tmp_path / "real.csv", **options)
        assert_reads_back(twin, "csv", tmp_path)
        content = serialise(stacked(list(twin.model.blocks(rows, seed=0))), "csv")
        return pd.read_csv(io.BytesIO(content), dtype=str, keep_default_na=False)

    return written


@pytest.fixture
def reads_back(tmp_path):
    return lambda twin, format: assert_reads_back(twin, format, tmp_path)


def assert_reads_back(twin, format, folder):
    (folder / f"twin.{format}").write_bytes(serialise(twin.dataset, format))
    again = read_dataset(folder, twin.record | {"file": f"twin.{format}"})
    assert np.array_equal(again.X, twin.X) and np.array_equal(again.y, twin.y)


def _labelled(columns):
    frame = pd.DataFrame(columns)
    rng = np.random.default_rng(1)
    frame["x"] = rng.normal(size=len(frame)).round(3)
    return frame if "y" in frame else frame.assign(y=np.where(frame["x"] + rng.normal(size=len(frame)) > 0, "p", "q"))
