"""From a table's rules to the columns that a model draws, their order, and what it computes and checks after each."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from ndse.core.dataset import Column, Floats
from ndse.core.errors import InputError
from ndse.models.rules import Rules, Stage
from ndse.tables.cycles import calendar_parts
from ndse.tables.grid import NumberGrid, decimals_of
from ndse.tables.rules import Check, Derivation, Equation, Inequality, Lookup, OneHot, Rule, SharedGaps
from ndse.tables.rules.evidence import LABEL, Evidence
from ndse.tables.rules.formula import Formula

# A column is computed only from columns that nearly all its rows have.
_KNOWN_SHARE = 0.8
# An order is drawn as a difference if that varies this little beside the column. For dates it always does better.
_TIGHT, _TIGHT_FOR_DATES = 0.4, 1.5
_LARGEST_MASS, _WIDEST_REACH = 0.2, 50


class Plan:
    """The columns to model, with hidden ones after the table's own, and their `values` with NaN for gaps.

    Parameters
    ----------
    evidence : Evidence
    given, found : sequence of Rule
        The user's rules, which must be kept, and those of the rows.
    dates : sequence of int
        The columns that count seconds since 1970.
    """

    def __init__(self, evidence: Evidence, given: Sequence[Check], found: Sequence[Rule], dates: Sequence[int]) -> None:
        self.columns, self.values = list(evidence.columns[:-1]), list(evidence.values[:-1])
        self._evidence, self._dates = evidence, dates
        self._derivations: dict[int, Derivation] = {}
        self._checks: list[Check] = []
        self._shared_gaps: list[tuple[int, ...]] = []
        self._words: list[str] = []
        for rule in given:
            if not self._add(rule):
                raise InputError(
                    f"The rule {rule.words(evidence.columns)!r} has no column left to compute, as other rules "
                    "compute them all. Leave it out of `rules=`."
                )
        for found_rule in found:
            self._add(found_rule)
        self._draw_differences()
        self._draw_calendar_parts()

    @property
    def order(self) -> list[int]:
        """The columns in their own order, except that each comes after those that it is computed from."""
        ordered, computed = dict[int, None](), self.computed

        def visit(column: int) -> None:
            if column != LABEL and column not in ordered:
                for source in self._sources(column) if column in computed else ():
                    visit(source)
                ordered[column] = None

        for column in range(len(self.columns)):
            visit(column)
        return list(ordered)

    @property
    def computed(self) -> set[int]:
        """The columns that are not drawn. One that waits for the label is, as a hint to the label."""
        return {column for column in self._derivations if LABEL not in self._ancestry(column)}

    def rules(self) -> Rules | None:
        if not (self._derivations or self._checks or self._shared_gaps):
            return None
        computed = self.computed
        turns = {column: turn for turn, column in enumerate([*self.order, LABEL]) if column not in computed}

        def last_drawn(columns: Iterable[int]) -> int:
            return max(
                (at for column in columns for at in self._ancestry(column) if at in turns), key=turns.__getitem__
            )

        derivations, checks = defaultdict(list), defaultdict(list)
        for column in sorted(self._derivations, key=lambda column: len(self._ancestry(column))):
            derivations[last_drawn([column])].append(self._derivations[column])
        for check in self._checks:
            checks[last_drawn(check.columns)].append(check)
        used = [column for column in turns if derivations[column] or checks[column] or column == LABEL]
        stages = tuple(Stage(column, tuple(derivations[column]), tuple(checks[column])) for column in used)
        hidden = len(self.columns) - len(self._evidence.columns) + 1
        return Rules(tuple(self._words), stages, tuple(self._shared_gaps), hidden)

    def _add(self, rule: Rule) -> bool:
        """Whether the rule can be kept. An equation cannot merely be checked, since no draw would ever meet it."""
        if (words := rule.words(self._evidence.columns)) in self._words:
            return True
        if isinstance(rule, SharedGaps):
            self._shared_gaps.append(rule.columns)
        elif isinstance(rule, OneHot):
            if not self._draw_as_category(rule):
                return False
        elif isinstance(rule, Equation):
            if not any(self._derive(one) for one in self._turns_of(rule)):
                return False
        elif not (isinstance(rule, Lookup) and self._are_known(rule.columns) and self._derive(rule)):
            self._checks.append(rule)
        self._words.append(words)
        return True

    def _derive(self, rule: Derivation) -> bool:
        sources = rule.columns[1:]
        if rule.column in self._derivations or not sources or any(rule.column in self._ancestry(at) for at in sources):
            return False
        self._derivations[rule.column] = rule
        return True

    def _turns_of(self, rule: Equation) -> list[Equation]:
        """The rule, then the same for each other column. Last come those whose sources are often missing."""
        others = (rule.turned_to(at, decimals_of(self._evidence.known(at)[0])) for at in reversed(rule.formula.columns))
        return sorted([rule, *filter(None, others)], key=lambda one: not self._are_known(one.columns))

    def _draw_as_category(self, rule: OneHot) -> bool:
        if any(at in self._derivations for at in rule.columns):
            return False
        codes = np.arange(len(rule.columns) + 1, dtype=np.float64)
        key = self._hide(rule.category(self._evidence.values), ("",) * len(codes))
        return all(
            self._derive(Lookup(at, key, codes[1:] - 0.5, 1.0 * (codes == code)))
            for code, at in enumerate(rule.columns)
        )

    def _draw_differences(self) -> None:
        """A trip's end is drawn as its start and its duration, so that durations look real too."""
        orders = [rule.columns for rule in self._checks if isinstance(rule, Inequality) and rule.is_plain]
        ranked = sorted((ratio, order) for order in orders if (ratio := self._tightness(*order)) is not None)
        for _, (high, *parts) in ranked:
            if high not in self._derivations and not any(high in self._ancestry(part) for part in parts):
                grid = NumberGrid(max(NumberGrid.of(self._evidence.known(at)[0]).decimals for at in (high, *parts)))
                values = self._evidence.values
                rest = self._hide(grid.snap(values[high] - values[parts].sum(axis=0)))
                self._derive(Equation(high, Formula.sum_of(*parts, rest), grid.decimals))

    def _tightness(self, high: int, *parts: int) -> float | None:
        """The spread of the difference beside that of `high`. None where a difference would spoil that column."""
        highs, *others = self._evidence.known(high, *parts)
        lows = np.sum(others, axis=0)
        if not (self._are_known((high, *parts)) and self._is_smooth(highs) and self._is_smooth(lows)):
            return None
        ratio = np.ptp(self._ends(highs - lows)) / np.ptp(self._ends(highs))
        most = _TIGHT_FOR_DATES if {high, *parts} <= set(self._dates) else _TIGHT
        return (
            float(ratio)
            if ratio <= most and all(NumberGrid.of(highs).includes(NumberGrid.of(one)) for one in others)
            else None
        )

    def _draw_calendar_parts(self) -> None:
        """Weekdays and hours have their own shares, which one smooth curve over years would lose."""
        for column in self._dates:
            known = self._evidence.known(column)[0]
            if column not in self._derivations and self._is_smooth(known):
                parts = calendar_parts(self._evidence.values[column])
                if len(parts) > 1:
                    self._derive(Equation(column, Formula.sum_of(*map(self._hide, parts)), decimals_of(known)))

    def _is_smooth(self, known: Floats) -> bool:
        """Without a value that stands for "unknown" or "not yet", which a sum would blend with the others."""
        if len(known) < 4 * self._evidence.holders.min_count:
            return False
        reach = _WIDEST_REACH * np.ptp(np.quantile(known, [0.25, 0.75]))
        return bool(
            np.unique(known, return_counts=True)[1].max() < _LARGEST_MASS * len(known)
            and 0 < np.ptp(self._ends(known)) < reach
        )

    def _ends(self, known: Floats) -> Floats:
        """The least and the greatest value that a twin can show."""
        return np.sort(known)[[self._evidence.holders.min_count - 1, -self._evidence.holders.min_count]]

    def _are_known(self, columns: Sequence[int]) -> bool:
        """Whether the other columns have values in most of the rows in which the first has one."""
        return bool(self._evidence.known(*columns).shape[1] >= _KNOWN_SHARE * self._evidence.known(columns[0]).shape[1])

    def _hide(self, values: Floats, levels: tuple[str, ...] | None = None) -> int:
        self.columns.append(Column("", levels))
        self.values.append(values)
        return len(self.columns) - 1

    def _sources(self, column: int) -> tuple[int, ...]:
        return self._derivations[column].columns[1:] if column in self._derivations else ()

    def _ancestry(self, column: int) -> set[int]:
        """The column, and all that it is computed from."""
        return {column}.union(*map(self._ancestry, self._sources(column)))
