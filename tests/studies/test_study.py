import json
import pickle
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyRegressor
from sklearn.naive_bayes import GaussianNB

import ndse
from ndse.datasets import bundled
from ndse.execution import executor as workers
from ndse.report.suite import render_suite
from ndse.store.manifest import read_study
from ndse.studies import scoring

QUICK = {"classifiers": "nb,lda", "splits": 3}
FIXTURES = Path(__file__).parents[1] / "fixtures"


class Fussy(GaussianNB):
    def fit(self, X, y):
        if X.shape[1] == 3:
            raise ValueError("<b>three</b> columns")
        return super().fit(X, y)


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("[!.]*") if path.is_file()}


def metadata(folder):
    return pd.read_csv(folder / "metadata.csv", index_col="instances")


def test_the_tables_agree_with_the_files_and_with_each_other(studied):
    made = studied.scores.query("kind == 'synthetic'").set_index("instances").filter(like="algo_")
    pd.testing.assert_frame_equal(metadata(studied.path).filter(like="algo_"), made)
    twin = ndse.load_suite(studied.path)["oak"]
    assert made["algo_nb"]["oak"] == scoring.cross_validated_score(GaussianNB(), twin.dataset, twin.folds)
    assert len(studied.twins) == 24 and len(pd.read_csv(studied.path / "study" / "scores.csv")) == 24

    predictions = pd.read_csv(studied.path / "study" / "predictions.csv")
    for row in pd.read_csv(studied.path / "study" / "summary.csv").itertuples():
        own = predictions[predictions["model"] == row.model]
        assert row.error == pytest.approx((own["predicted"] - own["actual"]).abs().mean())
        best, picked = own.groupby("instances")["actual"].max(), own[own["picked"]]["actual"]
        assert row.regret == pytest.approx(best.mean() - picked.mean())
        assert row.error_low < row.error < row.error_high


def test_the_report_shows_every_win_and_every_twin(studied):
    sections = (studied.path / "report.html").read_text(encoding="utf-8").split('<section id="')[1:]
    helps, wins, twins = (section.partition("</section>")[0] for section in sections)
    assert "With 8 real datasets, adding 8 synthetic ones" in helps
    assert wins.count("<circle") == studied.scores["best"].isin(["nb", "lda"]).sum() > 0
    assert twins.count("<circle") == 24


def test_an_interrupted_study_resumes_to_the_same_bytes_and_refuses_a_second(folder, studied, scored):
    def interrupt(done, total):
        if done == 20:
            for second in (lambda: ndse.study(folder), lambda: ndse.suite("iris", out=folder, force=True)):
                with pytest.raises(ndse.InputError, match="Another process"):
                    second()
            raise KeyboardInterrupt

    shutil.rmtree(folder / "study")
    with pytest.raises(KeyboardInterrupt):
        ndse.study(folder, progress=interrupt, **QUICK)
    ndse.study(folder, **QUICK)
    assert len(scored) == 48 and contents(folder) == contents(studied.path)


def test_only_a_damaged_score_or_a_changed_classifier_is_scored_again(folder, scored):
    next((folder / "study" / "cache").iterdir()).write_text("[1")
    ndse.study(folder, classifiers={"nb": GaussianNB(), "renamed": "lda"}, splits=0)
    assert len(scored) == 2
    before = metadata(folder)
    ndse.study(folder, classifiers={"nb": GaussianNB(var_smoothing=100)}, splits=0)
    after = metadata(folder)
    assert len(scored) == 26 and not after["algo_nb"].equals(before["algo_nb"])
    assert after.drop(columns="algo_nb").equals(before.drop(columns="algo_nb"))


def test_a_failure_costs_only_its_own_cell(folder, studied, caplog):
    found = ndse.study(folder, classifiers=["nb", "lda", Fussy()], splits=3)
    table = metadata(folder)
    assert table["algo_Fussy"].isna().equals(table["feature_nr_attr"] == 3) and table["algo_nb"].notna().all()
    assert "Fussy failed on ash and 7 more" in caplog.text
    assert "ValueError: &lt;b&gt;three" in (folder / "report.html").read_text(encoding="utf-8")
    assert found.record["compared"] == ["nb", "lda"] and found.summary.equals(studied.summary)


