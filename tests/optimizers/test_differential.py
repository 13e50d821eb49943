from itertools import permutations

import numpy as np
import pytest

from ndse import Dataset, InputError, Score, Shape, Trial, run
from ndse.methods.table import UnrolledTable
from ndse.optimizers.differential import DifferentialEvolution


class Unbounded:
    """A vector method that has only what the protocol asks for."""

    bounds = np.full(40, -np.inf), np.full(40, np.inf)
    encode = decode = mutate = crossover = repair = staticmethod(lambda genome: genome)

    def sample(self, rng):
        return rng.normal(size=40)


def started(method, **options):
    """An optimizer that has scored its first population, whose first member is the best."""
    optimizer = DifferentialEvolution(**options)
    optimizer.start(method, [], np.random.default_rng(0))
    population = optimizer.ask()
    tell(optimizer, population, range(len(population)))
    return optimizer, np.array(population)


def tell(optimizer, genomes, costs):
    optimizer.tell([Trial(genome, None, Score(cost)) for genome, cost in zip(genomes, costs, strict=True)])


def test_a_mutant_is_the_best_plus_a_difference_of_two_others():
    optimizer, population = started(Unbounded(), population_size=5, amplification=0.7, crossover_rate=1)
    mutants = [population[0] + 0.7 * (first - second) for first, second in permutations(population[1:], 2)]
    for trial in optimizer.ask():
        assert np.abs(trial - mutants).max(axis=1).min() < 1e-7


@pytest.mark.parametrize("rate", [0, 0.1, 0.5])
def test_crossover_takes_its_share_of_genes_and_at_least_one(rate):
    optimizer, population = started(Unbounded(), population_size=200, crossover_rate=rate)
    changed = (np.array(optimizer.ask()) != population).sum(axis=1)
    assert changed.min() >= 1 and changed.mean() == pytest.approx(1 + 39 * rate, rel=0.1)


def test_a_trial_replaces_its_parent_unless_it_is_worse():
    optimizer, population = started(Unbounded(), population_size=4, crossover_rate=0)
    tell(optimizer, population + 1, [0, 0.5, 2.5, np.inf])
    shifts = np.median(np.array(optimizer.ask()) - population, axis=1)
    np.testing.assert_allclose(shifts, [1, 1, 0, 0])


def test_halfway_between_two_levels_falls_either_way():
    method = UnrolledTable(Shape((5, 5), 100), Dataset([[0] * 100, [1] * 100], [0, 1]))
    optimizer, population = started(method, crossover_rate=1)
    assert np.mean(optimizer.ask()) == pytest.approx(0.25 + 0.5 * population[0].mean(), abs=0.03)


def test_it_descends_and_keeps_the_best_of_more_starts_than_places():
    data = Dataset([[-1.5] * 3, [1.5] * 3], [0, 1])
    starts = [Dataset(np.full((2, 3), value), [0, 1]) for value in np.linspace(1.4, 0.9, 30)]
    method = UnrolledTable(Shape((1, 1), 3), data)

    def cost(table):
        return np.square(table.X - 0.3).sum()

    assert run(method, DifferentialEvolution(), cost, budget=2000).best.score.cost < 1e-4
    assert run(method, DifferentialEvolution(), cost, budget=200, initial=starts).best.score.cost < cost(starts[-1])


@pytest.mark.parametrize("options", [{"population_size": 3}, {"amplification": 0}, {"crossover_rate": "x"}])
def test_bad_settings_are_refused(options):
    with pytest.raises(InputError, match=next(iter(options))):
        DifferentialEvolution(**options)


def test_a_method_without_a_vector_is_refused():
    with pytest.raises(InputError, match="needs a genome that is a vector"):
        DifferentialEvolution().start(object(), [], np.random.default_rng(0))
