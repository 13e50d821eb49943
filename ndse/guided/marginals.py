"""The values that each column holds, apart from which row holds which.

They alone fix the entropy, skewness, kurtosis and the count of binary columns.
"""

from functools import lru_cache

import numpy as np

from metafeatures.jit import kernel
from metafeatures.kernels.information import bin_count, update_information
from metafeatures.kernels.statistical import update_statistics
from ndse.core.dataset import Floats, Ints
from ndse.guided.candidate import decimals
from ndse.guided.draws import pick, some
from ndse.guided.quantities import BINARY, ENTROPY, KURTOSIS, SKEWNESS, Goals

TRAITS = np.array([SKEWNESS, KURTOSIS, ENTROPY, BINARY])
_LIBRARY_SIZE, _LIBRARY_CELLS = 720, 4_000_000


class MarginalLibrary:
    """Sorted columns of many shapes: continuous, binary, with one common value, with few levels, with outliers."""

    def __init__(self, rows: int, rng: np.random.Generator) -> None:
        count = int(np.clip(_LIBRARY_CELLS // rows, 12, _LIBRARY_SIZE))
        makers = (_continuous, _binary, _inflated, _few_levels, _outlying, _few_levels)
        shapes = [makers[number % len(makers)](rows, rng) for number in range(count)]
        self.columns = np.array([shape for shape in shapes if shape[0] < shape[-1]])
        self.traits = traits(self.columns)
        levels = 1 + np.count_nonzero(self.columns[:, 1:] > self.columns[:, :-1], axis=1)
        self._coarseness = 1 - np.log(levels) / np.log(rows)

    def choose(self, goals: Goals, width: int, rng: np.random.Generator) -> Ints:
        """`width` shapes whose mean traits meet the goal, found by replacing one at a time with the best there is.

        Many choices meet it. A random penalty, which fades with each sweep, decides between them.
        """
        stiffness = np.sqrt(goals.weight[TRAITS]) * [1, 1, 1, width]
        if stiffness[-1] > 0:
            # Binary columns are plain to see and cheap to get right, whatever their sigma.
            stiffness[-1] = max(stiffness[-1], np.sqrt(10 * width))
        scaled, goal = (
            self.traits * stiffness,
            np.nan_to_num(goals.goal[TRAITS]) / [1, 1, 1, width] * stiffness,
        )
        # A supervised bin is cheapest in a column of few values, so weak signals may need ties.
        ties_matter = stiffness[2] > 0 or (goals.has_supervised_bins and rng.random() < 0.4)
        penalty = self._penalty(np.linalg.norm((scaled - goal)[:, :3], axis=1), ties_matter, rng)
        # Where the goal leaves room, the columns also start out different from each other.
        jitter = 0 if stiffness.all() else rng.gumbel(size=(width, len(penalty)))
        chosen = np.zeros(width, np.int64) + np.argmin(penalty + jitter, axis=-1)
        if stiffness.any():
            _settle(chosen, scaled / width, goal, penalty * (0.1 / width))
        return rng.permutation(chosen)

    def nearest(self, skewness: float, kurtosis: float) -> Floats:
        """A column of about these moments, with few ties."""
        misses = np.arcsinh(self.traits[:, :2]) - np.arcsinh([skewness, kurtosis])
        return self.columns[np.argmin(np.square(misses).sum(axis=1) + 30 * self._coarseness)]

    def _penalty(self, distances: Floats, entropy_matters: bool, rng: np.random.Generator) -> Floats:
        """A dislike of each shape: for long tails, for ties or the lack of them, and for being far from the goal."""
        tails = np.log1p(np.abs(self.traits[:, 1])) ** 2 * (rng.random() / 10 if entropy_matters else 1)
        ties = self._coarseness * (rng.uniform(-4, 4) if entropy_matters else 10)
        return tails + ties + distances * rng.exponential(2) + rng.gumbel(size=len(ties)) * rng.random()


@lru_cache(maxsize=1)
def library_for(rows: int) -> MarginalLibrary:
    """The library for tables of this height. The last one is kept, as searches often come in series."""
    return MarginalLibrary(rows, np.random.default_rng(0))


@kernel
def _settle(chosen: Ints, shares: Floats, goal: Floats, penalty: Floats) -> None:
    """Three times over, replace each chosen shape by the one that brings the sum of `shares` nearest the goal."""
    miss = np.zeros(len(goal))
    for trait in range(len(goal)):
        miss[trait] = -goal[trait]
        for shape in chosen:
            miss[trait] += shares[shape, trait]
    for step in range(3 * len(chosen)):
        column, fading = step % len(chosen), 6.0 ** -(step // len(chosen))
        old, least = chosen[column], np.inf
        for shape in range(len(shares)):
            cost = penalty[shape] * fading
            for trait in range(len(goal)):
                cost += (miss[trait] - shares[old, trait] + shares[shape, trait]) ** 2
            if cost < least:
                chosen[column], least = shape, cost
        for trait in range(len(goal)):
            miss[trait] += shares[chosen[column], trait] - shares[old, trait]


def traits(columns: Floats) -> Floats:
    """The skewness, kurtosis, entropy and binary flag of sorted columns, (columns, 4)."""
    count, rows = columns.shape
    found, binary, every = np.empty((5, count)), np.empty(count, np.bool_), np.arange(count)
    frozen, unit, correlation = columns.view(), np.empty((1, rows)), np.empty((1, 1))
    frozen.setflags(write=False)
    for one in range(count):
        here = slice(one, one + 1)
        update_statistics(frozen[here], every[:1], unit, found[0, here], found[1, here], correlation)
    order = np.arange(rows, dtype=np.uint32)[None].repeat(count, axis=0)
    one_class = np.zeros(rows, np.uint32), np.array([rows])
    update_information(frozen, order, *one_class, bin_count(rows), every, found[2], found[4], binary)
    found[3] = binary
    return found[:4].T.copy()


def _continuous(rows: int, rng: np.random.Generator) -> Floats:
    """Normal or uniform draws under the sinh-arcsinh transform, which sets skew and tails."""
    draws = np.sort(rng.standard_normal(rows) if rng.random() < 0.7 else rng.uniform(-1.7, 1.7, rows))
    boldness = rng.random()
    values = np.sinh(np.exp(boldness * rng.uniform(-0.6, 1.7)) * (np.arcsinh(draws) + boldness * rng.normal(0.2, 0.6)))
    return np.round((values - values[rows // 2]) / values.std(), decimals(rows))


def _inflated(rows: int, rng: np.random.Generator) -> Floats:
    """One value is common, as zero is in counts and amounts. The other rows stay distinct."""
    values = _continuous(rows, rng)
    common = int(rows * rng.uniform(0.15, 0.97))
    rest = values[np.linspace(0, rows - 1, rows - max(common, 1) + 1).astype(int)]
    repeats = np.ones(len(rest), np.int64)
    repeated = 0 if rng.random() < 0.5 else pick(rng, len(rest))
    repeats[repeated] = max(common, 1)
    return np.round(np.repeat(rest - rest[repeated], repeats), decimals(rows))


def _outlying(rows: int, rng: np.random.Generator) -> Floats:
    """A few values lie far out at one end, as with errors and codes for "unknown"."""
    values, far = np.sort(rng.standard_normal(rows)), some(rng, rows / 40)
    values[-far:] += 10 ** rng.uniform(0.5, 2.3)
    return np.round((values if rng.random() < 0.6 else -values[::-1]) / values.std(), decimals(rows))


def _binary(rows: int, rng: np.random.Generator) -> Floats:
    rare = some(rng, rows / 2) if rng.random() < 0.5 else 1 + pick(rng, rows // 2)
    return (np.arange(rows) >= (rows - rare if rng.random() < 0.65 else rare)).astype(float)


def _few_levels(rows: int, rng: np.random.Generator) -> Floats:
    levels = 3 + int(rng.exponential(1 if rng.random() < 0.5 else 4))
    shares = np.exp(
        rng.random() ** 2 * 1.5 * (rng.normal(size=levels) - rng.uniform(-1, 5) * np.linspace(0, 1, levels))
    )
    if rng.random() < 0.4:
        shares[pick(rng, levels)] = shares.sum() * (rows / 4) ** (rng.random() ** 2)
    ends = np.cumsum(shares) / shares.sum() * rows
    return np.searchsorted(ends, np.arange(rows) + 0.5).astype(float)