def test_resuming_the_suite_keeps_the_study_and_replacing_it_does_not(folder, real, studied):
    metadata(folder).assign(remark="mine, kept").to_csv(folder / "metadata.csv")
    (folder / "datasets" / "oak.csv").unlink()
    ndse.suite(real, method="vect", budget=2, out=folder)
    assert metadata(folder).equals(metadata(studied.path).assign(remark="mine, kept"))
    assert (folder / "report.html").read_bytes() == (studied.path / "report.html").read_bytes()

    ndse.suite(real / "oak.csv", method="vect", budget=2, out=folder, force=True)
    assert "algo_nb" not in metadata(folder) and [one.name for one in (folder / "study").iterdir()] == ["cache"]


def test_a_suite_that_has_grown_keeps_its_scores_and_calls_its_study_stale(real, tmp_path):
    def make():
        return ndse.suite([real / "oak.csv", tmp_path / "late.csv"], method="vect", budget=2, out=tmp_path / "out")

    ndse.study(make(), classifiers="nb")
    shutil.copy(real / "elm.csv", tmp_path / "late.csv")
    assert metadata(make().path)["algo_nb"].notna().tolist() == [True, False]
    assert "changed since its study" in (tmp_path / "out" / "report.html").read_text(encoding="utf-8")


def test_real_rows_are_found_from_elsewhere_or_given_again(table, tmp_path, monkeypatch, caplog):
    monkeypatch.chdir(tmp_path)
    table(1).to_csv("one.csv", index=False)
    ndse.suite(["one.csv", table(2)], per_target=2, max_rows=30, method="vect", budget=2, out="runs/twins")
    monkeypatch.chdir("runs")
    assert set(ndse.study("twins", classifiers="nb").twins["instances"]) == {"one_1", "one_2"}
    assert "data lacks its rows. It was a table in memory." in caplog.text

    table(3).to_csv(tmp_path / "one.csv", index=False)
    found = ndse.study("twins", classifiers="nb", real=table(2))
    assert set(found.twins["instances"]) == {"data_1", "data_2"} and "one.csv is missing, or has changed" in caplog.text
    assert found.summary.empty and "this study has 1" in found.record["no_meta_model"]


def test_reference_vectors_have_bundled_scores_and_the_rows_that_are_bundled(tmp_path, monkeypatch):
    ndse.suite("4,52", method="vect", budget=2, out=tmp_path)
    found = ndse.study(tmp_path, classifiers="nb", real="corpus", train=10, splits=2)
    assert found.summary["tested"].tolist() == [298] * 3 and len(found.twins) == 2

    small = [one for one in bundled.catalogue() if one.rows < 60]
    monkeypatch.setattr(bundled, "catalogue", lambda task: small)
    own = ndse.study(tmp_path, classifiers=GaussianNB()).twins
    assert own["target"].tolist() == ["4"] and own["real"][0] == pytest.approx(found.twins["real"][0])


def test_scores_may_travel_and_come_back_in_any_order(folder, studied, monkeypatch):
    def last_first(self):
        task = pickle.loads(pickle.dumps(self._waiting.pop()))
        return task.name, workers.perform(task)

    monkeypatch.setattr(workers._Here, "capacity", 5)
    monkeypatch.setattr(workers._Here, "collect", last_first)
    shutil.rmtree(folder / "study")
    ndse.study(folder, **QUICK)
    assert contents(folder) == contents(studied.path)


def test_a_stored_study_keeps_opening_and_its_cache_is_reused(tmp_path, scored, monkeypatch):
    monkeypatch.setattr("sklearn.__version__", "1.9.1")
    folder = shutil.copytree(FIXTURES / "suite-format-1", tmp_path / "suite")
    shutil.copytree(FIXTURES / "study-format-1", folder / "study")
    stored = read_study(folder)
    assert "Where each classifier wins" in render_suite(ndse.load_suite(folder).manifest, stored)
    assert ndse.study(folder, classifiers="nb,lda").record["datasets"][0]["auroc"] == pytest.approx(
        stored["datasets"][0]["auroc"]
    )
    assert contents(folder / "study" / "cache").keys() == contents(FIXTURES / "study-format-1" / "cache").keys()
    assert not scored


