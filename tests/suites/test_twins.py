import json

import numpy as np
import pandas as pd
import pytest

import ndse
from ndse.io.writers import serialise
from ndse.store.members import list_members
from tests.openml_server import OpenMLServer


def test_the_folder_describes_each_twin(finished):
    suite = ndse.load_suite(finished["suite"])
    metadata = pd.read_csv(suite.path / "metadata.csv")
    extract = ndse.extractor("core")
    assert list(metadata) == ["instances", "source", *(f"feature_{name}" for name in extract.names)]
    assert metadata["source"].tolist() == ["labor"] * 2 + ["fertility"] * 2 + ["trains"] * 2
    assert metadata["instances"].tolist() == [one.name for one in suite]
    assert len({one.record["sha256"] for one in suite}) == len(suite) == 6
    for one, values in zip(suite, metadata.iloc[:, 2:].to_numpy(), strict=True):
        np.testing.assert_allclose(extract(one.X, one.y), values, rtol=1e-12)
        assert sorted(np.concatenate([test for _, test in one.splits])) == list(range(len(one.y)))


def test_generate_makes_a_twin_again_from_its_recorded_seed(finished):
    twin = ndse.load_suite(finished["suite"])["fertility_2"]
    again = ndse.generate(twin.record["given"], seed=twin.record["seed"], budget=40)
    assert np.array_equal(again.X, twin.X) and again.error == twin.record["error"]


def test_a_twin_does_not_depend_on_the_other_targets(finished, tmp_path):
    alone = ndse.suite("trains", budget=40, out=tmp_path)[0]
    assert np.array_equal(alone.X, ndse.load_suite(finished["suite"])["trains_1"].X)


def test_the_corpus_is_298_vectors_whatever_files_are_near(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "56").write_text("not the vote data")
    members = list_members("corpus")
    sources = [member.load(label=None, drop=(), max_rows=None, seed=0) for member in members]
    assert len({member.name.lower() for member in members}) == len({source.entry for source in sources}) == 298


def test_a_large_target_is_described_by_a_stratified_sample(tmp_path, table):
    large, small = ndse.suite([table(0, rows=400), table(1)], max_rows=80, budget=5, out=tmp_path)
    assert large.record["source"]["sample"] | {"seed": 0} == {
        "rows": 80,
        "of": 400,
        "stratified": True,
        "seed": 0,
    }
    assert large.record["target"]["nr_inst"] == 80
    assert large.record["target"]["class_ent"] == pytest.approx(ndse.describe(table(0, rows=400))["class_ent"])
    assert "sample" not in small.record["source"]


def test_a_broken_target_is_listed_and_can_be_repaired(tmp_path, table, searched):
    data = tmp_path / "data"
    data.mkdir()
    (data / "a.csv").write_text("x,class\n1,same\n2,same\n")
    table(0).to_csv(data / "b.csv", index=False)
    first = ndse.suite(data, budget=5, out=tmp_path / "out")
    (failure,) = first.manifest["failures"]
    assert [one.name for one in first] == ["b"] and failure["name"] == "a" and "class" in failure["reason"]

    table(1).to_csv(data / "a.csv", index=False)
    second = ndse.suite(data, budget=5, out=tmp_path / "out")
    assert [one.name for one in second] == ["a", "b"] and not second.manifest["failures"]
    assert searched == ["b", "a"]

    table(2).to_csv(data / "b.csv", index=False)
    with pytest.raises(ndse.InputError, match=r"b\.csv has changed"):
        ndse.suite(data, budget=5, out=tmp_path / "out")


def test_a_plugin_that_raises_costs_only_its_own_dataset(tmp_path):
    def picky(dataset):
        return 1 / (len(dataset.y) - 57)

    suite = ndse.suite("labor,trains", fitness=picky, budget=3, out=tmp_path)
    assert [one.name for one in suite] == ["trains"]
    assert suite.manifest["failures"][0]["reason"].startswith("ZeroDivisionError")


def test_names_neither_collide_nor_act(tmp_path, table):
    data = tmp_path / "data"
    data.mkdir()
    for seed, name in enumerate(["a b.csv", "A-b.csv", "a-b.txt", "=cmd().csv", "<script>.csv"]):
        table(seed).to_csv(data / name, index=False)
    suite = ndse.suite(data, budget=3, out=tmp_path / "out")
    files = sorted(path.name for path in (suite.path / "datasets").iterdir())
    assert files == ["A-b.csv", "a-b-2.csv", "a-b-3.csv", "cmd.csv", "script.csv"]
    assert "'=cmd()" in pd.read_csv(suite.path / "metadata.csv")["source"].tolist()
    assert (suite.path / "report.html").read_text().count("<script>") == 1


def test_a_seeded_run_names_its_real_parents(tmp_path, table):
    table(0).to_csv(tmp_path / "parent.csv", index=False)
    (twin,) = ndse.suite("trains", init=[tmp_path / "parent.csv"], budget=3, out=tmp_path / "out")
    assert [parent["name"] for parent in twin.record["parents"]] == ["parent"]


def test_an_openml_suite(tmp_path, monkeypatch, table):
    with OpenMLServer() as server:
        server.use(monkeypatch)
        for number, name in [(7, "../../escape"), (9, "large")]:
            arff = serialise(ndse.load(table(number, rows=10 * number)), "arff")
            server.add(number, name, arff, default_target_attribute="label")
        server.suites["99"] = [7, 8, 9]
        suite = ndse.suite("openml-suite:99", max_rows=80, budget=5, out=tmp_path)
    assert [(one.name, one.record["source"]["name"], len(one.y)) for one in suite] == [
        ("openml-7", "../../escape", 70),
        ("openml-9", "large", 80),
    ]
    assert [failure["given"] for failure in suite.manifest["failures"]] == ["openml:8"]
    assert json.loads((tmp_path / "manifest.json").read_bytes())["datasets"][1]["source"]["id"] == 9


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"method": "guidde"}, "Did you mean 'guided'"),
        ({"temperature": -1}, "temperature"),
        ({"features": "cor.maen"}, "cor.mean"),
        ({"fitness": "auroc"}, "`distill`"),
        ({"per_target": 0}, "`per_target=`"),
        ({"max_rows": 1}, "`max_rows=`"),
        ({"jobs": 0}, "`jobs=`"),
        ({"time": -1}, "`time=`"),
        ({"format": "xml"}, "csv, arff"),
        ({"jobs": 2, "scheduler": "tcp://127.0.0.1:1"}, "not both"),
    ],
)
def test_bad_settings_are_refused_before_any_work(tmp_path, options, words):
    with pytest.raises(ndse.InputError, match=words):
        ndse.suite("corpus", out=tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()
