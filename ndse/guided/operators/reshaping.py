"""The operator that gives a column another marginal distribution."""

import math

import numpy as np

from metafeatures.jit import kernel
from ndse.core.dataset import Floats, Ints
from ndse.guided import quantities as q
from ndse.guided.candidate import Candidate, Parent
from ndse.guided.draws import pick, picks
from ndse.guided.marginals import TRAITS, library_for, traits
from ndse.guided.operator import Operator

# How far the logarithm of the number of values may usually differ.
_LATITUDE = 0.5


def reshape(parent: Parent, rng: np.random.Generator) -> Candidate | None:
    """Give one column the shape that best meets the needs, out of a random few. Its rows keep their ranks."""
    column, library = pick(rng, parent.width), library_for(parent.shape.rows)
    # The columns of a real table are alike, so the new one has about as many values as one that is there.
    levels = parent.levels(column if rng.random() < 0.5 else pick(rng, parent.width))
    offered = library.with_about(levels, math.exp(_LATITUDE * rng.exponential()))
    if len(offered) == 0:
        return None
    offered, needs = offered[picks(rng, len(offered), len(offered) // 3 + 1)], parent.needs
    own = traits(parent.sorted(column)[None])[0]
    best, loss = _most_needed(library.traits, offered, own, parent.width, needs.change, needs.weight)
    if loss >= needs.costs[q.OTHER]:
        return None
    shape = library.columns[best]
    if len(shape) != parent.rows:
        shape = shape[np.linspace(0, len(shape) - 1, parent.rows).round().astype(int)]
    values = np.empty(parent.rows)
    values[np.lexsort((parent.draft.ranks[column], parent.columns[column]))] = shape
    return parent.with_column(column, values)


@kernel
def _most_needed(
    library: Floats, offered: Ints, own: Floats, width: int, change: Floats, weight: Floats
) -> tuple[int, float]:
    """The offered shape whose traits are the best in place of a column's `own`, and what it adds to the cost."""
    best, least = offered[0], np.inf
    for shape in offered:
        miss = 0.0
        for trait in range(len(own)):
            quantity = TRAITS[trait]
            step = (library[shape, trait] - own[trait]) / (1 if quantity == q.BINARY else width)
            miss += weight[quantity] * step * (step - 2 * change[quantity])
        if miss < least:
            best, least = shape, miss
    return best, least


OPERATORS = (Operator(reshape, moves=(*TRAITS.tolist(), q.OTHER), reads=["no_units"]),)
