"""Real rows as rules are sought in them, and how unlikely it is that they keep a rule by chance.

A surprise is minus the logarithm of that chance, were the rule's columns independent of each other.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import gammaln

from ndse.core.dataset import Column, Dataset, Flags, Floats, Ints
from ndse.tables.holders import Holders

LABEL = -1

# Among all the rules of one sort that are tried, a false one then passes in about one table in 50.
_MARGIN, _LEAST_SURPRISE = 4.0, 7.0
_MOST_COLUMNS, _PROBES = 120, 100
_TILTS = np.array([0, 0.03, 0.1, 0.3, 0.6, 1])


@dataclass(frozen=True, eq=False)
class Evidence:
    """The `columns` and then the label, their `values` as (columns, rows) with NaN for gaps, and the rows' holders."""

    columns: tuple[Column, ...]
    values: Floats
    holders: Holders

    @classmethod
    def of(cls, data: Dataset, holders: Holders) -> "Evidence":
        values = np.array([*(values for _, values in data.attributes()), data.y], np.float64)
        return cls((*data.full_schema.columns, data.label_column), values, holders)

    @cached_property
    def distinct(self) -> list[int]:
        """How many different values each column has."""
        return [len(pd.unique(values[~np.isnan(values)])) for values in self.values]

    @cached_property
    def attributes(self) -> list[int]:
        """Those that vary. Rules are sought among the first ones only, as the search grows with their square."""
        return [at for at in range(len(self.columns) - 1) if self.distinct[at] > 1][:_MOST_COLUMNS]

    @cached_property
    def numbers(self) -> list[int]:
        """The attributes that are no levels, and a label that is a number."""
        return [at for at in (*self.attributes, LABEL) if self.columns[at].levels is None]

    def have(self, *columns: int) -> Flags:
        """The rows that have a value in each of some columns."""
        return np.asarray(~np.isnan(self.values[list(columns)]).any(axis=0))

    def known(self, *columns: int) -> Floats:
        """Some columns, in the rows that have all of them."""
        return self.values[list(columns)][:, self.have(*columns)]


def needed_surprise(candidates: int) -> float:
    return max(math.log(max(candidates, 1)) + _MARGIN, _LEAST_SURPRISE)


def equal_pairs(keys: Floats) -> Ints:
    """A few pairs of rows with equal keys, (2, pairs). Most columns differ in some pair, and need no closer look."""
    order = keys.argsort(kind="stable")
    equal = np.flatnonzero(np.diff(keys[order]) == 0)
    equal = equal[:: len(equal) // _PROBES + 1]
    return np.array([order[equal], order[equal + 1]])


def differs_within(pairs: Ints, values: Floats) -> bool:
    return bool((np.abs(values[pairs[0]] - values[pairs[1]]) > 0).any())


def surprise_of_determining(keys: Floats, values: Floats) -> float:
    """Of rows with equal keys always having equal values. It is 0 if they do not."""
    known = ~(np.isnan(keys) | np.isnan(values))
    groups, values = pd.factorize(keys[known])[0], values[known]
    partners = np.zeros(groups.max(initial=-1) + 1)
    partners[groups] = values
    if not len(values) or (partners[groups] != values).any():
        return 0.0
    sizes, groups_of_size = np.unique(np.bincount(groups), return_counts=True)
    counts = np.unique(values, return_counts=True)[1]
    # Any weights of the values bound the ways to give each group one value. Several are tried for the tightest bound.
    weights = _TILTS[:, None] * np.log(counts / len(values))
    ways = np.logaddexp.reduce(sizes[:, None, None] * weights, axis=2).T @ groups_of_size - weights @ counts
    return float(gammaln(len(values) + 1) - gammaln(counts + 1).sum() - ways.min())


def rows_off_the_mode(values: Floats) -> int:
    """How many rows test a formula: where a column has its commonest value, many formulas agree."""
    return int(len(values) - np.unique(values, return_counts=True)[1].max(initial=0))
