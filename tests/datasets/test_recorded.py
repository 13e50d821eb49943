"""An attribute named `class` does not pass for the label of a file that ndse wrote."""

import shutil

import numpy as np
import pandas as pd
import pytest

import ndse
from ndse.datasets.sources import expand, load_data

DOUBT = "is taken to be 'class', by its name, and not the last column. Give `label='survived'`"


@pytest.fixture
def real(tmp_path):
    rng, path = np.random.default_rng(0), tmp_path / "ship.csv"
    columns = {"survived": ["no", "yes"], "age": range(80), "class": ["first", "second", "third"]}
    frame = pd.DataFrame({name: rng.choice(values, 90) for name, values in columns.items()})
    frame[["survived", "class", "age"]].to_csv(path, index=False)
    return path


@pytest.mark.parametrize("format", ["csv", "arff", "parquet"])
def test_a_result_knows_its_label(real, notices, format):
    ndse.twin(real, label="survived", budget=2, format=format, out=real.parent)
    assert ndse.load(real.with_name(f"dataset.{format}")).schema.label == "survived"
    assert "by its name" not in notices.text
    # The record has the real table's hash as well.
    assert ndse.load(real).schema.label == "class"


def test_a_suite_knows_its_labels_and_a_bare_copy_gets_a_warning(real, notices, tmp_path):
    ndse.suite([real], label="survived", method="model", budget=2, out=tmp_path / "suite")
    (file,) = expand(tmp_path / "suite")
    assert load_data(file).dataset.schema.label == "survived" and DOUBT not in notices.text
    assert ndse.load(shutil.copy(file, tmp_path / "bare.csv")).schema.label == "class"
    assert [record.levelname for record in notices.records if DOUBT in record.getMessage()] == ["WARNING"]
