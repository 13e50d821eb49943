"""Regression, through describing, generating, suites and fills."""

import json

import numpy as np
import pytest

import ndse
from ndse.cli import main

VECTOR = {"nr_inst": 40, "nr_attr": 3, "reg_c1": 0.7}


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(60, 8))
    return X, 3 * X[:, 7] + rng.normal(size=60)


def test_the_task_is_given_or_implied_but_never_guessed(table):
    described = ndse.describe(*table, task="regression")
    assert "nr_class" not in described and described["reg_c1"] > 0.8
    assert ndse.describe(*table, features="reg_c1")["reg_c1"] == described["reg_c1"]
    assert ndse.describe(ndse.load(*table, task="regression")).equals(described)
    with pytest.raises(ndse.InputError, match='task="regression"'):
        ndse.generate(*table)


def test_a_description_is_a_target_whose_result_verifies(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["describe", "cars93", "--task", "regression", "--json"]) == 0
    (tmp_path / "cars.json").write_text(capsys.readouterr().out)
    assert main(["generate", "--target", "cars.json", "--budget", "5", "--out", "out"]) == 0
    record = json.loads((tmp_path / "out" / "result.json").read_bytes())
    assert record["task"] == record["settings"]["task"] == "regression" and record["rows"] == 93
    found = ndse.verify("out")
    assert found.ok and (found.measured_by["cor.mean"], found.measured_by["reg_c1"]) == ("pymfe", "ndse")
    assert ndse.generate("out/result.json", init="out", budget=1).error == pytest.approx(record["error"])


@pytest.mark.parametrize("features", [None, "cor.mean,nr_inst", "cor.sd,reg_c1"])
def test_the_report_plots_the_label_against_the_columns(features, table, tmp_path):
    result = ndse.generate(*table, task="regression", features=features, budget=3, out=tmp_path)
    assert len(set(result.y)) > 20 and ndse.verify(tmp_path).ok
    assert "The label against the 6 columns" in (tmp_path / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"method": "gmm"}, "'gmm' needs classes"),
        ({"method": "ndse"}, "'ndse' needs classes"),
        ({"fitness": "auroc"}, "'auroc' needs classes"),
        ({"features": "leaves"}, "need classes: leaves"),
        ({"class_weights": [1, 2]}, "no classes"),
    ],
)
def test_whatever_needs_classes_says_so_before_any_search(options, words, table, tmp_path):
    with pytest.raises(ndse.InputError, match=words):
        ndse.generate(*table, task="regression", **options, out=tmp_path / "out")
    with pytest.raises(ndse.InputError, match=words):
        ndse.suite([table, table], task="regression", **options, out=tmp_path / "out")
    assert not list(tmp_path.iterdir())


def test_a_target_that_implies_regression_is_refused_by_a_baseline():
    with pytest.raises(ndse.InputError, match="'vect' needs classes"):
        ndse.generate(VECTOR, method="vect")


def test_a_suite_has_numeric_labels_and_folds_and_resumes(table, tmp_path):
    keywords = {"source": [table, "cars93"], "task": "regression", "max_rows": 50, "budget": 3, "out": tmp_path}
    suite = ndse.suite(**keywords)
    assert [(one.dataset.task, len(one.y), len(one.splits)) for one in suite] == [("regression", 50, 5)] * 2
    assert ndse.verify(tmp_path).ok and ndse.suite(**keywords).manifest == suite.manifest
    with pytest.raises(ndse.InputError, match="other settings"):
        ndse.suite(**keywords | {"task": None})


def test_axes_imply_the_task_of_a_fill_and_its_corpus(tmp_path):
    new = ndse.fill(axes="reg_c1,reg_s1", count=1, budget=100, rows=60, columns=3, out=tmp_path)
    assert new[0].dataset.task == "regression" and ndse.verify(tmp_path).ok
    assert new.manifest["coverage"]["after"] == new.manifest["coverage"]["before"] + 1


def test_distilling_says_that_it_needs_classes():
    with pytest.raises(ndse.InputError, match="needs classes"):
        ndse.distill("cars93", task="regression")
