"""The one form in which a selector's learners and landmarkers see a table."""

from dataclasses import dataclass

import numpy as np

from ndse.core.dataset import Dataset, Floats
from ndse.learners.holdout import Split

# A column of more levels would swamp the others with its indicators.
_MOST_INDICATORS = 50
_GAP = -1.0


@dataclass(frozen=True, eq=False)
class Standardiser:
    """Centres and scales columns. Dividing by their largest values first keeps the squares of huge ones finite."""

    units: Floats
    means: Floats
    deviations: Floats

    @classmethod
    def of(cls, values: Floats) -> "Standardiser":
        largest = np.abs(values).max(axis=0)
        units = np.ldexp(1.0, np.frexp(largest)[1] - 1)
        scaled = values / units
        return cls(units, scaled.mean(axis=0), np.where(np.ptp(scaled, axis=0) > 0, scaled.std(axis=0), 1))

    @property
    def scales(self) -> Floats:
        """The standard deviations in the columns' own units."""
        return self.deviations * self.units

    def __call__(self, values: Floats) -> Floats:
        return (values / self.units - self.means) / self.deviations


class Encoder:
    """Gives each level of a nominal column an indicator, drops constant columns and standardises the rest.

    A gap is a level too. A label that is a number is standardised as well. All of it is learnt from `training`.
    """

    def __init__(self, training: Dataset) -> None:
        self._levels = {
            position: _common_levels(_codes(training, position))
            for position, column in enumerate(training.full_schema.columns)
            if column.levels is not None
        }
        wide = self._with_indicators(training)
        self._varies = wide.min(axis=0) < wide.max(axis=0)
        self._columns = Standardiser.of(wide[:, self._varies])
        self._label = Standardiser.of(training.y) if training.task == "regression" else None

    def __call__(self, dataset: Dataset) -> Dataset:
        X = np.ascontiguousarray(self._columns(self._with_indicators(dataset)[:, self._varies]))
        return Dataset(X, dataset.y if self._label is None else self._label(dataset.y), task=dataset.task)

    def _with_indicators(self, dataset: Dataset) -> Floats:
        if not self._levels:
            return dataset.X
        blocks = [
            _codes(dataset, position)[:, None] == self._levels[position] if position in self._levels else values
            for position, values in enumerate(dataset.X.T)
        ]
        return np.column_stack(blocks).astype(np.float64)


def encoded(dataset: Dataset) -> Dataset:
    return Encoder(dataset)(dataset)


def encoded_split(train: Dataset, test: Dataset) -> Split:
    encode = Encoder(train)
    return Split(encode(train), encode(test))


def _codes(dataset: Dataset, position: int) -> Floats:
    codes = dataset.X[:, position]
    return codes if dataset.gaps is None else np.where(dataset.gaps[:, position], _GAP, codes)


def _common_levels(codes: Floats) -> Floats:
    """Where most rows have a level of their own, as with names, only the repeated levels count."""
    levels, counts = np.unique(codes, return_counts=True)
    commonest = np.argsort(-counts, kind="stable")[:_MOST_INDICATORS]
    if 2 * len(levels) > len(codes):
        commonest = commonest[counts[commonest] > 1]
    return levels[np.sort(commonest)]
