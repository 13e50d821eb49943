import json
from dataclasses import replace

import numpy as np
import pytest

import ndse
from ndse.models.encoding import checksum

TARGET = {"leaves": 22, "leaves_branch.max": 8, "leaves_branch.sd": 1.5, "leaves_per_class.sd": 0.05, "cor.mean": 0.3}
SHAPE = {"rows": 150, "columns": 4}


@pytest.fixture(scope="module")
def result():
    return ndse.generate(TARGET, method="model", budget=800, **SHAPE)


def mean_error(result, model):
    extract, sigmas = ndse.extractor(list(TARGET)), [result.record["sigmas"][name] for name in TARGET]
    vectors = [extract(*next(model.blocks(seed=seed))) for seed in range(8)]
    return np.square((np.array(vectors) - list(TARGET.values())) / sigmas).sum(axis=1).mean()


def test_draws_of_the_tables_size_are_held_to_the_vector(result):
    plain = mean_error(result, replace(result.model, balance=None))
    assert mean_error(result, result.model) < plain / 4
    assert result.record["fresh_error"] < plain / 4


def test_balanced_draws_have_new_rows_and_the_same_classes(result):
    tables = [result.dataset, *(next(result.model.blocks(seed=seed)) for seed in range(2))]
    assert len(np.unique(np.vstack([table.X for table in tables]), axis=0)) == 3 * SHAPE["rows"]
    assert {tuple(table.class_counts) for table in tables} == {tuple(result.dataset.class_counts)}


def test_other_sizes_are_drawn_plainly(result):
    assert result.sample(151, seed=1).equals(replace(result.model, balance=None).sample(151, seed=1))


def test_a_long_sample_is_plain_even_where_its_blocks_have_the_tables_size(result):
    model = replace(result.model, rows=20_000)
    assert model.sample(40_000, seed=0).equals(replace(model, balance=None).sample(40_000, seed=0))


def test_a_saved_model_keeps_its_balance(result, tmp_path):
    assert ndse.load_model(result.save(tmp_path)).sample(seed=3).equals(result.sample(seed=3))


def test_a_twin_is_not_balanced(twin):
    assert twin.model.balance is None


def test_a_feature_that_another_process_could_not_measure_leaves_draws_plain():
    own = ndse.FeatureSpec("leaves", lambda context: context.X.std(), sigmas=1)
    assert ndse.generate({"leaves": 2}, features=[own], method="model", budget=60, **SHAPE).model.balance is None


@pytest.mark.parametrize(
    "change",
    [
        lambda balance: balance.update(tries=10**9),
        lambda balance: balance["target"]["names"].pop(),
        lambda balance: balance["target"].update(names=["no such feature"] * len(TARGET)),
    ],
)
def test_a_damaged_balance_gets_a_clear_error(result, change, tmp_path):
    document = json.loads(result.model.to_bytes())
    change(document["model"]["balance"])
    (tmp_path / "model.json").write_text(json.dumps(document | {"sha256": checksum(document["model"])}))
    with pytest.raises(ndse.InputError, match="its balance"):
        ndse.load_model(tmp_path)
