"""The guided method as a plugin."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from metafeatures import catalog
from metafeatures.feature_set import specs_of
from metafeatures.spec import FeatureSpec
from ndse.core.dataset import Dataset, Floats, Ints
from ndse.core.protocols import Extractor, Score, Trial
from ndse.core.shape import Shape
from ndse.core.target import Target, encoding_of
from ndse.guided.candidate import Candidate, Parent, strata
from ndse.guided.initialization import Initialization
from ndse.guided.marginals import TRAITS, library_for
from ndse.guided.nominal import schema_for, with_codes
from ndse.guided.operators import general
from ndse.guided.plausibility import Markups
from ndse.guided.portfolio import Portfolio, operators_for
from ndse.guided.quantities import Goals
from ndse.guided.validity import Violations, violations
from ndse.methods.resizing import conform

_ROWS_A_CLASS = 5
_ATTEMPTS = 12
# Past this share of recent mutants with new repeated rows, some pass. At twice the share, all do.
_CROWDED, _CROWDING_MEMORY = 0.15, 0.02
# A mutant with this many times its parent's cost is seldom kept, so its own plausibility is not worth finding.
_HOPELESS = 1.5
# Crossover breaks up the structure that the tree edits have built, so most pairs pass through.
_CROSSOVER_CHANCE = 0.1


class _Study(NamedTuple):
    """What is worked out once for a parent, however many mutants it has."""

    parent: Parent
    relevance: list[float]
    violations: Violations
    cost: float | None


class Guided:
    """NDSE's genome, with a fitted starting point and operators that read the residuals.

    It sees only the target's vector, and uses no real rows. ``docs/guided.md`` explains it.

    Parameters
    ----------
    shape : Shape
    target : Target, optional
        Without one, or under a fitness that gives no residuals, only the general operators run.
    budget : int
        A part of it goes to fitting the starting point.
    extractor : Extractor, optional
        Its features say which operators can move them.
    without : sequence of str
        Operators to leave out, or "race" for the fitting. This is for ablations, and the names can change.
    """

    default_optimizer = "local"
    tasks = ("classification", "regression")

    def __init__(
        self,
        shape: Shape,
        target: Target | None = None,
        budget: int = 10_000,
        extractor: Extractor | None = None,
        *,
        without: Sequence[str] = (),
    ) -> None:
        left_out = set(without.split(",") if isinstance(without, str) else without)
        specs = () if target is None else _specs(target, extractor)
        self._shape, self._goals = shape, Goals(target, specs, shape.rows)
        self._nominal = self._goals.nominal_columns(shape.columns)
        self._initialization = Initialization(shape, self._goals, _library(shape, self._goals), budget)
        self._fitting = "race" not in left_out
        self._portfolio = Portfolio(operators_for(specs, shape.task, left_out - {"race"}), self._goals)
        self._least_rows = min(_ROWS_A_CLASS, *shape.class_counts)
        self._markups, self._crowding = Markups(lenient=self._goals.is_detailed), 0.0
        self._study: _Study | None = None
        self._latest: tuple[Floats, Violations] | None = None

    def sample(self, rng: np.random.Generator) -> Candidate:
        return self._coded(self._initialization.newcomer(rng))

    def encode(self, dataset: Dataset, rng: np.random.Generator) -> Candidate:
        """A dataset that suits the shape stays as it is, so that a search continues from it."""
        self._fitting = False
        nominal = np.isin(np.arange(dataset.X.shape[1]), encoding_of(dataset)["nominal"] if self._nominal else ())
        table = Candidate(np.array(dataset.X.T[nominal.argsort(kind="stable")], order="C"), dataset.y.copy())
        if not self._suits(table):
            ordered = Dataset(table.columns.T, table.y, task=dataset.task)
            table = general.shuffled(conform(ordered, self._shape, rng), rng)
        return self._coded(table)

    def decode(self, genome: Candidate) -> Dataset:
        schema = schema_for(genome.columns, self._nominal, self._shape.classes, self._shape.task)
        return Dataset(genome.columns.T, genome.y, schema, task=self._shape.task)

    def mutate(self, genome: Candidate, score: Score | None, rng: np.random.Generator) -> Candidate:
        if self._is_racing:
            return self._coded(self._initialization.propose(rng))
        study = self._studied(genome, score)
        for _ in range(_ATTEMPTS):
            operator, mutant = self._portfolio.attempt(study.parent, study.relevance, rng)
            mutant = mutant and self._coded(mutant, genome.columns)
            usable = mutant is not None and self._is_usable(mutant, study, rng)
            self._portfolio.note(operator, usable=usable)
            if mutant is not None and usable:
                credit = None if study.cost is None else self._portfolio.credit(operator, study.cost)
                return study.parent.child(mutant, credit)
        return study.parent.child(general.swap_labels(study.parent, rng))

    def crossover(self, first: Candidate, second: Candidate, rng: np.random.Generator) -> tuple[Candidate, Candidate]:
        """Now and then, exchange one column between two tables, with rows matched by class."""
        if first.columns.shape != second.columns.shape or rng.random() > _CROSSOVER_CHANCE:
            return first, second
        column = int(rng.integers(len(first.columns)))
        return _with_column_of(first, second, column), _with_column_of(second, first, column)

    def observe(self, trial: Trial) -> None:
        table = trial.genome
        if table.origin is not None:
            table.origin.learn(table, trial.score)
        study, cost = self._study, self._goals.emphasis.cost(trial.score)
        if study and study.cost and study.parent.score and 0 < _HOPELESS * study.cost < cost:
            self._markups.inherit(trial.score, study.parent.score)
        else:
            self._markups.note(trial.score, table.draft, self._violations(table).repeated_rows)

    def emphasise(self, score: Score | None) -> Callable[[Score], float]:
        """Give more weight to what this score misses, or with None to nothing.

        Returns the cost to go by, which is also higher for a table that is less plausible.
        """
        self._goals.emphasis.shift(None if self._is_racing else score)
        self._study = None
        return lambda scored: self._markups.marked_up(self._goals.emphasis.cost(scored), scored)

    @property
    def _is_racing(self) -> bool:
        return self._fitting and not self._initialization.is_over

    def _coded(self, table: Candidate, before: Floats | None = None) -> Candidate:
        return table._replace(columns=with_codes(table.columns, self._nominal, before)) if self._nominal else table

    def _studied(self, table: Candidate, score: Score | None) -> _Study:
        if self._study is None or self._study.parent.candidate is not table or self._study.parent.score is not score:
            parent = Parent(table, score, self._goals, self._shape)
            cost = None if score is None else self._goals.emphasis.cost(score)
            self._study = _Study(parent, self._portfolio.relevance(parent), self._violations(table), cost)
        return self._study

    def _violations(self, table: Candidate) -> Violations:
        """The latest mutant's are kept, since it is the likeliest next parent."""
        if self._latest is None or self._latest[0] is not table.columns:
            self._latest = table.columns, violations(table.columns)
        return self._latest[1]

    def _is_usable(self, mutant: Candidate, study: _Study, rng: np.random.Generator) -> bool:
        """Whether a mutant differs from its parent, keeps its classes, and has no new violations."""
        parent, before = study.parent, study.violations
        same_labels = mutant.y is parent.y or mutant.y.tobytes() == parent.y.tobytes()
        if not same_labels and not self._keeps_classes(
            np.bincount(strata(mutant.y), minlength=self._shape.classes), parent
        ):
            return False
        if mutant.columns is parent.columns or np.array_equal(mutant.columns, parent.columns):
            return not same_labels
        after = self._violations(mutant)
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

    def _suits(self, table: Candidate) -> bool:
        shape, (width, rows), counts = self._shape, table.columns.shape, np.bincount(strata(table.y))
        return bool(
            len(counts) == shape.classes
            and counts.all()
            and (not shape.fixed_class_counts or tuple(counts) == shape.class_counts)
            and abs(rows - shape.rows) <= (0 if shape.fixed_rows else shape.rows / 4)
            and abs(width - shape.columns) <= (0 if shape.fixed_columns else shape.columns / 4)
            and np.isfinite(table.columns).all()
            and violations(table.columns).constant_columns == 0
        )


def _library(shape: Shape, goals: Goals) -> Any:
    """Where the columns' values come from. Without a goal for them, they follow from the calibrated traits."""
    if not goals.has_units:
        return library_for(shape.rows, goals) if goals.weight[TRAITS].any() else None
    from ndse.guided.units.library import FittedLibrary

    return FittedLibrary(shape, goals)


def _specs(target: Target, extractor: Extractor | None) -> Sequence[FeatureSpec]:
    """The target's features. Without their extractor, each is what its name means in the catalogue, if anything."""
    known = catalog.look_up(target.names) if extractor is None else {spec.name: spec for spec in specs_of(extractor)}
    return [known.get(name) or FeatureSpec(name, lambda context: np.nan) for name in target.names]


def _with_column_of(table: Candidate, donor: Candidate, column: int) -> Candidate:
    columns = table.columns.copy()
    columns[column, table.y.argsort(kind="stable")] = donor.columns[column, donor.y.argsort(kind="stable")]
    is_flawed = np.greater(violations(columns), violations(table.columns)).any()
    return table if is_flawed else Candidate(columns, table.y)
