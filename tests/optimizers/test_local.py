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


def test_it_starts_from_the_best_starting_dataset():
    starts = [ndse.Dataset([[place]], [0]) for place in (0, 3)]
    assert best_place([5.0, 9.0, 9.0, 4.0, 1.0, 9.0], 50, starts) == 4


def test_a_bad_temperature_is_refused():
    with pytest.raises(ndse.InputError, match="temperature"):
        LocalSearch(temperature=-1)


class Emphasising(Walk):
    """Under emphasis, every step onward seems a gain."""

    def __init__(self):
        self.emphasised, self.last_parent = [], None

    def emphasise(self, score):
        self.emphasised.append(score is not None)
        return (lambda score: score.cost) if score is None else (lambda score: 100 - 10 * score.details)

    def mutate(self, genome, score, rng):
        self.last_parent = genome
        return min(super().mutate(genome, score, rng), 4)


def test_middle_rounds_go_by_the_emphasis_and_the_last_returns_to_the_best():
    costs, method = [1.0, 50.0, 0.5, 50.0, 0.7], Emphasising()

    def fitness(dataset):
        place = int(dataset.X[0, 0])
        return ndse.Score(costs[place], details=place)

    found = ndse.run(method, LocalSearch(7500, temperature=0), fitness, budget=7500)
    assert method.emphasised == [False] + [True] * 14 + [False] * 5
    assert (found.best.genome, method.last_parent) == (2, 2)
