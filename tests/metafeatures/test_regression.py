import numpy as np
import pytest
from scipy import stats
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import pdist, squareform
from sklearn.linear_model import LinearRegression

import ndse

extract = ndse.extractor("regression")


def named(X, y):
    return dict(zip(extract.names, extract(X, y), strict=True))


@pytest.mark.parametrize(("rows", "columns"), [(80, 5), (30, 1), (12, 9)])
def test_the_measures_follow_their_definitions(rows, columns):
    rng = np.random.default_rng(rows)
    X = rng.exponential(size=(rows, columns)) * 10.0 ** np.arange(columns)
    y = np.log(X[:, 0]) + rng.standard_normal(rows)
    found = named(X, y)
    X, y = ((values - values.min(axis=0)) / np.ptp(values, axis=0) for values in (X, y))
    sizes = np.abs([stats.spearmanr(column, y).statistic for column in X.T])
    residuals = y - LinearRegression().fit(X, y).predict(X)
    distances = squareform(pdist(X))
    one, other = minimum_spanning_tree(distances).nonzero()
    expected = {
        "reg_c1": sizes.max(),
        "reg_c2": sizes.mean(),
        "reg_l1": np.abs(residuals).mean(),
        "reg_l2": np.square(residuals).mean(),
        "reg_s1": np.abs(y[one] - y[other]).sum() / rows,
        "reg_s2": distances[y.argsort()[1:], y.argsort()[:-1]].sum() / rows,
        "reg_s3": np.square(y - y[distances.argsort()[:, 1]]).mean(),
        "label_skewness": stats.skew(y) * (1 - 1 / rows) ** 1.5,
    }
    assert {name: found[name] for name in expected} == pytest.approx(expected, abs=1e-9)


def test_tied_values_share_their_rank():
    rng = np.random.default_rng(0)
    X, y = rng.integers(3, size=(50, 1)).astype(float), rng.integers(4, size=50).astype(float)
    assert named(X, y)["reg_c1"] == pytest.approx(abs(stats.spearmanr(X[:, 0], y).statistic))


def test_the_features_without_a_label_are_cores():
    X, y = ndse.load("glass")
    core, found = ndse.describe(X, y), named(X, X[:, 0] ** 2)
    shared = [name for name in found if name in core]
    assert len(shared) == 8
    assert [found[name] for name in shared] == pytest.approx(core[shared].tolist())


def test_the_landmarkers_tell_a_line_from_a_bowl_from_noise():
    rng = np.random.default_rng(0)
    X, noise = rng.standard_normal((400, 3)), rng.standard_normal(400)
    line, bowl, nothing = named(X, X[:, 0] + 0.5 * noise), named(X, X[:, 0] ** 2), named(X, noise)
    assert line["r2_linear"] == pytest.approx(0.8, abs=0.05)
    assert bowl["r2_linear"] < 0.1 < 0.5 < min(bowl["r2_radial"], bowl["r2_tree"], bowl["r2_neighbours"])
    assert max(value for name, value in nothing.items() if name.startswith("r2_")) < 0.05


def test_a_constant_label_leaves_only_its_own_features_undefined():
    values = extract(ndse.load("iris").X, np.ones(150))
    assert np.isfinite(values[:8]).all() and np.isnan(values[8:]).all()


def test_a_table_too_long_for_the_spanning_tree_is_refused():
    with pytest.raises(ndse.InputError, match="limit of 50,000 for reg_s1, reg_s3"):
        extract(np.zeros((50_001, 1)), np.zeros(50_001))
