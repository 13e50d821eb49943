"""The parts of a plane in which each learner is usually good."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ndse.core.dataset import Flags, Floats, Ints

_CELLS = 48
_LEAST_PURITY = 0.55


class Footprint(NamedTuple):
    """A set of a grid's cells.

    Attributes
    ----------
    cells : ndarray of bool, (rows, columns)
    area : float
        Its share of the ground that the datasets cover.
    density : float
        Its datasets for a unit of area, where all of that ground has 1.
    """

    cells: Flags
    area: float
    density: float


@dataclass(frozen=True, eq=False)
class Raster:
    """Cells over some points, from the corner `low` to the corner `high`."""

    points: Floats
    low: Floats
    high: Floats

    @classmethod
    def over(cls, points: Floats) -> "Raster":
        low, high = points.min(axis=0), points.max(axis=0)
        margin = np.where(high > low, 0.08 * (high - low), 1)
        return cls(points, low - margin, high + margin)

    def footprints(self, is_good: Flags) -> list[Footprint]:
        """For each column of `is_good`, (points, learners), the cells most of whose nearest points are good."""
        from scipy.ndimage import label
        from scipy.spatial import KDTree

        tree, nearest = KDTree(self.points), range(1, max(round(len(self.points) ** 0.5), 3) + 1)
        across, up = np.linspace(self.low, self.high, 2 * _CELLS + 1)[1::2].T
        distances, neighbours = tree.query(np.stack(np.meshgrid(across, up), axis=-1), nearest)
        # Ground is known if a point is as near to it as a point's last neighbour usually is.
        is_known = distances[..., 0] <= np.median(tree.query(self.points, nearest)[0][:, -1])
        voted = np.moveaxis(is_good[neighbours].mean(axis=2) >= _LEAST_PURITY, -1, 0) & is_known
        found = []
        for islands, good in zip((label(one)[0] for one in voted), is_good.T, strict=True):
            # An island needs a good point of its own.
            cells = np.isin(islands, islands[self._cells_of(self.points[good])]) & (islands > 0)
            area = float(cells.sum() / max(is_known.sum(), 1))
            found.append(Footprint(cells, area, float(self.within(cells, self.points).mean() / area) if area else 0))
        return found

    def within(self, cells: Flags, points: Floats) -> Flags:
        """Which of any points lie in these cells."""
        return np.asarray(cells[self._cells_of(points)] & ((self.low <= points) & (points <= self.high)).all(axis=1))

    def _cells_of(self, points: Floats) -> tuple[Ints, Ints]:
        """Each point's row and column, or the nearest."""
        columns, rows = ((points - self.low) / (self.high - self.low) * _CELLS).clip(0, _CELLS - 1).astype(np.int64).T
        return rows, columns
