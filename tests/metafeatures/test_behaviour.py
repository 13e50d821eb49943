import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge
from sklearn.metrics import roc_auc_score
from sklearn.tree import DecisionTreeRegressor

import ndse
from metafeatures.groups import behaviour
from metafeatures.kernels.behaviour import points, trees
from ndse.datasets import reference

extract = ndse.extractor("behaviour")
LANDMARKERS = extract.names[29:]
VOTE = [0.98815, 0.99051, 0.97045, 0.97096, 0.96533]
GLASS = [0.85532, 0.91309, 0.89341, 0.90809, 0.90488]
SIGMAS = [0.15626381, 0.14935191, 0.14807224, 0.14988161, 0.16677553]


def landmarks(X, y):
    return dict(zip(LANDMARKERS, extract(X, y)[-len(LANDMARKERS) :], strict=True))


def table(rows, columns, classes=2, seed=0):
    rng = np.random.default_rng(seed)
    y = rng.permutation(rows) % classes
    return rng.standard_normal((rows, columns)) + 0.8 * (y[:, None] == np.arange(columns) % classes), y


def left_out(model, features, target):
    """Each row's prediction by a fit on the other rows."""
    others = ~np.eye(len(target), dtype=bool)
    return [model.fit(features(keep, keep), target[keep]).predict(features(~keep, keep))[0] for keep in others]


def test_it_starts_with_the_core_values():
    X, y = table(60, 4)
    assert extract.names[:29] == ndse.extractor("core").names
    assert (extract(X, y)[:29] == ndse.extractor("core")(X, y)).all()


def test_the_definition_never_changes():
    assert list(landmarks(*ndse.load("vote")).values()) == pytest.approx(VOTE, abs=1e-4)
    assert list(landmarks(*ndse.load("glass")).values()) == pytest.approx(GLASS, abs=1e-4)
    sigmas = reference.table("behaviour").sigmas
    assert [sigmas["std"][name] for name in LANDMARKERS] == pytest.approx(SIGMAS, abs=1e-8)
    assert all(sigmas[scale].items() >= frozen.items() for scale, frozen in reference.table("core").sigmas.items())


def test_the_bundled_vectors_are_what_it_measures(shared):
    bundled = reference.table("behaviour")
    for entry in reference.matches("56") + reference.matches("37"):
        measured = extract(*ndse.load(shared / "data" / "corpus" / f"{entry.key}.arff"))
        assert measured == pytest.approx(list(bundled.vector(entry).values()), abs=1e-4)


def test_the_ridge_learners_equal_a_refit_without_each_row():
    X, y = table(40, 3)
    Z, target = (X - X.mean(axis=0)) / X.std(axis=0), y - y.mean()
    bells = (1 + np.square(Z[:, None] - Z).mean(axis=2) / 16) ** -16
    bells = bells - bells.mean(axis=0) - bells.mean(axis=1)[:, None] + bells.mean()
    linear = left_out(Ridge(0.4, fit_intercept=False), lambda rows, _: Z[rows], target)
    radial = left_out(KernelRidge(kernel="precomputed"), lambda rows, seen: bells[rows][:, seen], target)
    predictions = extract.measure(X, y)[behaviour.predictions][:, 0]
    np.testing.assert_allclose(predictions[0], linear, atol=1e-6)
    np.testing.assert_allclose(predictions[1], radial, atol=5e-3)


def test_a_tree_gains_what_scikit_learns_does():
    rng = np.random.default_rng(0)
    bins = rng.integers(20, size=(1, 300)).astype(np.uint8)
    y, folds = (np.sin(bins[0] / 2) + rng.standard_normal(300) > 0) * 1.0, np.arange(300) % trees.FOLDS
    _, importance = trees.tree_votes(bins, np.array([1 - y, y]), folds[None])
    X, y = bins.T[folds != 0], y[folds != 0]
    fitted = DecisionTreeRegressor(max_depth=trees.DEPTH).fit(X, y).predict(X)
    assert importance[0, 0] == pytest.approx(2 * len(y) * fitted.var(), rel=1e-5)


