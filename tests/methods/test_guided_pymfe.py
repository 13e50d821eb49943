import subprocess
import sys

import numpy as np
import pytest

import ndse
from ndse.execution.job import prepare


@pytest.mark.parametrize(
    "target",
    [
        {"g_mean.mean": 5.0},
        {"h_mean.max": 50.0},
        {"mean.mean": -50, "var.mean": 1e6, "skewness.sd": 2, "nr_norm": 3},
        {"mean.mean": 0.002, "sd.mean": 0.0005},
        {"max.max": 5000, "min.min": -20, "sd.median": 30},
        {"nr_cat": 4, "nr_num": 1, "nr_bin": 2, "attr_ent.mean": 1.8},
        {"cov.mean": 300, "cor.mean": 0.4},
        {"f1v.mean": 0.3},
        {"best_node.mean.relative": 7},
        {"linear_discr.mean": 0.9, "one_nn.mean": 0.7, "gravity": 12},
        {"reg_c1": 0.7, "mean.mean": 40, "nr_cat": 2},
    ],
    ids=",".join,
)
def test_a_partial_target_is_met(target):
    assert ndse.generate(target, rows=80, budget=400).achieved == pytest.approx(target, rel=0.1)


def test_most_of_a_whole_vector_is_met():
    result = ndse.generate("labor", features="pymfe", budget=500)
    wanted, found = np.array([(value, result.achieved[name]) for name, value in result.target.items()]).T
    assert np.mean(np.abs(found - wanted) <= np.abs(wanted) / 5 + 0.02) > 0.8
    assert result.to_frame().iloc[:, :-1].select_dtypes("category").shape[1] == 8


def test_columns_stay_within_the_limit_of_dummies(monkeypatch):
    for module in ("metafeatures.groups.pymfe.encoding", "ndse.guided.units.library"):
        monkeypatch.setattr(f"{module}.MOST_DUMMIES", 40)
    monkeypatch.setattr("ndse.guided.operators.units.MOST_DUMMIES", 40)
    result = ndse.generate({"nr_cat": 4, "nr_num": 0, "mean.mean": 0.01}, rows=80, budget=60)
    assert 25 < result.to_frame().iloc[:, :-1].nunique().sum() <= 43


def test_a_search_continues_from_a_table_with_nominal_columns():
    target = {"nr_cat": 2, "nr_num": 2, "cor.mean": 0.3, "sd.mean": 7}
    first = ndse.generate(target, rows=80, budget=40)
    assert ndse.generate(target, rows=80, budget=1, init=first).error == pytest.approx(first.error)


def test_a_feature_that_the_shape_leaves_undefined_is_named_early():
    with pytest.raises(ndse.NdseError, match=r"None of the \d{1,3} candidates .* var\.sd had no value"):
        ndse.generate({"var.sd": 3, "mean.mean": 1}, rows=30, columns=1)


def test_no_time_goes_on_sigmas(notices):
    prepare({"n4.mean": 0.2, "sil": 0.1, "cohesiveness.histogram.3": 0.1})
    assert "No sigma" not in notices.text
    assert ndse.generate({"sil": 0.1, "mean.mean": 3}, rows=40, time=0.2).record["status"] == "time limit"


def test_a_search_on_core_loads_none_of_this():
    code = "import sys, ndse; ndse.generate('vote', budget=60); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "metafeatures.kernels.tree" in loaded
    assert [name for name in loaded if "pymfe" in name.split(".") or ".units" in name] == []
