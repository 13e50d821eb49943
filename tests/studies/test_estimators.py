"""Users' own estimators are scored rightly, and the same each time."""

import numpy as np
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.ensemble import StackingClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, KFold, RepeatedKFold, ShuffleSplit
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import ndse
from ndse.learners.classifiers import make_classifier
from ndse.learners.cross_validation import CrossValidation, cross_validated_score
from ndse.learners.folds import assign_folds
from ndse.learners.portfolio import portfolio_of


def score(choice, data):
    return cross_validated_score(make_classifier(choice), data, assign_folds(data))


@pytest.mark.parametrize("name", ["iris", "glass"])
@pytest.mark.parametrize(
    "make",
    [
        lambda shape: SVC(decision_function_shape=shape),
        lambda shape: make_pipeline(StandardScaler(), SVC(decision_function_shape=shape)),
        lambda shape: GridSearchCV(make_pipeline(SVC()), [{"svc__decision_function_shape": (shape, "ovr")}], cv=2),
        lambda shape: StackingClassifier([("nb", GaussianNB())], SVC(decision_function_shape=shape), cv=2),
    ],
)
def test_an_svm_that_scores_pairs_of_classes_has_the_auroc_of_one_that_scores_classes(make, name):
    data, pairs = ndse.load(name), make("ovo")
    assert score(pairs, data) == score(make("ovr"), data) > (0.98 if name == "iris" else 0.5)
    assert repr(pairs) == repr(make("ovo"))


def test_the_columns_that_a_stack_learns_from_are_left_as_they_are():
    stack = make_classifier(StackingClassifier([("svm", SVC(decision_function_shape="ovo"))]))
    assert stack.get_params()["svm__decision_function_shape"] == "ovo" and score(stack, ndse.load("iris")) > 0.98


@pytest.mark.parametrize("splitter", [KFold(3, shuffle=True), ShuffleSplit(2), RepeatedKFold(n_splits=2, n_repeats=1)])
def test_nested_splitters_and_the_estimators_of_a_grid_are_seeded(splitter):
    grid = {"last": [DecisionTreeClassifier(max_features=1, max_depth=depth) for depth in (2, 3, 4, 5)]}
    search, data = (
        make_pipeline(GridSearchCV(Pipeline([("last", GaussianNB())]), grid, cv=splitter)),
        ndse.load("sonar"),
    )
    assert len({score(search, data) for _ in range(3)}) == 1
    assert splitter.random_state is None and grid["last"][0].random_state is None


def test_what_has_a_seed_or_needs_none_is_left_alone():
    frozen = FrozenEstimator(LogisticRegression().fit([[0], [1]], [0, 1]))
    stacks = [StackingClassifier([("old", frozen)], cv=cv) for cv in (KFold(shuffle=True, random_state=7), KFold())]
    assert [make_classifier(stack).cv.random_state for stack in stacks] == [7, None]
    assert frozen.estimator.random_state is None


class LikeXGBoost(GaussianNB):
    def fit(self, X, y):
        if not np.array_equal(np.unique(y), np.arange(y.max() + 1)):
            raise ValueError("The classes must be 0, 1, ...")
        return super().fit(X, y)


def test_the_classes_of_each_training_fold_are_numbered_without_a_hole():
    X, y = ndse.load("iris")
    data = ndse.Dataset(X, np.where(np.arange(150) == 70, 0, y + 1))
    assert score(LikeXGBoost(), data) == score("nb", data) > 0.95
    for scoring in (None, "accuracy", "balanced_accuracy"):
        found = CrossValidation([LikeXGBoost(), "nb"], data.task, scoring, fast=True)(data, [assign_folds(data)])
        assert found[:, 0] == pytest.approx(found[:, 1]) and found.min() > 0.6


@pytest.mark.parametrize(("mixin", "task"), [(ClassifierMixin, "classification"), (RegressorMixin, "regression")])
@pytest.mark.parametrize("first", [(BaseEstimator,), ()])
def test_bases_in_the_wrong_order_are_named(mixin, task, first):
    with pytest.raises(ndse.InputError, match=rf"class Mine\({mixin.__name__}, BaseEstimator\)"):
        portfolio_of(type("Mine", (*first, mixin), {})(), task)
