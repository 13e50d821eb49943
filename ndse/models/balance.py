"""Balanced sampling: drawing some of a table's rows again, until it has the meta-features that its model aims at."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from metafeatures import catalog
from metafeatures.feature_set import FeatureSet
from metafeatures.spec import FeatureSpec
from ndse.core.dataset import Dataset, Flags, Ints
from ndse.core.target import Target, encoding_of

MOST_TRIES = 100
_LEAST_SHARE, _MOST_SHARE = 0.02, 0.4
_GAP_DRIFT, _ATTEMPTS = 0.015, 8


@dataclass(frozen=True, eq=False)
class Balance:
    """Holds draws to a target. Some features, above all a tree's shape, differ by a sigma between plain draws.

    Attributes
    ----------
    target : Target
        Of `balanceable` features, which any process can measure quickly from their names alone.
    tries : int
        How many tables are measured for one draw.
    """

    target: Target
    tries: int

    def choose(self, draw: Callable[[], Dataset], rng: np.random.Generator) -> Dataset:
        """A table of rows that all come from `draw`. New rows replace old ones whenever that lowers the error."""
        features = FeatureSet(balanceable(self.target.names))

        def error(table: Dataset) -> float:
            vector = features(table.X, table.y, **encoding_of(table))
            return float(np.nan_to_num(self.target.error(vector), nan=np.inf))

        best = draw()
        lowest = error(best)
        for _ in range(self.tries - 1):
            varied = with_rows_of(best, draw(), rng)
            if (its_error := error(varied)) < lowest:
                best, lowest = varied, its_error
        return best


def balanceable(names: Sequence[str]) -> tuple[FeatureSpec, ...]:
    """Those of the named features that are compiled, in order."""
    compiled = catalog.look_up({spec.name for spec in catalog.compiled()}.intersection(names))
    return tuple(compiled[name] for name in names if name in compiled)


def with_rows_of(table: Dataset, donor: Dataset, rng: np.random.Generator) -> Dataset:
    """Some rows give way to the `donor`'s, each to one with a like label. Gaps keep to the donor's shares."""
    partners = np.empty(len(table.y), np.int64)
    partners[table.y.argsort(kind="stable")] = donor.y.argsort(kind="stable")
    ours, theirs = _gaps(table), _gaps(donor)[partners]
    count = int(len(partners) * _LEAST_SHARE * (_MOST_SHARE / _LEAST_SHARE) ** rng.random()) + 1
    excess = ours.sum(axis=0) - theirs.sum(axis=0)

    def drift(rows: Ints) -> float:
        return float(np.abs(excess + theirs[rows].sum(axis=0) - ours[rows].sum(axis=0)).max() / len(partners))

    for _ in range(_ATTEMPTS):
        rows = rng.permutation(len(partners))[:count]
        if drift(rows) <= _GAP_DRIFT:
            break
        count = count // 2 + 1
    X, y, gaps = table.X.copy(), table.y.copy(), ours.copy()
    X[rows], y[rows], gaps[rows] = donor.X[partners[rows]], donor.y[partners[rows]], theirs[rows]
    mixed = Dataset(X, y, table.schema, task=table.task)
    return mixed.with_gaps(gaps) if gaps.any() else mixed


def _gaps(table: Dataset) -> Flags:
    return np.zeros(table.X.shape, np.bool_) if table.gaps is None else table.gaps
