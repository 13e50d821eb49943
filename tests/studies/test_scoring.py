import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_friedman1
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import PredefinedSplit, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

import ndse
from ndse.execution.executor import start_workers
from ndse.learners import regressors
from ndse.learners.classifiers import PRESETS, make_classifier
from ndse.learners.cross_validation import cross_validated_score
from ndse.learners.folds import assign_folds
from ndse.learners.portfolio import portfolio_of
from ndse.learners.reference import reference_table
from ndse.studies.scoring import Scorer, Scores


@pytest.mark.parametrize(
    ("name", "classifier", "measure"), [("labor", "rbf", "roc_auc"), ("iris", "tree", "roc_auc_ovr")]
)
def test_a_score_is_scikit_learns(name, classifier, measure):
    data, estimator = ndse.load(name), make_classifier(classifier)
    folds = assign_folds(data)
    expected = cross_val_score(estimator, *data, cv=PredefinedSplit(folds), scoring=measure).mean()
    assert cross_validated_score(estimator, data, folds) == pytest.approx(expected)


@pytest.mark.parametrize("name", regressors.PRESETS)
def test_a_regressors_score_is_scikit_learns_r2_in_any_units(name):
    X, y = make_friedman1(100, 5, noise=0.5, random_state=0)
    data, estimator = ndse.Dataset(X, y * 1e4, task="regression"), regressors.make_regressor(name)
    folds = assign_folds(data)
    expected = cross_val_score(estimator, *data, cv=PredefinedSplit(folds), scoring="r2").mean()
    assert cross_validated_score(estimator, data, folds) == pytest.approx(expected) and expected > 0.2


def test_every_regression_fold_spans_the_labels_range():
    data = ndse.Dataset(np.arange(200.0)[:, None], np.arange(200.0) ** 2, task="regression")
    assert (np.sort(assign_folds(data).reshape(10, 20)) == np.repeat(np.arange(5), 4)).all()


def test_one_hot_lets_a_linear_learner_see_levels_in_any_order(tmp_path):
    rng = np.random.default_rng(0)
    colour = rng.choice(["blue", "green", "red"], 150)
    size = np.where(rng.random(150) < 0.1, np.nan, rng.random(150))
    data = ndse.load(pd.DataFrame({"colour": colour, "size": size, "class": colour == "green"}))
    codes, indicators = Scores(), Scores()
    with start_workers(1, None) as workers:
        for scores in (codes, indicators):
            scorer = Scorer(portfolio_of("logistic"), tmp_path, workers, one_hot=scores is indicators)
            scorer.score([(data, assign_folds(data), scores)])
    assert codes.values["logistic"] < 0.7 and indicators.values["logistic"] == 1


def test_a_class_that_a_fold_has_not_trained_on_is_only_one_of_the_rest():
    X, y = ndse.load("iris")
    y, folds = np.where(np.arange(150) == 70, 0, y + 1), np.arange(150) % 2
    fits = [make_classifier("lda").fit(X[folds != fold], y[folds != fold]) for fold in (0, 1)]
    expected = [
        roc_auc_score(y[folds == fold] == code, fit.predict_proba(X[folds == fold])[:, code - 4])
        for fold, fit in enumerate(fits)
        for code in (1, 2, 3)
    ]
    assert cross_validated_score(make_classifier("lda"), ndse.Dataset(X, y), folds) == pytest.approx(np.mean(expected))


def test_repeated_rows_do_not_inflate_a_real_datasets_score():
    rng = np.random.default_rng(0)
    noise = ndse.Dataset(np.tile(rng.normal(size=(100, 3)), (3, 1)), np.tile(np.arange(100) % 2, 3))
    nearest = KNeighborsClassifier(1)
    assert cross_validated_score(nearest, noise, np.arange(300) // 60) > 0.95
    assert cross_validated_score(nearest, noise, assign_folds(noise)) < 0.65


def test_the_bundled_scores_are_what_a_study_measures():
    labor = ndse.load("labor")
    for one in portfolio_of(list(PRESETS)):
        # Another version of scikit-learn may draw other trees.
        limit = 0.05 if one.name in ("tree", "forest", "boosting") else 1e-6
        found = cross_validated_score(one.estimator, labor, assign_folds(labor))
        assert reference_table()[f"algo_{one.preset}"]["4"] == pytest.approx(found, abs=limit), one.name


def fingerprint(choice):
    return portfolio_of([choice])[0].fingerprint


def test_a_fingerprint_follows_parameters_closures_and_code_without_a_file():
    def weighted(power):
        return KNeighborsClassifier(weights=lambda distances: distances**power)

    def defined(body):
        space = {"__name__": "notebook", "SVC": SVC}
        exec(f"def prepared(X): return {body}\nclass Mine(SVC):\n def fit(self, X, y): prepared(X)", space)
        return space["Mine"]()

    for make, first, second in [(lambda C: SVC(C=C), 1, 2), (weighted, -1, -2), (defined, "X + 1", "X - 1")]:
        assert fingerprint(make(first)) == fingerprint(make(first)) != fingerprint(make(second))


@pytest.mark.parametrize("choice", ["'own_model:Model'", "Inline()"])
def test_a_fingerprint_holds_in_a_new_process_and_follows_the_files_that_a_classifier_uses(choice, tmp_path):
    model = "import own_depth\nfrom sklearn.svm import SVC\nclass Model(SVC):\n def fit(self, X, y): own_depth.DEPTH\n"
    (tmp_path / "own_model.py").write_text(model)
    script = model.replace("Model", "Inline") + "from ndse.learners.portfolio import portfolio_of\n"
    script += f"print([one.fingerprint for one in portfolio_of([{choice}, 'knn'])])"
    found = []
    for depth in (1, 1, 20):
        (tmp_path / "own_depth.py").write_text(f"DEPTH = {depth}")
        found.append(subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path).split())
    assert found[0] == found[1] and found[2][0] != found[0][0] and found[2][1] == found[0][1]


def test_a_fingerprint_follows_the_librarys_version(monkeypatch):
    before = fingerprint("knn")
    monkeypatch.setattr("sklearn.__version__", "99")
    assert fingerprint("knn") != before


def test_classifiers_are_named_as_written():
    names = [one.name for one in portfolio_of(["nb, wide=sklearn.svm:SVC", "sklearn.svm.LinearSVC", SVC()])]
    assert names == ["nb", "wide", "LinearSVC", "SVC"]
