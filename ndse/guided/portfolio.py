"""The choice between operators: by the share of the cost that each can reach, and its recent gain."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from math import prod
from typing import NamedTuple

import numpy as np

from metafeatures.pymfe_names import TABLES
from metafeatures.spec import FeatureSpec
from ndse.core.dataset import Floats, Task
from ndse.core.errors import InputError
from ndse.core.protocols import Score
from ndse.guided.candidate import Candidate, Parent
from ndse.guided.draws import pick_weighted
from ndse.guided.emphasis import Emphasis
from ndse.guided.operator import Operator
from ndse.guided.operators import OPERATORS, pymfe_operators
from ndse.guided.quantities import OTHER, Goals, is_of_columns

# The weight of the latest attempt in an operator's gain and in its readiness.
_MEMORY = 0.12
# Every operator counts as gaining this much more, and as ready this often, so that none is written off.
_BENEFIT_OF_DOUBT, _LEAST_READINESS = 0.002, 0.01
# Below 1, so that small parts of the cost are not neglected while a large one will not move.
_FOCUS = 0.7


def operators_for(specs: Sequence[FeatureSpec], task: Task, without: Collection[str]) -> list[Operator]:
    """ndse's own operators and those that come with the features, less the ones named in `without`."""
    has_pymfe = any(spec.reference in TABLES or is_of_columns(spec.quantity) for spec in specs)
    found = {operator.apply: operator for operator in (*OPERATORS, *(pymfe_operators() if has_pymfe else ()))}
    for spec in specs:
        for given in spec.operators:
            operator = given if isinstance(given, Operator) else Operator(given)
            operator = found.get(operator.apply, operator)
            found[operator.apply] = replace(operator, moves=(*operator.moves, spec.name))
    names = [operator.name for operator in found.values()]
    if unknown := set(without) - set(names):
        raise InputError(f"There is no operator {min(unknown)!r}. The choices are: race, {', '.join(names)}.")
    return [operator for operator in found.values() if operator.name not in without and task in operator.tasks]


class Credit(NamedTuple):
    """The origin of a mutant."""

    gains: list[float]
    operator: int
    parent_cost: float
    emphasis: Emphasis

    def learn(self, candidate: Candidate, score: Score) -> None:
        gain, cost = 0.0, self.emphasis.cost(score)
        if cost < self.parent_cost < np.inf:
            gain = (self.parent_cost - cost) / max(abs(self.parent_cost - score.floor), abs(cost - score.floor))
        self.gains[self.operator] += _MEMORY * (gain + _BENEFIT_OF_DOUBT - self.gains[self.operator])


class Portfolio:
    """Chooses among operators, by what they declare."""

    def __init__(self, operators: Sequence[Operator], goals: Goals) -> None:
        self._operators, self._emphasis = operators, goals.emphasis
        self._declared = np.array([goals.reach(operator.moves) for operator in operators])
        self._reach: dict[frozenset[str], Floats] = {}
        # On so few numbers, lists are quicker than arrays.
        self._gains, self._readiness = [0.01] * len(operators), [1.0] * len(operators)
        goals.mark_movable(self._declared.max(axis=0))

    def relevance(self, parent: Parent) -> list[float]:
        """How much each operator has to work on."""
        if parent.offers not in self._reach:
            self._reach[parent.offers] = self._reach_given(parent.offers)
        return [cost**_FOCUS for cost in self._reach[parent.offers].dot(parent.needs.costs).tolist()]

    def _reach_given(self, intermediates: frozenset[str]) -> Floats:
        """Which parts of the cost each operator can work on. The general ones take on the quantities left over."""
        reach = self._declared * [[intermediates.issuperset(operator.reads)] for operator in self._operators]
        reach[:, np.flatnonzero(~reach[:, :OTHER].any(axis=0))] = reach[:, OTHER, None]
        return reach.astype(float)

    def attempt(self, parent: Parent, relevance: list[float], rng: np.random.Generator) -> tuple[int, Candidate | None]:
        """An operator's number, and its mutant of `parent`."""
        number = pick_weighted(rng, list(map(prod, zip(self._gains, self._readiness, relevance, strict=True))))
        return number, self._operators[number].apply(parent, rng)

    def note(self, number: int, *, usable: bool) -> None:
        """Keep track of how often an operator gives a usable mutant, since a vain attempt costs time."""
        self._readiness[number] += _MEMORY * (usable + _LEAST_READINESS - self._readiness[number])

    def credit(self, number: int, parent_cost: float) -> Credit:
        return Credit(self._gains, number, parent_cost, self._emphasis)
