"""Fitting the starting point: generators of many styles compete, and the best get more and more of the trials."""

from dataclasses import dataclass
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ndse.core.protocols import Score
from ndse.core.shape import Shape
from ndse.guided.calibration import Calibration
from ndse.guided.candidate import Candidate, Parent, strata
from ndse.guided.draws import pick
from ndse.guided.generator import TableGenerator
from ndse.guided.marginals import MarginalLibrary
from ndse.guided.parameters import Correction, Parameters, corrected, correction_for, first_parameters, restyled
from ndse.guided.quantities import Goals
from ndse.guided.validity import deduplicated, violations

# In the first part, new styles enter, and each gets a few trials to correct its strengths.
_ENTRY_SHARE, _TRIALS_ON_ENTRY = 0.3, 4
_SURVIVING_SHARE = 0.4
_REPEAT_PENALTY = 1.5
_LONGEST_CALIBRATION = 900


@dataclass(slots=True)
class Lineage:
    """Parameters of one style, as they have been improved so far."""

    parameters: Parameters
    cost: float = np.inf
    correction: Correction = Correction()  # noqa: RUF009 - a tuple, and so safe to share.


class Attempt(NamedTuple):
    """The origin of a generated table."""

    lineage: Lineage
    parameters: Parameters
    goals: Goals
    shape: Shape

    def learn(self, table: Candidate, score: Score) -> None:
        if score.cost >= self.lineage.cost:
            return
        # Of two tables that come equally close, the one with fewer repeated rows should win.
        cost = score.cost + _REPEAT_PENALTY * violations(table.columns).repeated_rows / len(table.y)
        if cost < self.lineage.cost:
            self.lineage.parameters, self.lineage.cost = self.parameters, cost
            self.lineage.correction = correction_for(Parent(table, score, self.goals, self.shape))


class Initialization:
    """Proposes `length` generated tables, and learns from their scores."""

    def __init__(self, shape: Shape, goals: Goals, library: MarginalLibrary, length: int) -> None:
        self._shape, self._goals, self._library, self._length = shape, goals, library, length
        self._generator: TableGenerator | None = None
        self._lineages: list[Lineage] = []
        self._proposed = 0

    @property
    def is_over(self) -> bool:
        return self._proposed >= self._length

    def newcomer(self, rng: np.random.Generator) -> Candidate:
        """A table in a new, random style."""
        shapes = self._library.choose(self._goals, self._shape.columns, rng)
        lineage = Lineage(first_parameters(self._goals, shapes, np.array(self._shape.class_counts), rng))
        if not self.is_over:
            self._lineages.append(lineage)
        return self._generated(lineage, lineage.parameters, rng)

    def propose(self, rng: np.random.Generator) -> Candidate:
        """The next table."""
        progress = self._proposed / self._length
        if not self._lineages or (progress < _ENTRY_SHARE and self._proposed % _TRIALS_ON_ENTRY == 0):
            return self.newcomer(rng)
        if progress < _ENTRY_SHARE:
            lineage = self._lineages[-1]
            return self._generated(lineage, corrected(lineage.parameters, lineage.correction, rng), rng)
        self._lineages.sort(key=attrgetter("cost"))
        surviving = 1 + len(self._lineages) * _SURVIVING_SHARE * ((1 - progress) / (1 - _ENTRY_SHARE)) ** 2
        lineage = self._lineages[pick(rng, int(surviving))]
        parameters = restyled(corrected(lineage.parameters, lineage.correction, rng), rng)
        if rng.random() < 0.12:
            parameters = parameters._replace(shapes=self._library.choose(self._goals, self._shape.columns, rng))
        return self._generated(lineage, parameters, rng)

    def _labels(self) -> NDArray[Any]:
        """The labels to hand out, sorted."""
        if self._shape.task == "classification":
            return self._shape.labels()
        return self._library.nearest(self._goals.value("label_skewness", 0), self._goals.value("label_kurtosis", -0.5))

    def _generated(self, lineage: Lineage, parameters: Parameters, rng: np.random.Generator) -> Candidate:
        self._proposed += 1
        self._generator = self._generator or TableGenerator(self._library.columns, self._shape, self._labels(), rng)
        columns, y = self._generator.generate(parameters, rng)
        return Candidate(
            deduplicated(columns, strata(y), rng), y, Attempt(lineage, parameters, self._goals, self._shape)
        )


def initialization_for(
    shape: Shape, goals: Goals, library: MarginalLibrary, length: int
) -> Initialization | Calibration:
    """A calibration if the target is mostly about how the classes lie among each other, and otherwise the race."""
    groups = [spec.group for spec in goals.specs if spec.group != "general"]
    if 2 * groups.count("complexity") > len(groups):
        return Calibration(shape, goals, min(length * 3 // 2, _LONGEST_CALIBRATION))
    return Initialization(shape, goals, library, length)
