import pytest

from ndse.report.study import classifier_table
from ndse.report.verdicts import verdicts


def dataset(name, kind, target=None, **scores):
    failures = {learner: "failed" for learner in "abc" if learner not in scores}
    best = max(scores, key=scores.get)
    return {"name": name, "kind": kind, "target": target, "best": best, "auroc": scores, "failures": failures}


def test_learners_are_compared_on_the_same_datasets():
    datasets = [
        dataset("x", "real", a=0.9, b=0.8, c=0.5),
        dataset("y", "real", a=0.7, b=0.6),
        dataset("z", "real", a=0.2),
        dataset("x", "synthetic", "x", a=0.8, b=0.7),
        dataset("y", "synthetic", "y", a=0.6, b=0.5),
        dataset("z", "synthetic", "z", a=0.9, b=1.0),
    ]
    headings, rows = classifier_table({"classifiers": dict.fromkeys("abc"), "datasets": datasets})
    assert headings == ["classifier", "AUROC on 3 synthetic", "wins", "AUROC on 2 real", "wins", "twin gap", "failed"]
    assert rows == [
        ["a", "0.767", "2", "0.800", "2", "0.100", "0"],
        ["b", "0.733", "1", "0.700", "0", "0.100", "1"],
        ["c", "", "0", "", "0", "", "5"],
    ]


def summary(regret):
    """The synthetic datasets lower the error by 27%, and the single best has a regret of 0.02."""

    def row(model, regret, width):
        figures = {"error_change": (-0.27, 0.05), "regret_less_single_best": (regret - 0.02, width)}
        ends = {"": 0, "_low": -1, "_high": 1}
        intervals = {
            name + end: mean + side * half for name, (mean, half) in figures.items() for end, side in ends.items()
        }
        return {"train": 20, "model": model, "synthetic": 40 * ("+" in model), "regret": regret, **intervals}

    rows = [row("single best", 0.02, 0), row("real", 0.025, 0.01), row("real + synthetic", regret, 0.01)]
    return {"datasets": [], "compared": ["a", "b"], "summary": rows}


@pytest.mark.parametrize(
    ("regret", "claim"),
    [
        (0.03, "no selector clearly beats"),
        (0.015, "no selector clearly beats"),
        (0.005, "on real + synthetic data gives"),
    ],
)
def test_the_headline_is_regret_against_the_single_best(regret, claim):
    ((headline, error),) = verdicts(summary(regret))
    assert claim in headline and "single best classifier (regret 0.020)" in headline and "%" not in headline
    assert f"real + synthetic {regret - 0.02:+.3f}" in headline and "error by 27.0%" in error


def test_a_stored_study_without_that_interval_claims_nothing():
    study = summary(0.005)
    study["summary"] = [{key: value for key, value in row.items() if "less" not in key} for row in study["summary"]]
    headline = verdicts(study)[0][0]
    assert "real + synthetic 0.005" in headline and "beats" not in headline
