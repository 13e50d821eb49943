import hashlib
import json
import shutil
from pathlib import Path

import pytest

import ndse

FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(FIXTURES / "suite-format-1", tmp_path / "suite")


def edit_first_entry(folder, change):
    manifest = json.loads((folder / "manifest.json").read_bytes())
    change(manifest["datasets"][0])
    (folder / "manifest.json").write_text(json.dumps(manifest))


def test_a_suite_of_format_1_opens_and_verifies(folder):
    suite, found = ndse.load_suite(folder), ndse.verify(folder)
    assert [(one.name, one.X.shape, len(one.splits)) for one in suite] == [
        ("small_1", (24, 3), 5),
        ("small_2", (24, 3), 5),
    ]
    assert found and found.datasets == 2 and set(found.measured_by.values()) == {"pymfe"}


def test_a_later_format_is_refused(folder):
    (folder / "manifest.json").write_text('{"format": 2}')
    with pytest.raises(ndse.InputError, match="Upgrade ndse"):
        ndse.load_suite(folder)


def test_pymfe_and_not_the_kernels_does_the_measuring(finished, monkeypatch):
    monkeypatch.setattr("metafeatures.feature_set.FeatureSet.measure", None)
    found = ndse.verify(finished["suite"])
    assert found.problems == [] and list(found.measured_by.values()) == ["pymfe"] * 29


def test_a_single_result_verifies():
    assert ndse.verify(FIXTURES / "result-format-1").ok


def test_the_paper_set_is_not_confused_with_pymfes_names(tmp_path):
    found = ndse.verify(ndse.generate("4", features="paper", budget=3, out=tmp_path) and tmp_path)
    assert found.ok and found.measured_by["leaves"] == "ndse"


@pytest.mark.parametrize("file", ["datasets/small_2.csv", "folds/small_1.csv", "metadata.csv"])
@pytest.mark.parametrize("harm", [Path.unlink, lambda path: path.write_text(path.read_text().replace("4", "3"))])
def test_a_changed_or_missing_file_is_named(folder, file, harm):
    harm(folder / file)
    assert {name for name, _ in ndse.verify(folder).problems} == {file}


def test_an_extra_dataset_is_named_and_an_extra_column_is_not(folder):
    shutil.copy(folder / "datasets/small_1.csv", folder / "datasets/extra.csv")
    lines = (folder / "metadata.csv").read_text().splitlines()
    (folder / "metadata.csv").write_text("".join(f"{line},algo_nb\n" for line in lines))
    assert ndse.verify(folder).problems == [("datasets/extra.csv", "is not in the manifest")]


def test_a_changed_dataset_with_a_matching_hash_is_caught_by_its_features(folder):
    path = folder / "datasets/small_1.csv"
    header, first, *rest = path.read_text().splitlines(keepends=True)
    path.write_text("".join([header, "99" + first[first.index(",") :], *rest]))
    edit_first_entry(folder, lambda entry: entry.update(sha256=hashlib.sha256(path.read_bytes()).hexdigest()))
    ((file, fault),) = ndse.verify(folder).problems
    assert file == "datasets/small_1.csv" and "skewness.mean" in fault


@pytest.mark.parametrize(("kept", "fault"), [([0, 1, 1], "lists small_2 2 times"), ([0], "lacks small_2")])
def test_a_manifest_that_miscounts_its_datasets_is_caught(folder, kept, fault):
    manifest = json.loads((folder / "manifest.json").read_bytes())
    (folder / "manifest.json").write_text(
        json.dumps(manifest | {"datasets": [manifest["datasets"][at] for at in kept]})
    )
    assert fault in dict(ndse.verify(folder).problems)["manifest.json"]


def test_a_flattering_error_is_caught(folder):
    edit_first_entry(folder, lambda entry: entry.update(error=entry["error"] + 0.01))
    assert "does not follow" in ndse.verify(folder).problems[0][1]


def test_a_manifest_cannot_lead_outside_its_folder(folder):
    shutil.copy(folder / "folds/small_1.csv", folder.parent / "outside.csv")
    edit_first_entry(folder, lambda entry: entry.update(folds="../outside.csv"))
    assert ndse.verify(folder).problems == [("../outside.csv", "is not a name inside the folder")]
    with pytest.raises(ndse.NdseError, match="inside the folder"):
        ndse.load_suite(folder)[0]
    ndse.suite("trains", budget=3, force=True, out=folder)
    assert (folder.parent / "outside.csv").exists()


@pytest.mark.parametrize("content", [None, "", "[]", '{"format": 1}'])
@pytest.mark.parametrize("name", ["manifest.json", "result.json"])
def test_a_folder_that_is_not_ours_is_bad_input(tmp_path, name, content):
    if content is not None:
        (tmp_path / name).write_text(content)
    with pytest.raises(ndse.InputError):
        ndse.verify(tmp_path)


@pytest.mark.parametrize("features", ["behaviour", "leaves,auroc_tree", "paper,auroc_tree"])
def test_landmarkers_are_measured_again_however_they_were_named(tmp_path, features):
    found = ndse.verify(ndse.generate("labor", features=features, budget=3, out=tmp_path) and tmp_path)
    assert found.ok and found.measured_by["auroc_tree"] == "ndse"


def test_complexity_is_measured_again_by_pymfe(tmp_path):
    ndse.suite("labor,iris", features="complexity", budget=30, out=tmp_path)
    found = ndse.verify(tmp_path)
    assert found.problems == [] and set(found.measured_by.values()) == {"pymfe"}
