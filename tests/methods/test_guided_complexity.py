import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ndse
from ndse.guided.operators.complexity import OPERATORS, columns, ends, rows, separation
from tests.methods.test_guided import noisy_slope, parent_of, steps_of

MIDDLING = {"f1.mean": 0.8, "n1": 0.3, "n3.mean": 0.2, "l2.mean": 0.15}


def test_a_whole_vector_is_met_far_better_than_by_ndse():
    guided, blind = (
        ndse.generate("labor", features="complexity", method=method, budget=600) for method in ("guided", "ndse")
    )
    assert guided.error < min(0.3, blind.error / 3)
    assert len(np.unique(guided.X, axis=0)) == len(guided.X)


@pytest.mark.parametrize(
    "target",
    [
        MIDDLING,
        {"f1.mean": 0.97, "n3.mean": 0.05, "l2.mean": 0.35},
        {**MIDDLING, "nr_class": 4, "f1.mean": 0.7, "l2.mean": 0.08},
        {"n1": 0.3, "l2.mean": 0.2, "cor.mean": 0.4, "skewness.mean": 1},
        {**MIDDLING, "nr_cat": 2, "mean.mean": 10},
    ],
    ids=["alone", "curved boundary", "four classes", "with core", "nominal columns"],
)
def test_a_partial_target_is_met(target):
    result = ndse.generate(target, rows=100, columns=5, budget=600)
    assert result.achieved == pytest.approx({name: target[name] for name in result.achieved}, abs=0.04, rel=0.04)


@pytest.mark.parametrize("way", [1, -1])
@pytest.mark.parametrize(
    ("operator", "name"),
    [
        (ends.purify_end, "f3.mean"),
        (ends.stretch_ends, "f2.mean"),
        (ends.cap_ends, "f2.mean"),
        (separation.shift_class, "f1.mean"),
        (separation.cross_plane, "l2.mean"),
        (rows.join_friends, "n2.mean"),
        (rows.tip_neighbours, "n3.mean"),
        (rows.gather, "cls_coef"),
        (rows.mingle, "density"),
        (rows.draw_to_hubs, "hubs.mean"),
    ],
)
def test_an_operator_moves_its_feature_the_wanted_way(operator, name, way):
    X, y = noisy_slope(noise=1)
    target = {name: np.clip(ndse.extractor(name)(X, y)[0] + 0.1 * way, 0, 1)}
    assert way * steps_of(operator, X, y, target, name)[name].mean() > 0


def test_new_units_change_only_the_share_of_components():
    steps = steps_of(columns.spread_units, *noisy_slope(), {"t4": 1 / 3}, "complexity")
    assert steps["t4"].min() < 0
    assert max(np.abs(steps[name]).max() for name in MIDDLING) < 0.01


@pytest.mark.parametrize("operator", OPERATORS, ids=lambda operator: operator.name)
def test_an_operator_leaves_its_parent_alone(operator):
    X, y = noisy_slope()
    parent, rng = parent_of(X, y, "vote", "complexity"), np.random.default_rng(0)
    mutants = [mutant for _ in range(10) if (mutant := operator.apply(parent, rng))]
    assert any((mutant.columns != X.T).any() for mutant in mutants)
    assert all(np.isfinite(mutant.columns).all() for mutant in mutants)
    np.testing.assert_array_equal(parent.columns, X.T)


@pytest.mark.parametrize("optimizer", ["local", "nsga2"])
def test_constraints_hold(optimizer):
    result = ndse.generate(MIDDLING, rows=60, columns=3, class_weights=[0.1, 0.2, 0.7], budget=250, optimizer=optimizer)
    assert (result.X.shape, tuple(result.dataset.class_counts)) == ((60, 3), (6, 12, 42))


@given(st.integers(2, 12), st.integers(1, 4), st.sampled_from(["56", "13", "1473", "1564"]), st.integers(0, 100))
@settings(max_examples=20)
def test_tiny_tables_stay_valid(rows, columns, target, seed):
    result = ndse.generate(target, features="complexity", rows=rows, columns=columns, budget=150, seed=seed)
    assert result.X.shape == (rows, columns)
    assert set(result.y) == {0, 1}
    assert np.ptp(result.X, axis=0).all()
