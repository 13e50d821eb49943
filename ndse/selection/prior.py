"""The streamed datasets that a selector learns from."""

import math

import numpy as np

from ndse.core.dataset import Floats
from ndse.learners.holdout import TEST_ROWS, Split
from ndse.models.traits import Traits
from ndse.selection.matrix import encoded_split
from ndse.streams.drawing import Size, least_rows
from ndse.streams.mixture import NEAR, WIDE, Component, Mixture, Variation
from ndse.streams.sampler import Sampler

# The choice is hardest, and scoring cheapest, on small tables. The larger ones teach what more rows change.
_FEW_ROWS, _MANY_ROWS, _MOST_ROWS = 35, 600, 12_000
_LARGE_SHARE, _LARGE_SPREAD, _MOST_CELLS = 0.07, 1.0, 100_000
_WIDENING, _WIDENING_SD, _MOST_COLUMNS = 0.25, 0.5, 100
_MORE_CLASSES_SHARE, _MOST_CLASSES = 0.28, 12
_LEAST_CLASS_ROWS = 10
# The prior is fitted to meta-features, which hardly show these traits. Left as they are, they favour boosted trees
# more than real tables do. More variety also keeps a selector from relying on the prior's habits.
_TILT = np.array(Traits(sparsity=-0.8, steps=-0.4, collinearity=0.4))


class _Varied(Component):
    def draw(self, variation: Variation, rng: np.random.Generator) -> tuple[Size, Floats]:
        size, traits = super().draw(variation, rng)
        traits = traits + _TILT
        columns = min(max(round(size.columns * rng.lognormal(_WIDENING, _WIDENING_SD)), 2), _MOST_COLUMNS)
        rows, classes = min(_draw_rows(rng), _MOST_CELLS // columns), size.classes
        if classes == 2 and rng.random() < _MORE_CLASSES_SHARE:
            classes += int(rng.geometric(0.35))
        classes = min(classes, rows // _LEAST_CLASS_ROWS, _MOST_CLASSES)
        return Size(max(rows, least_rows(classes)), columns, classes), traits


def _draw_rows(rng: np.random.Generator) -> int:
    if rng.random() < _LARGE_SHARE:
        return min(round(_MANY_ROWS * math.exp(rng.exponential(_LARGE_SPREAD))), _MOST_ROWS)
    return round(_FEW_ROWS * (_MANY_ROWS / _FEW_ROWS) ** rng.beta(1.3, 1.3))


def varied(mixture: Mixture) -> Mixture:
    """The same kinds of table, but each at many sizes, since a user may have any number of rows of any kind."""
    components = (_Varied(one.record, one.size, one.traits, one.weight) for one in mixture.components)
    return Mixture(tuple(components), mixture.variation._replace(sizes=NEAR.sizes, traits=WIDE.traits))


def streamed_split(sampler: Sampler, position: int) -> Split:
    """A streamed dataset, and fresh rows from its model."""
    drawn = sampler.draw(position)
    fresh = drawn.recipe.model().draw(TEST_ROWS, np.random.default_rng([drawn.recipe.seed, 1]))
    return encoded_split(drawn.dataset, fresh)
