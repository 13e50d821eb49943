"""How much less probable under the prior a table has become since it was drawn.

A model of the prior gives every cell a normal score, and a column's values are dealt to the rows in that order. An
edit that moves a cell away from its score blurs what the columns share. Features see little of that, so a search that
is left alone piles it up.
"""

import math
from functools import cached_property, lru_cache
from weakref import WeakKeyDictionary

import numpy as np
from scipy.special import ndtri

from metafeatures.arrays import Indices
from metafeatures.context import Context
from metafeatures.jit import kernel, lean_kernel
from metafeatures.kernels.changes import changed_columns
from ndse.core.dataset import Floats, Ints
from ndse.core.protocols import Score
from ndse.guided.ties import FIRST, LAST, tie_spans

# No column counts as pinned down more tightly than this variance.
_RIDGE = 0.02
# The rise in the logarithm of the cost for a `Draft.surprise` of 1, and for every row being a repeat.
_SURPRISE_PRICE, _REPEAT_PRICE, _HIGHEST_PRICE = 3.0, 2.0, 100.0
# A detailed target is met only by moving many cells.
_LENIENT_PRICE = 0.5


class Draft:
    """Where the cells of a table, (columns, rows), were first put.

    `scores` are what the model drew. They, or else chance, rank the cells that share a value.
    `handicap` is a factor on the cost of the table and of all its descendants, which decides between drafts.
    """

    def __init__(self, columns: Floats, scores: Floats | None = None, handicap: float = 1.0) -> None:
        self._columns, self._scores, self.shape, self.handicap = columns, scores, columns.shape, handicap
        # One table differs from the one before it in a column or two, so the others' strains are kept.
        self._latest: Floats | None = None
        self._strains = np.zeros(len(columns))

    @cached_property
    def ranks(self) -> Ints:
        """Each cell's rank in its column."""
        scores = np.random.default_rng(0).random(self.shape) if self._scores is None else self._scores
        return np.lexsort((scores, self._columns)).argsort()

    @cached_property
    def precisions(self) -> Floats:
        """One over the variance that the other columns leave in each column's normal scores."""
        width, rows = self.ranks.shape
        scores = rank_quantiles(rows).take(self.ranks)
        # With few rows, many columns predict each other by chance.
        ridge = _RIDGE + (width / rows) ** 2
        return np.linalg.inv(scores @ scores.T / rows + ridge * np.eye(width)).diagonal() * (1 + ridge)

    def rearranged(self, columns: Ints | slice = slice(None), rows: Ints | slice = slice(None)) -> "Draft":
        """That of the table ``table[columns][:, rows]``."""
        moved = Draft(self._columns[columns][:, rows], handicap=self.handicap)
        moved.ranks, moved.precisions = np.ascontiguousarray(self.ranks[columns][:, rows]), self.precisions[columns]
        return moved

    def surprise(self, columns: Floats, order: Indices) -> float:
        """A cell's mean squared distance from its first place, in the sd that the other columns leave it."""
        # Most drafts lose the race, and their ranks are then never needed.
        if self._latest is None and np.may_share_memory(columns, self._columns):
            return 0.0
        changed = np.arange(len(columns)) if self._latest is None else changed_columns(columns, self._latest)
        for column in changed.tolist():
            spans = tie_spans(columns[column], order[column])[0]
            self._strains[column] = _total_strain(rank_quantiles(self.shape[1]), self.ranks[column], spans)
        self._latest = columns
        return float(self._strains.dot(self.precisions)) / columns.size


class Markups:
    """Makes the cost of a less plausible table count as higher. That is a factor, so a cost of 0 stays 0."""

    def __init__(self, *, lenient: bool = False) -> None:
        self._surprise_price = _LENIENT_PRICE if lenient else _SURPRISE_PRICE
        self._factors: WeakKeyDictionary[Context, float] = WeakKeyDictionary()

    def note(self, score: Score, draft: Draft | None, repeated_rows: int) -> None:
        table = score.details
        if draft is not None and isinstance(table, Context) and table.columns.shape == draft.shape:
            surprise = draft.surprise(table.columns, table.order)
            price = self._surprise_price * surprise + _REPEAT_PRICE * repeated_rows / table.rows
            self._factors[table] = draft.handicap * math.exp(min(price, _HIGHEST_PRICE))

    def inherit(self, score: Score, parent: Score) -> None:
        """In place of `note`, take a table to be as plausible as its parent."""
        if isinstance(score.details, Context) and parent.details in self._factors:
            self._factors[score.details] = self._factors[parent.details]

    def marked_up(self, cost: float, score: Score) -> float:
        if not isinstance(score.details, Context) or cost <= score.floor:
            return cost
        return score.floor + (cost - score.floor) * self._factors.get(score.details, 1.0)


@lru_cache(maxsize=4)
def rank_quantiles(rows: int) -> Floats:
    """The normal score of each rank."""
    return np.asarray(ndtri((np.arange(rows) + 0.5) / rows))


@lean_kernel
def strain(scores: Floats, rank: int, first: int, last: int) -> float:
    """The squared distance from a rank to the nearest of those from `first` to `last`, which share one value."""
    return (scores[rank] - scores[min(max(rank, first), last)]) ** 2


@kernel
def _total_strain(scores: Floats, ranks: Ints, spans: Ints) -> float:
    total = 0.0
    for row in range(len(ranks)):
        total += strain(scores, ranks[row], spans[FIRST, row], spans[LAST, row])
    return total
