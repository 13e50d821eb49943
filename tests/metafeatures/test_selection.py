import numpy as np
import pytest
from sklearn import discriminant_analysis, ensemble, kernel_ridge, linear_model, naive_bayes
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.preprocessing import scale

from metafeatures.groups import selection
from metafeatures.kernels.selection import gaussian, ridge
from metafeatures.kernels.selection.landmarkers import CLASSIFIERS, Table


def table(rows, columns, classes=2, signal=1.0):
    rng = np.random.default_rng(0)
    X = scale(rng.normal(size=(rows, columns)))
    values = signal * (X[:, 0] + X[:, -1] ** 2) + 0.5 * rng.normal(size=rows)
    return X, values.argsort().argsort() * classes // rows if classes else scale(values)


@pytest.mark.parametrize("columns", [4, 50])
def test_ridge_leaves_each_row_out(columns):
    X, y = table(30, columns, 0)
    expected = cross_val_predict(linear_model.Ridge(2, fit_intercept=False), X, y, cv=LeaveOneOut())
    assert ridge.left_out(ridge.components(X.T), y[None], 2)[0] == pytest.approx(expected)
    expected = cross_val_predict(kernel_ridge.KernelRidge(2), X, y, cv=LeaveOneOut())
    assert ridge.kernel_left_out(np.float32(X @ X.T), y[None], 2)[0] == pytest.approx(expected, abs=1e-3)


def test_the_gaussian_classifiers_are_scikit_learns():
    X, y = table(90, 4, 3)
    given = X.T, np.eye(3)[y].T, np.ones((1, 90))
    for ours, theirs in [
        (gaussian.naive_bayes(*given), naive_bayes.GaussianNB(var_smoothing=0.01)),
        (gaussian.discriminant(*given, 4), discriminant_analysis.LinearDiscriminantAnalysis("lsqr", 0.1)),
    ]:
        assert pytest.approx(theirs.fit(X, y).predict_proba(X)) == (np.exp(ours[0]) / np.exp(ours[0]).sum(axis=0)).T


@pytest.mark.parametrize(
    ("name", "relative"),
    [
        ("extra_trees", ensemble.ExtraTreesClassifier(30, min_samples_leaf=2, max_features=0.5, random_state=0)),
        ("stumps", ensemble.GradientBoostingClassifier(n_estimators=40, max_depth=1, learning_rate=0.3)),
        ("boosting", ensemble.GradientBoostingClassifier(n_estimators=30)),
    ],
)
def test_ensembles_score_like_their_relatives(name, relative):
    X, y = table(400, 6)
    ours, theirs = (
        CLASSIFIERS[name](Table(X.T.copy(), y, 2))[1],
        cross_val_predict(relative, X, y, method="predict_proba"),
    )
    assert roc_auc_score(y, ours) == pytest.approx(roc_auc_score(y, theirs[:, 1]), abs=0.025)


def test_no_landmarker_sees_the_label_that_it_predicts():
    X, y = table(500, 8, signal=0)
    noise = Table(X.T.copy(), y, 2)
    assert {name for name, one in CLASSIFIERS.items() if abs(roc_auc_score(y, one(noise)[1]) - 0.5) > 0.09} == set()


@pytest.mark.parametrize("shape", [(8, 1, 2), (9, 40, 3), (8, 2, 0), (60, 3, 0)])
def test_tiny_tables_have_every_feature(shape):
    (X, y), task = table(*shape), "classification" if shape[2] else "regression"
    for columns in (X, scale(X > 0)):
        values = selection.measure(columns, y, task)
        assert len(values) == len(selection.names(task)) and np.isfinite(values).all()
