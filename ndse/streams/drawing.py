"""One dataset from a size and traits."""

from collections import Counter
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ndse.core.dataset import Dataset, Floats, Ints, Task
from ndse.core.shape import Shape
from ndse.models.model import Model
from ndse.models.prior import draw_model
from ndse.models.traits import Traits

TRAITS = len(Traits._fields)
SIZE_FEATURES = ("nr_inst", "nr_attr", "nr_class")
_FIRST_ROWS = 80
CLASS_ROWS = 5
"""Every class has this many different rows, one for each fold. A regression table has twice as many."""


class Size(NamedTuple):
    """A regression table counts as one class."""

    rows: int
    columns: int
    classes: int

    @property
    def task(self) -> Task:
        return "regression" if self.classes == 1 else "classification"


def least_rows(classes: int) -> int:
    return CLASS_ROWS * max(classes, 2)


class Recipe(NamedTuple):
    """All that decides a model and its first table. One seed gives similar ones at similar traits."""

    size: Size
    traits: Traits
    seed: int

    def model(self) -> Model:
        """The model, from which fresh rows can be drawn."""
        return self._model(np.random.default_rng(self.seed))

    def dataset(self) -> Dataset | None:
        """The table, unless it is not fit to use."""
        rng = np.random.default_rng(self.seed)
        dataset = self._model(rng).draw(self.size.rows, rng)
        return dataset if _is_usable(dataset) else None

    def _model(self, rng: np.random.Generator) -> Model:
        counts = _class_counts(self.size, self.traits.imbalance, rng)
        return draw_model(Shape(counts, self.size.columns, task=self.size.task), rng, self.traits)


def _class_counts(size: Size, imbalance: float, rng: np.random.Generator) -> tuple[int, ...]:
    """Shares that fall geometrically, in random order, and are equal at an `imbalance` of -1 or less."""
    decay = 0.55 * max(imbalance + 1, 0) ** 1.5 / max(size.classes - 1, 1) ** 0.6
    shares = np.exp(-decay * rng.permutation(size.classes))
    spare = size.rows - CLASS_ROWS * size.classes
    ends = [0, *map(round, (spare * shares.cumsum() / shares.sum()).tolist())]
    return tuple(CLASS_ROWS + end - start for start, end in pairwise(ends))


def _is_usable(dataset: Dataset) -> bool:
    """No column is constant, no level is missing, and each class can be tested in five folds that share no row."""
    X, y = dataset
    for position, column in enumerate(dataset.full_schema.columns):
        if column.levels and not np.bincount(X[:, position].astype(np.int64), minlength=len(column.levels)).all():
            return False
    # The first rows mostly settle it.
    parts = (slice(_FIRST_ROWS), slice(None))
    return y.min() < y.max() and any(
        _varies(X[rows], dataset.strata[rows], len(dataset.class_counts)) for rows in parts
    )


def _varies(X: Floats, strata: Ints, classes: int) -> bool:
    if (X[0] == X).all(axis=0).any():
        return False
    counts = Counter(label for _, label in set(zip(map(np.ndarray.tobytes, X), strata.tolist(), strict=True)))
    return counts.total() >= least_rows(1) and min(counts[label] for label in range(classes)) >= CLASS_ROWS
