import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ndse
from ndse.execution.job import prepare
from ndse.guided import quantities
from ndse.guided.candidate import Candidate, Parent
from ndse.guided.marginals import library_for
from ndse.guided.operators import OPERATORS, cells, cuts, landmarks, tree_plans, warps
from ndse.guided.operators.slopes import SMOOTH, slopes
from ndse.guided.plausibility import Draft, Markups
from ndse.guided.portfolio import Portfolio
from ndse.guided.validity import deduplicated, violations

TREE_FEATURES = slice(ndse.extractor("core").groups.index("tree"), None)


def goals_of(job):
    return quantities.Goals(job.target, job.extractor.specs, job.shape.rows)


@pytest.fixture(scope="module")
def fitted():
    """A job, and a table from early in its search."""
    job = prepare("37", budget=60)
    best = job.search(job.create(job.fitness), 0).best
    return job, best.score, Parent(best.genome, best.score, goals_of(job), job.shape)


@pytest.mark.parametrize(("target", "features"), [("labor", "core"), ("glass", "core"), ("1473", "paper")])
def test_it_comes_far_closer_than_ndse(target, features):
    guided, blind = (
        ndse.generate(target, method=method, features=features, budget=800) for method in ("guided", "ndse")
    )
    assert guided.error < min(0.3, blind.error / 3)


def test_its_data_is_worth_using():
    X, y = ndse.generate("glass", budget=500).dataset
    assert len(np.unique(X, axis=0)) == len(X)
    assert np.abs(np.corrcoef(X.T) - np.eye(X.shape[1])).max() < 0.9999
    assert np.median(np.abs(X)) < 100
    assert (X.round(4) == X).all()
    assert np.bincount(y).min() >= 5
    assert np.count_nonzero(np.diff(y)) > len(y) / 2


@pytest.mark.parametrize("optimizer", ["local", "nsga2"])
def test_constraints_hold_for_every_candidate(optimizer):
    job = prepare("iris", rows=90, columns=6, class_weights=[0.1, 0.2, 0.7], budget=500, optimizer=optimizer)
    distance, seen = job.create(job.fitness), set()

    def fitness(dataset):
        seen.add((dataset.X.shape, tuple(dataset.class_counts)))
        return distance(dataset)

    job.search(fitness, 0)
    assert seen == {((90, 6), (9, 18, 63))}


def test_a_partial_target_with_ranges_and_twenty_classes_is_met():
    result = ndse.generate(
        {"nr_class": 20, "nr_inst": 300, "cor.mean": [0.5, 0.6], "mut_inf.mean": [0.5, 0.7]}, budget=300
    )
    assert result.error == 0
    assert len(result.record["class_counts"]) == 20


@given(st.integers(2, 12), st.integers(1, 4), st.sampled_from(["56", "13", "1473", "1564"]), st.integers(0, 100))
@settings(max_examples=25)
def test_tiny_tables_stay_valid(rows, columns, target, seed):
    result = ndse.generate(target, rows=rows, columns=columns, budget=80, seed=seed)
    assert result.X.shape == (rows, columns)
    assert set(result.y) == {0, 1}
    assert np.ptp(result.X, axis=0).all()


def test_general_operators_serve_a_fitness_that_it_knows_nothing_about():
    def fitness(dataset):
        X, y = dataset
        return abs(X[:, 0].mean() - 4) + abs(X[:, 0].std() - 2) + abs(np.corrcoef(X[:, 1], y)[0, 1] + 0.7)

    result = ndse.generate(fitness=fitness, rows=80, columns=2, budget=1500, without="race")
    assert result.error < 0.1 < result.history[0] / 10


def test_it_improves_features_that_it_has_no_operators_for():
    class Spread:
        names = ("widest", "ties")

        def __call__(self, X, y):
            return np.array([np.log(np.ptp(X, axis=0).max()), 1 - len(np.unique(X)) / X.size])

    result = ndse.generate({"widest": 5, "ties": 0.5}, features=Spread(), rows=50, columns=3, budget=800)
    assert result.error < result.history[159] / 100


