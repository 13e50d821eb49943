import json
import logging
import random
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

import ndse
from ndse.datasets.overlap import copied_share, duplicate_share

SMALL = {"nr_inst": 60, "nr_attr": 3, "cor.mean": 0.4, "leaves": 8}


def test_the_judge_gives_the_saved_file_the_stated_error(shared, tmp_path):
    result = ndse.generate("vote", budget=600)
    folder = result.save(tmp_path / "out")
    command = [sys.executable, shared / "judge.py", folder / "dataset.csv", "--target", "vote"]
    judged = float(subprocess.run(command, capture_output=True, check=True).stdout)
    assert judged == pytest.approx(json.loads((folder / "result.json").read_text())["error"], abs=1e-6)
    assert judged < 1


def test_a_result_describes_its_own_dataset():
    result = ndse.generate("iris", budget=150)
    assert result.achieved == ndse.describe(result.to_frame()).drop("nr_class").to_dict()
    assert result.record["distance"] == pytest.approx(result.error)
    assert len(result.history) == result.evaluations == 150
    assert result.history[-1] == result.error
    assert (np.diff(result.history) <= 0).all()
    assert set(result.record["other_seed_errors"]) == {"1", "2", "3"}


def test_every_form_of_one_target_gives_the_same_dataset(tmp_path):
    dataset = ndse.load("iris")
    dataset.to_frame().to_csv(tmp_path / "flowers.csv", index=False)
    forms = (
        "iris",
        tmp_path / "flowers.csv",
        dataset.to_frame(),
        (dataset.X, dataset.y),
        ndse.describe("iris").to_dict(),
    )
    assert len({ndse.generate(form, budget=60).X.tobytes() for form in forms}) == 1


@pytest.mark.parametrize("method", ["guided", "ndse"])
def test_the_callers_generators_are_untouched(method):
    def states():
        return random.getstate(), np.random.get_state()[1].tolist(), np.random.get_state()[2]  # noqa: NPY002

    before = states()
    ndse.generate(SMALL, method=method, budget=100)
    assert states() == before


def test_several_datasets_differ_and_do_not_depend_on_the_jobs(tmp_path):
    alone = ndse.generate(SMALL, budget=80, count=3, out=tmp_path / "one")
    ndse.generate(SMALL, budget=80, count=3, jobs=2, out=tmp_path / "two")
    assert len({result.X.tobytes() for result in alone}) == 3
    assert alone[0].X.tobytes() == ndse.generate(SMALL, budget=80).X.tobytes()
    for name in "dataset.csv", "dataset-2.csv", "dataset-3.csv", "result.json":
        assert (tmp_path / "one" / name).read_bytes() == (tmp_path / "two" / name).read_bytes()


def test_an_earlier_result_is_replaced_only_by_force_and_then_wholly(tmp_path):
    ndse.generate(SMALL, budget=5, count=2, out=tmp_path)
    (tmp_path / "notes.txt").write_text("mine")
    result = ndse.generate(SMALL, budget=5)
    with pytest.raises(ndse.InputError, match="force=True"):
        result.save(tmp_path)
    result.save(tmp_path, force=True)
    assert {path.name for path in tmp_path.iterdir()} == {
        "dataset.csv",
        "result.json",
        "report.html",
        "notes.txt",
    }


@pytest.mark.parametrize("jobs", [1, -1])
def test_an_earlier_result_outlives_a_forced_run_that_fails(tmp_path, monkeypatch, jobs):
    # With one core, the parallel route starts no processes.
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    ndse.generate(SMALL, budget=3, out=tmp_path)
    earlier = (tmp_path / "dataset.csv").read_text()
    with pytest.raises(ndse.InputError, match="population_size"):
        ndse.generate(SMALL, optimizer="nsga2", population_size=-1, count=2, jobs=jobs, out=tmp_path, force=True)
    assert (tmp_path / "dataset.csv").read_text() == earlier


def test_a_suites_report_is_not_replaced_even_by_force(tmp_path):
    shutil.copytree(Path(__file__).parent.parent / "fixtures/suite-format-1", tmp_path / "suite")
    with pytest.raises(ndse.InputError, match="holds a suite"):
        ndse.generate(SMALL, budget=5, out=tmp_path / "suite", force=True)


def test_one_dropped_column_is_recorded_whole():
    assert ndse.generate("vote", drop="crime", budget=1).record["settings"]["drop"] == ["crime"]


