from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.optimize import approx_fprime

from ndse.studies import comparison, meta_model
from ndse.studies.meta_model import Examples, predict


def examples(real, synthetic, sign=1, seed=0):
    """Two scores that follow three of twelve features. A `sign` of -1 turns that round in the synthetic datasets."""
    rng = np.random.default_rng(seed)
    features, is_synthetic = rng.uniform(size=(real + synthetic, 12)), np.arange(real + synthetic) >= real
    signal = np.column_stack([features[:, 0] + features[:, 1] - 1, 2 * features[:, 2] - 1])
    scores = 0.7 + 0.2 * signal * np.where(is_synthetic, sign, 1)[:, None] + rng.normal(0, 0.02, signal.shape)
    return Examples(features, scores, rng.integers(50, 500, len(scores)).astype(float), is_synthetic)


def error(*how):
    tested = examples(200, 0, seed=1)
    return abs(predict(examples(*how), tested.features) - tested.scores).mean()


def test_the_likelihoods_slopes_are_right():
    known, logs = examples(8, 6), np.random.default_rng(0).normal(-1, 0.5, 19)
    expected = approx_fprime(logs, lambda logs: meta_model._Kernel(logs).negative_log_likelihood(known)[0], 1e-7)
    assert meta_model._Kernel(logs).negative_log_likelihood(known)[1] == pytest.approx(expected, abs=1e-4)


def test_faithful_synthetic_datasets_help_and_misleading_ones_are_discounted():
    assert error(8, 60) < 0.7 * error(8, 0)
    assert error(30, 60, -1) < 1.3 * error(30, 0) < 0.035


def test_a_prediction_does_not_depend_on_the_other_held_out_datasets():
    known, tested = examples(15, 10), examples(5, 0, seed=1).features
    assert predict(known, tested[:1]) == pytest.approx(predict(known, np.vstack([tested[:1], tested * 1e3]))[:1])


def test_an_undefined_feature_costs_little():
    known, tested = examples(40, 0), examples(200, 0, seed=1)
    for features in (known.features, tested.features):
        features[::3, 5:8], features[:, 9] = np.nan, np.nan
    assert abs(predict(known, tested.features) - tested.scores).mean() < 1.2 * error(40, 0)


def summary(families, errors, gains):
    split = SimpleNamespace(size=None, training=[], tested=[SimpleNamespace(family=str(one)) for one in families])
    predicted = {"single best": errors, "real": errors, "real + synthetic": errors * (1 - gains)}
    predicted = {model: values[:, None] for model, values in predicted.items()}
    return comparison.summarise([comparison.SplitResult(split, [], Counter(), np.zeros((len(errors), 1)), predicted)])[
        2
    ]


def test_intervals_are_paired_and_resample_families():
    rng = np.random.default_rng(0)
    errors, gains = rng.uniform(0, 0.2, 30), rng.normal(0.05, 0.01, 30)
    row = summary(range(30), errors, gains)
    assert row["error_high"] - row["error_low"] == pytest.approx(3.92 * 0.95 * errors.std() / 30**0.5, rel=0.1)
    assert -0.06 < row["error_change_low"] < row["error_change"] < row["error_change_high"] < -0.04

    copies = np.r_[np.zeros(100, int), np.arange(30)]
    assert summary(copies, errors[copies], gains[copies]) == pytest.approx(row | {"tested": 130})
