"""The operators, and the choice between them: by the share of the cost that each can reach, and its recent gain."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from functools import partial

import numpy as np

from ndse.core.dataset import Floats
from ndse.core.errors import InputError
from ndse.core.protocols import Score
from ndse.core.shape import Shape
from ndse.methods.guided import cells, general, outline, subtrees, warps
from ndse.methods.guided import quantities as q
from ndse.methods.guided.draws import pick_weighted
from ndse.methods.guided.marginals import Shelf
from ndse.methods.guided.table import Parent, Table
from ndse.methods.guided.tree_edits import edit_tree

# The weight of the latest trial in an operator's gain, and what is left of the gain when it has nothing to offer.
_MEMORY, _IDLE = 0.05, 0.98
# Every operator counts as having this share of the mean gain more, so that none is written off.
_BENEFIT_OF_DOUBT = 0.5
# Below 1, so that small parts of the cost are not neglected while a large one will not move.
_FOCUS = 0.7

_OTHER = q.COUNT
_CORRELATIONS = (q.COR_MEAN, q.COR_SD, q.SIGNED_COR)
_MOMENTS = (q.SKEWNESS, q.KURTOSIS)
_INFORMATION = (q.INFORMATION, q.TOP_INFORMATION)
_TREE = range(q.LEAVES, q.COUNT)


@dataclass(frozen=True, slots=True)
class Operator:
    """A mutation, and the quantities that it moves. It returns None when it has nothing to offer."""

    apply: Callable[[Parent, np.random.Generator], Table | None]
    moves: Iterable[int] = (_OTHER,)
    reads_tree: bool = False


def operators(shape: Shape, shelf: Shelf, *, free_rows: bool, free_columns: bool) -> dict[str, Operator]:
    """All operators by name. Those that move only what no quantity explains are the general ones."""
    edit = partial(edit_tree, keep_class_counts=shape.fixed_class_counts)
    return {
        "warp": Operator(warps.warp, _CORRELATIONS + _MOMENTS),
        "reshape": Operator(shelf.reshape, (*_MOMENTS, q.ENTROPY, q.BINARY, _OTHER)),
        "relevel": Operator(cells.relevel, (*_CORRELATIONS, *_MOMENTS, *_INFORMATION, q.ENTROPY)),
        "swap_values": Operator(cells.swap_values, _CORRELATIONS + _INFORMATION),
        "swap_in_leaves": Operator(cells.swap_in_leaves, _CORRELATIONS, reads_tree=True),
        "split": Operator(partial(edit, kind=outline.SPLIT), _TREE, reads_tree=True),
        "collapse": Operator(partial(edit, kind=outline.COLLAPSE), _TREE, reads_tree=True),
        "remove": Operator(partial(edit, kind=outline.REMOVE), _TREE, reads_tree=True),
        "reassign": Operator(partial(edit, kind=outline.REASSIGN), _TREE, reads_tree=True),
        "transfer": Operator(partial(edit, kind=outline.TRANSFER), _TREE, reads_tree=True),
        "sharpen": Operator(subtrees.sharpen_node, _TREE, reads_tree=True),
        "blur": Operator(subtrees.blur_node, _TREE, reads_tree=True),
        "reorder": Operator(general.reorder),
        "mix": Operator(general.mix),
        "bend": Operator(general.bend),
        "rescale": Operator(general.rescale),
        "coarsen": Operator(general.coarsen),
        "swap_labels": Operator(general.swap_labels),
        "resize": Operator(
            partial(general.resize, shape=shape, free_rows=free_rows, free_columns=free_columns)
        ),
    }


@dataclass(frozen=True, slots=True)
class Credit:
    """The origin of a mutant."""

    gains: Floats
    operator: int
    parent_cost: float

    def learn(self, table: Table, score: Score) -> None:
        gain = 0.0
        if score.cost < self.parent_cost < np.inf:
            gain = (self.parent_cost - score.cost) / max(abs(self.parent_cost), abs(score.cost))
        self.gains[self.operator] += _MEMORY * (gain - self.gains[self.operator])


class Portfolio:
    """Chooses operators, leaving out those named in `without`."""

    def __init__(self, by_name: dict[str, Operator], without: Collection[str]) -> None:
        if unknown := set(without) - by_name.keys():
            raise InputError(
                f"There is no operator {min(unknown)!r}. The choices are: race, {', '.join(by_name)}."
            )
        self._operators = [operator for name, operator in by_name.items() if name not in without]
        self._reach = np.array(
            [np.isin(np.arange(q.COUNT + 1), list(each.moves)) for each in self._operators], float
        )
        self._reads_tree = np.array([each.reads_tree for each in self._operators])
        self._gains = np.full(len(self._operators), 0.01)

    def relevance(self, parent: Parent) -> Floats:
        """How much each operator has to work on."""
        costs = np.append(parent.needs.cost, parent.needs.other)
        if parent.tree is None:
            costs[_OTHER] += costs[q.LEAVES : q.COUNT].sum()
        total = costs.sum()
        shares = self._reach @ costs / total if total > 0 else self._reach[:, _OTHER]
        return (shares + 1e-4 * (shares > 0)) ** _FOCUS * ((parent.tree is not None) | ~self._reads_tree)

    def attempt(
        self, parent: Parent, relevance: Floats, rng: np.random.Generator
    ) -> tuple[int, Table | None]:
        """An operator's number, and its mutant of `parent`."""
        doubt = _BENEFIT_OF_DOUBT * self._gains.sum() / len(self._gains) + 1e-100
        number = pick_weighted(rng, (self._gains + doubt) * relevance)
        return number, self._operators[number].apply(parent, rng)

    def discourage(self, number: int) -> None:
        """Note that an operator gave nothing usable."""
        self._gains[number] *= _IDLE

    def credit(self, number: int, parent_cost: float) -> Credit:
        return Credit(self._gains, number, parent_cost)
