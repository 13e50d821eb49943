"""The guided method as a plugin."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from metafeatures.kernels.changes import changed_columns
from ndse.core.dataset import Dataset, Floats, Ints
from ndse.core.protocols import Score, Trial
from ndse.core.shape import Shape
from ndse.core.target import Target
from ndse.methods.guided import general
from ndse.methods.guided.initialization import Race
from ndse.methods.guided.marginals import shelf_for
from ndse.methods.guided.portfolio import Portfolio, operators
from ndse.methods.guided.quantities import Aims
from ndse.methods.guided.table import Parent, Table
from ndse.methods.guided.validity import Flaws, flaws
from ndse.methods.resizing import conform

_RACE_SHARE, _LONGEST_RACE = 0.2, 1500
_ROWS_A_CLASS = 5
_ATTEMPTS = 12
# Past this share of recent mutants with new repeated rows, some pass. At twice the share, all do.
_CROWDED, _CROWDING_MEMORY = 0.15, 0.02
# Crossover breaks up the structure that the tree edits have built, so most pairs pass through.
_CROSSOVER_CHANCE = 0.1


class _Study(NamedTuple):
    """What is worked out once for a parent, however many mutants it has."""

    parent: Parent
    score: Score | None
    relevance: Floats
    flaws: Flaws


class Guided:
    """NDSE's genome, with a fitted starting point and operators that read the residuals.

    It sees only the target's vector, and uses no real rows. ``docs/guided.md`` explains it.

    Parameters
    ----------
    shape : Shape
    target : Target, optional
        Without one, or under a fitness that gives no residuals, only the general operators run.
    budget : int
        A fifth of it, up to a limit, goes to fitting the starting point.
    without : sequence of str
        Operators to leave out, or "race" for the fitting. This is for ablations, and the names can change.
    """

    default_optimizer = "local"

    def __init__(
        self, shape: Shape, target: Target | None = None, budget: int = 10_000, *, without: Sequence[str] = ()
    ) -> None:
        left_out = set(without.split(",") if isinstance(without, str) else without)
        stated = set(() if target is None else target.names)
        aims, shelf = Aims(target, shape.rows), shelf_for(shape.rows)
        free_rows = not shape.fixed_rows and not stated & {"nr_inst", "instances"}
        free_columns = not shape.fixed_columns and not stated & {"nr_attr", "features"}
        self._shape, self._aims = shape, aims
        self._race = Race(shape, aims, shelf, min(int(budget * _RACE_SHARE), _LONGEST_RACE))
        self._racing = "race" not in left_out
        self._portfolio = Portfolio(
            operators(shape, aims, shelf, free_rows=free_rows, free_columns=free_columns), left_out - {"race"}
        )
        self._least_rows = min(_ROWS_A_CLASS, *shape.class_counts)
        self._crowding = 0.0
        self._study: _Study | None = None
        self._latest: tuple[Floats, Flaws] | None = None

    def sample(self, rng: np.random.Generator) -> Table:
        return self._race.newcomer(rng)

    def encode(self, dataset: Dataset, rng: np.random.Generator) -> Table:
        """A dataset that suits the shape stays as it is, so that a search continues from it."""
        self._racing = False
        table = Table(np.array(dataset.X.T, order="C"), dataset.y.copy())
        if self._suits(table):
            return table
        return general.shuffled(conform(dataset, self._shape, rng), rng)

    def decode(self, genome: Table) -> Dataset:
        return Dataset(genome.columns.T, genome.y)

    def mutate(self, genome: Table, score: Score | None, rng: np.random.Generator) -> Table:
        if self._racing and not self._race.is_over:
            return self._race.propose(rng)
        study = self._studied(genome, score)
        for _ in range(_ATTEMPTS):
            operator, mutant = self._portfolio.attempt(study.parent, study.relevance, rng)
            usable = mutant is not None and self._is_usable(mutant, study, rng)
            self._portfolio.note(operator, usable=usable)
            if mutant is not None and usable:
                credit = None if score is None else self._portfolio.credit(operator, score, self._aims.emphasis)
                return Table(mutant.columns, mutant.y, credit)
        return general.swap_labels(study.parent, rng)

    def crossover(self, first: Table, second: Table, rng: np.random.Generator) -> tuple[Table, Table]:
        """Now and then, exchange one column between two tables, with rows matched by class."""
        if first.columns.shape != second.columns.shape or rng.random() > _CROSSOVER_CHANCE:
            return first, second
        column = int(rng.integers(len(first.columns)))
        return _with_column_of(first, second, column), _with_column_of(second, first, column)

    def observe(self, trial: Trial) -> None:
        if trial.genome.origin is not None:
            trial.genome.origin.learn(trial.genome, trial.score)

    def mendable(self, score: Score) -> float:
        """The part of a cost that `local` may overlook for a while."""
        return self._aims.mendable(score)

    def emphasise(self, score: Score | None) -> Callable[[Score], float]:
        """Give more weight to what this score misses, or with None to nothing. Returns the cost to go by."""
        self._aims.emphasis.shift(score)
        self._study = None
        return self._aims.emphasis.cost

    def _studied(self, table: Table, score: Score | None) -> _Study:
        if self._study is None or self._study.parent.table is not table or self._study.score is not score:
            parent = Parent(table, self._aims.needs(score), None if score is None else score.details)
            self._study = _Study(parent, score, self._portfolio.relevance(parent), self._flaws(table))
        return self._study

    def _flaws(self, table: Table) -> Flaws:
        """The latest mutant's are kept, since it is the likeliest next parent."""
        if self._latest is None or self._latest[0] is not table.columns:
            self._latest = table.columns, flaws(table.columns)
        return self._latest[1]

    def _is_usable(self, mutant: Table, study: _Study, rng: np.random.Generator) -> bool:
        """Whether a mutant differs from its parent, keeps its classes, and has no new flaws."""
        parent, before = study.parent, study.flaws
        same_labels = mutant.y is parent.y or mutant.y.tobytes() == parent.y.tobytes()
        if not same_labels and not self._keeps_classes(np.bincount(mutant.y, minlength=self._shape.classes), parent):
            return False
        if _same_cells(mutant.columns, parent.columns):
            return not same_labels
        after = self._flaws(mutant)
        if after.constant_columns > 0 or after.repeated_columns > before.repeated_columns:
            return False
        return self._tolerates_repeats(after.repeated_rows > before.repeated_rows, rng)

    def _tolerates_repeats(self, added: bool, rng: np.random.Generator) -> bool:
        """New repeated rows are refused, unless the target is so coarse that many mutants have them."""
        self._crowding += _CROWDING_MEMORY * (added - self._crowding)
        return not added or rng.random() < (self._crowding - _CROWDED) / _CROWDED

    def _keeps_classes(self, counts: Ints, parent: Parent) -> bool:
        if self._shape.fixed_class_counts:
            return np.array_equal(counts, parent.class_counts)
        return bool((counts >= np.minimum(parent.class_counts, self._least_rows)).all())

    def _suits(self, table: Table) -> bool:
        shape, (width, rows), counts = self._shape, table.columns.shape, np.bincount(table.y)
        return bool(
            len(counts) == shape.classes
            and counts.all()
            and (not shape.fixed_class_counts or tuple(counts) == shape.class_counts)
            and abs(rows - shape.rows) <= (0 if shape.fixed_rows else shape.rows / 4)
            and abs(width - shape.columns) <= (0 if shape.fixed_columns else shape.columns / 4)
            and np.isfinite(table.columns).all()
            and flaws(table.columns).constant_columns == 0
        )


def _same_cells(columns: Floats, other: Floats) -> bool:
    return columns is other or (columns.shape == other.shape and len(changed_columns(columns, other)) == 0)


def _with_column_of(table: Table, donor: Table, column: int) -> Table:
    columns = table.columns.copy()
    columns[column, table.y.argsort(kind="stable")] = donor.columns[column, donor.y.argsort(kind="stable")]
    is_flawed = np.greater(flaws(columns), flaws(table.columns)).any()
    return table if is_flawed else Table(columns, table.y)
