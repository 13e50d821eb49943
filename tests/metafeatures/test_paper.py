import csv
import pickle

import numpy as np
import pytest
from scipy import stats

import ndse
from metafeatures.groups.paper import pruned_tree
from ndse.datasets.reference import FOLDER
from ndse.datasets.sources import load_data
from scripts.paper_vectors import corpus_tables

extract = ndse.extractor("paper")


def named(X, y):
    return dict(zip(extract.names, extract(X, y), strict=True))


def noisy_table(seed, classes=2):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rng.integers(30, 250), rng.integers(2, 7))).round(seed % 3)
    scores = X @ rng.normal(size=(X.shape[1], classes)) + rng.normal(size=(len(X), classes))
    return X, scores.argmax(axis=1)


def read_vectors(path):
    with path.open(newline="") as file:
        header, *rows = csv.reader(file)
    assert header == ["key", *extract.names]
    return {key: np.array(values, dtype=float) for key, *values in rows}


def test_bundled_vectors_equal_the_authors(shared):
    ours, theirs = read_vectors(FOLDER / "paper.csv"), read_vectors(shared / "reference/paper.csv")
    assert list(ours) == list(theirs)
    differing = [key for key in ours if np.abs(ours[key] - theirs[key]).max() > 1e-6]
    assert differing == ["53", "heart-statlog"]


def test_the_corpus_gives_the_bundled_vectors(shared):
    bundled = read_vectors(FOLDER / "paper.csv")
    measured = {key: extract(X, y) for key, X, y in corpus_tables(shared / "data/corpus")}
    assert list(measured) == list(bundled)
    for key, values in measured.items():
        np.testing.assert_allclose(values, bundled[key], rtol=1e-9, atol=1e-9, err_msg=key)


def test_three_clean_classes_by_hand():
    X = np.column_stack([np.arange(32.0), np.ones(32)])
    values = named(X, np.repeat([0, 1, 2], [16, 8, 8]))
    expected = {
        "class_entropy": 1.5 / 5,
        "attr_entropy_mean": 0.75 / 5,
        "mut_inf_mean": 0.75,
        "mut_inf_max": 1.5,
        "noise_signal": 0,
        "cor_mean": 0,
        "skewness_mean": 0.5**0.5 / 2,
        "leaves": 3,
        "nodes": 5,
        "height": 2,
        "width": 2,
        "branch_mean": 5 / 3,
        "level_mean": 2 / 3,
        "attr_dev": 2**0.5,
        "attr_min": 0,
        "class_dev": 0,
    }
    assert {name: values[name] for name in expected} == pytest.approx(expected)


def test_moments_equal_scipys():
    X, y = noisy_table(1)
    X = np.exp(X) + X[:, :1]
    values, pairs = named(X, y), np.triu_indices(X.shape[1], 1)
    assert values["cor_mean"] == pytest.approx(np.corrcoef(X.T)[pairs].mean())
    assert values["skewness_mean"] == pytest.approx(stats.skew(X).mean())
    assert values["kurtosis_mean"] == pytest.approx(stats.kurtosis(X, fisher=False).mean())


@pytest.mark.parametrize("seed", range(24))
def test_the_tree_describes_the_table(seed):
    X, y = noisy_table(seed, classes=2 + seed % 4)
    X, y = 50 * X + 7, 3 * y - 1
    tree = extract.measure(X, y)[pruned_tree]
    y = np.unique(y, return_inverse=True)[1]
    assert sorted(tree.rows) == list(range(len(y)))
    reached = {0: np.arange(len(y))}
    assert (tree.parent[0], tree.depth[0]) == (-1, 0)
    for node, column in enumerate(tree.column):
        rows = reached.pop(node)
        assert sorted(tree.rows[tree.start[node] :][: tree.size[node]]) == rows.tolist()
        assert (y[rows] == tree.label[node]).sum() == np.unique(y[rows], return_counts=True)[1].max() > 0
        if column >= 0:
            left, children = X[rows, column] <= tree.threshold[node], [node + 1, tree.right[node]]
            reached.update(zip(children, (rows[left], rows[~left]), strict=True))
            assert (tree.parent[children] == node).all()
            assert (tree.depth[children] == tree.depth[node] + 1).all()
    assert not reached


def test_a_tied_leaf_predicts_the_smaller_class():
    X = np.repeat([0.0, 1.0], [20, 33])[:, None]
    for larger, smaller in [(0, 1), (1, 0)]:
        y = np.repeat([smaller, larger, 2], [10, 13, 30])
        assert extract.measure(X, y)[pruned_tree].label.tolist() == [2, smaller, 2]


