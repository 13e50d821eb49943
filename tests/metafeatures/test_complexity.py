import numpy as np
import pytest

import ndse
from metafeatures.groups.complexity import distances, gower, neighbours, spanning_tree
from metafeatures.pymfe_extractor import PymfeExtractor
from ndse.datasets import reference

extract = ndse.extractor("complexity")


def table(seed, rows=90, width=5, classes=2, levels=None):
    """Overlapping classes of unequal sizes. With `levels`, distances tie and rows repeat."""
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.arange(rows) ** 2 * classes // rows**2)
    X = rng.standard_normal((rows, width)) + rng.standard_normal((classes, width))[y] * 0.7
    if levels:
        X = np.clip(np.round(X), 0, levels - 1)
    return X * rng.lognormal(size=width) + rng.normal(size=width), y


TABLES = {
    "continuous": table(0),
    "one column": table(1, width=1),
    "wide": table(2, rows=30, width=45),
    "four classes": table(3, rows=150, classes=4),
    "ties": table(4, rows=130, width=7, levels=3),
    "repeated rows": table(5, rows=140, width=3, levels=3),
    "three classes with ties": table(6, rows=200, width=9, classes=3, levels=2),
    "a class of one row": (table(7)[0], np.r_[2, table(7)[1][1:]]),
    "far apart": (table(8)[0] + 40 * table(8)[1][:, None], table(8)[1]),
}


@pytest.mark.parametrize("name", TABLES)
def test_the_values_are_pymfes(name):
    np.testing.assert_allclose(extract(*TABLES[name]), PymfeExtractor(extract.names)(*TABLES[name]), atol=1e-6)


def test_the_linear_error_follows_pymfes_seed():
    X, y = np.random.default_rng(3).standard_normal((200, 3)), np.arange(200) % 2
    errors = [ndse.extractor("l2.mean", tree_seed=seed)(X, y)[0] for seed in range(4)]
    assert errors == pytest.approx([PymfeExtractor(["l2.mean"], tree_seed=seed)(X, y)[0] for seed in range(4)])
    assert len(set(errors)) > 1


@pytest.mark.parametrize("name", TABLES)
def test_a_table_too_long_to_keep_its_distances_gives_the_same_bits(name, monkeypatch):
    expected = extract(*TABLES[name])
    monkeypatch.setattr(gower, "_MOST_HELD", 800)
    measured = extract.measure(*TABLES[name])
    assert measured[distances].matrix.size == 0
    np.testing.assert_array_equal(measured.values, expected)


@pytest.mark.parametrize("name", ["continuous", "four classes", "ties", "repeated rows"])
def test_measuring_only_the_changes_gives_the_same_bits(name):
    rng, track, parent = np.random.default_rng(0), extract.tracker(), TABLES[name]
    for step in range(40):
        X, y = parent[0].copy(), parent[1].copy()
        rows, column = rng.permutation(len(y))[: rng.integers(2, 8)], rng.integers(X.shape[1])
        if step % 4 < 2:
            X[rows, column] = X[rows[::-1], column]
        if step % 4 in (1, 2):
            y[rows] = y[rows[::-1]]
        if step % 4 == 3:
            X[rows] *= 1.5
        np.testing.assert_array_equal(track(X, y).values, extract(X, y))
        parent = (X, y) if rng.random() < 0.5 else parent


def test_new_labels_keep_the_distances():
    (X, y), track = TABLES["continuous"], extract.tracker()
    assert track(X, y)[distances] is track(X, y[::-1])[distances]


def test_only_what_is_asked_for_is_computed():
    assert "distances" not in ndse.extractor("f1.mean,l2.mean").measure(*table(0)).found()
    assert {"hyperplanes", "links", "spanning_tree"}.isdisjoint(ndse.extractor("n3.mean").measure(*table(0)).found())


def test_a_plugin_can_read_the_neighbours():
    gap = ndse.FeatureSpec("gap", lambda context: context[neighbours].to_enemy.min(), sigmas=1)
    assert ndse.extractor([gap, "n3.mean"])([[0], [1], [3], [8]], [0, 0, 1, 1]).tolist() == [0.25, 0.25]


def test_a_plugin_can_read_the_spanning_tree_of_more_rows_than_15_bits_number():
    reach = ndse.FeatureSpec("reach", lambda context: np.ptp(context[spanning_tree], axis=1).sum(), sigmas=1)
    rows = np.arange(2**15 + 10)
    assert ndse.extractor([reach])(rows[:, None], rows % 2).tolist() == [len(rows) - 1]


def test_a_table_past_a_limit_is_refused_by_the_features_that_have_it():
    X, y = table(0, rows=10_001, width=2)
    with pytest.raises(ndse.InputError, match=r"limit of 10,000 for density, cls_coef, hubs.mean,"):
        extract(X, y)
    assert np.isfinite(ndse.extractor("c1,f1.mean,f4.mean,t4")(X, y)).all()


def test_what_a_table_leaves_undefined_is_nan():
    def undefined(X, y):
        return {name for name, value in zip(extract.names, extract(X, y), strict=True) if np.isnan(value)}

    X, y = table(0)
    assert undefined(np.c_[X, np.full(90, 0.1)], y) == {"f1.mean", "f2.mean"}
    assert undefined(np.r_[X, X[:1], X[:1]], np.r_[y, 0, 1]) == {"n2.mean"}
    assert undefined(X, 0 * y) >= {"c1", "f3.mean", "l2.mean", "n3.mean", "t1", "lsc"}
    assert undefined(np.where(X > 2, np.inf, X), y) == set(extract.names[3:])


def test_the_sigmas_are_the_spread_of_the_defined_reference_values():
    found = reference.table("complexity")
    assert found.names == extract.names
    assert list(found.sigmas["std"].values()) == pytest.approx(np.nanstd(found.vectors, axis=0))
