"""Maps of the meta-feature space, laid out for a template that draws one SVG element a dataset."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ndse.analysis.projection import project
from ndse.core.dataset import Floats
from ndse.report.text import number

_LEFT, _RIGHT, _TOP, _BOTTOM = 70, 22, 12, 48
_WIDE, _HALF = (990, 560), (490, 400)
_BINS = 10
_MOST_TICKS = 10

Ticks = list[tuple[float, str]]


@dataclass(frozen=True)
class Map:
    """Positions in pixels. `cells` has x, y, width, height and kind for each without a real dataset."""

    size: tuple[int, int]
    labels: Sequence[str]
    ticks: tuple[Ticks, Ticks]
    places: list[list[float]]
    cells: list[tuple[float, float, float, float, str]] = field(default_factory=list)

    @property
    def frame(self) -> tuple[int, int, int, int]:
        """Left, top, right and bottom."""
        return _LEFT, _TOP, self.size[0] - _RIGHT, self.size[1] - _BOTTOM


def overview(vectors: Floats, projection: Mapping[str, Any]) -> Map:
    """The whole space on one wide map."""
    return scatter(project(vectors, projection), projection["labels"], _WIDE)


def scatter(points: Floats, labels: Sequence[str], size: tuple[int, int]) -> Map:
    """A map that just holds `points`."""
    low, high = points.min(axis=0), points.max(axis=0)
    margin = np.where(high - low > 1e-9, (high - low) * 0.03, 1)
    scale = _Scale(low - margin, high + margin, size)
    most = _MOST_TICKS if size == _WIDE else _MOST_TICKS * 0.6
    values = [round_values(low, high, most) for low, high in zip(scale.low, scale.high, strict=True)]
    return Map(size, labels, scale.ticks(values), scale.place(points).tolist())


def grids(vectors: Floats, real: int, names: Sequence[str], coverage: Mapping[str, Any]) -> list[Map]:
    """One map for each pair of a grid's axes. The first `real` of `vectors` are the collection's."""
    edges = dict(zip(coverage["axes"], np.array(coverage["edges"]), strict=True))
    size = _WIDE if len(edges) == 2 else _HALF
    maps = []
    for pair in itertools.combinations(edges, 2):
        points, lines = (
            vectors[:, [names.index(name) for name in pair]],
            np.array([edges[name] for name in pair]),
        )
        bins = lines.shape[1] - 1
        scale = _Scale(lines[:, 0], lines[:, -1], size)
        positions = list(map(tuple, _positions(points, scale.low, scale.high, bins).tolist()))
        before, after, (xs, ys) = set(positions[:real]), set(positions), scale.place(lines.T).T.tolist()
        width, height = round(xs[1] - xs[0], 1), round(ys[0] - ys[1], 1)
        cells = [
            (xs[column], ys[row + 1], width, height, "filled" if (column, row) in after else "empty")
            for column, row in itertools.product(range(bins), repeat=2)
            if (column, row) not in before
        ]
        step = -(-bins // (_MOST_TICKS if size == _WIDE else _MOST_TICKS // 2))
        maps.append(Map(size, pair, scale.ticks(list(lines[:, ::step])), scale.place(points).tolist(), cells))
    return maps


def pair_coverage(real: Floats, points: Floats) -> float | None:
    """The mean share of cells that `points` occupy, over the 10 by 10 grids of all pairs of features.

    Each grid spans the range of `real`, and features that do not vary there are left out.

    >>> pair_coverage(np.array([[0, 0], [1, 1]]), np.array([[0, 0], [0, 0.05], [1, 1], [2, 0]]))
    0.02
    """
    low, high = real.min(axis=0), real.max(axis=0)
    varying = high > low
    points, low, high = points[:, varying], low[varying], high[varying]
    inside = (points >= low - 1e-9 * (high - low)) & (points <= high + 1e-9 * (high - low))
    positions = _positions(points, low, high, _BINS)
    counts = [
        len(np.unique((positions[:, first] * _BINS + positions[:, second])[inside[:, first] & inside[:, second]]))
        for first, second in itertools.combinations(range(len(low)), 2)
    ]
    return float(np.mean(counts)) / _BINS**2 if counts else None


def _positions(points: Floats, low: Floats, high: Floats, bins: int) -> np.ndarray:
    return np.clip((points - low) / (high - low) * bins, 0, bins - 1).astype(int)


@dataclass(frozen=True)
class _Scale:
    low: Floats
    high: Floats
    size: tuple[int, int]

    def place(self, points: Floats) -> Floats:
        start, end = np.array([[_LEFT, self.size[1] - _BOTTOM], [self.size[0] - _RIGHT, _TOP]])
        return np.asarray(np.round(start + (points - self.low) / (self.high - self.low) * (end - start), 1))

    def ticks(self, values: Sequence[Floats]) -> tuple[Ticks, Ticks]:
        across, up = (
            [(float(self.place(np.full(2, value))[axis]), number(float(f"{value:.3g}"))) for value in values[axis]]
            for axis in (0, 1)
        )
        return across, up


def round_values(low: float, high: float, most: float) -> Floats:
    """Ticks between two values, with at most `most` steps."""
    power = 10 ** np.floor(np.log10((high - low) / most))
    step = next(power * factor for factor in (1, 2, 5, 10) if (high - low) / (power * factor) <= most)
    return np.asarray(np.arange(np.ceil(low / step), np.floor(high / step) + 1) * step)