@pytest.mark.parametrize("scale, offset", [(1e-9, 0), (1e-300, 0), (1e300, 0), (1, 1e9)])
def test_units_do_not_matter(scale, offset):
    X, y = noisy_table(3)
    np.testing.assert_allclose(extract(X * scale + offset, y), extract(X, y), atol=1e-9)


def test_row_order_layout_and_label_type_do_not_matter():
    X, y = noisy_table(4, classes=3)
    shuffled = np.random.default_rng(0).permutation(len(y))
    other = np.asfortranarray(X[shuffled])
    other.setflags(write=False)
    np.testing.assert_allclose(extract(other, np.array(list("abc"))[y[shuffled]]), extract(X, y), atol=1e-9)


def test_measuring_leaves_the_table_as_it_was():
    X, y = noisy_table(5)
    X = np.asfortranarray(X)
    before = X.copy()
    pickle.loads(pickle.dumps(extract))(X, y)
    assert X.flags.writeable
    assert (before == X).all()


@pytest.mark.parametrize(
    "X, y",
    [
        ([[1.0]], [0]),
        ([[1.0], [2.0]], [0, 1]),
        (np.ones((9, 3)), np.arange(9) % 2),
        (np.eye(9), np.zeros(9, int)),
        (np.eye(9), np.arange(9)),
        (np.arange(9.0)[:, None], [0] * 8 + [1]),
        (np.arange(1400.0)[:, None], np.arange(1400) // 2),
        (np.arange(400.0)[:, None], np.arange(400) // 2 % 2),
        (np.repeat([-1.7e308, 1.7e308], 5)[:, None], np.repeat([0, 1], 5)),
        (np.repeat([0, 5e-324], 5)[:, None], np.repeat([0, 1], 5)),
        (np.repeat([1 - 2**-53, 1], 5)[:, None], np.repeat([0, 1], 5)),
    ],
)
def test_degenerate_tables_give_finite_values(X, y):
    measurement = extract.measure(X, y)
    assert np.isfinite(measurement.values).all()
    assert measurement[pruned_tree].size.min() > 0


@pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf])
def test_a_gap_leaves_only_the_shape(bad):
    X, y = noisy_table(6)
    spoilt, track = X.copy(), extract.tracker()
    spoilt[3, 1] = bad
    track(X, y)
    for values in (extract(spoilt, y), track(spoilt, y).values):
        assert tuple(values[:2]) == X.shape
        assert np.isnan(values[2:]).all()
    assert (track(X, y).values == extract(X, y)).all()


@pytest.mark.parametrize("X, y", [(np.ones(4), np.ones(4)), (np.ones((4, 2)), np.ones(3)), (np.ones((0, 2)), [])])
def test_wrong_shapes_are_refused(X, y):
    with pytest.raises(ValueError, match="X must be"):
        extract(X, y)


def vary(X, y, rng):
    X, y = X.copy(), y.copy()
    rows, column = rng.choice(len(y), 3, replace=False), rng.integers(X.shape[1])
    for change in rng.choice(7, rng.integers(1, 3)):
        if change == 0:
            X[rows, column] = X[rows[::-1], column]
        elif change == 1:
            X[:, column] = np.sinh(X[:, column] / (1 + np.abs(X[:, column]).max()))
        elif change == 2:
            X[:, column] = (rng.normal(size=len(y)) + y).round(rng.integers(3))
        elif change == 3:
            y[rows] = y[rows[::-1]]
        elif change == 4:
            y[rows[0]] = rng.integers(y.max() + 1 + (rng.random() < 0.1))
        elif change == 5:
            X[rows[0]] = X[rows[1]]
        elif rng.random() < 0.2:
            X[:, column] = 0
    return (X[1:], y[1:]) if rng.random() < 0.02 else (X, y)


@pytest.mark.parametrize("seed", range(8))
def test_a_tracker_gives_the_bits_of_a_fresh_measurement(seed):
    rng, track = np.random.default_rng(seed), extract.tracker()
    parent = noisy_table(seed, classes=2 + seed % 2)
    for _ in range(200):
        child = vary(*parent, rng)
        tracked, fresh = track(*child), extract.measure(*child)
        assert tracked.values.tobytes() == fresh.values.tobytes()
        assert [part.tobytes() for part in tracked[pruned_tree]] == [part.tobytes() for part in fresh[pruned_tree]]
        if rng.random() < 0.4:
            parent = child


@pytest.mark.parametrize(
    "name, leaves, nodes",
    [("iris", 5, 9), ("glass", 26, 51), ("vehicle", 98, 195), ("segment", 39, 77)],
)
def test_multi_class_trees_have_the_size_that_weka_prints(name, leaves, nodes):
    values = named(*load_data(name).dataset)
    assert (values["leaves"], values["nodes"]) == (leaves, nodes)
