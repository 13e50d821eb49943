from collections import defaultdict
from dataclasses import replace

import numpy as np
import pytest

import ndse
from ndse.datasets import reference
from ndse.learners.reference import reference_table
from ndse.studies.families import family_evidence, find_families, profile_of_entry, profile_of_table

RNG = np.random.default_rng(0)


def anonymous(X, y):
    """A profile that only content can relate to another."""
    return replace(profile_of_table("", ndse.Dataset(X, y)), reference_family=None)


def shuffled(X, y):
    rows = RNG.permutation(len(y))
    return X[rows][:, ::-1], y[rows]


VARIANTS = {
    "shuffled": shuffled,
    "rescaled and shuffled": lambda X, y: shuffled(X * -3.7 + 11, y),
    "another class column": lambda X, y: shuffled(np.c_[X[:, 1:], y], X[:, 0] > np.median(X[:, 0])),
    "a sample of rows": lambda X, y: (X[::3], y[::3]),
}


@pytest.mark.parametrize("name", ["wine", "vote"])
@pytest.mark.parametrize("variant", VARIANTS)
def test_a_variant_is_known_by_content_alone(name, variant):
    X, y = ndse.load(name)
    assert family_evidence(anonymous(X, y), anonymous(*VARIANTS[variant](X, y)))


def test_halves_and_noisy_copies_are_known_by_content_alone(table):
    X, y = ndse.load("diabetes")
    assert (
        family_evidence(anonymous(X[::2], y[::2]), anonymous(X[1::2], y[1::2])) == "columns of the same distributions"
    )
    X, y = ndse.load(table(1, rows=200))
    assert family_evidence(anonymous(X, y), anonymous(np.exp(X + RNG.normal(0, 0.05, X.shape)), y)) == "shared columns"
    assert family_evidence(anonymous(X, y), anonymous(X[:50, 1:], y[:50])) == "shared values"


def test_unrelated_tables_stay_apart_even_with_one_size_and_one_scheme_of_names(table):
    named = {"x0": "height", "x1": "weight", "x2": "age"}
    tables = [ndse.load(table(seed, rows=60, columns=4).rename(columns=named)) for seed in range(20)]
    tables += [ndse.Dataset(RNG.random((60, 6)) < 0.4, np.arange(60) % 2) for _ in range(10)]
    profiles = [profile_of_table(f"patients-{number}", data) for number, data in enumerate(tables)]
    assert find_families(profiles) == (list(range(30)), [])


def test_names_relate_tables_and_families_are_transitive(table):
    names = ["heights_train", "Heights-test", "other", "rivers", "lakes", "data1", "data2"]
    seeds = [0, 1, 1, 3, 4, 5, 6]
    profiles = [profile_of_table(name, ndse.load(table(seed))) for name, seed in zip(names, seeds, strict=True)]
    assert find_families(profiles)[0] == [0, 0, 0, 3, 4, 5, 6]


def test_a_table_joins_the_reference_vector_that_it_is_or_may_be():
    vote, (X, y) = profile_of_entry(reference.matches("56")[0]), ndse.load("vote")
    assert (
        family_evidence(profile_of_table("unnamed", ndse.Dataset(X, y)), vote) == "a family of the reference datasets"
    )
    assert family_evidence(profile_of_table("unnamed", ndse.Dataset(X[:, 1:], X[:, 0])), vote) == "the same size"
    assert family_evidence(profile_of_table("unnamed", ndse.load("wine")), vote) is None


def test_the_bundled_families_hold_every_duplicate_and_the_known_series():
    by_vector, by_name = defaultdict(set), {}
    for entry, vector in zip(reference.entries(), reference.table("core").vectors.round(6), strict=True):
        by_vector[vector.tobytes()].add(reference_table()["family"][entry.key])
        by_name[entry.name] = reference_table()["family"][entry.key]
    assert len(by_vector) < 298 and all(len(families) == 1 for families in by_vector.values())
    assert len({family for name, family in by_name.items() if name.startswith("fri_c")}) == 1
    for first, second in [("cleveland", "cholesterol"), ("credit-a", "Australian"), ("spect_train", "spectf_test")]:
        assert by_name[first] == by_name[second] != by_name["vote"]
