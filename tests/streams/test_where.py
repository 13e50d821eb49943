import numpy as np
import pandas as pd
import pytest

import ndse
from ndse.targets.features import measure

SMALL = {"nr_inst": [60, 150], "nr_attr": [4, 10]}


def measured(where, count):
    extract = ndse.extractor(list(where))
    return pd.DataFrame([measure(extract, one) for one in ndse.stream(where=where, count=count)], columns=list(where))


def test_datasets_lie_inside_closed_ranges_and_are_spread_over_them():
    where = {**SMALL, "nr_class": [2, 5], "cor.mean": [0.2, 0.7], "skewness.mean": [-0.5, 1.5]}
    found = measured(where, 60)
    for name, (low, high) in where.items():
        assert found[name].between(low, high).all()
        assert np.histogram(found[name], np.linspace(low, high, 5))[0].min() >= 5


def test_a_count_is_met_exactly_and_another_value_within_a_hundredth():
    found = measured({"nr_inst": 80, "nr_attr": 6, "nr_class": 3, "leaves": 15, "cor.mean": 0.4}, 5)
    assert found.pop("cor.mean").between(0.396, 0.404).all() and (found == [80, 6, 3, 15]).all(axis=None)


def test_an_end_can_be_open():
    found = measured({"nr_inst": [None, 100], "nr_bin": [3, np.inf]}, 10)
    assert (found["nr_inst"] <= 100).all() and (found["nr_bin"] >= 3).all()


@pytest.mark.parametrize(
    "ranges",
    [{"n1": [0.5, 0.7]}, {"nr_cat": [3, 4]}, {"sd.mean": [1e3, 2e3]}, {"class_ent": [2.5, 3]}, {"reg_c1": [0.8, 0.9]}],
    ids=lambda ranges: next(iter(ranges)),
)
def test_features_of_every_set_steer(ranges):
    ((name, (low, high)),) = ranges.items()
    assert measured(SMALL | ranges, 5)[name].between(low, high).all()


def test_a_feature_of_the_users_own_steers():
    zeros = ndse.FeatureSpec("zeros", lambda context: (context.X == 0).mean(), range=(0, 1))
    for X, _ in ndse.stream(where={**SMALL, "zeros": [0.5, 0.6]}, features=["core", zeros], count=3):
        assert 0.5 <= (X == 0).mean() <= 0.6


def test_the_smallest_tables_can_be_had():
    for dataset in ndse.stream(where={"nr_inst": 10, "nr_attr": 1}, count=10):
        assert dataset.X.shape == (10, 1) and dataset.class_counts.tolist() == [5, 5]


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ({"nr_inst": 30, "nr_attr": 3, "nr_class": 2, "leaves": [29, 30]}, "reach leaves from 29 to 30.*nearest of"),
        ({"nr_inst": 30, "cor.mean": [1.5, 2]}, "between 0 and 1"),
        ({"nr_class": 2, "class_ent": [1.5, 2]}, "2 classes allow at most 1 bits"),
        ({"nr_attr": 3, "nr_bin": 5}, "above its nr_attr"),
        ({"nr_inst": 40, "nr_class": 10}, "5 rows a class"),
        ({"nr_inst": [20.2, 20.8]}, "whole number"),
        ({"nr_inst": 10**9}, "5,000,000 cells"),
        ({"nr_inst": 50_000, "n1": [0, 1]}, "n1 takes no more"),
        ({"nr_class": 1}, "from 2 to"),
        ({"nr_class": 3, "reg_c1": 0.5}, "regression table has no nr_class"),
        ({"cor.mean": [0.5, 0.2]}, "Swap its ends"),
        ({"cor.mean": "high"}, "Give a number"),
        ({"cor.mean": np.nan}, "Give a number"),
        ({"cor.mean": [0.1, 0.2, 0.3]}, "Give a number"),
        ({"cor.maen": 0.3}, "did you mean 'cor.mean'"),
        (["cor.mean"], "must map features to ranges"),
    ],
)
def test_a_region_that_cannot_be_had_is_refused_before_the_first_dataset(where, message):
    with pytest.raises(ndse.InputError, match=message):
        ndse.stream(where=where)