def test_warps_help_and_leave_the_tree_alone(fitted):
    job, score, parent = fitted
    rng, distance = np.random.default_rng(0), job.create(job.fitness)
    mutants = [mutant for _ in range(30) if (mutant := warps.warp(parent, rng)) is not None]
    scores = [distance(ndse.Dataset(mutant.columns.T, mutant.y)) for mutant in mutants]
    assert len(scores) > 10
    assert all((new.features[TREE_FEATURES] == score.features[TREE_FEATURES]).all() for new in scores)
    assert np.mean([new.cost < score.cost for new in scores]) > 0.6


@pytest.mark.parametrize("target", ["13", "53", "1473"])
def test_a_few_levels_are_whole_numbers(target):
    X = ndse.generate(ndse.describe(ndse.generate(target, budget=1).dataset).to_dict(), budget=500).X
    coarse = [column for column in X.T if len(set(column)) <= 8]
    assert coarse and all((column % 1 == 0).all() for column in coarse)


def test_a_warp_is_a_smooth_curve():
    X, y = noisy_slope()
    parent, rng = parent_of(X, y, {"skewness.mean": 1, "kurtosis.mean": 2}, "core"), np.random.default_rng(0)
    for _ in range(10):
        before, after = (np.sort(one)[:, 5::10] for one in (parent.columns, warps.warp(parent, rng).columns))
        stretch = np.log(np.diff(after) / np.diff(before))
        assert np.abs(stretch).max() > 0.01 and np.abs(np.diff(stretch, 2)[:, 2:-2]).max() < 0.06


def test_moving_cells_makes_no_ties_and_keeps_an_index_whole():
    X, y = noisy_slope()
    X[:, 0] = X[:, 0].argsort().argsort()
    parent, rng = parent_of(X, y, {"cor.mean": 0.4, "skewness.mean": 1}, "core"), np.random.default_rng(0)
    mutants = [mutant.columns for _ in range(40) if (mutant := cells.relevel(parent, rng)) is not None]
    assert sum((one[0] != X[:, 0]).any() for one in mutants) > 3
    assert all(sorted(one[0]) == list(range(300)) for one in mutants)
    assert np.mean([len(set(column)) for one in mutants for column in one[1:]]) > 295


def marked_up(table, draft, error=1.0, repeated_rows=0):
    markups, context = Markups(), ndse.extractor("core").measure(table.copy(), np.arange(len(table)) % 2)
    score = ndse.Score(error, details=context)
    markups.note(score, draft, repeated_rows)
    return markups.marked_up(error, score)


def test_of_equal_errors_the_more_plausible_table_costs_less():
    X, _ = noisy_slope()
    X[:, 1] = X[:, 0] + 0.2 * X[:, 1]
    draft, noise = Draft(X.T.copy(), X.T), np.random.default_rng(1).normal(0, 0.2, (len(X), 1))
    tied_blurred, free_blurred = (marked_up(X + noise * np.eye(3)[column], draft) for column in (1, 2))
    assert 1 < free_blurred < 1.1 < 1.5 < tied_blurred
    assert marked_up(np.exp(X), draft) == marked_up(X.round(), draft) == 1 < marked_up(X, draft, repeated_rows=30)
    assert marked_up(X + noise, draft, error=0) == 0


def test_a_draft_follows_its_rows_and_columns():
    X, _ = noisy_slope()
    draft, rows, columns = Draft(X.T.copy(), X.T), np.arange(len(X))[::-1], np.array([2, 0, 1])
    moved = X[rows][:, columns]
    assert marked_up(moved, draft.rearranged(columns, rows)) == 1 < marked_up(moved, draft)


