import shutil
import sys
from pathlib import Path

import pytest

OWN = """
from sklearn.naive_bayes import GaussianNB

class Broken(GaussianNB):
    def fit(self, X, y):
        raise RuntimeError("no luck")

def smooth():
    return GaussianNB(var_smoothing=1)
"""


@pytest.fixture(autouse=True)
def suite(tmp_path, monkeypatch):
    shutil.copytree(Path(__file__).parents[1] / "fixtures" / "suite-format-1", tmp_path / "s")
    (tmp_path / "own_classifiers.py").write_text(OWN)
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield
    sys.modules.pop("own_classifiers", None)


def test_own_classifiers_are_scored_and_the_suite_still_verifies(cli):
    ran = cli("study --classifiers nb,own_classifiers:smooth bad=own_classifiers.py:Broken s")
    assert ran.status == 0 and "bad failed on small_1 and 1 more. RuntimeError: no luck" in ran.err
    assert "A meta-model needs 10 unrelated real datasets" in ran.out
    assert Path("s/metadata.csv").read_text().splitlines()[0].endswith(",algo_nb,algo_smooth,algo_bad")
    assert cli("verify s").status == 0


def test_the_summary_fits_a_terminal(cli):
    ran = cli("study s --classifiers nb,lda --real corpus --train 10,20 --splits 2")
    assert (
        ran.status == 0
        and ran.out.count("the single best classifier") == 2
        and "With 20 real datasets, adding" in ran.out
    )
    assert max(len(line) for line in ran.out.splitlines() if not line.startswith("With")) <= 80


def test_a_study_without_any_score_fails(cli):
    ran = cli("study s --classifiers own_classifiers:Broken")
    assert (
        ran.status == 1 and "Every classifier failed" in ran.err and "algo_" not in Path("s/metadata.csv").read_text()
    )


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("missing", "has no manifest.json"),
        ("s --classifiers forrest", "Did you mean 'forest'"),
        ("s --classifiers nb,nb", "Two classifiers are named"),
        ("s --classifiers ,", "No classifier"),
        ("s --classifiers +1=nb", "cannot name"),
        ("s --classifiers own_classifiers:absent", "AttributeError"),
        ("s --classifiers own_classifiers.py", "does not say which"),
        ("s --classifiers sklearn.svm:SVR", "is not a classifier"),
        ("s --train many", "whole numbers"),
        ("s --train 2", "train"),
        ("s --splits 1", "One split"),
        ("s --label kind", "for the datasets of --real"),
        ("s --real absent.csv", "There is no file"),
        ("s --real s", "is a synthetic dataset"),
    ],
)
def test_bad_input_is_one_message(cli, line, cause):
    ran = cli(f"study {line}")
    assert (ran.status, ran.out, ran.err.count("\n")) == (2, "", 1) and cause in ran.err
    assert not Path("s/study").exists() and not Path("missing").exists()
