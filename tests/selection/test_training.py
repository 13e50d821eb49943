import json
import shutil
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.naive_bayes import GaussianNB, MultinomialNB

import ndse
from ndse.analysis.meta_model import MetaModel
from ndse.learners.holdout import Holdout
from ndse.report.selector import verdicts


class Picky(GaussianNB):
    def fit(self, X, y):
        if len(y) % 5 == 1:
            raise ValueError("<b>odd</b> rows")
        return super().fit(X, y)


@pytest.fixture
def copy(trained, tmp_path):
    return shutil.copytree(trained[1], tmp_path / "copy")


@pytest.fixture
def fits(monkeypatch):
    """How often each learner is fitted."""
    counts, attempt = Counter(), Holdout.attempt
    monkeypatch.setattr(
        Holdout, "attempt", lambda self, name, *rest: counts.update([name]) or attempt(self, name, *rest)
    )
    return counts


def manifest(folder):
    return json.loads((folder / "manifest.json").read_bytes())


def test_the_folder_holds_the_selector_and_what_it_was_trained_on(trained):
    table = pd.read_csv(trained[1] / "training.csv")
    assert table["source"].value_counts().to_dict() == {"stream": 12, "iris": 2}
    assert table[["algo_bayes", "algo_mine"]].stack().between(0.2, 1).all()
    assert np.exp(table["feature_rows"][:12]).round().between(40, 90).all()
    assert ndse.verify(trained[1]).ok


def test_only_what_is_new_is_scored(copy, train, own, fits, tmp_path):
    train(copy, classifiers=own)
    assert not fits
    train(copy, classifiers=own, count=14)
    assert fits == {"bayes": 2, "mine": 2}
    fits.clear()
    train(copy, classifiers={**own, "tree": "tree"}, count=14)
    assert fits == {"tree": 14 + 2 * 6}
    train(tmp_path / "at once", classifiers={**own, "tree": "tree"}, count=14)
    assert (copy / "selector.json").read_bytes() == (tmp_path / "at once/selector.json").read_bytes()


def test_a_changed_learner_is_scored_again_and_no_score_is_lost(copy, train, own, fits):
    train(copy, classifiers={**own, "mine": GaussianNB(var_smoothing=1)}, count=10)
    assert set(fits) == {"mine"}
    fits.clear()
    train(copy, classifiers=own)
    assert not fits


def test_an_interrupted_run_resumes(trained, train, own, fits, tmp_path):
    def interrupt(done, total):
        if done == 5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(tmp_path, classifiers=own, progress=interrupt)
    with pytest.raises(ndse.InputError, match="has finished"):
        ndse.load_selector(tmp_path)
    train(tmp_path, classifiers=own)
    assert fits["mine"] == 12 + 2 * 6
    assert (tmp_path / "selector.json").read_bytes() == (trained[1] / "selector.json").read_bytes()


def test_a_cluster_gives_the_same_selector(trained, train, own, tmp_path):
    distributed = pytest.importorskip("distributed")
    loopback = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=2, processes=False, **loopback) as cluster:
        train(tmp_path, classifiers=own, scheduler=cluster.scheduler_address, timeout=60)
    assert (tmp_path / "selector.json").read_bytes() == (trained[1] / "selector.json").read_bytes()


def test_no_table_is_tested_by_a_model_that_has_seen_it(train, tmp_path, monkeypatch):
    seen, fit, forecast = {}, MetaModel.fit, MetaModel.forecast

    def watched_fit(examples):
        model = fit(examples)
        seen[model.points.tobytes()] = examples.features[~examples.is_synthetic]
        return model

    def watched_forecast(model, features):
        real = seen[model.points.tobytes()]
        tested.append((len(real), (real == features).all(axis=1).any()))
        return forecast(model, features)

    tested = []
    monkeypatch.setattr(MetaModel, "fit", watched_fit)
    monkeypatch.setattr(MetaModel, "forecast", watched_forecast)
    train(tmp_path, classifiers="nb,tree", real=["iris", "wine", ndse.load("iris")])
    assert tested == [(2, False)] * 4 and list(manifest(tmp_path)["assessment"]["tables"]) == ["iris", "wine"]


def test_the_report_says_when_one_learner_would_do(train, tmp_path):
    train(tmp_path, classifiers={"bayes": "nb", "blind": DummyClassifier()}, real="iris,wine,zoo,glass,labor")
    assert "The selector is no better than always using bayes." in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize(
    ("difference", "words"),
    [
        ([-0.02, -0.03, -0.01], "is better than always"),
        ([-0.02, -0.05, 0.01], "is not clearly better than always"),
        ([0.02, -0.01, 0.05], "is no better than always"),
        ([0.02, 0.01, 0.03], "is worse than always"),
    ],
)
def test_the_verdict_follows_the_interval(difference, words):
    way = {"less": {"single_best": difference, "cross_validation": [0, 0, 0]}}
    assert (
        words in verdicts({"ways": {"alone": way, "trying": way}, "tables": "abcde", "single_best": "a", "tries": 2})[0]
    )


def test_a_learner_that_sometimes_fails_is_reported(train, tmp_path, notices):
    train(tmp_path, classifiers={"tree": "tree", "picky": Picky()}, count=20)
    table = pd.read_csv(tmp_path / "training.csv").query("source == 'stream'")
    assert table["algo_picky"].isna().equals(np.exp(table["feature_rows"]).round() % 5 == 1)
    assert "picky failed on" in notices.text and manifest(tmp_path)["learners"][1]["failures"] > 0


def test_a_learner_that_always_fails_is_refused_early(train, tmp_path, fits):
    with pytest.raises(ndse.InputError, match=r"counts failed on the first 25 datasets: .*Negative values"):
        train(tmp_path, classifiers={"tree": "tree", "counts": MultinomialNB()}, count=500)
    assert fits["counts"] == 25


def test_an_error_is_given_in_the_labels_units(train, tmp_path):
    made = train(tmp_path, regressors="linear,tree", scoring="neg_mean_squared_error", real="cars93", count=30)
    X = np.random.default_rng(0).normal(size=(80, 4))
    small, large = (ndse.recommend((X[:, :3], unit * (X[:, 0] + X[:, 3] / 2)), selector=made) for unit in (1, 8))
    assert small.index[0] == "linear" and -0.6 < small.at["linear", "expected"] < -0.1
    pd.testing.assert_frame_equal(64 * small, large)


def test_a_scorer_of_ones_own_is_given_again(train, tmp_path, notices):
    def hits(fitted, X, y):
        return 100 * (fitted.predict(X) == y).mean()

    train(tmp_path, classifiers="nb,tree", scoring=hits)
    assert not ndse.recommend("wine", selector=tmp_path).attrs["tried"] and "scorer again" in notices.text
    found = ndse.recommend("wine", selector=tmp_path, scoring=hits)
    assert found.attrs["tried"]["nb"] > 90 and found["expected"].between(60, 110).all()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"classifiers": "nb"}, "two learners"),
        ({"classifiers": "nb,tree", "regressors": "tree,knn"}, "one task"),
        ({"count": 3}, "10 or more"),
        ({"count": 10**6}, "at most"),
        ({"scoring": "acuracy"}, "'accuracy'"),
        ({"real": "corpus"}, "needs rows"),
        ({"real": "contact-lenses"}, "large enough"),
        ({"seed": 1}, "seed was 0"),
    ],
)
def test_bad_input_is_refused(copy, train, options, words):
    with pytest.raises(ndse.InputError, match=words):
        train(copy, **options)