def test_moved_cells_go_back_to_where_they_were_drawn():
    (X, y), rng = noisy_slope(), np.random.default_rng(1)
    X[:, 1:] = X[:, :1] + 0.2 * X[:, 1:]
    draft, blurred = Draft(X.T.copy(), X.T), X + rng.normal(0, 0.5, X.shape)
    parent = parent_of(blurred, y, {"skewness.mean": 0.3}, "core", draft)
    mutants = [mutant.columns.T for _ in range(40) if (mutant := cells.relevel(parent, rng)) is not None]
    assert len(mutants) > 30
    assert np.mean([marked_up(mutant, draft) < marked_up(blurred, draft) for mutant in mutants]) > 0.9


def test_a_narrow_and_coarse_target_gets_columns_that_tell_its_rows_apart():
    results = [ndse.generate("865", budget=300, seed=seed) for seed in range(3)]
    assert max(result.record["duplicate_share"] for result in results) < 0.2


@pytest.mark.parametrize(("target", "shape"), [("865", (100, 3)), ("887", (61, 2))])
def test_a_narrow_start_that_is_too_coarse_for_the_tree_gets_finer_columns(target, shape):
    rng = np.random.default_rng(0)
    start = ndse.Dataset(rng.random(shape) < 0.8, np.arange(shape[0]) % 3 % 2)
    result = ndse.generate(target, init=start, budget=1000)
    assert result.error < 1.5 < result.history[0] / 10
    assert max(len(set(column)) for column in result.X.T) > 8


def test_a_start_that_is_too_coarse_for_the_tree_gets_finer_columns():
    start = ndse.Dataset(np.random.default_rng(0).random((379, 8)) < 0.8, np.arange(379) % 3 % 2)
    refined, stunted = (ndse.generate("1008", init=start, budget=1000, without=left) for left in ([], ["refine"]))
    assert refined.error < min(3, stunted.error / 3)


@pytest.mark.parametrize("rows", [15, 64, 600])
def test_the_library_has_sorted_columns_down_to_a_single_one(rows):
    columns = library_for(rows).columns
    assert (np.diff(columns) >= 0).all()
    assert 1 in (columns > columns[:, :1]).sum(axis=1)


def test_a_target_that_leans_left_gets_fine_columns():
    result = ndse.generate({"skewness.mean": -2, "kurtosis.mean": 6}, rows=200, columns=12, budget=100)
    assert result.error < 0.01
    assert np.median([len(set(column)) for column in result.X.T]) > 30


@pytest.mark.parametrize("binary", [0, 1])
def test_a_target_without_ties_gets_no_coarse_columns_but_its_binary_ones(binary):
    X = np.random.default_rng(0).lognormal(0, 0.6, (150, 50))
    X[:, :binary] = X[:, :binary] > 1
    result = ndse.generate((X, X[:, 1] * X[:, 2] > 1), budget=400)
    levels = np.sort([len(set(column)) for column in result.X.T])
    assert (levels == 2).sum() == binary
    assert levels[binary] > (20 if binary else 100)


def test_a_split_is_planned_only_on_a_column_that_varies_in_its_node():
    X, y = ndse.load("vote")
    parent, rng = parent_of(X, y, "diabetes", "core"), np.random.default_rng(0)
    (nodes, rows, gains), columns, needs = parent.tree, parent.context.columns, parent.needs
    for kinds in np.tile([[tree_plans.SPLIT] * 20, [tree_plans.REASSIGN] * 20], (30, 1)):
        edit, _ = tree_plans.plan(
            nodes, rows, gains, columns, 2, kinds, rng.random((20, 4)), needs.change, needs.weight
        )
        assert np.ptp(columns[edit[tree_plans.COLUMN], parent.rows_of(edit[tree_plans.NODE])]) > 0


