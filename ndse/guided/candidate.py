"""The guided method's genome, and what its operators may know about one."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from metafeatures.arrays import Indices
from metafeatures.context import Context
from metafeatures.kernels.tree import SIZE, START, Tree
from ndse.core.dataset import Floats, Ints
from ndse.core.protocols import Score
from ndse.core.shape import Shape
from ndse.guided.plausibility import Draft
from ndse.guided.quantities import Goals
from ndse.guided.ties import tie_spans


class Candidate(NamedTuple):
    """A dataset, stored as (columns, rows).

    `origin` is what made it, which learns from its score. An operator sets `draft` only if it reorders
    whole rows or columns.
    """

    columns: Floats
    y: NDArray[Any]
    origin: Any = None
    draft: Draft | None = None


class Parent:
    """A table about to be mutated, with its measurement and what it lacks.

    Attributes
    ----------
    columns, y : ndarray
        (columns, rows) and (rows,). Operators must not write to them.
    shape : Shape
        What the search keeps fixed.
    context : Context
        The measurement, or a blank one where the fitness made none.
    found : dict
        The intermediates of the measurement, by name.
    numeric : int
        How many columns come before the nominal ones.
    """

    def __init__(self, candidate: Candidate, score: Score | None, goals: Goals, shape: Shape) -> None:
        self.candidate, self.score, self.goals, self.shape = candidate, score, goals, shape
        self.columns, self.y = candidate.columns, candidate.y
        self.width, self.rows = candidate.columns.shape
        details = None if score is None else score.details
        is_measured = isinstance(details, Context) and details.columns.shape == self.columns.shape
        self.context: Context = details if details and is_measured else Context(self.columns.T, self.y)
        self.found = self.context.found()
        self.numeric = self.width - goals.nominal_columns(shape.columns)
        self.is_pruned = "pruned_tree" in self.found
        self.tree: Any = _as_core_tree(self.found["pruned_tree"]) if self.is_pruned else self.found.get("tree")
        self._view: Context | None = self.found.get("dummy_coded") or self.found.get("codes_as_numbers")
        offers = [*self.found, *(self._view.found() if self._view else ()), "units" if goals.has_units else "no_units"]
        self.offers = frozenset([*offers, "tree"] if self.is_pruned else offers)
        bins = self.found.get("supervised_bins") or self.found.get("bins") or self.found.get("dependence")
        self.information: Floats | None = None if bins is None else bins.information
        self.needs = goals.needs(score, self.information)
        self._ties: dict[int, tuple[Ints, int]] = {}

    @property
    def encoded(self) -> "Parent":
        """The table as the numeric measures saw it, with dummy columns if they had any."""
        return self if self._view is None else self._encoded

    @cached_property
    def _encoded(self) -> "Parent":
        assert self.score is not None and self._view is not None
        draft = self.draft.rearranged(self.sources)
        # The levels of a nominal column have no order to keep.
        draft.precisions *= self.sources < self.numeric
        candidate = Candidate(self._view.columns.copy(), self.y, draft=draft)
        table = Parent(candidate, replace(self.score, details=self._view), self.goals, self.shape)
        table.needs = self.needs
        table.information = None if self.information is None else self.information[self.sources]
        return table

    @property
    def sources(self) -> Ints:
        """For each of the `encoded` columns, the column that it comes from."""
        return self.found["dummies"].source if "dummy_coded" in self.found else np.arange(self.width)

    def steps_and_stiffness(self, names: Sequence[str]) -> tuple[Floats, Floats]:
        """What is `wanted` of the target's features, and what a miss of 1 in each costs."""
        places = [self.goals.places[name] for name in names]
        return self.needs.steps[places], self.goals.emphasis.weights[places] / self.goals.sigmas[places] ** 2

    def wanted(self, name: str) -> float:
        """By how much a feature should rise to meet the target. 0 if the target does not have it."""
        return float(self.needs.steps[self.goals.places[name]]) if name in self.goals.places else 0.0

    def with_columns(self, columns: Floats) -> Candidate:
        return Candidate(columns, self.y)

    def with_column(self, column: int | Ints, values: Floats) -> Candidate:
        columns = self.columns.copy()
        columns[column] = values
        return Candidate(columns, self.y)

    def with_order(self, column: int, keys: Floats, rng: np.random.Generator | None = None) -> Candidate:
        """The table with a column's values dealt to the rows so that they rise with `keys`. `rng` breaks ties."""
        values, rows = self.columns[column].copy(), np.arange(self.rows) if rng is None else rng.permutation(self.rows)
        arrange_by(values, rows, keys[rows])
        return self.with_column(column, values)

    def with_labels(self, y: NDArray[Any]) -> Candidate:
        return Candidate(self.columns, y)

    def child(self, mutant: Candidate, origin: Any = None) -> Candidate:
        """An operator's mutant, with its origin and its draft. One that was resized is its own draft."""
        is_resized = mutant.columns.shape != self.columns.shape
        draft = Draft(mutant.columns, handicap=self.draft.handicap) if is_resized else mutant.draft or self.draft
        return Candidate(mutant.columns, mutant.y, origin, draft)

    @cached_property
    def order(self) -> Indices:
        """The rows that sort each column. Tied rows come in no particular order."""
        return self.context.order

    def sorted(self, column: int) -> Floats:
        return self.columns[column].take(self.order[column])

    @cached_property
    def draft(self) -> Draft:
        """A table that the prior did not draw is its own."""
        return self.candidate.draft or Draft(self.columns)

    def ties(self, column: int) -> tuple[Ints, int]:
        """A column's `tie_spans`."""
        if column not in self._ties:
            self._ties[column] = tie_spans(self.context.columns[column], self.order[column])
        return self._ties[column]

    def rank_scores(self, column: int) -> Floats:
        """A column's ranks, spread evenly with mean 0 and sd 1. Tied rows share one."""
        return np.asarray(((self.ties(column)[0].sum(axis=0) + 1) / self.rows - 1) * 3**0.5)

    def levels(self, column: int) -> int:
        """The number of different values in a column."""
        return 2 if "bins" in self.found and self.found["bins"].binary[column] else self.ties(column)[1]

    def is_fine(self, column: int) -> bool:
        """Whether a column has too many values for them to be seen as levels."""
        return self.levels(column) > min(few_levels(self.rows), max(self.rows // 2, 2))

    def is_even(self, column: int) -> bool:
        """Whether a column has the moments of evenly spread values, as an index or a designed factor does."""
        moments, levels = self.context.moments, self.levels(column)
        if levels <= 2 or abs(moments.skewness[column]) > 0.03:
            return False
        # pymfe divides by the sample's variance.
        kurtosis = (moments.kurtosis[column] + 3) / (1 - 1 / self.rows) ** 2
        return bool(abs(kurtosis - 3 + 1.2 * (levels**2 + 1) / (levels**2 - 1)) < 0.03)

    @cached_property
    def unit(self) -> Floats:
        """Each column centred, and scaled to length 1."""
        return self.context.moments.unit

    @cached_property
    def correlation(self) -> Floats:
        return self.context.moments.correlation

    @cached_property
    def class_counts(self) -> Ints:
        return np.bincount(strata(self.y))

    def rows_of(self, node: int) -> Ints:
        start = self.tree.nodes[START, node]
        return np.asarray(self.tree.rows[start : start + self.tree.nodes[SIZE, node]], np.int64)


def _as_core_tree(tree: Any) -> Tree:
    """The pruned tree has the same properties, but kernels read them from one array."""
    nodes = np.array([tree.column, tree.parent, tree.right, tree.depth, tree.label, tree.size, tree.start], np.int64)
    return Tree(nodes, np.array(tree.rows, np.uint32), np.zeros(nodes.shape[1]))


def strata(y: NDArray[Any]) -> Ints:
    """Each row's class. Labels that are numbers make one class."""
    return y if y.dtype.kind == "i" else np.zeros(len(y), np.int64)


def few_levels(rows: int) -> int:
    """So few values show as stripes in a plot. Such a column starts as whole numbers, which are never moved apart."""
    return min(max(int(2 * rows**0.5), 20), 60)


def decimals(rows: int) -> int:
    """Decimal places that keep a column of unit spread tidy, and its rows apart."""
    return 3 if rows <= 100 else 4 if rows <= 3000 else 5


def arrange_by(values: Floats, rows: Ints, keys: Floats) -> None:
    """Rearrange ``values[rows]`` in place so that they rise with `keys`."""
    values[rows[keys.argsort(kind="stable")]] = np.sort(values[rows])
