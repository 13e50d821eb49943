from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import approx_fprime

from ndse.analysis import meta_model
from ndse.analysis.gaussian_process import Kernel
from ndse.analysis.meta_model import Examples, MetaModel
from ndse.analysis.scales import ScoreScale


def predict(training, features):
    return MetaModel.fit(training).predict(features)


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


@pytest.mark.parametrize("settings", [19, 44])
def test_the_likelihoods_slopes_are_right(settings):
    known, logs = examples(8, 6), np.random.default_rng(0).normal(-1, 0.5, settings)
    expected = approx_fprime(logs, lambda logs: Kernel(logs, 12).negative_log_likelihood(known)[0], 1e-7)
    assert Kernel(logs, 12).negative_log_likelihood(known)[1][:settings] == pytest.approx(expected, abs=1e-4)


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


@pytest.mark.parametrize("block", [4000, 200])
def test_intervals_hold_nine_in_ten_and_follow_the_noise(monkeypatch, block):
    def uneven(count, seed):
        made, rng = examples(0, count, seed=seed), np.random.default_rng(seed + 5)
        return replace(made, scores=made.scores - abs(rng.normal(0, 0.15, made.scores.shape)) * made.features[:, 7:8])

    monkeypatch.setattr(meta_model, "_SOLVED_BLOCK", block)
    model, tested = MetaModel.fit(uneven(400, 0)), uneven(500, 1)
    low, high = np.array([[one.low, one.high] for one in map(model.forecast, tested.features)]).transpose(1, 0, 2)
    assert 0.85 < ((low < tested.scores) & (tested.scores < high)).mean() < 0.96
    assert np.corrcoef((high - low)[:, 0], tested.features[:, 7])[0, 1] > 0.5
    assert np.mean([*map(model.is_within_reach, tested.features)]) > 0.97 and not model.is_within_reach(np.ones(12))


@pytest.mark.parametrize("scores", [[0.5, 0.7, 1], [-0.3, 0.2, 0.9], [-900, -40, -2], [3, 50, 90]])
def test_any_kind_of_score_keeps_its_order_and_comes_back(scores):
    scale = ScoreScale.of(scores := np.array(scores, dtype=float))
    assert (np.diff(scale.forward(scores)) > 0).all() and scale.backward(scale.forward(scores)) == pytest.approx(scores)


def test_one_wild_score_spoils_nothing():
    known, tested = examples(100, 0), examples(200, 0, seed=1)
    known.scores[0, 0] = -1e20
    assert abs(predict(known, tested.features) - tested.scores).mean() < 0.06
