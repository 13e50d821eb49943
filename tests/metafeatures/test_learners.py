import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import r2_score, roc_auc_score
from sklearn.model_selection import KFold, StratifiedKFold, cross_val_predict
from sklearn.multiclass import OneVsRestClassifier
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.preprocessing import scale
from sklearn.svm import SVC, SVR
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import ndse
from metafeatures.kernels.learners import distances, linear

CLASSIFIERS = (
    LogisticRegression(),
    KNeighborsClassifier(),
    OneVsRestClassifier(SVC()),
    DecisionTreeClassifier(random_state=0),
    RandomForestClassifier(60, random_state=0),
)
REGRESSORS = (
    Ridge(),
    KNeighborsRegressor(),
    SVR(),
    DecisionTreeRegressor(random_state=0),
    RandomForestRegressor(60, max_features=1 / 3, random_state=0),
)


def table(classes):
    """A label that is partly linear, on which the five learners score far apart. With no classes it is a number."""
    rng = np.random.RandomState(0)
    X = rng.standard_normal((600, 6))
    y = 1.5 * X[:, 0] + X[:, 1] * X[:, 2] + np.abs(X[:, 3]) + 0.5 * rng.standard_normal(len(X))
    return X, np.digitize(y, np.quantile(y, np.arange(1, classes) / classes)) if classes else y


def auroc(model, X, y):
    method = "predict_proba" if hasattr(model, "predict_proba") else "decision_function"
    scores = cross_val_predict(model, X, y, cv=StratifiedKFold(shuffle=True, random_state=0), method=method)
    if scores.ndim == 1:
        return roc_auc_score(y, scores)
    return np.mean([roc_auc_score(y == label, column) for label, column in enumerate(scores.T)])


def r2(model, X, y):
    return r2_score(y, cross_val_predict(model, X, y, cv=KFold(shuffle=True, random_state=0)))


# The folds are not the same, which moves a single tree's score most.
@pytest.mark.parametrize("classes", [2, 3])
def test_the_classifiers_score_as_scikit_learns(classes):
    X, y = table(classes)
    gaps = ndse.extractor("classifiers")(X, y) - [auroc(model, scale(X), y) for model in CLASSIFIERS]
    np.testing.assert_array_less(np.abs(gaps), [0.015, 0.015, 0.015, 0.04, 0.02])


def test_the_regressors_score_as_scikit_learns():
    X, y = table(0)
    gaps = ndse.extractor("regressors")(X, y) - [r2(model, scale(X), scale(y)) for model in REGRESSORS]
    np.testing.assert_array_less(np.abs(gaps), [0.015, 0.015, 0.015, 0.06, 0.02])


def test_ridge_finds_scikit_learns_coefficients():
    X, y = table(0)
    theirs = Ridge(30).fit(X, y)
    ours = linear.ridge(X.T, y, np.ones((1, len(y))), 30)[0, 0]
    np.testing.assert_allclose(ours, [*theirs.coef_, theirs.intercept_], atol=1e-6)


def test_logistic_regression_converges_on_scikit_learns_probabilities():
    X, y = table(3)
    fitted = linear.logistic(X.T, np.eye(3)[y].T, np.ones((1, len(y))), 1.0, steps=300)
    theirs = LogisticRegression(tol=1e-8).fit(X, y).predict_proba(X)
    np.testing.assert_allclose(linear.softmax(linear.outputs(fitted, X.T))[0].T, theirs, atol=1e-4)


@pytest.mark.parametrize(("machine", "slack"), [(SVC(kernel="precomputed"), 0.0), (SVR(kernel="precomputed"), 0.1)])
def test_the_support_vector_machine_comes_within_its_tolerance_of_scikit_learns(machine, slack):
    X, y = table(0)
    y = scale(y) if slack else np.where(y > 1, 1.0, -1.0)
    low, high = (np.full(len(y), -1.0), np.ones(len(y))) if slack else (np.minimum(y, 0), np.maximum(y, 0))
    similarity = distances.bell(distances.squared_distances(X @ X.T), 6.0)
    machine.fit(similarity, y)
    theirs = machine.predict(similarity) if slack else machine.decision_function(similarity)
    np.testing.assert_allclose(distances.support_vector_outputs(similarity, y, low, high, slack), theirs, atol=0.1)


# Between them: nominal columns, gaps, several classes, repeated folds, and more rows than are sampled.
PINNED = {
    ("diabetes", "classification"): [0.83057, 0.75301, 0.82033, 0.65199, 0.80738],
    ("labor", "classification"): [0.9902, 0.96858, 0.99595, 0.87145, 0.96824],
    ("vehicle", "classification"): [0.94244, 0.90374, 0.92594, 0.80444, 0.92764],
    ("satellite", "classification"): [0.97069, 0.97067, 0.9758, 0.88877, 0.98321],
    ("cars93", "regression"): [0.60764, 0.65977, 0.65289, 0.31221, 0.55801],
    ("diabetes-progression", "regression"): [0.48886, 0.37599, 0.46161, 0.0, 0.44537],
}


@pytest.mark.parametrize(("name", "task"), PINNED)
def test_the_values_never_change(name, task):
    data = ndse.load(name, task=task)
    extract = ndse.extractor("regressors" if task == "regression" else "classifiers")
    nominal = tuple(index for index, column in enumerate(data.full_schema.columns) if column.kind == "nominal")
    np.testing.assert_allclose(extract(*data, nominal=nominal, gaps=data.gaps), PINNED[name, task], atol=2e-4)
