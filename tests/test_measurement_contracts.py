"""Every installed extractor and fitness keeps the contracts, and the checks catch plugins that do not."""

import random
from importlib.metadata import distribution

import numpy as np
import pytest

import ndse
from metafeatures.context import intermediate
from ndse.testing import check_extractor, check_fitness


@pytest.mark.parametrize("name", sorted(distribution("ndse").entry_points.select(group="ndse.extractors").names))
def test_extractor(name):
    check_extractor(name)


@pytest.mark.parametrize(("name", "options"), [("distance", {}), ("auroc", {}), ("ranking", {"order": "nb,knn"})])
def test_fitness(name, options):
    check_fitness(name, **options)


class Plain:
    names = ("width", "total")

    def __call__(self, X, y):
        return [X.shape[1], X.sum()]


class Short(Plain):
    def __call__(self, X, y):
        return [1.0]


class Centring(Plain):
    def __call__(self, X, y):
        X -= X.mean()
        return super().__call__(X, y)


@intermediate("labels")
def misdeclared_total(context):
    return context.X.sum()


@pytest.mark.parametrize(
    ("features", "message"),
    [
        (Short, "2 names"),
        (Centring(), "changed X"),
        (ndse.FeatureSpec("noise", lambda context: np.random.default_rng().random()), "on the same table"),
        (ndse.FeatureSpec("size", lambda context: context.rows, range=(0, 1)), "out of its range"),
        (ndse.FeatureSpec("never", lambda context: np.nan), "undefined on every table"),
        (ndse.FeatureSpec("flat", lambda context: 1.0, sigmas=0), "must be positive"),
        (ndse.FeatureSpec("stale", lambda context: context[misdeclared_total]), "follows another table"),
        (ndse.FeatureSpec("draws", lambda context: 0 * random.random()), "`random`"),
    ],
)
def test_a_broken_extractor_is_caught(features, message):
    with pytest.raises(AssertionError, match=message):
        check_extractor(features)


class WrongBatch:
    def __call__(self, dataset):
        return dataset.X.sum()

    def batch(self, datasets):
        return [0.0] * len(datasets)


@pytest.mark.parametrize(
    ("factory", "message"),
    [
        (lambda: lambda dataset: "low", "must be a number"),
        (lambda: lambda dataset: np.nan, "No dataset"),
        (lambda: lambda dataset: np.random.default_rng().random(), "different costs"),
        (WrongBatch, "`batch`"),
    ],
)
def test_a_broken_fitness_is_caught(factory, message):
    with pytest.raises(AssertionError, match=message):
        check_fitness(factory)


def test_a_plain_extractor_mixes_with_built_in_features_and_keeps_the_tree_operators():
    check_extractor(Plain)
    target = {"width": 10, "leaves": 12, "total": [-1e9, 1e9]}
    found = [
        ndse.generate(target, features=ndse.extractor(["leaves", Plain()]), budget=200, without=without)
        for without in (["race"], ["race", "edit_tree"])
    ]
    assert found[0].achieved["leaves"] == 12
    assert not np.array_equal(found[0].X, found[1].X)


def test_a_declared_range_and_sigma_reach_the_target():
    zeros = ndse.FeatureSpec("zeros", lambda context: (context.X == 0).mean(), range=(0, 1), sigmas={"std": 0.25})
    assert ndse.generate({"zeros": 0.5}, features=zeros, budget=1).record["sigmas"] == {"zeros": 0.25}
    with pytest.raises(ndse.InputError, match="between 0 and 1"):
        ndse.generate({"zeros": 2}, features=zeros)


def test_an_intermediate_is_computed_once_and_only_on_demand():
    calls = []

    def means(context):
        calls.append(1)
        return context.columns.mean(axis=1)

    specs = [ndse.FeatureSpec(f"mean{n}", lambda context, n=n: context[means][n]) for n in range(2)]
    context = ndse.extractor([*specs, "cor.mean"]).measure(*ndse.load("iris"))
    assert len(calls) == 1
    assert "moments" in context.found() and "tree" not in context.found()
