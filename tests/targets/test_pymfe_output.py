import json
import warnings

import numpy as np
import pandas as pd
import pytest
from pymfe.mfe import MFE

import ndse
from ndse.execution.job import prepare
from ndse.targets.conventions import convention_of


def extracted(name, out_type=tuple, **options):
    frame = ndse.load(name).to_frame()
    frame = frame.fillna(frame.mode().iloc[0])
    with warnings.catch_warnings(action="ignore"):
        fitted = MFE(random_state=0, **options).fit(frame.iloc[:, :-1].to_numpy(), frame.iloc[:, -1].to_numpy())
        return fitted.extract(out_type=out_type)


@pytest.fixture(scope="module")
def vector():
    names, values = extracted("labor")
    return pd.Series(values, names, dtype=float)


def saved(table, path, **options):
    table.to_csv(path, **options)
    return path


FORMS = {
    "pair": lambda vector, path: (list(vector.index), list(vector)),
    "arrays": lambda vector, path: (vector.index.to_numpy(), vector.to_numpy()),
    "zipped": lambda vector, path: list(vector.items()),
    "dict": lambda vector, path: vector.to_dict(),
    "Series": lambda vector, path: vector,
    "row": lambda vector, path: vector.to_frame().T,
    "columns": lambda vector, path: vector.reset_index(),
    "CSV": lambda vector, path: saved(vector.to_frame().T, path, index=False),
    "CSV with an index": lambda vector, path: saved(vector.to_frame("labor").T, path),
    "CSV in capitals": lambda vector, path: saved(vector.rename(str.upper).to_frame().T, path, index=False),
    "European CSV": lambda vector, path: saved(vector.to_frame().T, path, index=False, sep=";", decimal=","),
    "saved Series": lambda vector, path: saved(vector, path),
}


@pytest.mark.parametrize("form", FORMS)
def test_pymfes_output_is_a_target_in_any_form(form, vector, tmp_path, notices):
    job = prepare(FORMS[form](vector, tmp_path / "target.csv"))
    assert job.target.values == vector.dropna().drop("nr_class").to_dict()
    assert (job.shape.class_counts, job.shape.columns) == ((37, 20), 16)
    assert convention_of(job.extractor) == "pymfe-default"
    assert "Undefined, and so left out of the target: can_cor.sd, sd_ratio." in notices.text


@pytest.mark.parametrize("out_type", [tuple, dict, pd.DataFrame])
@pytest.mark.parametrize("options", [{}, {"measure_time": "avg"}])
def test_every_out_type_gives_the_same_target(out_type, options):
    target = prepare(extracted("iris", out_type, groups=["general"], **options)).target
    assert (target.classes, target.values["inst_to_attr"], len(target.names)) == (3, 37.5, 10)


def test_measures_without_a_summary_get_the_default_ones():
    bare, summarised = (extracted("iris", features=["cor", "nr_attr"], **one) for one in ({"summary": None}, {}))
    assert prepare(bare).target.values == pytest.approx(prepare(summarised).target.values)


@pytest.mark.parametrize("group", ["statistical", "info-theory", "model-based", "relative", "clustering", "itemset"])
def test_the_output_of_one_group_is_a_target(group):
    names, values = extracted("iris", groups=[group])
    result = ndse.generate((names, values), budget=40 if group == "statistical" else 3, rows=60)
    assert set(result.achieved) == {name for name, value in zip(names, values, strict=True) if np.isfinite(value)}
    assert np.isfinite(result.error)


def test_a_dataset_with_pymfes_names_for_columns_stays_a_dataset(tmp_path):
    frame = pd.DataFrame({"c1": np.sin(range(40)), "t1": np.cos(range(40)), "n1": np.arange(40) % 2})
    assert prepare(saved(frame, tmp_path / "data.csv", index=False), label="n1").data.X.shape == (40, 2)
    assert prepare(pd.DataFrame({"kind": ["min", "max", "sd"] * 10, "class": [0, 1] * 15})).data.X.shape == (30, 1)


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ((["nr_inst", "cor.mean"], [100]), "2 names, but not as many values"),
        ((["nr_inst", "nr_inst"], [100, 200]), "names 'nr_inst' twice"),
        ((["nr_inst", "cor.maen"], [100, 0.2]), "did you mean 'cor.mean'"),
        ((["nr_inst", "cor.mean"], [100, "#DIV/0!"]), "cor.mean is '#DIV/0!'"),
        ((["cor.mean"], [np.nan]), "no finite value for cor.mean"),
    ],
)
def test_broken_output_is_refused(target, message):
    with pytest.raises(ndse.InputError, match=message):
        prepare(target)


