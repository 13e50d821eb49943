"""A conditional for each column's gaps and then for each column, given those before it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.special import chdtri

from metafeatures.kernels.learners import trees
from metafeatures.kernels.learners.scores import standardised
from ndse.core.dataset import Column, Floats, Ints
from ndse.models.chain import RESIDUAL_QUANTILES, Conditional, trend_of
from ndse.models.fitting.lines import fit_lines
from ndse.models.fitting.marginals import ranked_scores
from ndse.models.fitting.trees import with_leaves
from ndse.models.inputs import GAP, GROUP, GROUP_NUMBER, SCORE, Cells, Inputs
from ndse.models.trees import LEAF

_MOST_INPUTS = 80
# How often some input may split a node by chance. Such splits are what memorises rows.
_FALSE_SPLITS, _FALSE_SMOOTH_SPLITS = 0.03, 0.003
# Each parameter tells less of a row in a longer table, which can so afford more at the same exposure.
_SMALL_TABLE, _LEAST_STRICTNESS = 1000, 0.55
_MOST_LEVELS, _ALL_LEVELS = 32, 4000
_MOST_OUTCOMES, _ROWS_AN_OUTCOME = 256, 3
_LEAST_LEAF, _LEAST_SMOOTH_LEAF = 5, 10
# These bound the size of a model's file, whatever the table's.
_MOST_LEAVES, _ALL_LEAVES, _MOST_LEAF_NUMBERS = 400, 60_000, 20_000
_MOSTLY_TIED = 0.2
# A parent's shares count as so many rows. An absence is evident where they would give so many.
_PARENT_ROWS, _EVIDENT_ABSENCE = 2, 7


def readings_of(index: int, column: Column, cells: Cells, numeric: int) -> list[tuple[int, int]]:
    """A column as inputs: the `numeric` reading, or the indicators of its commonest levels."""
    if column.levels is None:
        return [(index, numeric)]
    known = cells.values[index, ~cells.gaps[index]]
    counts = np.bincount(known.astype(np.int64))
    most = np.clip(_ALL_LEVELS // len(cells.values), 2, _MOST_LEVELS)
    common = [(index, level) for level in np.argsort(-counts, kind="stable")[:most].tolist() if counts[level]]
    if _has_scattered_levels(known):
        return [(index, numeric), *(pair for pair in common if counts[pair[1]] >= _LEAST_LEAF)]
    return common


def _has_scattered_levels(known: Floats) -> bool:
    """Levels that are too many to learn one by one are modelled by their order."""
    return len(np.unique(known)) > np.clip(len(known) // _ROWS_AN_OUTCOME, _MOST_LEVELS, _MOST_OUTCOMES)


class ChainFitter:
    """Fits the conditionals of real `cells`, for drawing the `columns` in this `order`.

    No leaf has fewer rows than `least`, which is enough for `min_count` holders.
    """

    def __init__(
        self, cells: Cells, columns: Sequence[Column], order: Sequence[int], least: int, rng: np.random.Generator
    ) -> None:
        self._cells, self._columns, self._least, self._rng = cells, columns, least, rng
        self._strictness = float(
            np.clip(_SMALL_TABLE * max(least / _LEAST_LEAF, 1) / len(cells.groups), _LEAST_STRICTNESS, 1)
        )
        self._groups = int(cells.groups.max()) + 1
        pairs = [(0, GROUP_NUMBER), *((group, GROUP) for group in range(self._groups))]
        pairs += [(index, GAP) for index in np.flatnonzero(cells.gaps.any(axis=1)).tolist()]
        self._gap_inputs, self._spans = range(1 + self._groups, len(pairs)), {}
        for index in order:
            start, pairs = len(pairs), pairs + readings_of(index, columns[index], cells, SCORE)
            self._spans[index] = start, len(pairs)
        self._inputs = Inputs.of(pairs)
        self._read = self._inputs.read(cells)
        self._bins, self._thresholds = trees.binned(self._read)
        units = (self._read - self._read.mean(axis=1, keepdims=True)).astype(np.float32)
        units /= np.linalg.norm(units, axis=1, keepdims=True) + 1e-6
        self._association = np.abs(units @ units.T)

    def gap_chain(self) -> tuple[Conditional, ...]:
        links, rows = [], np.arange(len(self._cells.groups))
        for at in self._gap_inputs:
            column = int(self._inputs.columns[at])
            links.append(self._discrete(column, self._parents(at, at + 1), rows, 1.0 * self._cells.gaps[column]))
        return tuple(link for link in links if len(link.outcomes) == 2)

    def link(self, column: int, *, is_discrete: bool) -> Conditional:
        """Of a column that has values in some rows."""
        rows, parents = np.flatnonzero(~self._cells.gaps[column]), self._parents(*self._spans[column])
        if is_discrete and not _has_scattered_levels(self._cells.values[column, rows]):
            return self._discrete(column, parents, rows, self._cells.scores[column, rows])
        return self._smooth(column, parents, rows)

    def _parents(self, start: int, end: int) -> Ints:
        """Of the inputs before these, the ones that go with them most."""
        association = self._association[start:end, :start].max(axis=0)
        association[0] = 1
        return np.sort(np.argsort(-association, kind="stable")[:_MOST_INPUTS])

    def _discrete(self, column: int, parents: Ints, rows: Ints, scores: Floats) -> Conditional:
        outcomes, slots = np.unique(scores, return_inverse=True)
        is_ordered = len(outcomes) == 2 or self._columns[column].levels is None
        parents, lines, trend = self._trend(parents, rows, scores * is_ordered)
        bins, thresholds = self._binned(parents, rows, trend)
        least = max(self._least_leaf(_LEAST_LEAF, rows), len(rows) * len(outcomes) / _MOST_LEAF_NUMBERS)
        shares = np.bincount(slots) / len(slots)
        significance = self._strictness * _significance(
            _FALSE_SPLITS / len(bins), max(1 / float(shares @ shares) - 1, 1)
        )
        growth = trees.Growth(len(outcomes), len(bins), least_weight=least, significance=significance)
        tree = trees.grow(bins, slots, np.ones(len(rows)), np.ones(len(rows)), growth, column)
        sizes = np.bincount(trees.leaves_of(tree, bins, np.arange(len(rows))), minlength=len(tree.splits))
        leaves = with_leaves(tree, thresholds, _shrunk_shares(tree, sizes).round(5))
        return _trimmed(Conditional(column, self._inputs.take(parents), lines, leaves, outcomes))

    def _smooth(self, column: int, parents: Ints, rows: Ints) -> Conditional:
        values, shown = self._cells.values[column, rows], self._cells.scores[column, rows]
        parents, lines, trend = self._trend(parents, rows, shown)
        # A line would smear a large point mass, so there the tree alone follows the trend.
        slope = float(np.unique(values, return_counts=True)[1].max() < _MOSTLY_TIED * len(rows))
        bins, thresholds = self._binned(parents, rows, trend)
        least = self._least_leaf(_LEAST_SMOOTH_LEAF, rows)
        tree = _residual_tree(bins, shown - slope * trend, least, self._strictness, column)
        residuals = ranked_scores(values, self._rng.random(len(rows))) - slope * trend
        quantiles = _quantiles(residuals, trees.leaves_of(tree, bins, np.arange(len(rows))), len(tree.splits))
        leaves = with_leaves(tree, thresholds, np.column_stack([np.full(len(quantiles), slope), quantiles.round(3)]))
        return _trimmed(Conditional(column, self._inputs.take(parents), lines, leaves, np.zeros(0)))

    def _trend(self, parents: Ints, rows: Ints, target: Floats) -> tuple[Ints, Floats, Floats]:
        """The parents with the trend's own first, each group's line, and each row's trend."""
        groups = self._cells.groups[rows]
        terms, lines = fit_lines(self._read[np.ix_(parents, rows)], target, groups, self._groups, self._strictness)
        parents = np.concatenate([parents[terms], np.delete(parents, terms)])
        return parents, lines, trend_of(lines, self._read[np.ix_(parents[: len(terms)], rows)], groups)

    def _binned(self, parents: Ints, rows: Ints, trend: Floats) -> tuple[trees.Bins, Floats]:
        # Rounding keeps equal trends equal, so that no threshold falls between them.
        bins, thresholds = trees.binned(trend.round(9)[None])
        return np.vstack([self._bins[np.ix_(parents, rows)], bins]), np.vstack([self._thresholds[parents], thresholds])

    def _least_leaf(self, least: int, rows: Ints) -> float:
        return float(max(least, self._least, len(rows) / min(_MOST_LEAVES, _ALL_LEAVES / len(self._columns))))


