"""Natural DataSets Evolution (Zabashta and Filchenkov): the genome is the dataset itself."""

import math
from numbers import Real

import numpy as np

from ndse.core.dataset import Dataset, Floats, Ints
from ndse.core.errors import InputError
from ndse.core.protocols import Score
from ndse.core.shape import MAX_CELLS, MAX_COLUMNS, MAX_ROWS, Shape, apportion
from ndse.methods.columns import add_columns, mend_columns, replace_columns, resolvable
from ndse.methods.resizing import conform, paired_by_size, resize_classes, rows_by_class, undersample

# Rows and columns stay within this factor of the shape's, which bounds the time of an evaluation.
_SIZE_FACTOR = 2.0
# The largest share of the rows, or of the columns, that one mutation adds or removes.
_LARGEST_STEP = 0.25


class NDSE:
    """Evolves datasets by adding and removing rows and attributes, from tables of random functions.

    Parameters
    ----------
    shape : Shape
    crossover_probability : float
        The share of pairs that are crossed. The others pass on to mutation as they are.
    binary_probability : float
        The share of new attributes that are cut into two values. With 0 the functions are the authors' own.
    """

    default_optimizer = "nsga2"

    def __init__(self, shape: Shape, *, crossover_probability: float = 0.25, binary_probability: float = 0.2) -> None:
        if shape.rows < 2:
            raise InputError("NDSE needs at least 2 rows, or every column would be constant.")
        self._shape = shape
        self._crossover_probability = _probability("crossover_probability", crossover_probability)
        self._binary = _probability("binary_probability", binary_probability)
        growth = max(min(_SIZE_FACTOR, math.sqrt(MAX_CELLS / (shape.rows * shape.columns))), 1)
        fixed_rows = shape.fixed_rows or shape.fixed_class_counts
        self._rows = _sizes(shape.rows, fixed_rows, shape.classes, min(shape.rows * growth, MAX_ROWS))
        self._columns = _sizes(shape.columns, shape.fixed_columns, 1, min(shape.columns * growth, MAX_COLUMNS))
        self._starts: dict[int, Dataset] = {}

    def sample(self, rng: np.random.Generator) -> Dataset:
        """The paper's empty start: the shape, filled column by column."""
        y = self._shape.labels()
        return Dataset(add_columns(np.empty((0, len(y))), y, self._shape.columns, rng, self._binary).T, y)

    def encode(self, dataset: Dataset, rng: np.random.Generator) -> Dataset:
        """The dataset itself if this search could have made it, and otherwise resized to the shape."""
        self._starts[id(dataset)] = dataset
        return Dataset(dataset.X, dataset.y) if self._fits(dataset) else conform(dataset, self._shape, rng)

    def decode(self, genome: Dataset) -> Dataset:
        return genome

    def mutate(self, genome: Dataset, score: Score | None, rng: np.random.Generator) -> Dataset:
        """Remove some, add some, or do both: half the time to rows, and half the time to columns."""
        return self._mutate_rows(genome, rng) if rng.random() < 0.5 else self._mutate_columns(genome, rng)

    def crossover(self, first: Dataset, second: Dataset, rng: np.random.Generator) -> tuple[Dataset, Dataset]:
        """Bring both parents to the same class counts, join their columns, and deal those to two children."""
        if first is second or rng.random() >= self._crossover_probability:
            return first, second
        ours = first.class_counts
        partners = paired_by_size(rows_by_class(second.y), ours)
        theirs = np.array([len(rows) for rows in partners])
        counts = self._allowed(np.rint(ours + rng.random(len(ours)) * (theirs - ours)).astype(np.int64))
        y = np.repeat(np.arange(len(counts)), counts)
        one = resize_classes(first.X.T, rows_by_class(first.y), counts, rng)
        other = resize_classes(second.X.T, partners, counts, rng)
        # Dealt place by place, or related parents would give one child the same column twice.
        swapped = np.flatnonzero(rng.random(min(len(one), len(other))) < 0.5)
        one[swapped], other[swapped] = other[swapped], one[swapped]
        return Dataset(mend_columns(one, y, rng).T, y), Dataset(mend_columns(other, y, rng).T, y)

    def _mutate_rows(self, genome: Dataset, rng: np.random.Generator) -> Dataset:
        counts = genome.class_counts
        removed, added = _removed_and_added(len(genome.y), self._rows, rng)
        # Each class keeps a row, so that it stays a class and can give to new rows.
        kept = counts - np.minimum(rng.multinomial(removed, self._class_shares(counts, rng)), counts - 1)
        if self._shape.fixed_class_counts:
            wanted = counts
        else:
            missing = max(len(genome.y) - removed + added - int(kept.sum()), 0)
            wanted = kept + rng.multinomial(missing, self._class_shares(counts, rng))
        members = [undersample(rows, n, rng) for rows, n in zip(rows_by_class(genome.y), kept, strict=True)]
        y = np.repeat(np.arange(len(wanted)), wanted)
        return Dataset(mend_columns(resize_classes(genome.X.T, members, wanted, rng), y, rng).T, y)

    def _mutate_columns(self, genome: Dataset, rng: np.random.Generator) -> Dataset:
        columns, y = genome.X.T, genome.y
        removed, added = _removed_and_added(len(columns), self._columns, rng)
        if removed and added:
            columns = replace_columns(columns, y, rng.permutation(len(columns))[:removed], rng, self._binary)
        elif added:
            columns = add_columns(columns, y, added, rng, self._binary)
        else:
            columns = columns[undersample(np.arange(len(columns)), len(columns) - removed, rng)]
        return Dataset(columns.T, y)

    @staticmethod
    def _class_shares(counts: Ints, rng: np.random.Generator) -> Floats:
        """Shares that scatter around the classes' own, so that mutation can move the class balance."""
        weights = counts * rng.standard_exponential(len(counts))
        return weights / weights.sum()

    def _allowed(self, counts: Ints) -> Ints:
        rows = int(counts.sum())
        if rows in self._rows:
            return counts
        return apportion(counts.astype(float), min(max(rows, self._rows[0]), self._rows[-1]))

    def _fits(self, dataset: Dataset) -> bool:
        counts = dataset.class_counts
        return bool(
            len(dataset.y) in self._rows
            and dataset.X.shape[1] in self._columns
            and len(counts) == self._shape.classes
            and counts.all()
            and (not self._shape.fixed_class_counts or tuple(counts) == self._shape.class_counts)
            and np.isfinite(dataset.X).all()
            and resolvable(dataset.X.T).all()
        )


class SeededNDSE(NDSE):
    """The paper's NDSE', which starts from real datasets."""

    seeded = True

    def sample(self, rng: np.random.Generator) -> Dataset:
        """One of the starting datasets, resized to the shape anew."""
        starts = list(self._starts.values())
        return conform(starts[rng.integers(len(starts))], self._shape, rng) if starts else super().sample(rng)


def _probability(name: str, value: float) -> float:
    if not (isinstance(value, Real) and 0 <= value <= 1):
        raise InputError(f"{name} must be from 0 to 1, not {value!r}.")
    return value


def _sizes(usual: int, fixed: bool, least: int, most: float) -> range:
    if fixed:
        return range(usual, usual + 1)
    return range(max(math.ceil(usual / _SIZE_FACTOR), least), max(int(most), usual) + 1)


def _removed_and_added(size: int, allowed: range, rng: np.random.Generator) -> tuple[int, int]:
    """A log-uniform step that is removed, added, or both. At a limit it is both, which keeps the size."""
    step = int(max(size * _LARGEST_STEP + 1, 2) ** rng.random())
    kind = rng.random()
    if kind < 1 / 3 and size - step in allowed:
        return step, 0
    if kind > 2 / 3 and size + step in allowed:
        return 0, step
    return step, step
