"""The values that each column holds, apart from which row holds which.

They alone fix the entropy, skewness, kurtosis and the count of binary columns.
"""

import math
from bisect import bisect_left, bisect_right
from functools import lru_cache
from typing import Literal

import numpy as np

from metafeatures.jit import kernel, lean_kernel
from metafeatures.kernels.information import bin_count, update_information
from metafeatures.kernels.statistical import update_statistics
from ndse.core.dataset import Flags, Floats, Ints
from ndse.guided.candidate import decimals
from ndse.guided.draws import picks
from ndse.guided.quantities import BINARY, ENTROPY, KURTOSIS, SKEWNESS, Goals
from ndse.guided.tables import level_counts, sorted_columns
from ndse.models.prior_columns import even_normals
from ndse.models.traits import Traits

Grain = Literal["apart", "repeating", "indexed"]
"""Whether a set of columns tells its rows apart together, lets them repeat, or has one that does it alone."""

TRAITS = np.array([SKEWNESS, KURTOSIS, ENTROPY, BINARY])
_SKEW, _TAILS, _ENTROPY, _BINARY = range(len(TRAITS))
_TABLES, _COLUMNS_A_TABLE, _LIBRARY_CELLS = 60, 16, 4_000_000
# Real columns reach further than one table's traits usually do.
_TRAIT_SD = 1.3
# How nearly the chosen shapes meet the goal's skewness, kurtosis, entropy and share of binary columns.
_TOLERANCES = np.array([0.03, 0.06, 0.015, 0.01])
# Unless rows may repeat, a set of columns gets a bit more entropy than tells them apart.
_SPARE_BITS, _BIT_PRECISION = 1.0, 5.0
# Up to this width, a set whose rows may repeat favours coarse columns.
_NARROW = 6
# A column that is less coarse than this can serve as an index.
_INDEX_COARSENESS = 0.1
# The prior's columns lean to the right, as most real ones do. A target below this skewness gets them mirrored.
_LEANING_LEFT = -0.4
# A target that loses far less entropy than this to ties has no coarse column. Each step is so many times less.
_USUAL_LOSS, _LEAST_LOSS, _STEP = 0.1, 1e-5, 3.0
_RESOLUTION_A_STEP, _MOST_LOSS = 0.45, 4 * _USUAL_LOSS
_SWEEPS, _COOLING, _KINSHIP = 8, 3.0, 4.0
_DISLIKE_OF_TIES, _DISLIKE_OF_EDGES, _DISLIKE_OF_REUSE, _FLAT_KURTOSIS = 30.0, 4.0, 2.0, -0.9


