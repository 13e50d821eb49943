"""Making and unmaking the cuts of supervised bins, such as the `paper` set's.

Such a bin exists only if the classes differ enough on the two sides of a cut, so a few swaps can tip it either way.
"""

import numpy as np

from metafeatures.arrays import Flags
from ndse.core.dataset import Floats, Ints
from ndse.guided import quantities as q
from ndse.guided.candidate import Candidate, Parent
from ndse.guided.draws import pick, pick_weighted, picks
from ndse.guided.operator import Operator
from ndse.guided.operators.cell_moves import keep_inside_leaves

_QUANTITIES = np.array([q.BIN_ENTROPY, q.INFORMATION, q.TOP_INFORMATION])
_OFFERS_A_SWAP = 30


def tip_cut(parent: Parent, rng: np.random.Generator) -> Candidate | None:
    """Swap values across a cut in one column, so that the classes on its sides differ more, or less."""
    quantity = _QUANTITIES[pick_weighted(rng, parent.needs.costs[_QUANTITIES] + 1e-100)]
    making = (parent.needs.change[quantity] > 0) == (rng.random() < 0.85)
    column, has_cut = _column_for(parent, quantity, making, rng)
    values, rows = parent.columns[column].copy(), _stretch(parent, column, has_cut, rng)
    members = parent.y[rows] == parent.y[rows[pick(rng, len(rows))]]
    cuts = np.flatnonzero(np.diff(values[rows]) > 0) + 1
    if len(cuts) == 0 or members.all():
        return None
    excess, sd = _excess(members, cuts)
    strength = np.abs(excess) / sd
    if has_cut and quantity != q.BIN_ENTROPY:
        best = int(strength.argmax())
        step = strength[best] * 10 ** rng.uniform(-2, -0.7)
    else:
        best, step = _tipping(strength, sd, making, rng)
    cut, swaps = cuts[best], int(np.ceil(step * sd[best]))
    leaving = members if (excess[best] > 0) != making else ~members
    below, above = rows[:cut][leaving[:cut]], rows[cut:][~leaving[cut:]]
    if min(len(below), len(above), swaps) == 0:
        return None
    pairs = _pairs(parent, column, below, above, swaps, rng)
    values[pairs] = values[pairs[::-1]]
    return parent.with_column(column, values)


def _column_for(parent: Parent, quantity: int, making: bool, rng: np.random.Generator) -> tuple[int, bool]:
    """A column, and whether it has a cut. Weak ones are the easiest to tip, and strong ones hold the information."""
    told = np.zeros(parent.width) if parent.information is None else parent.information
    appeal = (1 / (told + 0.01) if quantity == q.BIN_ENTROPY else told + 0.01) * (making or told > 0)
    column = int(told.argmax()) if quantity == q.TOP_INFORMATION else pick_weighted(rng, appeal + 1e-9)
    return column, bool(told[column] > 0)


def _tipping(strength: Floats, sd: Floats, making: bool, rng: np.random.Generator) -> tuple[int, float]:
    """A cut, and the change of its strength after which it just pays for itself, or no longer does."""
    # At about this strength, the bits that a cut saves equal those that it costs.
    enough = np.sqrt(2 * np.log(8 * len(strength)))
    if not making:
        return int(strength.argmax()), strength.max() - min(enough, strength.max()) * rng.uniform(0.6, 0.95)
    # A cut near the middle adds the most entropy.
    best = int((np.minimum(strength, enough) + rng.gumbel(size=len(sd)) + 6 * rng.random() * sd / sd.max()).argmax())
    return best, max(enough, strength[best]) * rng.uniform(1, 1.25) - strength[best]


def _stretch(parent: Parent, column: int, has_cut: bool, rng: np.random.Generator) -> Ints:
    """A column's rows in order: all of them or, if it has a cut already, often those at one end."""
    rows = parent.order[column].astype(np.int64)
    if not has_cut or rng.random() < 0.4:
        return rows
    length = 1 + int(len(rows) * rng.uniform(0.2, 0.8))
    return rows[:length] if rng.random() < 0.5 else rows[-length:]


def _excess(members: Flags, cuts: Ints) -> tuple[Floats, Floats]:
    """How many more members lie below each cut than chance would put there, and the sd of that number."""
    share = members.mean()
    return members.cumsum()[cuts - 1] - share * cuts, np.sqrt(share * (1 - share) * cuts * (1 - cuts / len(members)))


def _pairs(parent: Parent, column: int, below: Ints, above: Ints, count: int, rng: np.random.Generator) -> Ints:
    """Up to `count` pairs with no row twice, and mostly such that every row stays in its leaf."""
    offers = _OFFERS_A_SWAP * count
    pairs = np.array([below[picks(rng, len(below), offers)], above[picks(rng, len(above), offers)]])
    if parent.tree is not None and rng.random() < 0.85:
        gentle = pairs.copy()
        keep_inside_leaves(gentle, True, parent.columns[column].copy(), column, parent.tree.nodes, parent.tree.rows)
        gentle = gentle[:, gentle[0] != gentle[1]]
        # Where the tree splits at this very cut, there are no such pairs.
        pairs = gentle if gentle.shape[1] >= count else pairs
    for side in 0, 1:
        pairs = pairs[:, np.sort(np.unique(pairs[side], return_index=True)[1])]
    return pairs[:, :count]


OPERATORS = (Operator(tip_cut, moves=_QUANTITIES.tolist(), reads=["supervised_bins"]),)
