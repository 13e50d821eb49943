import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from ndse import Dataset
from ndse.learners.folds import assign_folds

CLASS_COUNTS = st.lists(st.integers(1, 40), min_size=2, max_size=5)


def counts_by_fold(folds, y):
    return np.array([np.bincount(folds[y == code], minlength=5) for code in np.unique(y)])


@settings(max_examples=40)
@given(CLASS_COUNTS, st.integers(0, 99))
def test_distinct_rows_are_stratified_exactly(class_counts, seed):
    y = np.repeat(np.arange(len(class_counts)), class_counts)
    counts = counts_by_fold(assign_folds(Dataset(np.arange(len(y))[:, None], y), seed), y)
    assert np.ptp(counts, axis=1).max() <= 1 and np.ptp(counts.sum(axis=0)) <= 1


@settings(max_examples=40)
@given(CLASS_COUNTS, st.integers(1, 60), st.integers(0, 99))
def test_equal_rows_share_a_fold_whatever_their_classes(class_counts, levels, seed):
    y = np.repeat(np.arange(len(class_counts)), class_counts)
    rng = np.random.default_rng(seed)
    values = rng.integers(levels, size=len(y)) * rng.choice([-1.0, 1.0], len(y))
    folds = assign_folds(Dataset(values[:, None], y), seed)
    assert all(len(set(folds[values == value])) == 1 for value in values)
    assert len(set(folds)) == min(5, len(set(values)))


def test_repeated_rows_are_still_stratified():
    rng = np.random.default_rng(0)
    X, y = rng.integers(2, size=(500, 7)), (np.arange(500) < 100).astype(int)
    counts = counts_by_fold(assign_folds(Dataset(X, y), 0), y)
    assert abs(counts - [[80], [20]]).max() <= 4
