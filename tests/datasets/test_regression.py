"""Tables whose label is a number."""

import numpy as np
import pandas as pd
import pytest

from ndse.core.errors import InputError
from ndse.datasets.sources import expand, load_data, read_written
from ndse.io.writers import FORMATS, serialise
from tests.openml_server import OpenMLServer

PRICES = [1.5, -2.25, 1000.0, 0.125]
FRAME = pd.DataFrame({"rooms": [1, 2, None, 4], "town": list("abab"), "price": PRICES})
ARFF = "@relation r\n@attribute price real\n@attribute rooms real\n@data\n1.5,1\n-2.25,2\n?,9\n1000,3\n0.125,4\n"


def test_every_source_gives_the_numbers(load):
    datasets = [
        load(FRAME.to_csv(index=False), task="regression"),
        load(FRAME.to_csv(index=False, sep=";", decimal=","), task="regression"),
        load(FRAME.to_parquet(), task="regression"),
        load(ARFF, label="price", task="regression"),
        load_data(FRAME, task="regression").dataset,
        load_data(FRAME.astype("category"), task="regression").dataset,
        load_data((np.eye(4), PRICES), task="regression").dataset,
    ]
    for dataset in [*datasets, load_data(datasets[0]).dataset]:
        assert (dataset.task, dataset.y.tolist(), dataset.schema.classes) == ("regression", PRICES, ())


def test_openml_datasets_and_suites(monkeypatch):
    with OpenMLServer() as server:
        server.use(monkeypatch)
        server.add(7, "flats", ARFF.encode(), default_target_attribute="price")
        server.suites["353"] = [7]
        (source,) = expand("openml-suite:353")
        assert load_data(source, task="regression").dataset.y.tolist() == PRICES


@pytest.mark.parametrize(
    ("labels", "task", "message"),
    [
        (PRICES, None, 'continuous number.*`task="regression"`'),
        (list("pqpq"), "regression", "holds words such as 'p', 'q'"),
        ([2.0] * 4, "regression", "never varies"),
        ([np.nan] * 4, "regression", "only gaps"),
        ([1, 2, np.inf, 3], "regression", "row 3.*infinite"),
        ([1, 2, 1e300, 3], "regression", "row 3.*too large"),
        (PRICES, "regresion", "no task 'regresion'"),
    ],
)
def test_unusable_labels_are_refused(labels, task, message):
    with pytest.raises(InputError, match=message):
        load_data(FRAME.assign(price=labels), task=task)


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("labels", [PRICES, [7, 30, 12, 5]])
def test_written_files_read_back(tmp_path, format, labels):
    frame, path = FRAME.assign(price=labels), tmp_path / f"dataset.{format}"
    dataset = load_data(frame, task="regression").dataset
    pd.testing.assert_series_equal(dataset.to_frame()["price"], frame["price"])
    path.write_bytes(serialise(dataset, format))
    for again in read_written(path, task="regression"), read_written(path, dataset.schema):
        assert (again.task, again.schema, again.y.tolist()) == ("regression", dataset.schema, labels)
        assert again.X.tolist() == dataset.X.tolist()
