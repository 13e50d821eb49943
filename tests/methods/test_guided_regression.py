import numpy as np
import pytest

import ndse


def test_regression_features_imply_the_task_and_are_met():
    target = {"reg_c1": 0.7, "reg_c2": 0.25, "reg_s1": 0.15, "reg_s2": 0.6, "label_skewness": 0.8}
    result = ndse.generate(target, rows=120, columns=6, budget=2000)
    assert result.dataset.task == "regression" and len(np.unique(result.y)) > 100
    assert result.achieved == pytest.approx(target, abs=0.02)


def test_it_makes_data_that_only_nonlinear_learners_can_learn():
    assert ndse.generate({"r2_linear": 0.05, "r2_radial": 0.5}, rows=150, columns=3, budget=600).error < 0.02


@pytest.mark.parametrize("optimizer", ["local", "nsga2"])
def test_a_start_of_another_size_is_resized(optimizer):
    rng = np.random.default_rng(0)
    start = ndse.Dataset(rng.standard_normal((40, 2)), rng.standard_normal(40), task="regression")
    result = ndse.generate({"reg_c1": 0.5}, rows=90, columns=5, init=start, optimizer=optimizer, budget=150)
    assert result.X.shape == (90, 5) and result.y.dtype == np.float64


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ({"reg_c1": 0.5, "leaves": 9}, "need classes: leaves"),
        ({"reg_c1": 0.5, "nr_class": 3}, "has no classes"),
        ({"reg_c1": 0.2, "reg_c2": 0.5}, "above its reg_c1"),
    ],
)
def test_what_a_regression_table_cannot_have_is_refused(target, message):
    with pytest.raises(ndse.InputError, match=message):
        ndse.generate(target)
