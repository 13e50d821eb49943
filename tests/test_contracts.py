"""Every installed method and optimizer keeps the contracts, and the checks catch plugins that do not."""

import random
from importlib.metadata import distribution

import numpy as np
import pytest

import ndse
from ndse.optimizers.random_search import RandomSearch
from ndse.testing import check_method, check_optimizer
from ndse_baselines.vect import Vect


def installed(group):
    # Not `ndse.plugins`, which also lists what other tests have registered.
    return sorted(distribution("ndse").entry_points.select(group=group).names)


@pytest.mark.parametrize("name", installed("ndse.methods"))
def test_method(name):
    check_method(name)


@pytest.mark.parametrize("name", installed("ndse.optimizers"))
def test_optimizer(name):
    check_optimizer(name)


class MutatesInPlace(Vect):
    def mutate(self, genome, score, rng):
        genome[0] = rng.random()
        return genome


class NeverMutates(Vect):
    def mutate(self, genome, score, rng):
        return genome.copy()


class Unseeded(Vect):
    def sample(self, rng):
        return super().sample(np.random.default_rng())


class DrawsFromGlobal(Vect):
    def sample(self, rng):
        random.random()
        return super().sample(rng)


class Overflows(Vect):
    def decode(self, genome):
        X, y = super().decode(genome)
        return ndse.Dataset(X * 1e40, y)


class MergesClasses(Vect):
    def decode(self, genome):
        X, y = super().decode(genome)
        return ndse.Dataset(X, y % 2)


class DropsARow(Vect):
    def decode(self, genome):
        X, y = super().decode(genome)
        return ndse.Dataset(X[1:], y[1:])


class DoesNotRepair(Vect):
    def repair(self, genome):
        return genome


@pytest.mark.parametrize(
    ("method", "problem"),
    [
        (MutatesInPlace, "parents unchanged"),
        (NeverMutates, "No mutation"),
        (Unseeded, "same seed"),
        (DrawsFromGlobal, "state of `random`"),
        (Overflows, "not finite"),
        (MergesClasses, "3 classes"),
        (DropsARow, "rows are fixed at 31"),
        (DoesNotRepair, "out of bounds"),
    ],
)
def test_a_faulty_method_is_caught(method, problem):
    with pytest.raises(AssertionError, match=problem):
        check_method(method, optimizer="random")


def test_a_faulty_optimizer_is_caught():
    class Scribbles(RandomSearch):
        def tell(self, trials):
            trials[0].genome[:] = 0

    with pytest.raises(AssertionError, match="parents unchanged"):
        check_optimizer(Scribbles)


def test_options_reach_a_factory_function():
    sizes = set()

    def factory(*, size=0):
        sizes.add(size)
        return RandomSearch()

    check_optimizer(factory, size=7)
    assert sizes == {7}
    with pytest.raises(ndse.InputError, match="'sise'"):
        check_optimizer(factory, sise=7)


def test_an_instance_is_refused():
    with pytest.raises(ndse.InputError, match="not an instance"):
        check_optimizer(RandomSearch())