@pytest.mark.parametrize(("name", "value"), [("time", "5"), ("class_weights", "0.3,0.7"), ("class_weights", 0.3)])
def test_a_setting_of_the_wrong_type_is_named(name, value):
    with pytest.raises(ndse.InputError, match=name):
        ndse.generate(SMALL, **{name: value})


def test_a_search_continues_from_a_result():
    first = ndse.generate("iris", budget=100)
    assert ndse.generate("iris", budget=20, init=first).history[0] == first.error


def test_misses_and_targets_far_outside_are_named(caplog):
    with caplog.at_level(logging.WARNING):
        result = ndse.generate({"nr_inst": 20, "nr_attr": 2, "kurtosis.mean": 500}, budget=1000)
    assert "far outside the reference datasets, in sigmas: kurtosis.mean +" in caplog.text
    assert "misses its target, in sigmas: kurtosis.mean -" in caplog.text
    assert result.record["stalled"]


def test_a_real_dataset_is_not_warned_of_as_an_outlandish_target(caplog):
    with caplog.at_level(logging.WARNING):
        result = ndse.generate("iris", budget=1)
    assert "class_ent" in result.record["outside_real"] and "far outside" not in caplog.text


def test_an_undefined_cost_is_never_a_result():
    with pytest.raises(ndse.NdseError, match="None of the 30 candidates"):
        ndse.generate(fitness=lambda dataset: float("nan"), budget=30)


def test_the_nearest_real_dataset_is_not_the_target():
    nearest = ndse.generate("56", budget=1).record["nearest_real"]
    assert nearest["name"] != "vote"
    assert nearest["error"] > 0.1


def test_repeated_and_copied_rows_are_counted():
    real = ndse.load("wine")
    fresh = np.random.default_rng(0).random((6, 11))
    made = ndse.Dataset(np.vstack([real.X[:3, :1:-1], real.X[:1, :1:-1], fresh]), np.arange(10) % 2)
    assert duplicate_share(made) == pytest.approx(0.1)
    assert copied_share(made, [real], None) == pytest.approx(0.4)
    assert copied_share(real, [], real) == 1


def test_the_default_run_needs_no_heavy_library():
    program = (
        "import sys, ndse; ndse.generate('vote', budget=50);"
        "sys.exit(', '.join({'pymfe', 'sklearn', 'openml', 'scipy.stats'} & set(sys.modules)) or 0)"
    )
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0


def test_arrays_go_in_and_come_out_as_in_scikit_learn():
    X, y = ndse.load("iris")
    assert ndse.describe(X, y).equals(ndse.describe((X, y)))
    made_X, made_y = ndse.generate(X, y, budget=5)
    assert (made_X == ndse.generate((X, y), budget=5).X).all() and made_y.shape == y.shape
    with pytest.raises(ndse.InputError, match="label='class'"):
        ndse.describe("iris", "class")


@pytest.mark.parametrize(
    ("theirs", "ours"), [("n_samples", "rows"), ("n_features", "columns"), ("random_state", "seed")]
)
def test_scikit_learns_words_lead_to_ours(theirs, ours):
    with pytest.raises(ndse.InputError, match=f"Did you mean '{ours}'"):
        ndse.generate(SMALL, **{theirs: 5})


def test_counts_that_stay_fixed_under_more_rows_are_named(caplog):
    ndse.generate("iris", rows=160, budget=1)
    ndse.generate({"nr_inst": 150, "cor.mean": 0.3}, rows=1500, budget=1)
    assert "easier" not in caplog.text
    ndse.generate("iris", rows=1500, weights={"nr_inst": 0}, budget=1)
    (warning,) = [record.message for record in caplog.records if "easier" in record.message]
    assert "leaves" in warning and "nr_inst" not in warning


def test_a_feature_that_is_never_defined_is_named_long_before_the_budget_ends():
    never = ndse.FeatureSpec("never", lambda context: float("nan"), sigmas=1.0)
    with pytest.raises(ndse.NdseError, match=r"None of the \d{1,3} candidates.* never had no value"):
        ndse.generate({"nr_inst": 30, "never": 1}, features=["nr_inst", never], budget=10**6)


def test_the_time_limit_counts_the_preparation_too():
    def slow(context):
        time.sleep(0.2 * (len(context.y) == 150))
        return 0.0

    feature = ndse.FeatureSpec("slow", slow, sigmas=1.0)
    result = ndse.generate("iris", features=[feature, "cor.mean"], rows=30, time=0.15)
    assert (result.record["status"], result.evaluations) == ("time limit", 1)