class MarginalLibrary:
    """Sorted columns from tables of the prior. Each step of `fineness` gives fewer ties to all but binary ones."""

    def __init__(self, rows: int, mirrored: bool, fineness: int) -> None:
        columns, tables = _library_columns(rows, _RESOLUTION_A_STEP * fineness)
        if mirrored:
            columns = (columns[:, -1:] - columns[:, ::-1]).round(decimals(rows))
        measured = traits(columns)
        losses = _untied_entropy(rows) - measured[:, _ENTROPY]
        most_loss = max(_MOST_LOSS / _STEP**fineness, np.quantile(losses, 0.25)) if fineness else np.inf
        kept = (losses <= most_loss) | (measured[:, _BINARY] > 0)
        self.columns, self.traits, self._tables = columns[kept], measured[kept], tables[kept]
        levels = level_counts(self.columns)
        # A few levels can fill the bins evenly by luck, and then count as losing what such a column mostly does.
        self._losses = np.maximum(losses[kept], np.minimum(0.7 * (bin_count(rows) / levels) ** 2, 0.5))
        self._is_flat = (self.traits[:, _TAILS] < _FLAT_KURTOSIS) & (levels > 3)
        self._by_levels, self._levels = levels.argsort(kind="stable"), sorted(levels.tolist())
        self._coarseness = 1 - np.log(levels) / np.log(rows)
        tied = np.array([one.searchsorted(one, "right") - one.searchsorted(one) for one in self.columns])
        self.bits = -np.log2(tied / rows).mean(axis=1)
        self._rows, self._enough_bits = rows, np.log2(rows) + _SPARE_BITS
        # Two columns with the very same values give a table away, unless they have only a few.
        self._reuse: Floats = np.where(levels > 3, _DISLIKE_OF_REUSE, 0.0)
        sizes = np.maximum(np.bincount(self._tables), 1)
        self._table_traits = np.array([np.bincount(self._tables, one) / sizes for one in self.traits.T]).T

    def choose(self, goals: Goals, width: int, rng: np.random.Generator, grain: Grain) -> Ints:
        """`width` shapes whose mean traits meet the goal, as a draw from the prior given that they do."""
        goal, is_stated = np.nan_to_num(goals.goal[TRAITS]) / [1, 1, 1, width], goals.weight[TRAITS] > 0
        loss = max(_untied_entropy(self._rows) - goal[_ENTROPY], 0.0)
        scales = 1 + abs(goal[_SKEW]), 1 + abs(goal[_TAILS] + 1) / 2, min(0.1 + 4 * loss, 1), min(10 / width, 1)
        precision = is_stated / _TOLERANCES / scales
        # A supervised bin is cheapest in a column of few values, so weak signals may need ties.
        needs_ties = is_stated[_ENTROPY] or (goals.has_supervised_bins and rng.random() < 0.5)
        penalty = self._unlikeness(goal, is_stated, loss_beside_binary(self._rows, goals), rng)
        # A few coarse columns have too few combinations for the rows to differ.
        dislike = _DISLIKE_OF_TIES * (1 / width**1.5 if needs_ties else 1)
        wants_coarse = grain == "repeating" and needs_ties and width <= _NARROW
        penalty += (-dislike if wants_coarse else dislike) * self._coarseness
        # Evenly spread columns give a plot hard edges, so they are for targets that need them.
        penalty += _DISLIKE_OF_EDGES * self._is_flat
        chosen = picks(rng, len(self.columns), width)
        luck, starts = rng.gumbel(size=2 * len(self.columns)), picks(rng, len(self.columns), (_SWEEPS, width))
        is_indexed = grain == "indexed" and goal[_BINARY] < 1
        bits = self._enough_bits * (self._coarseness < _INDEX_COARSENESS) if is_indexed else self.bits
        shares = np.array([*(self.traits * precision / width).T, _BIT_PRECISION * bits])
        goal = np.append(goal * precision, _BIT_PRECISION * self._enough_bits * (grain != "repeating"))
        _settle(chosen, shares, goal, penalty, self._reuse, luck, starts)
        return chosen

    def _unlikeness(self, goal: Floats, is_stated: Flags, loss: float, rng: np.random.Generator) -> Floats:
        """Columns of one real table are alike, so shapes are favoured whose own tables come near the goal.

        Likewise, a small `loss` of entropy is more often a few ties in many columns than one column of few levels.
        """
        misses = (np.arcsinh(self._table_traits) - np.arcsinh(goal)) * is_stated * [1.5, 1, 3, 4]
        of_tables = _KINSHIP * np.square(misses).sum(axis=1) + rng.gumbel(size=len(misses))
        losses = self._losses * is_stated[_ENTROPY] * (1 - is_stated[_BINARY] * self.traits[:, _BINARY])
        return np.asarray(of_tables[self._tables] + (losses / (loss + 0.02)) ** 2)

    def with_levels(self, least: float, most: float) -> Ints:
        """The shapes that have so many different values."""
        return self._by_levels[bisect_left(self._levels, least) : bisect_right(self._levels, most)]

    def nearest(self, skewness: float, kurtosis: float) -> Floats:
        """A column of about these moments, with few ties."""
        misses = np.arcsinh(self.traits[:, :2]) - np.arcsinh([skewness, kurtosis])
        return self.columns[np.argmin(np.square(misses).sum(axis=1) + 30 * self._coarseness)]