def test_only_a_detailed_target_pays_less_for_moved_cells():
    detailed = {name: goals_of(prepare("iris", features=name)).is_detailed for name in ("behaviour", "pymfe")}
    assert detailed == {"behaviour": False, "pymfe": True}
    rng = np.random.default_rng(0)
    drawn, y = rng.standard_normal((3, 100)), np.arange(100) % 2
    score = ndse.Score(1.0, details=ndse.extractor("core").measure(rng.permuted(drawn, axis=1).T, y))
    strict, lenient = Markups(), Markups(lenient=True)
    for markups in strict, lenient:
        markups.note(score, Draft(drawn), 0)
    assert 1 < lenient.marked_up(1.0, score) < strict.marked_up(1.0, score)


def test_trading_levels_moves_a_correlation_and_keeps_like_rows_alike():
    rng = np.random.default_rng(0)
    people = rng.integers(12, size=300)
    X, y = 1.0 * np.column_stack([rng.permutation(12)[people] for _ in range(3)]), people % 2
    assert (steps_of(cells.trade_levels, X, y, {"cor.mean": 0.9}, "core")["cor.mean"] > 0).mean() > 0.8
    parent = parent_of(X, y, {"cor.mean": 0.9}, "core")
    mutants = [mutant for _ in range(10) if (mutant := cells.trade_levels(parent, rng)) is not None]
    assert {len(np.unique(mutant.columns.T, axis=0)) for mutant in mutants} == {12}


def test_slopes_are_the_derivatives_of_the_features():
    rng, extract = np.random.default_rng(0), ndse.extractor("cor.mean,cor.sd,skewness.mean,kurtosis.mean")
    X, y = rng.exponential(size=(400, 4)), np.arange(400) % 2
    measured, nudge = ndse.extractor("core").measure(X, y), rng.standard_normal(400) * 1e-7
    moved = X.copy()
    moved[:, 1] += nudge * np.linalg.norm(X[:, 1] - X[:, 1].mean())
    predicted = slopes(measured.moments.unit, measured.moments.correlation, 1) @ nudge
    kept = [quantity for quantity in range(SMOOTH) if quantity != quantities.SIGNED_COR]
    np.testing.assert_allclose(predicted[kept], extract(moved, y) - extract(X, y), rtol=0.01)


def test_a_plan_promises_what_the_edit_would_give():
    X, y = np.arange(40.0)[:, None], np.repeat([0, 1, 0, 1], [20, 10, 2, 8])
    after = ndse.extractor("core")(X, np.repeat([0, 1], 20))
    job = prepare(dict(zip(ndse.extractor("core").names, after, strict=True)))
    score = job.create(job.fitness)(ndse.Dataset(X, y))
    needs, tree = goals_of(job).needs(score, None), score.details.tree
    kinds, draws = np.full(10, tree_plans.COLLAPSE), np.random.default_rng(0).random((10, 4))
    edit, promised = tree_plans.plan(*tree, score.details.columns, 2, kinds, draws, needs.change, needs.weight)
    assert needs.tree_cost > 1
    assert edit[tree_plans.NODE] == tree.right[0]
    assert promised == pytest.approx(0, abs=1e-12)


def parent_of(X, y, target, features, draft=None):
    job = prepare(target, features=features, rows=len(y), columns=X.shape[1])
    score = job.create(job.fitness)(ndse.Dataset(X, y))
    return Parent(Candidate(X.T.copy(), y, draft=draft), score, goals_of(job), job.shape)


def steps_of(operator, X, y, target, features):
    """How an operator's mutants differ from their parent, by feature."""
    parent, rng, extract = parent_of(X, y, target, features), np.random.default_rng(0), ndse.extractor(features)
    mutants = [mutant for _ in range(60) if (mutant := operator(parent, rng)) is not None]
    steps = np.array([extract(mutant.columns.T, mutant.y) for mutant in mutants]) - extract(X, y)
    return dict(zip(extract.names, steps.T, strict=True))


