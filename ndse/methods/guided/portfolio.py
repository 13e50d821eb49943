"""The operators, and the choice between them: by the share of the cost that each can reach, and its recent gain."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from metafeatures.jit import kernel
from ndse.core.dataset import Floats
from ndse.core.errors import InputError
from ndse.core.protocols import Score
from ndse.core.shape import Shape
from ndse.methods.guided import cells, cuts, general, landmarks, warps
from ndse.methods.guided import quantities as q
from ndse.methods.guided.draws import pick_weighted
from ndse.methods.guided.emphasis import Emphasis
from ndse.methods.guided.marginals import Shelf
from ndse.methods.guided.table import Parent, Table
from ndse.methods.guided.tree_edits import edit_tree

# The weight of the latest attempt in an operator's gain and in its readiness.
_MEMORY = 0.05
# Every operator counts as gaining this much more, so that none is written off.
_BENEFIT_OF_DOUBT = 0.004
# Below 1, so that small parts of the cost are not neglected while a large one will not move.
_FOCUS = 0.7

# A program may still ask to leave these out.
_RETIRED = {"swap_values", "shake_node", "mix", "cluster", "trade", "coarsen"}

_CORRELATIONS = (q.COR_MEAN, q.COR_SD, q.SIGNED_COR)
_MOMENTS = (q.SKEWNESS, q.KURTOSIS)
_INFORMATION = (q.INFORMATION, q.TOP_INFORMATION)
_JOINT = (q.RADIAL, q.SHALLOW_TREE, q.NEIGHBOURS)
_TREE = range(q.LEAVES, q.COUNT)


@dataclass(frozen=True, slots=True)
class Operator:
    """A mutation, and the quantities that it moves. It returns None when it has nothing to offer."""

    apply: Callable[[Parent, np.random.Generator], Table | None]
    moves: Iterable[int] = (q.OTHER,)
    reads_tree: bool = False


def operators(shape: Shape, aims: q.Aims, shelf: Shelf, *, free_rows: bool, free_columns: bool) -> dict[str, Operator]:
    """All operators by name. Those that move only what no quantity explains are the general ones."""
    edit = partial(edit_tree, keep_class_counts=shape.fixed_class_counts)
    binned = (q.BIN_ENTROPY, *_INFORMATION) if aims.has_supervised_bins else ()
    return {
        "warp": Operator(warps.warp, _CORRELATIONS + _MOMENTS),
        "reshape": Operator(shelf.reshape, (*_MOMENTS, q.ENTROPY, q.BINARY, q.OTHER)),
        "relevel": Operator(cells.relevel, (*_CORRELATIONS, *_MOMENTS, *_INFORMATION, q.ENTROPY)),
        "edit_tree": Operator(edit, _TREE, reads_tree=True),
        "tip_cut": Operator(cuts.tip_cut, binned),
        "relabel": Operator(landmarks.relabel, q.LANDMARKS),
        "interact": Operator(landmarks.interact, _JOINT),
        "reorder": Operator(general.reorder, (*q.LANDMARKS, q.OTHER)),
        "bend": Operator(general.bend, (q.LINEAR, q.RADIAL, q.OTHER)),
        "rescale": Operator(general.rescale),
        "swap_labels": Operator(general.swap_labels),
        "resize": Operator(partial(general.resize, shape=shape, free_rows=free_rows, free_columns=free_columns)),
    }


class Credit(NamedTuple):
    """The origin of a mutant."""

    gains: Floats
    operator: int
    parent_cost: float
    emphasis: Emphasis

    def learn(self, table: Table, score: Score) -> None:
        gain, cost = 0.0, self.emphasis.cost(score)
        if cost < self.parent_cost < np.inf:
            gain = (self.parent_cost - cost) / max(abs(self.parent_cost - score.floor), abs(cost - score.floor))
        self.gains[self.operator] += _MEMORY * (gain - self.gains[self.operator])


class Portfolio:
    """Chooses operators, leaving out those named in `without`."""

    def __init__(self, by_name: dict[str, Operator], without: Collection[str]) -> None:
        if unknown := set(without) - by_name.keys() - _RETIRED:
            raise InputError(f"There is no operator {min(unknown)!r}. The choices are: race, {', '.join(by_name)}.")
        self._operators = [operator for name, operator in by_name.items() if name not in without]
        quantities = np.arange(q.OTHER + 1)
        self._reach_with_tree = np.array([np.isin(quantities, list(each.moves)) for each in self._operators], float)
        # Where no tree was measured, the general operators take on its cost.
        self._reach_without_tree = self._reach_with_tree * [[not each.reads_tree] for each in self._operators]
        self._reach_without_tree[:, q.LEAVES :] = self._reach_without_tree[:, q.OTHER, None]
        self._gains = np.full(len(self._operators), 0.01)
        self._readiness = np.ones(len(self._operators))

    def relevance(self, parent: Parent) -> Floats:
        """How much each operator has to work on."""
        return _relevance(self._reach_with_tree if parent.tree else self._reach_without_tree, parent.needs.costs)

    def attempt(self, parent: Parent, relevance: Floats, rng: np.random.Generator) -> tuple[int, Table | None]:
        """An operator's number, and its mutant of `parent`."""
        number = pick_weighted(rng, _chances(self._gains, self._readiness, relevance))
        return number, self._operators[number].apply(parent, rng)

    def note(self, number: int, *, usable: bool) -> None:
        """Keep track of how often an operator gives a usable mutant, since a vain attempt costs time."""
        self._readiness[number] += _MEMORY * (usable - self._readiness[number])

    def credit(self, number: int, parent: Score, emphasis: Emphasis) -> Credit:
        return Credit(self._gains, number, emphasis.cost(parent), emphasis)


@kernel
def _relevance(reach: Floats, costs: Floats) -> Floats:
    """Each operator's reachable cost, flattened. The general ones keep a little, so that one always applies."""
    relevance = np.zeros(len(reach))
    for operator in range(len(reach)):
        for quantity in range(len(costs)):
            relevance[operator] += reach[operator, quantity] * costs[quantity]
        relevance[operator] = (relevance[operator] + 1e-100 * reach[operator, q.OTHER]) ** _FOCUS
    return relevance


@kernel
def _chances(gains: Floats, readiness: Floats, relevance: Floats) -> Floats:
    chances = np.zeros(len(gains))
    for operator in range(len(gains)):
        chances[operator] = (gains[operator] + _BENEFIT_OF_DOUBT) * (readiness[operator] + 0.01) * relevance[operator]
    return chances
