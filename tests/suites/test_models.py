"""Suites and fills whose method has a model."""

import shutil

import numpy as np
import pytest

import ndse

QUICK = {"method": "model", "budget": 4}


@pytest.fixture(scope="module")
def twins(tmp_path_factory):
    return ndse.suite("labor,zoo", **QUICK, out=tmp_path_factory.mktemp("twins"))


def test_each_dataset_has_its_tables_form_and_a_model(twins):
    real, twin = ndse.twin("labor", budget=1).to_frame(), twins["labor"].to_frame()
    assert list(twin.columns) == list(real.columns) and twin.isna().any().any()
    assert list(twin.select_dtypes("category")) == list(real.select_dtypes("category"))
    assert list(ndse.load_model(twins.path / "models" / "labor.json").sample(5).columns) == list(real.columns)
    assert ndse.verify(twins.path).ok


def test_a_damaged_model_is_found_and_made_again(twins, tmp_path, contents, searched):
    out = shutil.copytree(twins.path, tmp_path / "out")
    (out / "models" / "zoo.json").write_text("{}")
    assert [file for file, _ in ndse.verify(out).problems] == ["models/zoo.json"]
    searched.clear()
    ndse.suite("labor,zoo", **QUICK, out=out)
    assert searched == ["zoo"] and contents(out) == contents(twins.path)


def test_a_replaced_suite_takes_its_models_with_it(twins, tmp_path):
    out = shutil.copytree(twins.path, tmp_path / "out")
    ndse.suite("labor", budget=1, force=True, out=out)
    assert not (out / "models").exists()


@pytest.mark.parametrize("format", ["csv", "arff", "parquet"])
def test_a_table_that_is_longer_than_what_was_scored_verifies(format, tmp_path):
    (twin,) = ndse.suite("labor", **QUICK, features="core", rows=300, format=format, out=tmp_path)
    assert (len(twin.y), twin.record["measured_rows"]) == (300, 57)
    assert ndse.verify(tmp_path).problems == []


def test_a_fill_makes_variants_of_the_real_tables(tmp_path, table):
    real = [table(seed).add_prefix(f"t{seed}_") for seed in range(4)]
    features = "cor.mean,mut_inf.mean"
    new = ndse.fill(real, method="model", features=features, axes=features, bins=4, count=2, budget=60, out=tmp_path)
    names = [one["name"] for one in new.manifest["real"]]
    assert len(new) and new.manifest["coverage"]["after"] == new.manifest["coverage"]["before"] + len(new)
    for one in new:
        (parent,) = one.record["parents"]
        assert list(one.to_frame().columns) == list(real[names.index(parent["name"])].columns)
    assert ndse.verify(tmp_path).ok


def test_a_fill_among_vectors_starts_from_the_prior(tmp_path):
    new = ndse.fill(
        method="model", features="cor.mean,mut_inf.mean", rows=60, columns=3, count=1, budget=30, out=tmp_path
    )
    assert new[0].record["parents"] == [] and np.shape(new[0].X) == (60, 3) and ndse.verify(tmp_path).ok


def test_a_suite_whose_method_chooses_each_budget_has_its_report(tmp_path):
    suite = ndse.suite("contact-lenses", method="model", time=0.5, out=tmp_path)
    assert suite.manifest["settings"]["budget"] is None
    assert "Found by the model method, with seed 0" in (tmp_path / "report.html").read_text(encoding="utf-8")
