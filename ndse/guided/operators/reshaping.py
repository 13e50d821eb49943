"""Operators that give a column another marginal distribution. Its rows keep their ranks."""

import math

import numpy as np

from ndse.core.dataset import Floats
from ndse.guided import quantities as q
from ndse.guided.candidate import Candidate, Parent
from ndse.guided.draws import pick, picks
from ndse.guided.marginals import TRAITS, library_for, traits
from ndse.guided.operator import Operator
from ndse.guided.ties import FIRST

# How far the logarithm of the number of values may usually differ.
_LATITUDE, _WIDEST_LATITUDE = 0.5, 3.0
_IS_MEAN = TRAITS != q.BINARY
_TREE_SIZES = q.LEAVES, q.NODES, q.SPLITS_PER_ROW, q.HEIGHT, q.DEPTHS + q.MEAN, q.DEPTHS + q.MAX
# Edits can mend a tree that is too small by this cost. Past that, a column with a few more bits may be worth the rest.
_MENDABLE, _FEW_BITS = 0.5, 3.0


def reshape(parent: Parent, rng: np.random.Generator, stunting: float = 0.0) -> Candidate | None:
    """Give one column the shape that best meets the needs, out of a random few.

    The columns of a real table are alike, so the new one has about as many values as one that is there.
    """
    column, library, needs = pick(rng, parent.width), library_for(parent.shape.rows, parent.goals), parent.needs
    levels = parent.levels(column if rng.random() < 0.5 else pick(rng, parent.width))
    reach, upwards = math.exp(rng.exponential()), min(_LATITUDE + stunting, _WIDEST_LATITUDE)
    offered = library.with_levels(levels / reach**_LATITUDE, levels * reach**upwards)
    if len(offered) == 0:
        return None
    offered = offered[picks(rng, len(offered), len(offered) // 3 + 1)]
    steps = (library.traits.take(offered, axis=0) - _traits_of(parent, column)) / parent.width**_IS_MEAN
    losses = (steps * (steps - 2 * needs.change[TRAITS])).dot(needs.weight[TRAITS])
    if stunting:
        losses -= stunting * np.minimum(library.bits[offered] / (math.log2(parent.levels(column)) + _FEW_BITS), 1)
    if losses.min() >= needs.costs[q.OTHER]:
        return None
    shape, values = library.columns[offered[losses.argmin()]], np.empty(parent.rows)
    if len(shape) != parent.rows:
        shape = shape[np.linspace(0, len(shape) - 1, parent.rows).round().astype(int)]
    # The draft ranks the rows that share a value.
    values[(parent.ties(column)[0][FIRST] * parent.rows + parent.draft.ranks[column]).argsort()] = shape
    return parent.with_column(column, values)


def _traits_of(parent: Parent, column: int) -> Floats:
    if (bins := parent.found.get("bins")) is None:
        return traits(parent.sorted(column)[None])
    moments = parent.context.moments
    return np.array([part[column] for part in (moments.skewness, moments.kurtosis, bins.entropy, bins.binary)])


def refine(parent: Parent, rng: np.random.Generator) -> Candidate | None:
    """Coarse columns can stunt the tree. Where it is far too small, `reshape` with finer ones on offer and favoured."""
    stunting = sum(parent.needs.costs[size] for size in _TREE_SIZES if parent.needs.change[size] > 0) - _MENDABLE
    return reshape(parent, rng, stunting) if stunting > 0 else None


OPERATORS = (
    Operator(reshape, moves=(*TRAITS.tolist(), q.OTHER), reads=["no_units"]),
    Operator(refine, moves=_TREE_SIZES, reads=["no_units"]),
)
