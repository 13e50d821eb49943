"""Keeping a table's rules while its rows are drawn.

Some columns are computed from others. Each of the rest is drawn again in the rows where it breaks a rule, which cuts
off its distribution and piles nothing up at the bound. The few rows that this cannot mend give way to others.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ndse.core.dataset import Flags, Floats, Ints
from ndse.core.errors import InputError
from ndse.models.chain import Conditional
from ndse.models.inputs import Cells
from ndse.models.marginals import Marginals
from ndse.tables.holders import occurrences
from ndse.tables.rules import Check, Derivation, Exclusion
from ndse.tables.rules.evidence import LABEL

_TRIES = 24
_ROUNDS, _LEAST_SPARE_ROWS, _MOST_SPARE_ROWS = 12, 256, 20_000
# Far below any output, and yet small enough to leave their differences in float64.
_BARRED = -1e6


@dataclass(frozen=True, eq=False)
class Stage:
    """What can be computed, and what checked, once a `column` has been drawn."""

    column: int
    derivations: tuple[Derivation, ...] = ()
    checks: tuple[Check, ...] = ()

    def fill(
        self, scores: Floats, link: Conditional, cells: Cells, marginals: Marginals, rng: np.random.Generator
    ) -> Floats:
        """Put the `link`'s scores into the column, and compute those that follow from it. Returns the final scores."""
        broken = np.flatnonzero(self._place(scores, cells, marginals))
        if len(broken):
            scores[broken] = self._redrawn(link, cells.take(broken.repeat(_TRIES)), scores[broken], marginals, rng)
            self._place(scores, cells, marginals)
        for column in (one.column for one in self.derivations):
            cells.scores[column] = marginals.scores_of(column, cells.values[column])
        return scores

    def derive(self, table: Floats, gaps: Flags, marginals: Marginals) -> Flags:
        """Compute the derived columns. Returns the rows in which one is out of its range, or a check fails."""
        broken = np.zeros(table.shape[1], np.bool_)
        for derivation in self.derivations:
            values = derivation.compute(table)
            low, high = marginals.knots(derivation.column % (len(marginals.starts) - 1))[1][[0, -1]]
            is_in_range = (low <= values) & (values <= high)
            table[derivation.column] = np.where(is_in_range, values, low)
            broken |= ~is_in_range & _are_known((derivation.column,), gaps)
        for check in self.checks:
            broken |= check.broken(table) & _are_known(check.columns, gaps)
        return broken

    def _place(self, scores: Floats, cells: Cells, marginals: Marginals) -> Flags:
        at = slice(self.column, self.column + 1)
        cells.values[at], cells.scores[at] = marginals.at(scores[None], self.column)
        return self.derive(cells.values, cells.gaps, marginals)

    def _redrawn(
        self, link: Conditional, copies: Cells, first: Floats, marginals: Marginals, rng: np.random.Generator
    ) -> Floats:
        """For each row, another draw that keeps the rules. Failing that, a valid score near its `first` one."""
        rows, again = np.arange(len(first)), link.draw(copies, rng)
        is_valid = ~self._place(again, copies, marginals).reshape(-1, _TRIES)
        chosen = again.reshape(-1, _TRIES)[rows, is_valid.argmax(axis=1)]
        if is_valid.any(axis=1).all():
            return chosen
        anywhere = first[:, None] + rng.standard_normal((len(first), _TRIES)) * np.geomspace(0.2, 4, _TRIES)
        nearest = self._place(anywhere.ravel(), copies, marginals).reshape(-1, _TRIES).argmin(axis=1)
        return np.where(is_valid.any(axis=1), chosen, anywhere[rows, nearest])


@dataclass(frozen=True, eq=False)
class Rules:
    """A table's rules, as a model keeps them.

    Attributes
    ----------
    words : tuple of str
        Each rule as a report states it.
    stages : tuple of Stage
        In the order of drawing. The last is the label's.
    shared_gaps : tuple of tuple of int
        Sets of columns that are missing together.
    hidden : int
        How many columns are drawn only to compute others, such as the time between a start and its end.
    """

    words: tuple[str, ...]
    stages: tuple[Stage, ...]
    shared_gaps: tuple[tuple[int, ...], ...]
    hidden: int

    @property
    def columns(self) -> list[int]:
        """The attributes that would break a rule if they were moved afterwards."""
        rules = (rule for stage in self.stages for rule in (*stage.derivations, *stage.checks))
        return sorted({at for rule in rules if not isinstance(rule, Exclusion) for at in rule.columns} - {LABEL})

    def barring(self, outputs: Floats, cells: Cells) -> Floats:
        """The label's outputs, (rows, classes), with no chance for a class that a row's values rule out."""
        for rule in self.stages[-1].checks:
            if isinstance(rule, Exclusion):
                barred = rule.barred(cells.values[rule.column], outputs.shape[1]) & ~cells.gaps[rule.column, :, None]
                outputs = outputs + _BARRED * barred
        return outputs

    def mend(
        self,
        table: Floats,
        gaps: Flags,
        draw: Callable[[int], tuple[Floats, Flags]],
        marginals: Marginals,
        *,
        has_classes: bool,
    ) -> None:
        """Replace the rows that break a rule by valid ones from `draw`, of the same class while there is any."""
        broken, spare_rows = np.flatnonzero(self._broken(table, gaps, marginals)), 0
        for attempt in range(_ROUNDS):
            if not len(broken):
                return
            spare_rows = min(max(3 * len(broken), 2 * spare_rows, _LEAST_SPARE_ROWS), _MOST_SPARE_ROWS)
            spare, spare_gaps = draw(spare_rows)
            valid = np.flatnonzero(~self._broken(spare, spare_gaps, marginals))
            by_class = has_classes and attempt < _ROUNDS // 2
            ours, theirs = _paired(table[LABEL, broken] * by_class, spare[LABEL, valid] * by_class)
            table[:, broken[ours]], gaps[:, broken[ours]] = spare[:, valid[theirs]], spare_gaps[:, valid[theirs]]
            broken = np.delete(broken, ours)
        if len(broken):
            raise InputError(
                "Hardly any row can keep all the rules at once. Give fewer with `rules=`, or `find_rules=False`."
            )

    def _broken(self, table: Floats, gaps: Flags, marginals: Marginals) -> Flags:
        return np.asarray(np.any([stage.derive(table, gaps, marginals) for stage in self.stages], axis=0))


def _are_known(columns: tuple[int, ...], gaps: Flags) -> Flags:
    return np.asarray(~gaps[[at for at in columns if at != LABEL]].any(axis=0))


def _paired(first: Floats, second: Floats) -> tuple[Ints, Ints]:
    """As many pairs of places with equal classes as there are, with no place twice."""
    step = max(len(first), len(second))
    ours, theirs = (one * step + occurrences(one) for one in (first.astype(np.int64), second.astype(np.int64)))
    return np.intersect1d(ours, theirs, assume_unique=True, return_indices=True)[1:]
