"""A tour of the kernels with Numba's bounds checks on, under which a stray index raises an IndexError.

NUMBA_BOUNDSCHECK=1 python -m pytest tests/test_bounds.py
"""

from itertools import islice

import numba
import numpy as np
import pytest

import ndse
from metafeatures import lanes
from metafeatures.groups.complexity import gower
from metafeatures.jit import kernel, lean_kernel

pytestmark = pytest.mark.skipif(not numba.config.BOUNDSCHECK, reason="bounds checks are off")

# Rows, columns and classes: the least that there can be, and sizes on either side of a word, a lane and a threshold.
SHAPES = [(2, 1, 2), (3, 5, 3), (9, 40, 2), (63, 3, 5), (64, 4, 2), (65, 7, 20), (129, 2, 2), (2017, 3, 2)]


@lean_kernel
def entry(values, place):
    return values[place]


def test_the_checks_reach_into_subkernels_and_lanes():
    with pytest.raises(IndexError):
        kernel(lambda values: entry(values, 6))(np.zeros(6))
    with pytest.raises(IndexError):
        kernel(lambda values: lanes.total(lanes.load(values, 3)))(np.zeros(6))


def tables(is_regression):
    """Each shape with fine values, with ties and copies, and with a constant column and a class of one row."""
    rng = np.random.default_rng(0)
    for rows, width, classes in SHAPES:
        X, y = rng.standard_normal((rows, width)), np.arange(rows) % classes
        variants = [(X, y), (np.sign(X.round()), y), (np.c_[X > 0, np.ones(rows)], np.r_[1, 0 * y[1:]])]
        for X, y in variants[: 1 if rows > 1000 else None]:
            yield X, y + X[:, 0].round(1) if is_regression else y


@pytest.mark.parametrize(
    "name", ["core", "behaviour", "complexity", "paper", "pymfe", "classifiers", "regression", "regressors"]
)
def test_a_set_measures_awkward_tables_and_their_changes(name):
    extract = ndse.extractor(name)
    track = extract.tracker()
    for X, y in tables(name.startswith("regress")):
        changed = X.copy()
        changed[[0, -1], 0] = X[[-1, 0], 0]
        track(X, y)
        np.testing.assert_allclose(track(changed, y).values, extract(changed, y), atol=1e-9)


def test_distances_that_are_not_kept(monkeypatch):
    monkeypatch.setattr(gower, "_MOST_HELD", 800)
    for X, y in islice(tables(False), 9, 21):
        assert np.isfinite(ndse.extractor("n1,t1,density")(X, y)).all()


@pytest.mark.parametrize(
    ("target", "options"),
    [
        ("labor", {"budget": 600}),
        ("zoo", {"budget": 600}),
        ("contact-lenses", {"budget": 600}),
        ("iris", {"features": "complexity", "budget": 200}),
        ("iris", {"features": "behaviour", "budget": 200}),
        ("labor", {"features": "pymfe", "budget": 400}),
        ("cars93", {"task": "regression", "budget": 200}),
        (None, {"fitness": "ranking", "order": "nb,knn,tree", "rows": 40, "columns": 3, "budget": 20}),
    ],
)
def test_a_search(target, options):
    assert np.isfinite(ndse.generate(target, **options).X).all()


@pytest.mark.parametrize(("name", "task"), [("labor", None), ("zoo", None), ("cars93", "regression")])
def test_a_twin(name, task):
    assert len(ndse.twin(name, task=task, budget=5).sample(30)) == 30


def test_a_stream():
    assert len(list(ndse.stream(where={"nr_inst": [20, 200]}, count=40))) == 40


@pytest.mark.parametrize("classifier", ["nb", "svm"])
def test_a_distillation(classifier):
    assert len(ndse.distill("labor", classifier=classifier, rows=4, budget=200).y) == 4
