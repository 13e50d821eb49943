import os
import re
import threading

import numpy as np
import pytest
from sklearn.metrics import f1_score, roc_auc_score
from sklearn.naive_bayes import GaussianNB

import ndse
from ndse.learners.holdout import Holdout, fresh_split
from ndse.models.prior import draw_model


class Troubled(GaussianNB):
    def __init__(self, trouble=None):
        super().__init__()
        self.trouble = trouble

    def fit(self, X, y):
        print("Fitting")
        if self.trouble == "raises":
            raise RuntimeError("no\nluck")
        if self.trouble == "crashes":
            os._exit(7)
        if self.trouble == "hangs":
            re.match(r"(a+)+b", "a" * 80)
        return super().fit(X, y)


@pytest.fixture(scope="module")
def split():
    rng = np.random.default_rng(0)
    return fresh_split(draw_model(ndse.Shape((60, 40), 4), rng), 100, rng, 300)


def test_scores_are_those_of_scikit_learn(split):
    fitted, (X, y) = GaussianNB().fit(*split.train), split.test
    own = Holdout({"nb": "nb"}, "classification")
    assert own(split).scores == pytest.approx([roc_auc_score(y, fitted.predict_proba(X)[:, 1])])
    assert Holdout({"nb": "nb"}, "classification", "f1")(split).scores == pytest.approx(f1_score(y, fitted.predict(X)))
    assert own.chance(split) == 0.5
    assert Holdout({"nb": "nb"}, "classification", "accuracy").chance(split) == pytest.approx(0.6)


def test_a_learner_in_trouble_costs_only_its_own_score(split):
    learners = {trouble: Troubled(trouble) for trouble in ("raises", "crashes", "hangs", "works")}
    attempts = Holdout(learners, "classification", timeout=3)(split)
    assert attempts.failures == {
        "raises": "RuntimeError: no luck",
        "crashes": "It crashed its process, with status 7.",
        "hangs": "It was stopped after 3 seconds.",
    }
    assert np.isnan(attempts.scores).tolist() == [True, True, True, False]


def test_a_scorer_that_cannot_be_pickled_still_scores(split):
    lock = threading.Lock()
    holdout = Holdout({"nb": "nb"}, "classification", lambda fitted, X, y: 0.25 + lock.locked())
    assert holdout(split).scores.tolist() == [0.25]
