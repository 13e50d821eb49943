import numpy as np
import pytest

from ndse.analysis.rules import Condition, as_ranges, covered, find_rules, share_interval


def test_a_planted_rule_is_found_and_holds_on_new_points():
    old, new = np.random.default_rng(0).random((2, 600, 6))

    def wins(points):
        return (points[:, 1] > 0.6) & (points[:, 4] < 0.5)

    (rule,) = find_rules(old, 1.0 * wins(old), 1)
    assert {(one.feature, one.is_floor) for one in rule} == {(1, True), (4, False)}
    assert wins(new)[covered(rule, new)].mean() > 0.9


def test_a_second_rule_covers_what_the_first_leaves():
    points = np.random.default_rng(0).random((500, 3))
    rules = find_rules(points, 1.0 * ((points[:, 0] > 0.7) | (points[:, 2] < 0.2)), 2)
    assert [rule[0].feature for rule in rules] == [0, 2]


def test_a_rule_on_noise_is_short_and_not_tiny():
    rng = np.random.default_rng(0)
    points = rng.random((400, 20))
    (rule,) = find_rules(points, rng.integers(2, size=400) * 1.0, 1)
    assert len(rule) <= 3 and covered(rule, points).sum() >= 28


def test_there_is_no_rule_without_a_difference_or_a_feature():
    points = np.random.default_rng(0).random((100, 2))
    assert find_rules(points, np.ones(100), 2) == find_rules(points * np.nan, points[:, 0], 2) == []


def test_two_conditions_on_one_feature_make_a_range():
    rule = (Condition(0, False, 5.0), Condition(0, True, 2.0), Condition(0, True, 1.0))
    assert as_ranges(rule, ["a"]) == {"a": [2.0, 5.0]}
    assert covered(rule, np.array([[1.5], [2], [np.nan]])).tolist() == [False, True, False]


def test_the_interval_is_wilsons():
    assert share_interval(8, 10) == pytest.approx((0.490, 0.943), abs=1e-3)