def test_a_value_that_only_rounding_defines_is_left_out(notices):
    assert "roy_root" not in prepare({"roy_root": 4e15, "p_trace": 1.0}).target.names
    assert "Only rounding errors define roy_root" in notices.text


@pytest.mark.parametrize(
    ("target", "rows", "columns"),
    [
        ({"nr_cat": 3, "nr_num": 2}, 250, 5),
        ({"nr_cat": 15}, 250, 15),
        ({"nr_num": 4}, 250, 4),
        ({"nr_num": 3, "num_to_cat": 0.25}, 250, 15),
        ({"nr_cat": 6, "cat_to_num": 2}, 250, 9),
        ({"cat_to_num": 2}, 250, 12),
        ({"nr_attr": 7, "attr_to_inst": 0.05}, 140, 7),
        ({"nr_inst": 100, "inst_to_attr": 20}, 100, 5),
        ({"inst_to_attr": 100}, 200, 2),
        ({"nodes": 30, "nodes_per_inst": 0.1, "nodes_per_attr": 5}, 300, 6),
        ({"var_importance.mean": 0.125}, 250, 8),
        ({"sd_ratio": 1.2}, 250, 12),
    ],
)
def test_the_size_follows_from_a_partial_target(target, rows, columns):
    shape = prepare(target).shape
    assert (shape.rows, shape.columns) == (rows, columns)


@pytest.mark.parametrize(
    ("target", "classes"),
    [
        ({"freq_class.mean": 0.25, "freq_class.sd": 0.2}, 4),
        ({"freq_class.max": 0.4, "freq_class.min": 0.1}, 4),
        ({"class_ent": 1.5, "c1": 0.75}, 4),
        ({"c2": 0.5}, 2),
        ({"nr_disc": 4, "c2": 0.2}, 5),
        ({"nr_class": 6, "class_ent": 2.43, "freq_class.sd": 0.083}, 6),
    ],
)
def test_the_classes_follow_from_a_partial_target(target, classes):
    y = prepare(target).shape.labels()
    found = ndse.describe(np.random.default_rng(0).random((len(y), 5)), y, features=list(target))
    assert found["nr_class"] == classes
    assert found[list(target)].tolist() == pytest.approx(list(target.values()), abs=0.015)


def test_a_spread_over_pairs_of_classes_needs_three():
    assert prepare({"f1v.sd": 0.1}).target.classes == prepare({"can_cor.sd": 0.1}).target.classes == 3


@pytest.mark.parametrize("format", ["csv", "arff", "parquet"])
def test_nominal_columns_reach_the_frame_and_the_files(format, tmp_path, monkeypatch):
    monkeypatch.setattr("ndse.report.result.render_result", lambda *shown: "<p>report")
    target = {"nr_inst": 60, "nr_cat": 3, "nr_num": 2, "cor.mean": 0.2, "mean.mean": 4}
    result = ndse.generate(target, budget=30, out=tmp_path, format=format)
    assert result.to_frame().iloc[:, :-1].select_dtypes("category").shape[1] == 3
    described = ndse.describe(tmp_path / f"dataset.{format}", features="pymfe")
    assert described[list(target)].to_dict() == pytest.approx(result.achieved)
    assert result.achieved["nr_cat"] == 3
    assert json.loads((tmp_path / "result.json").read_text())["convention"] == "pymfe-default"
    verified = ndse.verify(tmp_path)
    assert verified.ok and set(verified.measured_by.values()) == {"pymfe"}


def test_a_target_without_nominal_columns_stays_all_numeric():
    result = ndse.generate({"nr_inst": 60, "nr_num": 3, "mean.mean": 4}, budget=10)
    assert result.record["convention"] == "all-numeric"
    assert result.to_frame().select_dtypes("category").empty
