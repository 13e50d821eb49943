from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.neighbors import KNeighborsClassifier

import ndse
from ndse.analysis.forecast import Forecast
from ndse.analysis.scales import ScoreScale
from ndse.selection import measuring
from ndse.selection.bundled import bundled_selector
from ndse.selection.matrix import Encoder
from ndse.selection.trials import weighed

LINEAR = {"logistic", "logistic_strong", "logistic_weak", "lda"}


def table(rule, rows=300, columns=6):
    X = np.random.default_rng(0).normal(size=(rows, columns + 1))
    return X[:, 1:], (rule(X[:, 1:]) + 0.3 * X[:, 0] > 0).astype(int)


def plane(X):
    return X.mean(axis=1)


def test_the_ranking_follows_the_data():
    flat, crossed = (ndse.recommend(table(rule), tries=0) for rule in (plane, lambda X: X[:, 0] * X[:, 1]))
    assert list(flat) == ["expected", "low", "high"] and flat["expected"].is_monotonic_decreasing
    assert ((flat["low"] < flat["expected"]) & (flat["expected"] < flat["high"])).all()
    assert flat.index[0] in LINEAR and flat.attrs["unfamiliar"] is None
    assert crossed.loc[list(LINEAR), "high"].max() < 0.7 < crossed["low"].iloc[0]


def test_trying_scores_the_most_promising_and_narrows_their_intervals():
    before, after = (ndse.recommend(table(plane), tries=tries) for tries in (0, 3))
    assert list(after.attrs["tried"]) == list(before.index[:3])
    assert ((after["high"] - after["low"]) < (before["high"] - before["low"]))[before.index[:3]].all()


def test_cross_validation_counts_for_more_on_more_rows():
    forecast = Forecast(ScoreScale(True, 0, 1, 1), np.array([1.12, 1.1]), 0.03**2 * np.eye(2), np.array([-1.6, 1.6]))
    folds = {0: np.full(5, 0.79), 1: np.full(5, 0.82)}
    assert weighed(forecast, folds, rows=40).order == [0, 1] and weighed(forecast, folds, rows=4000).order == [1, 0]
    unsteady = {0: folds[0] + np.linspace(-0.15, 0.15, 5), 1: folds[1] - np.linspace(-0.15, 0.15, 5)}
    assert weighed(forecast, unsteady, rows=4000).order == [0, 1]


def test_trials_correct_a_wrong_prediction():
    data, usual = table(plane, rows=1500), bundled_selector()
    first = ndse.recommend(data, tries=0).index[0]
    blinded = replace(usual, estimators={**usual.estimators, first: DummyClassifier()})
    assert ndse.recommend(data, selector=blinded, tries=2).index[0] != first


def test_a_large_table_is_sampled_with_its_rare_class_and_keeps_its_size():
    X, y = table(lambda X: X[:, 0] - 2.8, rows=30_000)
    data = ndse.Dataset(X, y)
    sample = measuring.encoded_sample(data, measuring.MEASURED_ROWS)
    assert len(sample.y) < 850 and sample.y.sum() == 30 > 800 * y.mean()
    features = dict(zip(measuring.feature_names("classification"), measuring.measure(data), strict=True))
    assert np.exp(features["rows"]) == pytest.approx(30_000, rel=1e-3)
    assert "more rows" in ndse.recommend(data, tries=0).attrs["unfamiliar"]


def test_a_strange_table_is_said_to_be(notices):
    assert "more columns" in ndse.recommend(table(plane, rows=40, columns=2500), tries=0).attrs["unfamiliar"]
    assert "unlike any" in notices.text


def test_a_learner_that_fails_is_ranked_last(trained, notices):
    with_too_many = {"mine": KNeighborsClassifier(5000)}
    found = ndse.recommend("wine", selector=trained[0], classifiers=with_too_many)
    assert list(found.index) == ["bayes", "mine"] and found.loc["mine"].isna().all()
    assert "n_neighbors" in found.attrs["failures"]["mine"] and "but the selector predicts" in notices.text


def test_own_learners_are_tried_only_when_they_are_given(trained, own, notices):
    assert not ndse.recommend("wine", selector=trained[1]).attrs["tried"] and "Give mine again" in notices.text
    again = ndse.recommend("wine", selector=trained[1], classifiers={"mine": own["mine"]})
    assert again.equals(ndse.recommend("wine", selector=trained[0])) and set(again.attrs["tried"]) == set(own)


def test_levels_become_indicators_and_names_are_left_out():
    frame = pd.DataFrame({"name": list("abcdefgh"), "kind": [*"xxyyzz", None, None], "size": 1e200 * np.arange(8.0)})
    data = ndse.Dataset(
        np.column_stack([np.arange(8), [0, 0, 1, 1, 2, 2, 0, 0], frame["size"]]),
        np.arange(8) % 2,
        ndse.Schema(
            (ndse.Column("name", tuple("abcdefgh")), ndse.Column("kind", tuple("xyz")), ndse.Column("size")),
            "y",
            (0, 1),
        ),
        frame.isna().to_numpy(),
    )
    X = Encoder(data)(data).X
    assert X.shape == (8, 5) and X.std(axis=0) == pytest.approx(1) and ((X[:, :4] > 0).sum(axis=1) == 1).all()


@pytest.mark.parametrize(
    ("data", "options", "words"),
    [
        ("iris", {"tries": -1}, "0 or more"),
        ("iris", {"classifiers": "svm"}, "and not svm"),
        ("iris", {"scoring": "accuracy"}, "predicts roc_auc"),
        ("cars93", {"task": "regression"}, "Train one for regression"),
        ("iris", {"selector": 3}, "not int"),
        ((np.arange(6.0)[:, None], np.arange(6) % 2), {}, "takes 8 rows"),
    ],
)
def test_bad_input_is_refused(data, options, words):
    with pytest.raises(ndse.InputError, match=words):
        ndse.recommend(data, **options)
