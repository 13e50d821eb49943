import pytest

import ndse
from ndse.optimizers.local import LocalSearch


class Walk:
    """Whole numbers from 0, one step at a time."""

    def sample(self, rng):
        return 0

    def encode(self, dataset, rng):
        return int(dataset.X[0, 0])

    def decode(self, genome):
        return ndse.Dataset([[genome]], [0])

    def mutate(self, genome, score, rng):
        return max(genome + int(rng.choice([-1, 1])), 0)


def best_place(costs, budget, initial=(), **options):
    def fitness(dataset):
        return costs[min(int(dataset.X[0, 0]), len(costs) - 1)]

    return ndse.run(Walk(), LocalSearch(budget, **options), fitness, budget=budget, initial=initial).best.genome


def test_annealing_crosses_a_low_ridge_that_stops_a_greedy_search():
    costs = [1.0, 1.05, 0.5, 9.0]
    assert (best_place(costs, 500), best_place(costs, 500, temperature=0)) == (2, 0)


def test_kicks_cross_a_ridge_that_annealing_cannot():
    costs = [1.0, 4.0, 3.5, 3.0, 2.5, 2.0, 0.5, 1e9]
    assert (best_place(costs, 2500), best_place(costs, 30_000)) == (0, 6)


def test_a_ridge_that_the_method_can_mend_is_crossed_and_never_returned():
    class Mending(Walk):
        def mendable(self, score):
            return 3.0 * (score.cost == 3.2)

    for method, beyond, expected in (Walk(), 0.5, 0), (Mending(), 0.5, 2), (Mending(), 9.0, 0):
        costs = [1.0, 3.2, beyond, 9.0]
        found = ndse.run(method, LocalSearch(300), lambda data, costs=costs: costs[int(data.X[0, 0])], budget=300)
        assert found.best.genome == expected


def test_it_starts_from_the_best_starting_dataset():
    starts = [ndse.Dataset([[place]], [0]) for place in (0, 3)]
    assert best_place([5.0, 9.0, 9.0, 4.0, 1.0, 9.0], 50, starts) == 4


def test_a_bad_temperature_is_refused():
    with pytest.raises(ndse.InputError, match="temperature"):
        LocalSearch(temperature=-1)


def test_a_long_search_starts_anew_when_stuck_and_ends_at_the_best_start():
    class Islands(Walk):
        """Every sample is an island of its own, and the second is the best."""

        def __init__(self):
            self.samples, self.last_parent = 0, None

        def sample(self, rng):
            self.samples += 1
            return self.samples

        def mutate(self, genome, score, rng):
            self.last_parent = genome
            return genome

    method, budget = Islands(), 85_000
    ndse.run(method, LocalSearch(budget), lambda dataset: 1 + abs(dataset.X[0, 0] - 2), budget=budget)
    assert (method.samples, method.last_parent) == (8, 2)
