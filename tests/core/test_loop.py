import math

import numpy as np
import pytest

import ndse


class Counting:
    """Genomes are 0, 1, 2, ..., each decoded as a one-cell dataset."""

    def __init__(self):
        self.made, self.observed = 0, []

    def sample(self, rng):
        self.made += 1
        return self.made - 1

    def encode(self, dataset, rng):
        return dataset.X[0, 0]

    def decode(self, genome):
        return ndse.Dataset([[genome]], [0])

    def observe(self, trial):
        self.observed.append(trial.genome)


class Batches:
    def __init__(self, size):
        self.size, self.told = size, []

    def start(self, method, initial, rng):
        self.method, self.initial, self.rng = method, list(initial), rng

    def ask(self):
        initial, self.initial = self.initial, []
        return initial or [self.method.sample(self.rng) for _ in range(self.size)]

    def tell(self, trials):
        self.told.append([trial.score.cost for trial in trials])


def cell(dataset):
    return dataset.X[0, 0]


@pytest.mark.parametrize("budget", [1, 6, 7, 20])
def test_the_budget_is_exact_whatever_the_batch_size(budget):
    method = Counting()
    search = ndse.run(method, Batches(7), cell, budget=budget)
    assert search.evaluations == budget
    assert method.observed == list(range(budget))


def test_starting_datasets_count_against_the_budget():
    method = Counting()
    ndse.run(method, Batches(2), cell, budget=3, initial=[ndse.Dataset([[9.0]], [0])] * 2)
    assert method.observed == [9, 9, 0]


def test_undefined_costs_are_counted_penalised_and_never_best():
    costs = [math.nan, 3.0, -math.inf, 2.0, math.inf, 2.5]
    optimizer = Batches(3)
    search = ndse.run(Counting(), optimizer, lambda dataset: costs[int(cell(dataset))], budget=6)
    assert (search.invalid, search.best.genome, search.history) == (3, 3, [(2, 3.0), (4, 2.0)])
    assert optimizer.told == [[math.inf, 3.0, math.inf]]


def test_a_callback_stops_the_search_within_a_batch():
    search = ndse.run(Counting(), Batches(10), cell, budget=100, callbacks=[lambda search: search.evaluations == 4])
    assert search.evaluations == 4


def test_a_fitness_with_a_batch_method_gets_whole_batches():
    class Whole:
        def __init__(self):
            self.sizes = []

        def batch(self, datasets):
            self.sizes.append(len(datasets))
            return [ndse.Score(cell(dataset)) for dataset in datasets]

    fitness = Whole()
    ndse.run(Counting(), Batches(4), fitness, budget=10)
    assert fitness.sizes == [4, 4, 2]


def test_other_exceptions_propagate():
    with pytest.raises(ZeroDivisionError):
        ndse.run(Counting(), Batches(1), lambda dataset: 1 / 0, budget=1)


def test_a_dataset_is_read_only_and_leaves_the_callers_array_writable():
    X = np.zeros((2, 1))
    with pytest.raises(ValueError, match="read-only"):
        ndse.Dataset(X, [0, 1]).X[0, 0] = 1
    assert X.flags.writeable