def library_for(rows: int, goals: Goals | None = None) -> MarginalLibrary:
    """The library for tables of this height, and for the way that the goal's columns lean and tie."""
    if goals is None:
        return _library(rows, False, 0)
    steps = math.log(_USUAL_LOSS / loss_beside_binary(rows, goals), _STEP)
    return _library(rows, goals.goal_or(SKEWNESS, 0) < _LEANING_LEFT, max(int(steps), 0))


# The last ones are kept, as searches often come in series.
_library = lru_cache(maxsize=2)(MarginalLibrary)


def _library_columns(rows: int, resolution: float) -> tuple[Floats, Ints]:
    """Sorted columns that vary, and the number of each one's table."""
    rng, count = np.random.default_rng(0), int(np.clip(_LIBRARY_CELLS // rows // _COLUMNS_A_TABLE, 1, _TABLES))
    settings = _TRAIT_SD * even_normals(len(Traits._fields), count, rng).T
    settings[:, Traits._fields.index("resolution")] += resolution
    columns = np.vstack([sorted_columns(_COLUMNS_A_TABLE, rows, Traits.of(one), rng)[0] for one in settings])
    varying = np.flatnonzero(columns[:, 0] < columns[:, -1])
    return columns[varying], varying // _COLUMNS_A_TABLE


def _untied_entropy(rows: int) -> float:
    """Without ties, a column's bins are as equally full as whole rows allow. So what it loses tells of its ties."""
    return math.log2(bin_count(rows)) - 0.2 * (bin_count(rows) / rows) ** 2


def loss_beside_binary(rows: int, goals: Goals) -> float:
    """The most that the goal's other columns can lose on average, since a binary one holds at most a bit."""
    share = min(goals.goal_or(BINARY, 0) / goals.value("nr_attr", np.inf), 0.99)
    return max(_untied_entropy(rows) - (goals.goal_or(ENTROPY, -1) - share) / (1 - share), _LEAST_LOSS)


@kernel
def _settle(
    chosen: Ints, shares: Floats, goal: Floats, penalty: Floats, reuse: Floats, luck: Floats, starts: Ints
) -> None:
    """Gibbs sampling of each chosen shape in turn, which holds the sum of `shares` ever more tightly to the goal.

    `shares` is (goals, shapes), and the last goal is only a lower bound. A shape's `penalty` rises by `reuse` for each
    column that has it. `luck` is Gumbel noise, which each step reads from its own place in `starts`, (sweeps, columns).
    """
    costs = np.zeros(len(penalty))
    for shape in chosen:
        _take(shape, 1.0, shares, goal, penalty, reuse)
    for step in range(starts.size):
        sweep, column = divmod(step, len(chosen))
        _take(chosen[column], -1.0, shares, goal, penalty, reuse)
        for shape in range(len(costs)):
            costs[shape] = penalty[shape] - luck[np.uint64(starts[sweep, column] + shape)]
        for trait in range(len(goal)):
            most, tightness = np.inf if trait < len(goal) - 1 else 0.0, _COOLING ** (sweep + 1.0 - len(starts))
            for shape in range(len(costs)):
                miss = shares[trait, shape] - goal[trait]
                costs[shape] += tightness * (miss if miss < most else most) ** 2
        least = np.inf
        for shape in range(len(costs)):
            if costs[shape] < least:
                chosen[column], least = shape, costs[shape]
        _take(chosen[column], 1.0, shares, goal, penalty, reuse)


@lean_kernel
def _take(shape: int, times: float, shares: Floats, goal: Floats, penalty: Floats, reuse: Floats) -> None:
    """Leave in `goal` what the other columns must give."""
    penalty[shape] += times * reuse[shape]
    for trait in range(len(goal)):
        goal[trait] -= times * shares[trait, shape]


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
