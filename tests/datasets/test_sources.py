import hashlib
import os

import numpy as np
import pytest

from ndse.core.errors import InputError, NdseError
from ndse.datasets.bundled import FOLDER, catalogue, load_bundled
from ndse.datasets.sources import expand, is_local, load_data

TABLE = "x,kind\n1,a\n2,b\n"


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_catalogue_describes_the_bundled_datasets(notices):
    for entry in catalogue(None):
        dataset = load_bundled(entry.name)
        assert (*dataset.X.shape, len(dataset.schema.classes)) == (entry.rows, entry.columns, entry.classes)
        assert dataset.task == entry.task
        assert entry.credit in (FOLDER / "README.md").read_text()
    assert not notices.records
    assert (len(catalogue()), len(catalogue("regression"))) == (21, 5)
    assert sum(entry.classes > 2 for entry in catalogue()) >= 10
    assert sum(path.stat().st_size for path in FOLDER.iterdir()) < 1_000_000


def test_bundled_names_ignore_case_and_punctuation():
    loaded = load_data("Credit_G")
    assert (loaded.name, loaded.origin["kind"]) == ("credit-g", "bundled")
    np.testing.assert_array_equal(loaded.dataset.X, load_bundled("credit-g").X)


def test_a_file_comes_before_a_bundled_name_and_a_folder_does_not(tmp_path):
    (tmp_path / "vote").write_text(TABLE)
    (tmp_path / "iris").mkdir()
    digest = hashlib.sha256(TABLE.encode()).hexdigest()
    assert load_data("vote").origin == {"kind": "file", "file": "vote", "sha256": digest, "label": "kind"}
    assert load_data("iris").origin["kind"] == "bundled"
    assert [is_local(name) for name in ["vote", "IRIS", "./zoo", "nothing"]] == [True, True, False, False]


def test_a_prepared_dataset_stays_as_it_is():
    vote = load_bundled("vote")
    again = load_data(vote).dataset
    assert (again.X.tolist(), again.y.tolist(), again.schema) == (
        vote.X.tolist(),
        vote.y.tolist(),
        vote.schema,
    )


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("voet", "nearest names are 'vote'"),
        ("fertilty", "nearest names are 'fertility'"),
        ("tabel.csv", "no file 'tabel.csv'. Did you mean 'table.csv'"),
        ("vote.arff", "Did you mean 'vote'"),
        ("x" * 5000 + "/y", "no file"),
        ("", "no file"),
        (".", "is a folder"),
        (os.devnull, "not a regular file"),
        ("openml:", "names no OpenML dataset"),
        ("openml-suite:99", "is a suite"),
    ],
    ids=lambda value: value[:20],
)
def test_unknown_names_are_bad_input(tmp_path, name, message):
    (tmp_path / "table.csv").write_text(TABLE)
    with pytest.raises(InputError, match=message):
        load_data(name, other_names=["fertility"])


def test_a_name_like_no_other_fails_for_the_network():
    with pytest.raises(NdseError, match=r"nearest names.*NDSE_OFFLINE") as failure:
        load_data("higgs-boson")
    assert not isinstance(failure.value, InputError)


def test_folders_become_their_data_files(tmp_path):
    names = ["own/b.arff", "own/a.csv.gz", "own/README.txt", "own/~$a.xlsx", "own/plot.png", "empty/notes.md"]
    names += ["run/dataset.csv", "run/result.json", "run/report.html"]
    names += ["suite/manifest.json", "suite/metadata.csv", "suite/scores.csv", "suite/datasets/one.csv"]
    for name in names:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    expected = ["own/a.csv.gz", "own/b.arff", "vote", "run/dataset.csv", "suite/datasets/one.csv"]
    assert expand(["own", "vote", "run", "suite"]) == expected
    with pytest.raises(InputError, match="no data files"):
        expand(["empty"])
