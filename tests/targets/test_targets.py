import hashlib
import json
import logging

import numpy as np
import pytest

import ndse
from ndse.datasets import bundled, reference
from ndse.datasets.sources import is_local
from ndse.execution.job import prepare


def test_every_reference_vector_is_a_target_whose_shape_follows_from_it():
    table = reference.table("core")
    assert table.vectors.shape == (298, 29)
    for entry in reference.entries():
        wanted = table.vector(entry)
        shape = prepare(wanted).shape
        shares = np.array(shape.class_counts) / shape.rows
        assert (shape.rows, shape.columns) == (wanted["nr_inst"], wanted["nr_attr"])
        assert -shares @ np.log2(shares) == pytest.approx(wanted["class_ent"])


@pytest.mark.parametrize(("name", "digest"), [("core", "cc671a3d6aa37b33"), ("paper", "082bcfb9f307bd4b")])
def test_a_named_sets_features_and_sigmas_never_change(name, digest):
    table = reference.table(name)
    assert table.names == ndse.extractor(name).names
    assert hashlib.sha256(json.dumps(table.sigmas).encode()).hexdigest()[:16] == digest


def test_bundled_vote_is_the_reference_vote():
    np.testing.assert_allclose(prepare("vote").target.low, prepare(56).target.low, atol=1e-9)


def test_a_name_with_several_keys_takes_the_lowest_id_and_says_so(caplog):
    entry = next(e for e in reference.entries() if len(reference.matches(e.name)) > 1 and not is_local(e.name))
    with caplog.at_level(logging.INFO):
        chosen = prepare(entry.name.upper()).source.entry
    assert chosen.openml_id == min(other.openml_id for other in reference.matches(entry.name) if other.openml_id)
    assert f"key {chosen.key}" in caplog.text


def test_ranges_and_weights_enter_the_error():
    target = prepare({"cor.mean": [0.2, 0.4], "leaves": {"value": 10, "weight": 3}}, weights={"cor.mean": 2}).target
    sigmas = reference.table("core").sigmas["std"]
    assert target.error(np.array([0.25, 10])) == 0
    expected = 2 * (0.1 / sigmas["cor.mean"]) ** 2 + 3 * (2 / sigmas["leaves"]) ** 2
    assert target.error(np.array([0.5, 12])) == pytest.approx(expected)


def test_the_robust_scale_discounts_outliers():
    assert prepare({"kurtosis.mean": 1}, scale="robust").target.sigmas < prepare({"kurtosis.mean": 1}).target.sigmas / 3


def test_a_feature_without_a_sigma_gets_one_from_the_bundled_datasets(caplog):
    class Rows:
        names = ("rows",)

        def __call__(self, X, y):
            return np.array([len(y)])

    with caplog.at_level(logging.INFO):
        target = prepare({"rows": 100}, features=Rows()).target
    assert target.sigmas == pytest.approx([np.std([record.rows for record in bundled.catalogue()])])
    assert "No sigma is bundled for rows" in caplog.text


@pytest.mark.parametrize("features", ["core", "paper"])
def test_a_description_is_a_target_as_it_stands(features):
    described, loaded = (
        prepare(ndse.describe("glass", features=features)),
        prepare("glass", features=features),
    )
    assert described.target.values == loaded.target.values
    assert described.target.sigmas.tolist() == loaded.target.sigmas.tolist()
    assert described.shape == loaded.shape


@pytest.mark.parametrize("classes", [3, 7, 20])
def test_class_counts_meet_the_entropy_with_five_rows_each(classes):
    entropy = 0.8 * np.log2(classes)
    shape = prepare({"nr_inst": 600, "class_ent": entropy, "nr_class": classes}).shape
    shares = np.array(shape.class_counts) / 600
    assert (shape.classes, shape.rows) == (classes, 600)
    assert min(shape.class_counts) >= 5
    assert -shares @ np.log2(shares) == pytest.approx(entropy, abs=2e-3)


@pytest.mark.parametrize(
    ("target", "settings", "message"),
    [
        ({"nrattr": 4, "skewness": 0.3}, {}, r"'nr_attr'.*'skewness\.mean'"),
        ({"nr_inst": -5}, {}, "at least 2"),
        ({"cor.mean": 1.2}, {}, "between 0 and 1"),
        ({"cor.sd": -0.1}, {}, "no dataset has"),
        ({"leaves": float("nan")}, {}, "must be finite"),
        ({"leaves": 10**400}, {}, "must be finite"),
        ({"leaves": "many"}, {}, "must be finite"),
        ({"leaves": True}, {}, "must be finite"),
        ({"leaves": [9, 3]}, {}, "Swap its ends"),
        ({"leaves": {"value": 3, "wieght": 2}}, {}, "must be finite"),
        ({"leaves": {"value": 3, "weight": -1}}, {}, "weight of leaves"),
        ({"nr_attr": 3, "nr_bin": 5}, {}, "above its nr_attr"),
        ({"mut_inf.mean": 0.5, "mut_inf.max": 0.2}, {}, r"above its mut_inf\.max"),
        ({"class_ent": 1.5}, {}, "raise nr_class"),
        ({"nr_inst": 1e9}, {}, "past the limit"),
        ({"leaves": 3, "nr_class": 2.5}, {}, "whole number"),
        ({"leaves": 3, "nr_class": 5000}, {}, "past the limit"),
        ({}, {}, "names no features"),
        ("vote", {"class_weights": [1, 1, 1]}, "3 class weights"),
        ("vote", {"rows": 1}, "Too few rows"),
        ("vote", {"budget": 0}, "`budget=`"),
        ("vote", {"seed": -1}, "`seed=`"),
        ("vote", {"scale": "mad"}, "std, robust"),
        ("vote", {"weights": {"leafs": 2}}, "Did you mean 'leaves'"),
        ("vote", {"budgte": 5}, "Did you mean 'budget'"),
        ("vote", {"features": "can_cor.sd"}, "no finite value"),
        ("56", {"features": "sil"}, "Give the dataset itself"),
        (None, {}, "needs a target"),
    ],
)
def test_bad_requests_are_refused_before_any_search(target, settings, message):
    with pytest.raises(ndse.InputError, match=message):
        prepare(target, **settings)


@pytest.mark.parametrize(
    ("text", "message"),
    [("{", "not valid JSON"), ("[1]", "one object"), ('{"leaves": 2, "leaves": 3}', "twice")],
)
def test_bad_json_is_refused(tmp_path, text, message):
    (tmp_path / "target.json").write_text(text)
    with pytest.raises(ndse.InputError, match=message):
        prepare(tmp_path / "target.json")


@pytest.mark.parametrize("target", ["vote", "56"])
def test_the_real_starting_population_never_holds_the_target(target):
    names = [start.name for start in prepare(target, method="ndse'").starts]
    assert "vote" not in names
    assert len(names) >= 20


@pytest.mark.parametrize("target", ["diabetes", "37"])
def test_a_shuffled_copy_of_the_target_is_left_out_of_init(target):
    X, y = ndse.load("diabetes")
    assert [start.name for start in prepare(target, init=[(X[::-1, ::-1], y[::-1]), "sonar"]).starts] == ["sonar"]