def noisy_slope(noise=1.5):
    rng = np.random.default_rng(0)
    X = rng.standard_normal((300, 3))
    return X, (X[:, 0] + noise * rng.standard_normal(300) > 0).astype(np.int64)


@pytest.mark.parametrize(("wanted", "direction"), [(0.95, 1), (0.55, -1)])
def test_relabelling_moves_a_landmarker_toward_its_target(wanted, direction):
    steps = steps_of(landmarks.relabel, *noisy_slope(), {"auroc_linear": wanted}, "behaviour")
    assert (direction * steps["auroc_linear"] > 0).all()
    assert not steps["class_ent"].any()


def test_an_interaction_helps_the_radial_learner_and_spares_the_columns():
    steps = steps_of(landmarks.interact, *noisy_slope(), {"auroc_radial": 0.95}, "behaviour")
    assert steps["auroc_radial"].mean() > 0.003
    for name in "mut_inf.mean", "kurtosis.mean":
        assert np.abs(steps[name]).max() < 1e-9


@pytest.mark.parametrize(("wanted", "direction"), [(0.3, 1), (0, -1)])
def test_tipping_makes_and_unmakes_supervised_bins(wanted, direction):
    steps = steps_of(cuts.tip_cut, *noisy_slope(3), {"attr_entropy_mean": wanted}, "paper")
    assert direction * steps["attr_entropy_mean"].mean() > 0.003


@pytest.mark.parametrize("classes", [2, 3])
def test_it_makes_data_that_only_nonlinear_learners_can_learn(classes):
    target = {"nr_class": classes, "auroc_linear": 0.5, "auroc_bayes": 0.55, "auroc_radial": 0.85}
    assert ndse.generate(target, rows=130, columns=4, budget=400).error < 0.05


def test_flaws_are_found_and_repeats_are_parted():
    rng = np.random.default_rng(0)
    columns = rng.integers(6, size=(5, 60)).astype(float)
    columns[3], columns[:, 50:] = 7 - 2 * columns[0], columns[:, :10]
    columns[3, 50:] = columns[3, :10]
    y, repeats = np.arange(60) % 2, 60 - len(np.unique(columns.T, axis=0))
    assert violations(np.vstack([columns, np.ones(60)])) == (1, 1, repeats)
    mended = deduplicated(columns.copy(), y, rng)
    assert violations(mended) == (0, 0, 0)
    assert (np.sort(mended) == np.sort(columns)).all()


def test_emphasis_falls_on_what_is_missed_and_can_be_lifted(fitted):
    job, score, _ = fitted
    goals, missed = goals_of(job), job.target.names.index("leaves_branch.sd")
    Portfolio(OPERATORS, goals)
    residuals = np.zeros(len(score.residuals))
    # No operator goals at the rows, so their larger miss takes none of the emphasis.
    residuals[[missed, job.target.names.index("nr_inst")]] = 0.1, 2
    stuck = ndse.Score(4.01, score.features, residuals)
    plain = goals.needs(stuck, None).weight
    goals.emphasis.shift(stuck)
    assert goals.emphasis.cost(stuck) == pytest.approx(4.3)
    assert np.flatnonzero(goals.needs(stuck, None).weight > plain).tolist() == [quantities.DEPTHS + quantities.SD]
    goals.emphasis.shift(None)
    assert goals.emphasis.cost(stuck) == 4.01


def test_an_unknown_operator_is_refused():
    with pytest.raises(ndse.InputError, match="no operator 'wrap'"):
        ndse.generate("iris", budget=1, without=["wrap"])


def test_what_a_constraint_costs_is_the_floor_of_the_score():
    job = prepare("iris", rows=900, budget=1)
    score = job.search(job.create(job.fitness), 0).best.score
    assert score.floor == pytest.approx(((900 - 150) / job.target.sigmas[0]) ** 2)
    assert goals_of(job).needs(score, score.details.bins.information).costs[quantities.OTHER] == pytest.approx(
        0, abs=1e-9
    )
