import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LinearRegression

import ndse
from ndse.methods.model import method


def indicators(table):
    return pd.get_dummies(table.iloc[:, :-1]).fillna(0)


def test_a_twin_has_the_real_names_kinds_levels_classes_and_gaps(patients, twin):
    table = twin.to_frame()
    assert table.dtypes.to_dict() == patients.dtypes.to_dict()
    assert table["outcome"].value_counts().to_dict() == patients["outcome"].value_counts().to_dict()
    assert (table.isna().mean() - patients.isna().mean()).abs().max() < 0.03
    assert table["dose"].dropna().round(2).equals(table["dose"].dropna())


def test_a_twin_keeps_dependence_and_copies_no_row(patients, twin):
    table = twin.sample(3000)
    assert (table["dose"].isna() == (table["ward"] == "day care")).mean() > 0.99
    assert table["age"].corr(table["dose"]) == pytest.approx(patients["age"].corr(patients["dose"]), abs=0.08)
    assert len(twin.to_frame().merge(patients)) == 0


def test_what_is_learnt_from_fresh_rows_holds_on_the_real_ones(patients, twin):
    fresh = twin.sample(1000, seed=3)
    forest = RandomForestClassifier(30, min_samples_leaf=3, random_state=0).fit(indicators(fresh), fresh["outcome"])
    assert forest.score(indicators(patients), patients["outcome"]) > 0.72


def test_the_result_states_the_errors_of_the_table_and_of_fresh_draws(twin):
    assert max(abs(twin.achieved[name] - wanted) for name, wanted in twin.target.items()) < 0.025
    assert twin.error < twin.record["fresh_error"] < 0.5


def test_the_seed_decides_the_twin_and_its_samples(patients, twin):
    first, again, other = (ndse.twin(patients, budget=4, seed=seed).to_frame() for seed in (1, 1, 2))
    assert first.equals(again) and not first.equals(other)
    assert twin.sample(50, seed=1).equals(twin.sample(50, seed=1))
    assert not twin.sample(50, seed=1).equals(twin.sample(50, seed=2))


@pytest.mark.parametrize("format", ["csv", "arff", "parquet"])
def test_each_format_verifies(twin, tmp_path, format, monkeypatch):
    monkeypatch.setattr("ndse.report.twin.view_twin", lambda *arguments: None)
    assert ndse.verify(twin.save(tmp_path, format=format)).ok


def test_more_rows_enlarge_the_sample_and_not_the_signal(patients, tmp_path):
    larger = ndse.twin(patients, rows=1500, budget=40, out=tmp_path)
    assert larger.dataset.class_counts.tolist() == [225, 525, 750]
    assert larger.record["measured_rows"] == 300 and ndse.verify(tmp_path).ok
    scores = [ndse.describe(table, features="cv_auroc_forest").iloc[0] for table in (patients, larger.to_frame())]
    assert scores[1] == pytest.approx(scores[0], abs=0.05)


def test_a_long_table_is_steered_on_a_sample(patients, monkeypatch):
    monkeypatch.setattr(method, "_MEASURED_ROWS", 100)
    sizes = set()
    result = ndse.twin(patients, budget=4, callbacks=[lambda search: sizes.add(len(search.best.dataset.y))])
    assert sizes == {100} and len(result.y) == 300


def test_class_weights_set_the_shares(patients):
    table = ndse.twin(patients, class_weights=[0.6, 0.2, 0.2], budget=4).to_frame()
    assert table["outcome"].value_counts().to_dict() == {"grave": 180, "ill": 60, "well": 60}


def test_a_regression_twin_keeps_its_label_and_how_well_it_is_predicted(patients):
    real = patients[["ward", "dose", "weight", "age"]]
    result = ndse.twin(real, task="regression")
    table = result.to_frame()
    assert table.dtypes.to_dict() == real.dtypes.to_dict() and result.sample(5).dtypes.equals(table.dtypes)
    assert table["age"].std() == pytest.approx(real["age"].std(), rel=0.05)
    fits = [LinearRegression().fit(indicators(t), t["age"]).score(indicators(t), t["age"]) for t in (real, table)]
    assert fits[1] == pytest.approx(fits[0], abs=0.08)


@pytest.mark.parametrize(
    "columns",
    [
        {"only": [0.5, 1.5, 2.5, 3.5]},
        {"flat": [1.0] * 8, "empty": [np.nan] * 8, "huge": np.arange(8) * 1e300, "tiny": np.arange(8) * 1e-200},
        {"name": list("abcdefghijkl"), "flag": [True, False, False] * 4, "once": [np.nan] * 11 + [2.5]},
    ],
)
def test_awkward_tables_have_twins_and_reports(columns, tmp_path):
    real = pd.DataFrame(columns)
    real["class"] = np.arange(len(real)) % 2
    table = ndse.twin(real, budget=12, min_count=1, out=tmp_path).to_frame()
    assert list(table) == list(real) and (table.isna().mean() - real.isna().mean()).abs().max() < 0.1
    assert np.isfinite(ndse.load_model(tmp_path).draw(50, np.random.default_rng(0)).X).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [({"columns": 3}, "drop="), ({"init": "iris"}, "init="), ({"method": "guided"}, "method="), ({"rows": 0}, "rows")],
)
def test_options_that_a_twin_cannot_follow_are_refused(patients, options, message):
    with pytest.raises(ndse.InputError, match=message):
        ndse.twin(patients, **options)


def test_the_report_sets_real_beside_twin(folder):
    page = (folder / "report.html").read_text()
    for words in ("no privacy guarantee", "random forest", "the columns", "the correlations", "the rows", "smoker"):
        assert words in page


def test_the_report_keeps_names_as_text(patients, tmp_path):
    ndse.twin(patients.rename(columns={"age": "<b>$x$", "outcome": "<i>"}), budget=2, out=tmp_path)
    page = (tmp_path / "report.html").read_text()
    assert "&lt;b&gt;$x$" in page and "<b>" not in page and "<i>" not in page