def test_twins_with_nominal_columns_and_gaps_are_encoded_as_their_real_tables(tmp_path):
    rng = np.random.default_rng(0)
    code = rng.choice(["1", "2", "3"], 90)
    size = np.where(rng.random(90) < 0.2, np.nan, rng.random(90))
    frame = pd.DataFrame({"code": pd.Categorical(code), "size": size, "class": code == "2"})
    frame.to_parquet(tmp_path / "coded.parquet")
    suite = ndse.suite(tmp_path / "coded.parquet", method="model", budget=2, out=tmp_path / "twins")
    found = ndse.study(suite, classifiers="logistic")
    assert suite[0].dataset.gaps.any() and found.record["one_hot"]
    assert found.twins["real"][0] == 1 and found.twins["twin"][0] > 0.9


def test_a_real_dataset_with_an_undefined_feature_is_still_tested(tmp_path):
    ndse.suite("4,52", features="nr_inst,nr_attr,n2.mean", method="vect", budget=2, out=tmp_path)
    found = ndse.study(tmp_path, classifiers="nb", real="corpus", train=10, splits=2)
    assert found.scores["feature_n2.mean"].isna().sum() == 17
    assert found.summary["tested"].tolist() == [298] * 3 and found.predictions["predicted"].notna().all()


def test_twins_are_studied_beside_the_reference_datasets(tmp_path):
    suite = ndse.suite("labor,iris", method="model", budget=2, out=tmp_path)
    found = ndse.study(suite, classifiers="nb", real="corpus", train=10, splits=2)
    assert found.scores["feature_cv_auroc_forest"].notna().sum() > 298
    assert found.predictions["predicted"].notna().all()


def test_the_users_tables_keep_their_names_beside_bundled_ones(tmp_path, table):
    stream = ndse.stream(like="iris,4", where={"nr_inst": 40, "nr_attr": 3}, count=2, out=tmp_path / "stream")
    table(1).to_csv(tmp_path / "iris.csv", index=False)
    ndse.load("labor").to_frame().to_csv(tmp_path / "wages.csv", index=False)
    found = ndse.study(stream, classifiers="nb", real=[tmp_path / "iris.csv", tmp_path / "wages.csv"], splits=0)
    rows = found.scores.query("kind == 'real'").set_index("instances")["feature_nr_inst"]
    assert rows.to_dict() == {"iris": 41, "iris-bundled": 150, "wages": 57}
    assert "twin" not in (stream.path / "report.html").read_text(encoding="utf-8").partition("<body>")[2].lower()


def test_instance_space_analysis_finds_no_learner_good_that_is_worse_than_the_mean(tmp_path):
    ndse.stream(task="regression", where={"nr_inst": 40, "nr_attr": 3}, count=2, out=tmp_path)
    bad = {
        "high": DummyRegressor(strategy="quantile", quantile=1),
        "low": DummyRegressor(strategy="quantile", quantile=0),
    }
    found = ndse.study(tmp_path, regressors=bad, splits=0)
    assert (found.scores.filter(like="algo_") < 0).all(axis=None)
    assert (metadata(tmp_path).filter(like="algo_") == 0).all(axis=None)


def test_the_options_have_what_matlab_needs_and_replace_only_incomplete_ones_of_ndse(folder):
    file = folder / "options.json"
    options = json.loads(complete := file.read_bytes())
    assert options.keys() == {
        "perf",
        "auto",
        "bound",
        "norm",
        "sifted",
        "pilot",
        "cloister",
        "pythia",
        "trace",
        "outputs",
    }
    assert options["perf"] == {"MaxPerf": True, "AbsPerf": False, "epsilon": 0.05, "betaThreshold": 0.55}
    stored = b'{\n "perf": {\n  "MaxPerf": true,\n  "AbsPerf": false,\n  "epsilon": 0.05\n }\n}\n'
    for before, after in [(stored, complete), (edited := stored.replace(b"0.05", b"0.1"), edited)]:
        file.write_bytes(before)
        ndse.study(folder, classifiers="nb", splits=0)
        assert file.read_bytes() == after
