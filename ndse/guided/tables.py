"""Tables of the prior whose columns hold given values, so that a target's moments and entropies can be met first."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from ndse.core.dataset import Floats
from ndse.core.shape import Shape
from ndse.guided.candidate import decimals, few_levels
from ndse.models.label import assign_classes
from ndse.models.marginals import rising_places
from ndse.models.prior import draw_structure
from ndse.models.prior_columns import Roles, draw_columns
from ndse.models.traits import FARTHEST_TRAIT, Traits, excess


class ColumnSet(NamedTuple):
    """Each column's values, sorted, and the normal scores that they show, both (columns, rows).

    Columns that `are_aligned` rise together, as far as they can. In the prior, about a fifth run against the others.
    """

    values: Floats
    scores: Floats
    roles: Roles
    are_aligned: bool = False


def sorted_columns(count: int, rows: int, traits: Traits, rng: np.random.Generator) -> tuple[Floats, Roles]:
    """Columns of the prior. Each holds a few whole numbers, or has a spread near 1."""
    # As if for a longer table, so that a level may have a single row.
    _, marginals, roles = draw_columns(count, 2 * rows, traits.with_ordinary("offset"), rng)
    scores = ndtri((np.arange(rows) + rng.uniform(0.01, 0.99, (count, rows))) / rows)
    # This spares a first run the compiling of `Marginals.at`.
    values = np.sort([np.interp(scores[column], *marginals.knots(column)) for column in range(count)])
    values = np.rint(values * 10.0 ** marginals.decimals[:, None]) / 10.0 ** marginals.decimals[:, None] + 0.0
    is_fine = level_counts(values) > few_levels(rows)
    powers = np.where(is_fine, np.floor(np.log10(2 * values.std(axis=1) + 1e-12)), -marginals.decimals)
    return (values / 10.0 ** powers[:, None]).round(decimals(rows)), roles


def level_counts(values: Floats) -> NDArray[np.intp]:
    """The number of different values in each sorted column."""
    return np.asarray(1 + np.count_nonzero(values[:, 1:] > values[:, :-1], axis=1))


def drawn_columns(shape: Shape, traits: Traits, rng: np.random.Generator) -> ColumnSet:
    """Columns that follow from the traits alone."""
    values, roles = sorted_columns(shape.columns, shape.rows, traits._replace(nominal=-FARTHEST_TRAIT), rng)
    # Rounding must not leave a column constant.
    values[:, -1] += values[:, 0] == values[:, -1]
    sizes = np.rint(np.exp(np.minimum(excess(traits.units + 1) * rng.standard_normal((shape.columns, 1)), 5)))
    return column_set(values * np.maximum(sizes, 1))._replace(roles=roles)


def column_set(values: Floats) -> ColumnSet:
    """Sorted columns. Those whose few levels are equally common are taken for the factors of a grid."""
    rows, levels = values.shape[1], level_counts(values)
    ranks = np.array([column.searchsorted(column) + column.searchsorted(column, "right") for column in values])
    is_even = np.abs(ranks[:, :1] + ranks[:, -1:] - 2 * rows).ravel() <= 2
    is_even &= np.abs(ranks[:, 0] - rows / levels) <= 1
    lean = (values.mean(axis=1) - values[:, rows // 2]) / values.std(axis=1)
    is_coarse = levels <= few_levels(rows)
    roles = Roles(levels * (is_even & is_coarse), np.lexsort((-lean, is_coarse)), int(levels.argmax()))
    return ColumnSet(values, ndtri(ranks / (2 * rows)), roles)


def arranged(
    columns: ColumnSet, shape: Shape, labels: NDArray[Any], traits: Traits, rng: np.random.Generator
) -> tuple[Floats, NDArray[Any], Floats]:
    """The values and the sorted `labels` as a model with these traits deals them to the rows, and its drawn scores."""
    structure = draw_structure(shape, columns.roles, traits, rng)
    bounds = structure.group_shares.cumsum()[:-1]
    groups = bounds.searchsorted((rng.permutation(shape.rows) + 0.5) / shape.rows)
    drawn = structure.copula.draw(groups, rng)
    signs = _common_signs(drawn) if columns.are_aligned else 1.0
    drawn *= signs
    places, (values, scores) = rising_places(drawn), np.empty((2, *drawn.shape))
    for dealt, ordered in (values, columns.values), (scores, columns.scores):
        dealt.put(places, ordered)
        structure.copula.repeat(dealt, groups)
    # Repeating can lose the only row of a rare value.
    constant = np.ptp(values, axis=1) == 0
    values.put(places[constant], columns.values[constant])
    outputs = structure.label.draw_from(signs * scores, groups, rng)
    if shape.task == "classification":
        return values, assign_classes(outputs, np.array(shape.class_counts)), drawn
    return values, labels[outputs[:, 0].argsort().argsort()], drawn


def _common_signs(scores: Floats) -> Floats:
    """For each column, 1 if it rises with the sum of the others and -1 if it falls, (columns, 1)."""
    centred = scores - scores.mean(axis=1, keepdims=True)
    total = centred.sum(axis=0)
    return np.where(centred @ total < np.square(centred).sum(axis=1), -1.0, 1.0)[:, None]
