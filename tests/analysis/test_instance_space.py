import numpy as np
import pytest
from scipy.stats import friedmanchisquare

from ndse.analysis.instance_space import instance_space
from ndse.analysis.projection import project
from ndse.analysis.ranks import Ranks, mean_ranks

NAMES = list("abcdefgh")
IS_FITTED = np.arange(600) < 400


@pytest.fixture
def vectors():
    """Most of the variance is shared by the features that decide nothing."""
    rng = np.random.default_rng(0)
    return rng.normal(size=(600, 8)) + 3 * rng.normal(size=(600, 1)) * (np.arange(8) >= 2)


def space_of(vectors, first_wins):
    skills = np.column_stack([0.3 + 0.1 * first_wins, np.full(600, 0.35)])
    return instance_space(vectors, NAMES, skills, ["first", "second"], IS_FITTED, ~IS_FITTED)


def test_the_plane_follows_the_scores_and_footprints_hold_on_other_datasets(vectors):
    space = space_of(vectors, vectors[:, 0] > vectors[:, 1])
    projection = space["projection"]
    assert set(projection["features"][:2]) == {"a", "b"}
    np.testing.assert_allclose(
        project(vectors[:, list(map(NAMES.index, projection["features"]))], projection), space["places"]
    )
    for footprint in space["footprints"].values():
        assert footprint["purity"] > 0.9 and 0.35 < footprint["area"] < 0.65 and 0.7 < footprint["density"] < 1.4


def test_held_out_datasets_decide_the_purity_and_nothing_else(vectors):
    wins = vectors[:, 0] > 0
    honest, flipped = space_of(vectors, wins), space_of(vectors, wins == IS_FITTED)
    assert honest["projection"] == flipped["projection"]
    assert honest["footprints"]["first"]["cells"] == flipped["footprints"]["first"]["cells"]
    assert flipped["footprints"]["first"]["purity"] < 0.1


def test_a_learner_that_is_never_good_has_no_footprint(vectors):
    footprint = space_of(vectors, np.zeros(600))["footprints"]["first"]
    assert (footprint["area"], footprint["purity"]) == (0, None)


def test_too_little_gives_no_space(vectors):
    assert space_of(vectors * (np.arange(8) == 0), vectors[:, 0] > 0) is None


def test_friedmans_test_and_the_critical_difference():
    scores = np.random.default_rng(0).integers(4, size=(14, 4)) + np.array([0, 0, 1, 2])
    ranks = mean_ranks(scores)
    assert ranks.p_value == pytest.approx(friedmanchisquare(*scores.T).pvalue)
    # Nemenyi's q for four learners is 2.569.
    assert ranks.critical_difference == pytest.approx(2.569 * (20 / 84) ** 0.5, abs=1e-3)
    assert np.argmin(ranks.means) == 3


def test_bars_join_only_the_largest_sets():
    assert Ranks([3.9, 1.0, 1.5, 2.2, 5.5], 30, 0.001, 1.0).cliques() == [[1, 2], [2, 3]]
    assert Ranks([2.0, 1.0], 3, 0.2, 0.5).cliques() == [[1, 0]]
