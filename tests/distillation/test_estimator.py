import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import check_dataframe_column_names_consistency, check_estimator

from ndse import InputError, InstanceOptimizationClassifier


def patients(rows=300):
    rng = np.random.default_rng(0)
    ill = rng.random(rows) < 0.25
    frame = pd.DataFrame(
        {
            "pulse": rng.normal(70 + 20 * ill, 10).round(),
            "ward": np.where(rng.random(rows) < 0.2 + 0.6 * ill, "mid", rng.choice(["east", "west"], rows)),
            "stage": pd.Categorical(rng.integers(1, 4, rows) * 10),
            "smokes": pd.array(rng.random(rows) < 0.5, "boolean"),
            "empty": np.nan,
        }
    )
    return frame.mask(rng.random(frame.shape) < 0.1), pd.Series(np.where(ill, "yes", "no"), name="ill")


@pytest.mark.parametrize("estimator", ["nb", "svm"])
def test_sklearns_checks(estimator):
    model = InstanceOptimizationClassifier(estimator, budget=500)
    assert len(check_estimator(model, on_skip=None)) > 40
    check_dataframe_column_names_consistency("InstanceOptimizationClassifier", model)


@pytest.mark.parametrize("estimator", ["nb", "svm", DecisionTreeClassifier()])
def test_frames_with_nominal_columns_and_gaps(estimator):
    X, y = patients()
    budget = 1000 if isinstance(estimator, str) else 100
    model = InstanceOptimizationClassifier(estimator, budget=budget, random_state=0).fit(X, y)
    rows = model.instances_
    assert list(rows) == [*X, "ill"] and len(rows) == 10 and not rows.isna().any(axis=None)
    assert set(rows.ward) <= {"east", "mid", "west"} and set(rows.stage) <= {10, 20, 30}
    assert set(rows.ill) == {"yes", "no"} and rows.pulse.between(X.pulse.min(), X.pulse.max()).all()
    assert 1 - model.cost_ == pytest.approx(roc_auc_score(y, model.predict_proba(X)[:, 1]))
    assert model.score(X, y) > 0.8
    assert np.array_equal(pickle.loads(pickle.dumps(model)).predict_proba(X), model.predict_proba(X))


def test_an_unseen_level_counts_for_no_class_and_category_order_for_nothing():
    X, y = patients()
    model = InstanceOptimizationClassifier(budget=500, random_state=0).fit(X, y)
    shares = {ward: model.predict_proba(X[:1].assign(ward=ward))[0, 1] for ward in ("east", "mid", "west", "new")}
    assert min(shares["east"], shares["west"]) < shares["new"] < shares["mid"]
    reordered = X.assign(stage=X.stage.cat.reorder_categories([30, 10, 20]))
    assert np.array_equal(model.predict_proba(reordered), model.predict_proba(X))


def test_the_rows_train_plain_sklearn_to_the_same_auroc():
    X, y = load_iris(return_X_y=True)
    X, y = X[50:, :2], y[50:]
    model = InstanceOptimizationClassifier(budget=500, random_state=0).fit(X, y)
    rows = model.instances_.to_numpy()
    shares = GaussianNB().fit(rows[:, :-1], rows[:, -1]).predict_proba(X)[:, 1]
    assert roc_auc_score(y, shares) == pytest.approx(1 - model.cost_, abs=1e-3)


def test_pipelines_and_grid_search():
    X, y = load_iris(return_X_y=True)
    pipeline = make_pipeline(StandardScaler(), InstanceOptimizationClassifier(budget=500, random_state=0))
    grid = {"estimator": ["nb", "svm"], "optimizer": ["de", "random"]}
    grid = {f"instanceoptimizationclassifier__{name}": values for name, values in grid.items()}
    search = GridSearchCV(pipeline, grid, cv=2, error_score="raise").fit(X, y)
    assert search.best_score_ > 0.9
    cost = search.best_estimator_[-1].cost_
    assert 1 - cost == pytest.approx(roc_auc_score(y, search.predict_proba(X), multi_class="ovr"))


def test_refusals():
    X, y = patients()
    with pytest.raises(InputError, match="Set n_instances to at least 2"):
        InstanceOptimizationClassifier(n_instances=1).fit(X, y)
    with pytest.raises(InputError, match="'pulse' holds an infinite value"):
        InstanceOptimizationClassifier().fit(X.assign(pulse=np.inf), y)
    with pytest.raises(InputError, match="gaps"):
        InstanceOptimizationClassifier().fit(X, y.mask(y.index == 3))
    with pytest.raises(InputError, match="'pulse' held no words in fit"):
        InstanceOptimizationClassifier(budget=20).fit(X, y).predict(X.assign(pulse="high"))
