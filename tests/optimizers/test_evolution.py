import random

import numpy as np
import pytest
from deap import tools

import ndse
from ndse import Dataset, Score, Trial
from ndse.optimizers import pareto
from ndse.optimizers.cmaes import CMAES
from ndse.optimizers.generational import NSGA2, SPEA2
from ndse.optimizers.global_random import seeded_globals
from ndse.optimizers.mocell import MOCell
from ndse.optimizers.random_search import RandomSearch
from ndse.optimizers.smsemoa import SMSEMOA

POPULATIONS = {
    "nsga2": lambda: NSGA2(population_size=9),
    "spea2": lambda: SPEA2(population_size=9),
    "smsemoa": lambda: SMSEMOA(population_size=9),
    "mocell": lambda: MOCell(grid_size=3),
}
populations = pytest.mark.parametrize("make", POPULATIONS.values(), ids=POPULATIONS)


class Point:
    """A method whose dataset is its one row of genes. It records the parents that it is given."""

    def __init__(self, genes=3, crosses=False):
        self.bounds = np.full(genes, -5.0), np.full(genes, 5.0)
        self.crosses = crosses
        self.parents = []

    def repair(self, genome):
        return np.clip(genome, *self.bounds)

    def sample(self, rng):
        return rng.uniform(*self.bounds)

    def encode(self, dataset, rng):
        return dataset.X[0]

    def decode(self, genome):
        return Dataset([genome], [0])

    def mutate(self, genome, score, rng):
        self.parents.append((genome, score))
        return genome + 0.2 * rng.standard_normal(len(genome))

    def crossover(self, first, second, rng):
        return ((first + second) / 2, (first + second) / 2) if self.crosses else (second, first)


def sphere(dataset):
    return float(np.square(dataset.X - 1).sum())


def two_wells(dataset):
    near, far = np.square(dataset.X - 1).sum(), np.square(dataset.X + 1).sum()
    return Score(near + far, objectives=(near, far))


def trials_of(points):
    return [Trial(tuple(p), None, Score(sum(p), objectives=tuple(p))) for p in np.asarray(points).tolist()]


def kept_by(optimizer, *batches):
    optimizer.start(Point(), [], np.random.default_rng(0))
    for batch in batches:
        optimizer.tell(batch)
    return {trial.genome for trial in optimizer._population}


@populations
@pytest.mark.parametrize(("fitness", "least"), [(sphere, 0), (two_wells, 6)])
def test_selection_makes_progress(make, fitness, least):
    assert ndse.run(Point(), make(), fitness, budget=500).best.score.cost < least + 0.5


@populations
@pytest.mark.parametrize("crosses", [False, True])
def test_only_an_unchanged_parent_is_mutated_with_its_score(make, crosses):
    method = Point(crosses=crosses)
    ndse.run(method, make(), sphere, budget=60)
    assert method.parents
    for genome, score in method.parents:
        assert score is None if crosses else score.cost == sphere(method.decode(genome))


@pytest.mark.parametrize("make", [*POPULATIONS.values(), RandomSearch, CMAES])
@pytest.mark.parametrize("count", [1, 9, 40])
def test_every_initial_genome_is_scored_first(make, count):
    initial, scored = [Dataset([[number / 10, 0, 0]], [0]) for number in range(count)], []
    ndse.run(Point(), make(), lambda one: scored.append(one.X[0, 0]) or sphere(one), budget=80, initial=initial)
    assert scored[:count] == [number / 10 for number in range(count)] and len(scored) == 80


@pytest.mark.parametrize("make", [*POPULATIONS.values(), CMAES])
@pytest.mark.parametrize("fitness", [sphere, two_wells])
def test_invalid_candidates_are_survived(make, fitness):
    calls = []

    def often_undefined(dataset):
        calls.append(None)
        return np.nan if len(calls) < 30 or len(calls) % 2 else fitness(dataset)

    search = ndse.run(Point(), make(), often_undefined, budget=150)
    assert search.invalid == 89 and search.best is not None


@pytest.mark.parametrize("name", ["nsga2", "spea2", "smsemoa"])
def test_the_lowest_cost_survives_in_a_crowd(name):
    crowd = [(0.5 + step, 0.5 - step) for step in (-2e-6, -1e-6, 1e-6, 2e-6)]
    best = (0.5, 0.5 - 1e-9)
    front = [(x, 1 - x) for x in np.linspace(0, 1, 12)]
    assert best in kept_by(POPULATIONS[name](), trials_of([*crowd, best, *front]))


