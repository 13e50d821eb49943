"""Fitting the starting point: tables are drawn from the prior, and the traits of the best are calibrated."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ndse.core.dataset import Floats
from ndse.core.protocols import Score
from ndse.core.shape import Shape
from ndse.guided.candidate import Candidate, strata
from ndse.guided.marginals import MarginalLibrary, library_for
from ndse.guided.quantities import Goals
from ndse.guided.tables import Stock, arranged, drawn_stock, stock_of
from ndse.guided.validity import deduplicated, violations
from ndse.methods.calibration import Calibration, Pace
from ndse.models.traits import FARTHEST_TRAIT, Traits

_OF_COLUMNS = ("binary", "resolution", "variety", "uniform", "skew", "tails", "dominance", "units", "grid")
_OF_DEPENDENCE = ("correlation", "blocks", "collinearity", "curvature", "halo", "separation", "clusters", "repeats")
_OF_SIGNAL = ("spread", "noise", "flips", "one_sided", "sparsity", "irrelevance", "alignment")
_OF_TERMS = ("lines", "waves", "steps", "grouping", "rules")
# The operators blur a table a little, so it starts with more structure than an ordinary one. They also need room.
_USUAL = Traits(collinearity=0.9, curvature=1.1, halo=0.6, separation=0.4, resolution=1.5, binary=-0.5)
# Unless a target asks for them, coarse columns would only fill a table with repeated rows.
_WITHOUT_A_TARGET = dict.fromkeys(("repeats", "binary", "grid"), -FARTHEST_TRAIT) | {"resolution": FARTHEST_TRAIT}
_NEWCOMERS_UNTIL, _VARIANTS_UNTIL, _FIRST_SPREAD = 0.12, 0.55, 1.2
# The share of the budget and the most tables. Finding the columns' values as well takes longer.
_LENGTH_WITH_VALUES, _LENGTH_WITHOUT = (0.15, 300), (0.25, 900)
_PACE = Pace(0.5, 0.2, 5.0)
_MOVED_SHARE, _RESKETCHED_SHARE = 0.2, 0.4
# The cost of a trait's square, and of every row being a repeat. Both decide between tables of about equal error.
_STIFFNESS, _REPEAT_PENALTY = 0.01, 1.5


class Sketch(NamedTuple):
    """What a calibration keeps fixed: the seed of the model and, if the target decides them, the columns' values."""

    seed: int
    stock: Stock | None


class Attempt(NamedTuple):
    """The origin of a drawn table."""

    initialization: "Initialization"
    sketch: Sketch
    setting: Floats

    def learn(self, table: Candidate, score: Score) -> None:
        self.initialization.note(self, table, score)


class Initialization:
    """Proposes tables from the prior for a part of the budget, and learns from their scores.

    With a `library`, the columns' values are chosen from it. Without one, they follow from the traits too.
    """

    def __init__(self, shape: Shape, goals: Goals, library: MarginalLibrary | None, budget: int) -> None:
        self._shape, self._goals, self._library = shape, goals, library
        self._held = {} if goals.emphasis.weights.any() else _WITHOUT_A_TARGET
        names = _OF_DEPENDENCE + _OF_SIGNAL + _OF_TERMS + (() if library else _OF_COLUMNS)
        self._names = tuple(name for name in names if name not in self._held)
        share, most = _LENGTH_WITH_VALUES if library else _LENGTH_WITHOUT
        self._length = min(int(budget * share), most)
        self._usual = np.array([getattr(_USUAL, name) for name in self._names])
        self._proposed, self._lowest = 0, np.inf
        self._leader: tuple[float, Attempt] | None = None
        self._calibration: Calibration | None = None

    @property
    def is_over(self) -> bool:
        return self._proposed >= self._length

    def newcomer(self, rng: np.random.Generator) -> Candidate:
        """A table of a new sketch and random traits."""
        return self._drawn(self._sketch(rng), _FIRST_SPREAD * rng.standard_normal(len(self._names)), rng)

    def propose(self, rng: np.random.Generator) -> Candidate:
        """The next table: at first a newcomer, then a variant of the best, and then a probe of its calibration."""
        progress = self._proposed / self._length
        if self._leader is None or progress < _NEWCOMERS_UNTIL:
            return self.newcomer(rng)
        _, sketch, setting = self._leader[1]
        if progress < _VARIANTS_UNTIL:
            moves = _FIRST_SPREAD * rng.standard_normal(len(setting)) * (rng.random(len(setting)) < _MOVED_SHARE)
            return self._drawn(self._sketch(rng) if rng.random() < _RESKETCHED_SHARE else sketch, setting + moves, rng)
        if self._calibration is None:
            self._calibration = Calibration(
                setting, np.full(len(setting), _STIFFNESS), self._length - self._proposed, _PACE
            )
        return self._drawn(sketch, self._calibration.propose(rng), rng)

    def note(self, attempt: Attempt, table: Candidate, score: Score) -> None:
        if self._calibration is None:
            cost = score.cost + _STIFFNESS * float(attempt.setting @ attempt.setting)
            cost += _REPEAT_PENALTY * violations(table.columns).repeated_rows / len(table.y)
            if self._leader is None or cost < self._leader[0]:
                self._leader = cost, attempt
        elif self._leader is not None and attempt.sketch is self._leader[1].sketch:
            self._calibration.observe(attempt.setting, self._residuals(score))

    def _residuals(self, score: Score) -> Floats | None:
        weights, self._lowest = self._goals.emphasis.weights, min(self._lowest, score.cost)
        if np.isinf(score.cost):
            return None
        if score.residuals is None or len(score.residuals) != len(weights):
            return np.array([score.cost - self._lowest])
        return score.residuals * np.sqrt(weights)

    def _sketch(self, rng: np.random.Generator) -> Sketch:
        seed, library = int(rng.integers(2**63)), self._library
        if library is None:
            return Sketch(seed, None)
        chosen = library.choose(self._goals, self._shape.columns, rng)
        return Sketch(seed, stock_of(library.columns[chosen]))

    def _drawn(self, sketch: Sketch, setting: Floats, rng: np.random.Generator) -> Candidate:
        self._proposed += 1
        traits = Traits.of(self._usual + setting, self._names)._replace(**self._held)
        fixed = np.random.default_rng(sketch.seed)
        stock = sketch.stock or drawn_stock(self._shape, traits, fixed)
        columns, y = arranged(stock, self._shape, self._labels, traits, fixed)
        return Candidate(deduplicated(columns, strata(y), rng), y, Attempt(self, sketch, setting))

    @cached_property
    def _labels(self) -> NDArray[Any]:
        """The labels to hand out, sorted."""
        if self._shape.task == "classification":
            return self._shape.labels()
        moments = self._goals.value("label_skewness", 0), self._goals.value("label_kurtosis", -0.5)
        return library_for(self._shape.rows).nearest(*moments)
