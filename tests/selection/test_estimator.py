import numpy as np
import pytest
from sklearn.base import clone
from sklearn.utils.estimator_checks import parametrize_with_checks

import ndse


@parametrize_with_checks([ndse.RecommendedClassifier(tries=0)])
def test_the_common_checks(estimator, check):
    check(estimator)


def test_words_gaps_and_new_levels():
    frame = ndse.load("vote").to_frame().astype(object)
    X, y = frame.iloc[:, :-1], frame.iloc[:, -1]
    model = ndse.RecommendedClassifier(tries=2).fit(X[::2], y[::2])
    assert model.best_name_ == model.ranking_.index[0] and len(model.ranking_.attrs["tried"]) == 2
    assert model.score(X[1::2].assign(**{X.columns[0]: "new"}), y[1::2]) > 0.9


def test_it_wraps_any_selector(trained, own):
    (made, out), (X, y) = trained, ndse.load("wine")
    first = clone(ndse.RecommendedClassifier(made)).fit(X, y)
    assert np.array_equal(first.predict_proba(X), ndse.RecommendedClassifier(out, 4, own).fit(X, y).predict_proba(X))
    with pytest.raises(ndse.InputError, match="Give mine again"):
        ndse.RecommendedClassifier(out).fit(X, y)
