"""Instance Optimization's genome: a small table in the real data's columns, unrolled into one vector."""

import logging
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from metafeatures.jit import kernel
from ndse.core.dataset import Column, Dataset, Floats, Ints
from ndse.core.errors import InputError
from ndse.core.protocols import Score
from ndse.core.shape import Shape
from ndse.tables.reading import read_in_own_units
from ndse.tables.real import RealTable

_log = logging.getLogger(__name__)

_MUTATION_SPREAD = 0.2


class UnrolledTable:
    """A gene for each cell, within the real column's range. Each row's class is fixed, so none is ever lost.

    Parameters
    ----------
    data : Dataset
        The real rows, which give the columns, their levels and their ranges, less any extremes of a few rows.
    shape : Shape
    whole_numbers : bool
        Whether a numeric column that holds only whole numbers keeps to them.
    start : {"uniform", "real"}
        Whether a new table has random values within the ranges, as in the paper, or random real rows.
    """

    default_optimizer = "de"
    reader = staticmethod(read_in_own_units)

    def __init__(
        self, shape: Shape, data: Dataset | None = None, *, whole_numbers: bool = True, start: str = "uniform"
    ) -> None:
        if data is None:
            raise InputError(
                "The table method takes its columns from real rows. Give a dataset as `target=`, "
                "or choose another `method=`."
            )
        if not isinstance(whole_numbers, bool):
            raise InputError(f"whole_numbers must be true or false, not {whole_numbers!r}.")
        if start not in ("uniform", "real"):
            raise InputError(f"start must be 'uniform' or 'real', not {start!r}.")
        if shape.columns != data.X.shape[1]:
            raise InputError(
                f"The table method keeps the data's {data.X.shape[1]} columns, and cannot make "
                f"{shape.columns}. Leave out `columns=`, and remove columns with `drop=`."
            )
        self._schema = data.schema
        self._real_rows = [data.X[data.y == label] for label in range(shape.classes)] if start == "real" else []
        self._class_counts = shape.class_counts
        self._labels = shape.labels()
        self._shape = shape.rows, shape.columns
        discrete = (np.rint(data.X) == data.X).all(axis=0) & whole_numbers
        if data.schema is not None:
            discrete |= [column.levels is not None for column in data.schema.columns]
        self._discrete = np.tile(discrete, shape.rows)
        self._low, self._high = np.tile(RealTable.of(data).ranges().T, shape.rows)
        # Half a step on each side makes the end levels as likely as the others.
        self._lowest_draw = self._low - self._discrete / 2
        self._draw_span = self._high - self._low + self._discrete

    @property
    def bounds(self) -> tuple[Floats, Floats]:
        return self._low, self._high

    def repair(self, genome: Floats) -> Floats:
        """Clip to the real range, and round to valid levels."""
        return self.repair_all(np.array([genome], dtype=np.float64))[0]

    def repair_all(self, genomes: Floats) -> Floats:
        """`repair` for each row of a matrix."""
        return _repaired(genomes, self._low, self._high, self._discrete)

    def sample(self, rng: np.random.Generator) -> Floats:
        if self._real_rows:
            pairs = zip(self._real_rows, self._class_counts, strict=True)
            return np.vstack([rng.choice(rows, count, replace=count > len(rows)) for rows, count in pairs]).ravel()
        return self.repair(self._lowest_draw + self._draw_span * rng.random(len(self._low)))

    def decode(self, genome: Floats) -> Dataset:
        return Dataset(genome.reshape(self._shape), self._labels, self._schema)

    def encode(self, dataset: Dataset, rng: np.random.Generator) -> Floats:
        """Rows of each class from `dataset`, matched by name. What it lacks is drawn at random."""
        table = self.sample(rng).reshape(self._shape)
        X, y = self._in_our_terms(dataset)
        for label in range(self._labels[-1] + 1):
            places, rows = np.flatnonzero(self._labels == label), np.flatnonzero(y == label)
            if len(rows) > len(places):
                rows = rng.choice(rows, len(places), replace=False)
            places = places[: len(rows)]
            table[places] = np.where(np.isnan(X[rows]), table[places], X[rows])
        return self.repair(table.ravel())

    def mutate(self, genome: Floats, score: Score | None, rng: np.random.Generator) -> Floats:
        """Move a few cells."""
        cells = rng.integers(len(genome), size=rng.geometric(0.4))
        mutant = genome.copy()
        spreads = np.maximum(_MUTATION_SPREAD * self._draw_span[cells], self._discrete[cells])
        mutant[cells] += rng.normal(0, spreads)
        return self.repair(mutant)

    def crossover(self, first: Floats, second: Floats, rng: np.random.Generator) -> tuple[Floats, Floats]:
        """Swap about half of the columns."""
        swapped = np.tile(rng.random(self._shape[1]) < 0.5, self._shape[0])
        return np.where(swapped, second, first), np.where(swapped, first, second)

    def _in_our_terms(self, dataset: Dataset) -> tuple[Floats, Ints]:
        """The dataset in the real data's columns and codes, with NaN and -1 for what has no counterpart."""
        ours, theirs = self._schema, dataset.schema
        if ours is None or theirs is None:
            if dataset.X.shape[1] == self._shape[1]:
                return dataset.X, dataset.y
            raise InputError(f"A starting dataset must have the data's {self._shape[1]} columns.")
        given = {column.name: (column, values) for column, values in zip(theirs.columns, dataset.X.T, strict=True)}
        X = np.full((len(dataset.y), self._shape[1]), np.nan)
        for position, column in enumerate(ours.columns):
            if column.name in given:
                X[:, position] = _recoded(*given[column.name], column)
        y = np.nan_to_num(_positions(theirs.classes, ours.classes), nan=-1).astype(np.int64)[dataset.y]
        if np.isnan(X).all() or (y < 0).all():
            raise InputError(
                "A starting dataset shares no column or no class with the data. "
                "Give `init=` rows with the data's own column names and labels."
            )
        if lacking := int(np.isnan(X).all(axis=0).sum()):
            _log.info("A starting dataset lacks %d of the data's columns, which start at random.", lacking)
        return X, y


@kernel
def _repaired(genomes: Floats, low: Floats, high: Floats, discrete: NDArray[np.bool_]) -> Floats:
    if genomes.shape[1] != len(low):
        raise ValueError("A genome must have one gene for each cell of the table.")
    repaired = np.empty_like(genomes)
    for member in range(len(genomes)):
        for gene in range(len(low)):
            clipped = min(max(genomes[member, gene], low[gene]), high[gene])
            # Adding zero turns -0.0 into 0.0.
            repaired[member, gene] = np.rint(clipped) + 0.0 if discrete[gene] else clipped
    return repaired


def _recoded(column: Column, values: Floats, wanted: Column) -> Floats:
    if wanted.levels is None:
        return values if column.levels is None else np.full(len(values), np.nan)
    if column.levels is None:
        return _positions([f"{value:.15g}" for value in values], wanted.levels)
    return _positions(column.levels, wanted.levels)[values.astype(np.int64)]


def _positions(words: Sequence[Any], among: Sequence[Any]) -> Floats:
    known = {str(word): float(position) for position, word in enumerate(among)}
    return np.array([known.get(str(word), np.nan) for word in words])
