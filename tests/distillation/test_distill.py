import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score
from sklearn.naive_bayes import GaussianNB

import ndse


def frame(rows=200):
    rng = np.random.default_rng(0)
    y = np.arange(rows) % 2
    return pd.DataFrame({"a": rng.normal(y), "b": rng.normal(0, 1 + y), "class": y})


def test_the_reported_figures_are_those_of_plain_sklearn_on_the_rows():
    real = frame()
    result = ndse.distill(real, budget=500)
    summary = result.record["summary"]
    shares = GaussianNB().fit(result.X, result.y).predict_proba(real[["a", "b"]].to_numpy())[:, 1]
    held_out = real.index.isin(summary["details"]["held_out_rows"])
    assert held_out.sum() == summary["held_out_rows"] == 50
    assert 1 - result.error == pytest.approx(roc_auc_score(real["class"][~held_out], shares[~held_out]))
    figures = summary["held_out_auroc"]
    assert figures["evolved_rows"] == pytest.approx(roc_auc_score(real["class"][held_out], shares[held_out]))
    whole = GaussianNB().fit(real[["a", "b"]][~held_out], real["class"][~held_out])
    expected = roc_auc_score(real["class"][held_out], whole.predict_proba(real[["a", "b"]][held_out])[:, 1])
    assert figures["all_rows"] == pytest.approx(expected)
    assert 0.5 < figures["random_rows"] < figures["kmeans_centres"]


@pytest.mark.parametrize("start", ["uniform", "real"])
def test_held_out_rows_cannot_change_the_search(start):
    real = frame()
    first = ndse.distill(real, budget=200, start=start)
    real.loc[first.record["summary"]["details"]["held_out_rows"], ["a", "b"]] *= -1000
    second = ndse.distill(real, budget=200, start=start)
    assert np.array_equal(first.X, second.X) and first.error == second.error
    assert first.record["summary"]["held_out_auroc"] != second.record["summary"]["held_out_auroc"]


def test_rows_keep_the_users_columns_units_and_levels():
    real = frame().assign(a=lambda f: f.a * 1e-12, flat=7, grade=pd.Categorical(np.arange(200) % 3 * 5))
    result = ndse.distill(real, budget=100, holdout=0)
    rows = result.to_frame()
    assert list(rows) == ["a", "b", "flat", "grade", "class"] and set(rows.flat) == {7}
    assert rows.a.between(real.a.min(), real.a.max()).all() and set(rows.grade) <= {"0", "5", "10"}
    assert "held_out_auroc" not in result.record["summary"]


def test_evolution_beats_random_search():
    evolved, drawn = (ndse.distill("ionosphere", optimizer=name, budget=1000) for name in ("de", "random"))
    assert evolved.error < drawn.error / 1.5


def test_losing_to_kmeans_is_said(caplog):
    ndse.distill("wine", budget=1)
    assert "k-means centres train better" in caplog.text


def test_values_whose_range_overflows_are_refused():
    with pytest.raises(ndse.InputError, match="larger unit"):
        ndse.distill(frame().assign(a=lambda real: np.sign(real.a) * 1e308))


def test_a_search_goes_on_from_its_saved_rows(tmp_path):
    first = ndse.distill("labor", budget=200, out=tmp_path)
    assert ndse.distill("labor", budget=1, init=tmp_path / "dataset.csv").error == first.error


@pytest.mark.parametrize("classifier", ["nb", "svm", "tree", "knn", "lda"])
def test_a_class_with_a_single_real_row(classifier, tmp_path):
    real = frame(30)
    real.loc[0, "class"] = 2
    result = ndse.distill(real, classifier=classifier, budget=20, out=tmp_path)
    assert set(result.y) == {0, 1, 2}
    assert 0 <= result.record["summary"]["held_out_auroc"]["evolved_rows"] <= 1
