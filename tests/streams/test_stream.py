import pickle
import tracemalloc
from collections import deque
from itertools import islice

import numpy as np
import pytest

import ndse
from ndse.learners.folds import assign_folds

SMALL = {"nr_inst": [40, 120], "nr_attr": [3, 8]}


def same(first, second):
    return first.to_frame().equals(second.to_frame())


@pytest.mark.parametrize("where", [None, {**SMALL, "cor.mean": [0.2, 0.5]}])
def test_a_dataset_depends_only_on_the_seed_and_its_position(where):
    in_order = list(ndse.stream(where=where, seed=3, count=6))
    endless = ndse.stream(where=where and dict(reversed(where.items())), seed=3)
    assert same(endless[4], in_order[4]) and same(next(endless), in_order[0]) and same(endless[0], in_order[0])
    shard = pickle.loads(pickle.dumps(endless[1::2]))
    assert all(same(*pair) for pair in zip(islice(shard, 3), in_order[1::2], strict=True))
    assert not any(same(one, other) for one in in_order for other in ndse.stream(where=where, seed=4, count=6))


def test_a_count_ends_the_stream():
    assert list(ndse.stream(count=0)) == []
    with pytest.raises(IndexError):
        ndse.stream(count=3)[3]


def test_the_default_stream_is_varied_and_every_dataset_can_be_cross_validated():
    datasets = list(ndse.stream(count=150))
    for dataset in datasets:
        X, y = dataset
        assert np.isfinite(X).all() and np.ptp(X, axis=0).all() and dataset.class_counts.min() >= 5
        folds = assign_folds(dataset, seed=0)
        assert all(len(set(y[folds == fold])) > 1 and set(y[folds != fold]) == set(y) for fold in range(5))
    assert {column.kind for one in datasets for column in one.schema.columns} == {"continuous", "whole", "nominal"}
    assert 15 < sum(one.to_frame().isna().any(axis=None) for one in datasets) < 75
    assert sum(len(one.class_counts) > 2 for one in datasets) > 10
    assert min(len(one.y) for one in datasets) < 60 and max(len(one.y) for one in datasets) > 3000
    assert max(one.class_counts.max() / one.class_counts.min() for one in datasets) > 10


def test_a_regression_stream_has_numeric_labels():
    for dataset in ndse.stream(task="regression", where=SMALL, count=20):
        assert dataset.task == "regression" and np.isfinite(dataset.y).all() and len(set(dataset.y)) > 20


def test_nothing_is_kept_of_a_dataset():
    datasets, held = ndse.stream(where=SMALL), []
    tracemalloc.start()
    for _ in range(2):
        deque(islice(datasets, 150), 0)
        held.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert held[1] - held[0] < 100_000


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"count": -1}, "`count=` must be a whole number"),
        ({"seed": 0.5}, "`seed=` must be a whole number"),
        ({"task": "ranking"}, "no task 'ranking'"),
        ({"task": "regression", "features": "core"}, "need classes"),
        ({"like": []}, "`like=` names no dataset"),
    ],
)
def test_bad_options_are_refused(keywords, message):
    with pytest.raises(ndse.InputError, match=message):
        ndse.stream(**keywords)


@pytest.mark.parametrize("where", [SMALL, {**SMALL, "cor.mean": [0.2, 0.5]}])
def test_a_recipe_gives_its_dataset_again_and_a_model_of_it(where):
    drawn = ndse.stream(where=where)._sampler.draw(2)
    assert same(drawn.recipe.dataset(), drawn.dataset)
    assert drawn.recipe.model().schema == drawn.dataset.schema