@pytest.mark.parametrize("classes", [2, 5])
def test_each_value_is_the_mean_auroc_of_its_predictions_over_all_rows(classes):
    X, y = table(150, 3, classes)
    X = X.round()
    measured = extract.measure(X, y)
    point_of = (X[:, None] == X[measured[behaviour.training_set].points.rows]).all(axis=2).argmax(axis=1)
    labels = range(classes) if classes > 2 else [1]
    for value, predictions in zip(measured.values[29:], measured[behaviour.predictions].round(6), strict=True):
        areas = [roc_auc_score(y == label, row[point_of]) for label, row in zip(labels, predictions, strict=True)]
        assert value == pytest.approx(np.mean(areas), abs=1e-3)


def test_copies_of_all_rows_change_nothing():
    X, y = table(70, 4, classes=3)
    expected = pytest.approx(landmarks(X, y), abs=1e-9)
    assert landmarks(np.tile(X, (2, 1)), np.tile(y, 2)) == expected
    assert landmarks(X.repeat(3, axis=0), y.repeat(3)) == expected


def test_noise_scores_a_half_however_its_rows_are_copied():
    rng, values = np.random.default_rng(0), []
    for _ in range(40):
        X, y, copies = rng.standard_normal((120, 8)), rng.random(120) < 0.3, rng.integers(1, 5, 120)
        values.append(extract(X.repeat(copies, axis=0), y.repeat(copies))[29:])
    np.testing.assert_allclose(np.mean(values, axis=0), 0.5, atol=0.04)


def test_they_tell_an_interaction_from_a_fold_from_a_slope():
    X = np.random.default_rng(0).uniform(-1, 1, (400, 3))
    strong = {
        kind: {name.removeprefix("auroc_") for name, value in landmarks(X, y).items() if value > 0.75}
        for kind, y in {"slope": X[:, 0] > X[:, 1], "fold": abs(X[:, 0]) > 0.5, "xor": X[:, 0] * X[:, 1] > 0}.items()
    }
    assert strong["xor"] == {"radial", "tree", "neighbours"}
    assert strong["fold"] == strong["xor"] | {"bayes"}
    assert strong["slope"] == strong["fold"] | {"linear"}


def test_a_large_table_is_sampled_and_keeps_its_rare_class():
    X, y = table(6000, 3)
    y[:12], X[:12] = 2, X[:12] + 5
    measured = extract.measure(X, y)
    assert len(measured[behaviour.training_set].points.rows) == points.MOST_POINTS
    assert set(range(12)) <= set(measured[behaviour.training_set].points.rows)
    assert measured.values[29:].min() > 0.75


@given(st.integers(2, 12), st.integers(1, 40), st.integers(2, 4), st.integers(1, 4), st.integers(0, 99))
@settings(max_examples=150)
def test_tiny_coarse_and_constant_tables_give_aurocs(rows, columns, classes, levels, seed):
    X = np.random.default_rng(seed).integers(levels, size=(rows, columns))
    assert all(0 <= value <= 1 for value in landmarks(X, np.arange(rows) % classes).values())


def test_a_gap_or_a_single_class_leaves_them_undefined():
    X, y = table(30, 2)
    assert np.isnan(extract(X, y * 0)[29:]).all()
    X[3, 1] = np.nan
    assert np.isnan(extract(X, y)[29:]).all()


def test_the_tracker_gives_the_bits_of_a_fresh_measurement():
    (X, y), tracker = table(80, 3), extract.tracker()
    warped, relabelled = np.column_stack([np.exp(X[:, 0]), X[:, 1:]]), np.roll(y, 1)
    for case in (X, y), (warped, y), (warped, relabelled), (X[::-1], y), (X, y), (warped, y):
        assert tracker(*case).values.tobytes() == extract(*case).tobytes()


def test_landmarkers_can_be_named_without_their_set():
    X, y = table(50, 3)
    assert ndse.extractor("nr_inst,auroc_tree")(X, y).tolist() == [50, landmarks(X, y)["auroc_tree"]]
    assert ndse.extractor("paper,auroc_tree")(X, y)[-1] == landmarks(X, y)["auroc_tree"]
    with pytest.raises(ndse.InputError, match="between 0 and 1"):
        ndse.generate({"auroc_tree": 80})
    with pytest.raises(ndse.InputError, match="did you mean 'behaviour'"):
        ndse.extractor("behavior")
