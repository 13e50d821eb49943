import pytest
from sklearn.neighbors import KNeighborsClassifier

import ndse

SMALL = {"where": {"nr_inst": [40, 90], "nr_attr": [2, 6]}, "timeout": None}


@pytest.fixture(scope="session")
def train():
    """Trains a selector on a few small tables, and tests it on iris."""
    return lambda out, **options: ndse.selector(out=out, **{**SMALL, "count": 12, "real": "iris", **options})


@pytest.fixture(scope="session")
def own():
    return {"bayes": "nb", "mine": KNeighborsClassifier(3)}


@pytest.fixture(scope="session")
def trained(train, own, tmp_path_factory):
    """A selector with a learner of the user's own, and its folder."""
    out = tmp_path_factory.mktemp("selector")
    return train(out, classifiers=own), out
