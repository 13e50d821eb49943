import time

import pandas as pd
import pytest
from sklearn.naive_bayes import GaussianNB

import ndse


class Picky(GaussianNB):
    def fit(self, X, y):
        if X.shape[1] == 3:
            raise ValueError("<b>three</b> columns")
        return super().fit(X, y)


class HangsOnce(GaussianNB):
    def __init__(self, mark=None):
        super().__init__()
        self.mark = mark

    def fit(self, X, y):
        if X.shape[1] == 4 and not self.mark.exists():
            self.mark.touch()
            time.sleep(600)
        return super().fit(X, y)


class Broken(GaussianNB):
    def fit(self, X, y):
        raise RuntimeError("Set `alpha=1`.")


SMALL = {"rows": 60, "where": {"nr_attr": [2, 5]}, "budget": 40}


def test_a_learner_that_fails_or_hangs_is_reported_with_the_dataset(tmp_path):
    learners = {"picky": Picky(), "slow": HangsOnce(tmp_path / "mark"), "broken": Broken(), "tree": "tree"}
    found = ndse.contrast(learners, timeout=5, out=tmp_path / "out", **SMALL)
    failures = found.failures.set_index("learner")
    assert failures["reason"]["slow"] == "It was stopped after 5 seconds."
    assert pd.read_csv(found.path / failures["dataset"]["slow"]).shape == (60, 5)
    assert pd.read_csv(found.path / failures["dataset"]["picky"]).shape == (60, 4)
    leads = found.leads.set_index(["winner", "loser"])
    assert len(leads) == 12 and leads["confirmed"]["picky", "tree"]
    assert not leads["confirmed"]["tree", "broken"] and pd.isna(leads["dataset"]["tree", "broken"])
    assert failures["count"]["broken"] == 40
    page = (found.path / "report.html").read_text(encoding="utf-8")
    assert "&lt;b&gt;three" in page and "broken never worked" in page and ndse.verify(found.path).ok


def test_a_pair_that_never_works_is_an_error_that_leaves_the_folder_free(tmp_path):
    with pytest.raises(ndse.InputError, match=r"mine fails on every dataset.*Set 'alpha=1'"):
        ndse.contrast({"mine": Broken(), "tree": "tree"}, out=tmp_path, **SMALL)
    assert not list(tmp_path.iterdir())