@pytest.mark.parametrize(("optimizer", "select"), [(NSGA2, tools.selNSGA2), (SPEA2, tools.selSPEA2)])
def test_one_objective_keeps_what_deap_keeps_of_the_whole_population(optimizer, select):
    rng = np.random.default_rng(0)
    points = rng.integers(20, size=(64, 1)).astype(float)
    trials = [Trial((index, cost), None, Score(cost)) for index, (cost,) in enumerate(points)]
    theirs = points[pareto.select_with_deap(select, points, 32, rng), 0]
    assert sorted(cost for _, cost in kept_by(optimizer(), trials)) == sorted(theirs)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    ("rank", "select", "objectives"),
    [(pareto.front_ranks, tools.selNSGA2, 2), (pareto.raw_fitness, tools.selSPEA2, 7)],
)
def test_several_objectives_keep_what_deap_keeps_but_for_the_best(rank, select, objectives, seed):
    rng = np.random.default_rng(seed)
    points = rng.random((40, objectives))
    # The trial of lowest cost is set aside, so make it one that cannot affect the others' standing.
    points = np.vstack([points, np.full(objectives, -1.0)])
    trials = trials_of(points)
    kept = pareto.survivors(trials, 17, rank, lambda tied, n: pareto.select_with_deap(select, tied, n, rng))
    theirs = {40, *pareto.select_with_deap(select, points[:40], 16, rng)}
    assert {trials.index(trial) for trial in kept} == theirs


def test_smsemoa_drops_the_least_hypervolume_contributor():
    front = [(0.0, 10.0), (2.0, 5.0), (6.0, 4.9), (7.0, 1.0), (10.0, 0.0)]
    assert set(front) - kept_by(SMSEMOA(population_size=4), trials_of(front)) == {(6.0, 4.9)}


def test_smsemoa_refuses_many_objectives():
    with pytest.raises(ndse.InputError, match="29 objectives"):
        kept_by(SMSEMOA(), trials_of(np.ones((1, 29))))


def test_mocell_breeds_within_neighbourhoods():
    method = Point()
    starts = [Dataset([[number, 0, 0]], [0]) for number in range(100)]
    optimizer = MOCell()
    ndse.run(method, optimizer, lambda one: one.X[0, 0] if one.X[0, 1] == 0 else 1e9, budget=200, initial=starts)
    cells = {trial.genome[0]: cell for cell, trial in enumerate(optimizer._population)}
    assert len(cells) == len(method.parents) == 100
    for cell, (parent, _) in enumerate(method.parents):
        assert set(np.subtract(divmod(cell, 10), divmod(cells[parent[0]], 10)) % 10) <= {9, 0, 1}


def test_mocell_archives_the_front_with_the_lowest_cost():
    optimizer = MOCell(grid_size=2)
    search = ndse.run(Point(), optimizer, two_wells, budget=300)
    assert len(optimizer._archive) == 4 and search.best in optimizer._archive
    assert not pareto.raw_fitness(pareto.objectives_of(optimizer._archive)).any()


def test_feature_groups_make_the_optimizers_differ():
    def errors(**options):
        return {
            ndse.generate("iris", method="ndse", optimizer=name, budget=200, population_size=8, **options).error
            for name in ("nsga2", "spea2")
        }

    assert len(errors()) == 1 and len(errors(objectives="groups")) == 2


@pytest.mark.parametrize(("genes", "budget", "rotated"), [(6, 2500, True), (130, 20_000, False)])
def test_cmaes_learns_an_ill_conditioned_valley(genes, budget, rotated):
    axes = np.linalg.qr(np.random.default_rng(0).random((genes, genes)))[0] if rotated else np.eye(genes)
    stretch = axes * np.geomspace(1, 100, genes)
    search = ndse.run(Point(genes), CMAES(), lambda one: np.square((one.X - 1) @ stretch).sum(), budget=budget)
    assert search.best.score.cost < 1e-3


def test_cmaes_stays_in_bounds_and_starts_afresh_once_converged():
    seen = []
    search = ndse.run(Point(2), CMAES(), lambda one: seen.append(one.X) or one.X.sum(), budget=3000)
    assert np.abs(seen).max() <= 5 and search.best.score.cost == pytest.approx(-10)
    assert np.max(seen[1000:]) > 0


def test_cmaes_refuses_a_genome_that_is_no_vector():
    with pytest.raises(ndse.InputError, match=r"cmaes cannot drive NDSE.*not such a vector"):
        ndse.generate("iris", method="ndse", optimizer="cmaes")


@pytest.mark.parametrize(
    ("optimizer", "name", "value"),
    [
        (NSGA2, "population_size", 1),
        (SPEA2, "population_size", 2.5),
        (MOCell, "grid_size", "ten"),
        (CMAES, "step_size", 0),
    ],
)
def test_bad_options_are_refused(optimizer, name, value):
    with pytest.raises(ndse.InputError, match=name):
        optimizer(**{name: value})


def test_the_adapter_restores_global_states_after_an_error():
    def draws():
        return random.random(), np.random.random()  # noqa: NPY002

    with seeded_globals(np.random.default_rng(0)):
        expected = draws()
    with seeded_globals(np.random.default_rng(0)):
        with pytest.raises(ZeroDivisionError), seeded_globals(np.random.default_rng(1)):
            draws()[0] / 0
        assert draws() == expected
