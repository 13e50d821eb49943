"""Fitting the starting point: recipes of many styles race, and the best get more and more of the trials."""

from dataclasses import dataclass
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from ndse.core.protocols import Score
from ndse.core.shape import Shape
from ndse.methods.guided.draws import pick
from ndse.methods.guided.generator import Dealer
from ndse.methods.guided.marginals import Shelf
from ndse.methods.guided.parameters import Correction, Recipe, corrected, correction_for, first_recipe, restyled
from ndse.methods.guided.quantities import Aims
from ndse.methods.guided.table import Parent, Table
from ndse.methods.guided.validity import flaws, freshened

# In the first part of the race, new styles enter, and each gets a few trials to correct its strengths.
_ENTRY_SHARE, _TRIALS_ON_ENTRY = 0.3, 4
_SURVIVING_SHARE = 0.4
_REPEAT_PENALTY = 1.5


@dataclass(slots=True)
class Runner:
    """A line of recipes, and the best of it so far."""

    recipe: Recipe
    cost: float = np.inf
    correction: Correction = Correction()  # noqa: RUF009 - a tuple, and so safe to share.


class Attempt(NamedTuple):
    """The origin of a dealt table."""

    runner: Runner
    recipe: Recipe
    aims: Aims

    def learn(self, table: Table, score: Score) -> None:
        if score.cost >= self.runner.cost:
            return
        # Of two recipes that come equally close, the one with fewer repeated rows should win.
        cost = score.cost + _REPEAT_PENALTY * flaws(table.columns).repeated_rows / len(table.y)
        if cost < self.runner.cost:
            self.runner.recipe, self.runner.cost = self.recipe, cost
            self.runner.correction = correction_for(Parent(table, self.aims.needs(score), score.details))


class Race:
    """Proposes `length` dealt tables, and learns from their scores."""

    def __init__(self, shape: Shape, aims: Aims, shelf: Shelf, length: int) -> None:
        self._shape, self._aims, self._shelf, self._length = shape, aims, shelf, length
        self._dealer: Dealer | None = None
        self._runners: list[Runner] = []
        self._proposed = 0

    @property
    def is_over(self) -> bool:
        return self._proposed >= self._length

    def newcomer(self, rng: np.random.Generator) -> Table:
        """A table in a new, random style."""
        shapes = self._shelf.choose(self._aims, self._shape.columns, rng)
        runner = Runner(first_recipe(self._aims, shapes, np.array(self._shape.class_counts), rng))
        if not self.is_over:
            self._runners.append(runner)
        return self._dealt(runner, runner.recipe, rng)

    def propose(self, rng: np.random.Generator) -> Table:
        """The race's next table."""
        progress = self._proposed / self._length
        if not self._runners or (progress < _ENTRY_SHARE and self._proposed % _TRIALS_ON_ENTRY == 0):
            return self.newcomer(rng)
        if progress < _ENTRY_SHARE:
            runner = self._runners[-1]
            return self._dealt(runner, corrected(runner.recipe, runner.correction, rng), rng)
        self._runners.sort(key=attrgetter("cost"))
        surviving = 1 + len(self._runners) * _SURVIVING_SHARE * ((1 - progress) / (1 - _ENTRY_SHARE)) ** 2
        runner = self._runners[pick(rng, int(surviving))]
        recipe = restyled(corrected(runner.recipe, runner.correction, rng), rng)
        if rng.random() < 0.12:
            recipe = recipe._replace(shapes=self._shelf.choose(self._aims, self._shape.columns, rng))
        return self._dealt(runner, recipe, rng)

    def _dealt(self, runner: Runner, recipe: Recipe, rng: np.random.Generator) -> Table:
        self._proposed += 1
        self._dealer = self._dealer or Dealer(self._shelf.columns, self._shape, rng)
        columns, y = self._dealer.deal(recipe, rng)
        return Table(freshened(columns, y, rng), y, Attempt(runner, recipe, self._aims))