def _shrunk_shares(tree: trees.Tree, sizes: Ints) -> Floats:
    """Each node's shares, drawn towards its parent's. An outcome that is evidently absent from a node stays so."""
    shares, inner = tree.means.copy(), np.flatnonzero(tree.splits != LEAF)
    for node in inner[::-1]:
        sizes[node] = sizes[tree.children[node] : tree.children[node] + 2].sum()
    for node in inner:
        for child in (tree.children[node], tree.children[node] + 1):
            is_absent = (shares[child] == 0) & (sizes[child] * shares[node] >= _EVIDENT_ABSENCE)
            weights = np.where(is_absent, 0, sizes[child] * shares[child] + _PARENT_ROWS * shares[node])
            shares[child] = weights / weights.sum()
    return shares


def _residual_tree(bins: trees.Bins, residuals: Floats, least: float, strictness: float, seed: int) -> trees.Tree:
    """Its splits part rows whose residuals differ in their mean or in their spread. Each row counts half for each."""
    sizes = np.sqrt(np.abs(residuals - np.median(residuals)))
    amounts = np.concatenate([standardised(residuals), standardised(sizes)]) / 2
    slots, weights = np.arange(2).repeat(len(residuals)), np.full(len(amounts), 0.5)
    significance = strictness * _significance(_FALSE_SMOOTH_SPLITS / len(bins), 2) / 2
    growth = trees.Growth(2, len(bins), least_weight=least, significance=significance)
    return trees.grow(np.hstack([bins, bins]), slots, amounts, weights, growth, seed)


def _significance(chance: float, degrees: float = 1.0) -> float:
    """The gain, in variances of the node, that an unrelated input reaches with this chance."""
    return float(chdtri(degrees, chance) / degrees)


def _quantiles(residuals: Floats, nodes: Ints, count: int) -> Floats:
    """The `RESIDUAL_QUANTILES` in each node, (count, quantiles)."""
    sizes = np.bincount(nodes, minlength=count)[:, None]
    places = sizes.cumsum()[:, None] - sizes + np.clip(RESIDUAL_QUANTILES * sizes - 0.5, 0, np.maximum(sizes - 1, 0))
    return np.interp(places, np.arange(len(nodes)), residuals[np.lexsort((residuals, nodes))])


def _trimmed(link: Conditional) -> Conditional:
    """Without the inputs that neither its trend nor its tree reads."""
    splits, places = link.tree.splits, np.arange(len(link.inputs) + 1)
    is_used = np.isin(places, splits) | (places < link.lines.shape[1] - 1) | (places == len(link.inputs))
    tree = replace(link.tree, splits=np.where(splits == LEAF, LEAF, is_used.cumsum()[splits] - 1))
    return replace(link, inputs=link.inputs.take(np.flatnonzero(is_used[:-1])), tree=tree)
