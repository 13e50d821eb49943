"""The real data beside the checkout, against the judge's own reading of it."""

import runpy

import numpy as np
import pytest

from ndse.core.errors import InputError
from ndse.datasets.bundled import load_bundled
from ndse.datasets.sources import load_data


@pytest.fixture(scope="module")
def corpus(shared):
    judge = runpy.run_path(str(shared / "judge.py"))
    labels = judge["index"]()["label"]

    def read(key):
        path = shared / f"data/corpus/{key}.arff"
        return path, labels[key], judge["prepare"](judge["read"](path), labels[key])

    return labels.index, read


def test_corpus_files_give_the_arrays_that_the_judge_measures(corpus):
    keys, read = corpus
    # In these two, the judge merges declared levels that differ only in case or in their spelling as numbers.
    for key in {*keys[::12], "989", "1016"} - {"1470", "cylinder-bands"}:
        path, label, (X, y) = read(key)
        dataset = load_data(path, label=label).dataset
        assert np.array_equal(dataset.X, X) and np.array_equal(dataset.y, y), key


@pytest.mark.parametrize(
    "name", ["breast-cancer", "breast-w", "credit-g", "diabetes", "ionosphere", "labor", "sonar", "vote"]
)
def test_bundled_datasets_equal_their_corpus_namesakes(corpus, name):
    X, y = corpus[1](name)[2]
    assert np.array_equal(load_bundled(name).X, X) and np.array_equal(load_bundled(name).y, y)


@pytest.mark.parametrize(
    ("name", "label", "shape"),
    [
        ("inputs/missing-nominal.arff", "party", (8, 2)),
        ("inputs/constant-column.csv", "class", (8, 1)),
        ("inputs/keel-header.dat", "kind", (4, 2)),
        ("arff-forms/2.arff", "class", (898, 18)),
        ("arff-forms/1029.arff", "Out1", (1000, 4)),
        ("arff-forms/1048.arff", "Bug-count", (369, 8)),
        ("arff-forms/1092.arff", "Size", (352, 13)),
        ("arff-forms/1574.arff", "class", (270, 13)),
        ("arff-forms/zoo.arff", "class", (101, 17)),
    ],
)
def test_awkward_files_load(shared, name, label, shape):
    dataset = load_data(shared / "data" / name).dataset
    assert (dataset.schema.label, dataset.X.shape) == (label, shape)


def test_sparse_quoted_rows(shared):
    rows = load_data(shared / "data/inputs/sparse-quoted.arff").dataset.to_frame().to_numpy().tolist()
    assert rows == [[2, 0, "very angry"], [0, 1, "not angry"], [0, 0, "not angry"], [1, 3, "very angry"]]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("1076", "continuous number.*`label=`"),
        ("1438", "relational attributes are not supported"),
        ("chscase_elusage", "line 59.*contradicts the header"),
    ],
)
def test_unusable_files_are_refused(shared, name, message):
    with pytest.raises(InputError, match=message):
        load_data(shared / f"data/arff-forms/{name}.arff")
