"""Whole sets of columns that meet a target's means, spreads, shapes and kinds, to start from."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from metafeatures.groups.pymfe.encoding import MOST_DUMMIES
from ndse.core.dataset import Floats, Ints
from ndse.core.shape import Shape, apportion
from ndse.guided.candidate import decimals
from ndse.guided.draws import pick, picks, some
from ndse.guided.marginals import Grain, library_for
from ndse.guided.quantities import Goals
from ndse.guided.units import solver
from ndse.guided.units.aims import aim_for, encoded_width
from ndse.guided.units.solver import Layout, Shapes
from ndse.guided.units.tallies import OFFSETS, TRAITS, mean_ratios, nominal_tally, numeric_tallies, unit_shapes

_NOMINAL_SHAPES = 900
_SETS, _VISITS, _HEAT, _TASTE = 4, 6000, 0.1, 0.003


class Stock(NamedTuple):
    """The shapes on offer: the `numeric` ones, then the `nominal` ones as a first column, then as a later one."""

    numeric: Floats
    nominal: list[Ints]
    shapes: Shapes

    def choices(self, width: int, nominal: int) -> tuple[Ints, Ints]:
        """For each column, the first shape that it may take and how many it may."""
        kinds = np.clip(np.arange(width) - (width - nominal - 1), 0, 2)
        counts = np.array([len(self.numeric), len(self.nominal), len(self.nominal)])
        return (counts.cumsum() - counts)[kinds], counts[kinds]

    def column(self, layout: Layout, column: int) -> Floats:
        """A column's values, sorted."""
        if column < len(layout.sd):
            return in_units(self.numeric[layout.shape[column]], layout.minimum[column], layout.sd[column])
        counts = self.nominal[(layout.shape[column] - len(self.numeric)) % len(self.nominal)]
        return np.repeat(np.arange(len(counts), dtype=float), counts)


def in_units(shape: Floats, minimum: float, sd: float) -> Floats:
    """Rounded to as many significant digits as a column of unit spread has."""
    return (minimum + sd * shape).round(decimals(len(shape)) - int(np.floor(np.log10(sd))))


@lru_cache(maxsize=1)
def stock_for(rows: int, *, has_nominal: bool) -> Stock:
    rng, numeric = np.random.default_rng(0), unit_shapes(library_for(rows).columns)
    nominal = [_level_counts(rows, rng) for _ in range(_NOMINAL_SHAPES if has_nominal else 0)]
    tallies = numeric_tallies(numeric)
    tails, ties = (tallies[:, 1, TRAITS.index(name)] for name in ("kurtosis", "sparsity"))
    # Unless the goal asks for them, long tails, ties, and many or rare levels are avoided.
    penalty = [np.log1p(np.abs(tails)) ** 2 / 4 + np.log1p(ties * rows) / 2]
    penalty += 2 * [[np.log(len(counts) / 3) ** 2 + np.log(counts.mean() / counts.min()) / 4 for counts in nominal]]
    tallies = np.array([*tallies, *(nominal_tally(one, is_first=first) for first in (True, False) for one in nominal)])
    ratios = np.concatenate([mean_ratios(numeric), np.zeros((2 * len(nominal), 2, len(OFFSETS)))])
    return Stock(numeric, nominal, Shapes(tallies, ratios, np.concatenate(penalty)))


def _level_counts(rows: int, rng: np.random.Generator) -> Ints:
    """Mostly a few levels and now and then hundreds, from evenly used to one that nearly all rows have."""
    levels = (2, 2 + int(rng.exponential(2.5)), 2 + int(rng.exponential(4)), 1 + some(rng, min(rows, 1000) * 0.85))
    shares = np.exp(rng.normal(0, 10 ** rng.uniform(-0.7, 0.6), min(levels[pick(rng, 4)], rows)))
    return 1 + apportion(shares, rows - len(shares), minimum=0)


class FittedLibrary:
    """In place of the `MarginalLibrary`: a few sets of sorted columns, each of which meets the goal as a whole."""

    def __init__(self, shape: Shape, goals: Goals) -> None:
        self._shape, self._goals = shape, goals
        self.columns = np.empty((_SETS * shape.columns, shape.rows))
        self._fitted = 0

    def choose(self, goals: Goals, width: int, rng: np.random.Generator, grain: Grain) -> Ints:
        """The places of one set in `columns`. The first calls each fit a new one."""
        places = np.arange(width) + width * (self._fitted if self._fitted < _SETS else pick(rng, _SETS))
        if self._fitted < _SETS:
            self.columns[places], self._fitted = self._fit(rng), self._fitted + 1
        return places

    def _fit(self, rng: np.random.Generator) -> list[Floats]:
        goals, width = self._goals, self._shape.columns
        nominal = goals.nominal_columns(width)
        stock = stock_for(self._shape.rows, has_nominal=nominal > 0)
        aim = aim_for(goals, encoded_width(goals) if nominal else None, width - nominal + MOST_DUMMIES)
        (first, count), sds = stock.choices(width, nominal), aim.usual_sd * rng.lognormal(0, 0.3, width - nominal)
        layout = Layout(first + picks(rng, count, width), first, count, sds / 2, sds)
        # Numeric columns have more to find, and get twice the visits.
        visits = rng.choice(np.append(np.arange(width), np.arange(len(sds))), max(_VISITS, 20 * width))
        # Noise in the penalties keeps the columns from all taking the one best shape.
        shapes = stock.shapes._replace(penalty=stock.shapes.penalty + rng.gumbel(size=len(stock.shapes.penalty)) / 4)
        draws = rng.random((len(visits), solver.STEPS_A_VISIT, 4))
        solver.anneal(aim, shapes, layout, visits, draws, _HEAT, _TASTE / width**0.5)
        return [stock.column(layout, column) for column in range(width)]
