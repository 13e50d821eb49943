import random
from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.tree import DecisionTreeClassifier

import ndse
from metafeatures import lanes
from metafeatures.context import Context
from metafeatures.jit import kernel
from metafeatures.kernels.partition import PADDING, partition_by_eights, partition_singly
from metafeatures.pymfe_extractor import PymfeExtractor
from metafeatures.pymfe_names import pymfe_names


@st.composite
def tables(draw):
    """Tables with ties, repeated rows and columns, close values and 2 to 10 classes."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    classes, rows, width = draw(st.integers(2, 10)), draw(st.integers(10, 130)), draw(st.integers(1, 6))
    X = rng.standard_normal((rows, width))
    for column in range(width):
        kind = draw(st.sampled_from(["fine", "coarse", "binary", "copy", "close"]))
        if kind == "coarse":
            X[:, column] = np.round(X[:, column] * rng.uniform(0.7, 3))
        elif kind == "binary":
            X[:, column] = rng.permutation(rows) < rng.integers(1, rows)
        elif kind == "copy":
            X[:, column] = X[:, 0]
        elif kind == "close":
            X[:, column] = np.round(X[:, column]) + rng.integers(4, size=rows) * 7e-8
    if draw(st.booleans()):
        X[rows // 2 :] = X[rng.integers(rows // 2, size=rows - rows // 2)]
    X[0] = np.where(np.ptp(X, axis=0) < 0.1, X[0] + 1, X[0])
    return X, rng.permutation(np.arange(rows) % classes)


@given(tables(), st.integers(0, 3))
@settings(max_examples=60)
def test_the_kernels_equal_pymfe(table, tree_seed):
    kernels = ndse.extractor("core", tree_seed=tree_seed)
    values, expected = kernels(*table), PymfeExtractor(kernels.names, tree_seed=tree_seed)(*table)
    # The two ratios divide by an information that can be all but 0, so they agree only relatively.
    np.testing.assert_allclose(values, expected, rtol=1e-7, atol=1e-7)


@given(tables(), st.integers(0, 1000))
@settings(max_examples=300)
def test_the_tree_is_scikit_learns_node_for_node(table, seed):
    ours = ndse.extractor("core", tree_seed=seed).measure(*table).tree
    theirs = DecisionTreeClassifier(random_state=seed).fit(*table).tree_
    assert ours.column.tolist() == np.maximum(theirs.feature, -1).tolist()
    assert ours.size.tolist() == theirs.n_node_samples.tolist()


def long_table(kind):
    """Long enough to be sorted by short keys, and to have its columns screened."""
    rng = np.random.default_rng(0)
    X = rng.standard_normal((2500, 6))
    y = (X[:, :3].sum(axis=1) + rng.standard_normal(len(X)) > (3 if kind == "rare class" else 0)).astype(np.int64)
    if kind == "ties":
        X[:, 0], X[:, 1], X[:, 2], X[:, 3] = X[:, 0].round(1), X[:, 1] > 0, X[:, 2].round(), X[:, 0].round(1)
        X, y = X[y.argsort()], np.sort(y)
    elif kind == "copies":
        X[:, 3], X[:, 4], X[1500:] = X[:, 0], -X[:, 1], X[:1000]
    elif kind == "outliers":
        X[0, 0], X[1, 1], X[:, 2], X[:, 5] = 1e12, -1e30, 1 + X[:, 2] * 1e-9, X[:, 5] * 1e-7
    return X, y


@pytest.mark.parametrize("kind", ["plain", "rare class", "ties", "copies", "outliers"])
def test_a_long_table_is_sorted_and_split_as_scikit_learn_does(kind):
    X, y = long_table(kind)
    measured, theirs = ndse.extractor("core").measure(X, y), DecisionTreeClassifier(random_state=0).fit(X, y).tree_
    np.testing.assert_array_equal(np.take_along_axis(X.T, measured.order, axis=1), np.sort(X.T))
    assert (np.sort(measured.order) == np.arange(len(y))).all()
    assert measured.tree.column.tolist() == np.maximum(theirs.feature, -1).tolist()
    assert measured.tree.size.tolist() == theirs.n_node_samples.tolist()


def test_a_long_column_whose_range_is_zero_or_overflows_is_sorted():
    X, y = long_table("plain")
    X[:, 0], X[:2, 1], X[:, 2] = 7, (1e308, -1e308), X[:, 2] * 1e-320
    order = Context(X, y).order
    np.testing.assert_array_equal(np.take_along_axis(X.T, order, axis=1), np.sort(X.T))
    assert (np.sort(order) == np.arange(len(y))).all()


@pytest.mark.parametrize("rows", [1999, 2000, 2049, 2**15, 2**15 + 1])
def test_a_table_that_is_worked_on_in_blocks_has_numpys_order_and_correlations(rows):
    X = np.random.default_rng(0).standard_normal((rows, 35)).cumsum(axis=1)
    context = Context(X, np.arange(rows) % 2)
    np.testing.assert_array_equal(context.order, X.T.argsort())
    np.testing.assert_allclose(context.moments.correlation, np.corrcoef(X.T), rtol=0, atol=1e-12)


@pytest.mark.parametrize("partition", [partition_singly, *[partition_by_eights] * lanes.CAN_TAKE])
def test_a_partition_is_stable_and_stays_inside_its_stretch(partition):
    @kernel
    def run(entries, start, cut, end, goes_left, spare):
        partition(entries, start, cut, end, goes_left, spare)

    rng = np.random.default_rng(0)
    for size, share in product(range(1, 35), (0, 0.5, 1)):
        entries, goes_left = rng.permutation(3 + size + PADDING), rng.random(3 + size + PADDING) < share
        before, stretch, after = np.split(entries, [3, 3 + size])
        lefts, rights, found = stretch[goes_left[stretch]], stretch[~goes_left[stretch]], entries.astype(np.uint32)
        run(found, 3, 3 + len(lefts), 3 + size, goes_left.view(np.uint8), np.empty(size + PADDING, np.uint32))
        assert found.tolist() == [*before, *lefts, *rights, *after]


@given(tables(), st.integers(0, 2**32))
@settings(max_examples=60)
def test_measuring_only_the_changes_gives_the_same_bits(table, seed):
    rng, extract = np.random.default_rng(seed), ndse.extractor("core")
    track, parent = extract.tracker(), table
    for _ in range(25):
        X, y = parent[0].copy(), parent[1].copy()
        column, rows = rng.integers(X.shape[1]), rng.permutation(len(y))[: rng.integers(2, 8)]
        change = rng.integers(6)
        if change == 0:
            X[:, column] = np.arcsinh(X[:, column]) * 2
        elif change == 1:
            X[rows] = X[rows[::-1]]
        elif change == 2:
            y[rows] = y[rows[::-1]]
        elif change == 3:
            X[:, column] = rng.permutation(X[:, column])
        elif change == 4:
            X[:, column] *= 1e-6
        np.testing.assert_array_equal(track(X, y).values, extract(X, y))
        if rng.random() < 0.5 and change != 4:
            parent = X, y


def test_the_real_datasets_give_the_judges_vectors(shared):
    index = pd.read_csv(shared / "data/corpus/index.csv", dtype=str, index_col="key")
    expected = pd.read_csv(shared / "reference/core.csv", dtype={"key": str}).set_index("key")
    # These two declare levels that differ only in case, which the judge merges.
    index = index.drop(["1470", "cylinder-bands"])
    extract = ndse.extractor("core")
    found = [
        extract(*ndse.load(shared / f"data/corpus/{key}.arff", label=label)) for key, label in index["label"].items()
    ]
    assert len(found) == 296
    np.testing.assert_allclose(found, expected.loc[index.index, list(extract.names)], rtol=0, atol=1e-7)


def test_labels_of_any_kind_give_the_same_vector():
    X, y = ndse.load("iris")
    for labels in np.array(["a", "b", "c"])[y], y * 1000 - 5, y - 1, y * 2, y.astype(np.uint8), y.tolist():
        np.testing.assert_array_equal(ndse.extractor("core")(X, labels), ndse.extractor("core")(X, y))


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_a_value_that_is_not_finite_leaves_the_features_undefined(value):
    X, y = map(np.array, ndse.load("iris"))
    X[3, 1] = value
    assert np.isnan(ndse.extractor("core")(X, y)[2:]).all()


def test_mismatched_arrays_never_reach_a_kernel():
    with pytest.raises(ValueError, match="rows"):
        ndse.extractor("core")(np.zeros((5, 2)), np.zeros(9))


def test_a_mixed_list_keeps_its_order_and_sends_only_the_rest_to_pymfe():
    names = ["sd.mean", "leaves", "nr_outliers", "cor.mean", "max.median"]
    X, y = ndse.load("iris")
    extract = ndse.extractor(names)
    assert [spec.name for spec in extract.specs if spec.reference == "core"] == ["leaves", "cor.mean"]
    values = extract(X, y)
    np.testing.assert_allclose(values, PymfeExtractor(names)(X, y))
    assert values[[0, 4]] == pytest.approx([X.std(axis=0, ddof=1).mean(), np.median(X.max(axis=0))])


def test_the_valid_names_are_those_that_pymfe_gives():
    from pymfe.mfe import MFE

    X, y = ndse.load("iris")
    given_names = (
        MFE(groups="all", summary=["mean"], random_state=0).fit(X[::3, :2], y[::3]).extract(suppress_warnings=True)[0]
    )
    ours = {name for name in pymfe_names() if name.removesuffix(".relative").partition(".")[2] in ("", "mean")}
    assert ours == set(given_names)


def test_pymfe_leaves_the_global_generators_alone():
    python_state, numpy_state = random.getstate(), np.random.get_state()[1].tolist()  # noqa: NPY002
    PymfeExtractor(["random_node.mean"])(*ndse.load("iris"))
    assert (random.getstate(), np.random.get_state()[1].tolist()) == (python_state, numpy_state)  # noqa: NPY002
