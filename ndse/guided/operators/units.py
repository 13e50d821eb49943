"""Operators that solve for the columns' units and shapes. Rows keep their ranks."""

import numpy as np

from metafeatures.groups.pymfe.encoding import MOST_DUMMIES
from ndse.core.dataset import Floats, Ints
from ndse.guided.candidate import Candidate, Parent
from ndse.guided.draws import pick, picks
from ndse.guided.operator import Operator
from ndse.guided.units import solver
from ndse.guided.units.aims import TALLIED, aim_for, needs_positive_values, places_of
from ndse.guided.units.library import Stock, in_units, stock_for
from ndse.guided.units.solver import Aim, Layout, Shapes
from ndse.guided.units.tallies import HARMONIC, OFFSETS, mean_ratios, nominal_tally, numeric_tallies, unit_shapes

_VISITS, _MOST_COLUMNS = 30, 4
_TASTE = 0.02


def solve_units(parent: Parent, rng: np.random.Generator) -> Candidate | None:
    """Shift and scale a few numeric columns, so that the means, extremes and variances meet the target."""
    if parent.numeric == 0:
        return None
    aim, shapes, layout = _as_it_stands(parent)
    chosen = rng.permutation(parent.numeric)[: 1 + pick(rng, _MOST_COLUMNS)]
    # The features are mostly made of the widest column.
    chosen[0] = layout.sd.argmax() if rng.random() < 0.3 else chosen[0]
    minimum, sd, columns = layout.minimum.copy(), layout.sd.copy(), parent.columns.copy()
    _solve(aim, shapes, layout, chosen[picks(rng, len(chosen), _VISITS)], 0.0, rng)
    for column in chosen.tolist():
        shape = (parent.columns[column] - minimum[column]) / sd[column]
        columns[column] = in_units(shape, layout.minimum[column], layout.sd[column])
    return parent.with_columns(columns)


def replace_values(parent: Parent, rng: np.random.Generator) -> Candidate | None:
    """Give one column the shape and units, or the sizes of levels, that best meet the target."""
    if parent.rows != parent.shape.rows:
        return None
    stock, column = stock_for(parent.rows, has_nominal=parent.numeric < parent.width), pick(rng, parent.width)
    aim, shapes, layout = _with_stock(stock, *_as_it_stands(parent))
    _solve(aim, shapes, layout, np.full(_VISITS, column), _TASTE / parent.width, rng)
    if layout.shape[column] >= len(stock.shapes.penalty):
        return None
    # Shuffling first breaks ties at random.
    values, rows = np.empty(parent.rows), rng.permutation(parent.rows)
    values[rows[parent.columns[column, rows].argsort(kind="stable")]] = stock.column(layout, column)
    mutant = parent.with_column(column, values)
    return mutant if mutant.columns[parent.numeric :].max(axis=1).sum() < MOST_DUMMIES else None


def _solve(aim: Aim, shapes: Shapes, layout: Layout, visits: Ints, taste: float, rng: np.random.Generator) -> None:
    """`taste` is the weight of the penalties, as a share of the cost."""
    cost = float(aim.stiffness @ np.square(solver.features_of(aim, shapes, layout) - aim.low))
    solver.anneal(aim, shapes, layout, visits, rng.random((len(visits), solver.STEPS_A_VISIT, 4)), 0.0, taste * cost)


def _as_it_stands(parent: Parent) -> tuple[Aim, Shapes, Layout]:
    """The parent's own columns. The aim is their tallies plus the residuals, so errors of the tallies cancel."""
    numeric, width, places = parent.numeric, parent.width, places_of(parent.goals)
    values = np.take_along_axis(parent.columns[:numeric], parent.order[:numeric], axis=1)
    shapes, ratios = unit_shapes(values), np.zeros((width, 2, len(OFFSETS)))
    if needs_positive_values(parent.goals):
        ratios[:numeric] = mean_ratios(shapes)
    counts = [np.bincount(codes.astype(np.int64)) for codes in parent.columns[numeric:]]
    nominal = [nominal_tally(one, is_first=place == 0) for place, one in enumerate(counts)]
    own = Shapes(np.array([*numeric_tallies(shapes), *nominal]), ratios, np.zeros(width))
    fixed = np.zeros(width, np.int64)
    layout = Layout(np.arange(width), fixed, fixed, values[:, 0].copy(), values.std(axis=1, ddof=1))
    aim = aim_for(parent.goals, parent.encoded.width if nominal else None)
    goal: Floats = solver.features_of(aim, own, layout)
    goal[: len(places)] += parent.needs.steps[places]
    return aim._replace(low=goal, high=goal), own, layout


def _with_stock(stock: Stock, aim: Aim, own: Shapes, layout: Layout) -> tuple[Aim, Shapes, Layout]:
    first, count = stock.choices(len(layout.shape), len(layout.shape) - len(layout.sd))
    layout = layout._replace(shape=layout.shape + len(stock.shapes.penalty), first=first, choices=count)
    return aim, Shapes(*map(np.concatenate, zip(stock.shapes, own, strict=True))), layout


_IN_UNITS = [name for name, (trait, _) in TALLIED.items() if trait <= HARMONIC]

OPERATORS = (
    Operator(solve_units, moves=_IN_UNITS, reads=["units"]),
    Operator(replace_values, moves=list(TALLIED), reads=["units"]),
)
