"""Gaps as the empty cells of a grid over two to four features."""

from collections.abc import Mapping, Sequence

import numpy as np

from ndse.core.dataset import Floats
from ndse.core.errors import InputError
from ndse.store.layout import Record
from ndse.suites.collection import Collection
from ndse.suites.gaps import Gap
from ndse.suites.placement import Zone

# A search aims at the middle of a cell, less this share of it on each side.
_MARGIN = 0.2
_AXIS_WEIGHT = 10.0
# The other features follow a real dataset near the cell, this many units either way, but yield to the axes.
_LEEWAY, _OTHER_WEIGHT = 0.5, 0.1
_NEAR, _NEAR_ON_AXIS = 12, 4


class Grid:
    """Takes cells in order of promise: far from the occupied ones, and from those that searches missed.

    Parameters
    ----------
    collection : Collection
    axes : sequence of str
    bins : int
    known : mapping
        Some features' values over other real datasets, which widen what is plausible off the axes.
    """

    def __init__(self, collection: Collection, axes: Sequence[str], bins: int, known: Mapping[str, Floats]) -> None:
        self._collection, self._names, self._bins = collection, list(axes), bins
        self._axes = [collection.features.index(name) for name in axes]
        on_axes = collection.vectors[:, self._axes]
        self._start, self._end = on_axes.min(axis=0), on_axes.max(axis=0)
        for name, start, end in zip(axes, self._start, self._end, strict=True):
            if np.isclose(start, end, rtol=1e-9, atol=1e-12):
                raise InputError(f"{name} is {start:g} throughout the collection. Choose an axis that varies.")
        self._width = (self._end - self._start) / bins
        self._low, self._high = (bound.copy() for bound in collection.ranges)
        for index, name in enumerate(collection.features):
            if name in known and name not in axes:
                self._low[index] = min(self._low[index], np.nanmin(known[name]))
                self._high[index] = max(self._high[index], np.nanmax(known[name]))

        self._cells = np.indices([bins] * len(axes)).reshape(len(axes), -1).T
        self._occupied = np.zeros(len(self._cells), dtype=bool)
        self._occupied[[self._cell_of(vector) for vector in collection.vectors]] = True
        self._before = int(self._occupied.sum())
        self._to_occupied = np.full(len(self._cells), np.inf)
        self._to_missed = np.full(len(self._cells), np.inf)
        for cell in np.flatnonzero(self._occupied).tolist():
            self._to_occupied = np.minimum(self._to_occupied, self._distances(cell))
        self._tries = np.zeros(len(self._cells), dtype=int)
        self._impossible = np.zeros(len(self._cells), dtype=bool)
        # Each running search's cell, and the real dataset that it follows.
        self._pending: dict[Gap, tuple[int, int]] = {}
        self._sizes = collection.cells(collection.vectors)
        self._model_misses = np.zeros(len(self._sizes))

    def propose(self, rng: np.random.Generator) -> Gap | None:
        to_taken = np.min([self._to_occupied, *(self._distances(cell) for cell, _ in self._pending.values())], axis=0)
        # A cell that is nearer to a miss than to an occupied cell is probably out of reach as well.
        promise = to_taken / (1 + (self._to_occupied / (self._to_missed + 0.5)) ** 2) ** 2
        cells = np.flatnonzero(self._open() & (to_taken > 0))
        for cell in cells[np.lexsort((rng.random(len(cells)), -promise[cells], self._tries[cells]))]:
            if self._is_possible(cell):
                model = self._model_for(np.mean(self._edges(cell, _MARGIN), axis=0), self._tries[cell], rng)
                gap = self._gap_at(cell, model)
                self._pending[gap] = cell, model
                return gap
            self._impossible[cell] = True
        return None

    def judge(self, gap: Gap, placement: Floats | None) -> str | None:
        aimed, model = self._pending.pop(gap)
        self._tries[aimed] += 1
        reason = self._place(placement)
        if not self._occupied[aimed]:
            self._to_missed = np.minimum(self._to_missed, self._distances(aimed))
            # A search keeps its model's size, so that is the likeliest cause.
            self._model_misses[self._sizes == self._sizes[model]] += 1
        return reason

    def remaining(self) -> float:
        return int(self._open().sum())

    def coverage(self) -> Record:
        return {
            "axes": self._names,
            "edges": np.linspace(self._start, self._end, self._bins + 1).T.tolist(),
            "cells": len(self._cells),
            "before": self._before,
            "after": int(self._occupied.sum()),
            "unreached": [
                {
                    "cell": self._cells[cell].tolist(),
                    "tries": int(self._tries[cell]),
                    "impossible": not self._is_possible(cell),
                }
                for cell in np.flatnonzero(~self._occupied).tolist()
            ],
        }

    def _place(self, placement: Floats | None) -> str | None:
        if placement is None:
            return "no dataset"
        if ((placement < self._low) | (placement > self._high)).any():
            return "outside the real ranges"
        cell = self._cell_of(placement)
        if self._occupied[cell]:
            return "in an occupied cell"
        self._occupied[cell] = True
        self._to_occupied = np.minimum(self._to_occupied, self._distances(cell))
        return None

    def _open(self) -> np.ndarray:
        return ~self._occupied & ~self._impossible & (self._tries <= len(self._axes))

    def _cell_of(self, vector: Floats) -> int:
        """A cell includes its lower edge, and the last one its upper edge too."""
        steps = (vector[self._axes] - self._start) / (self._end - self._start) * self._bins
        position = np.clip(steps.astype(int), 0, self._bins - 1)
        return int(np.ravel_multi_index(tuple(position), [self._bins] * len(self._axes)))

    def _distances(self, cell: int) -> Floats:
        return np.asarray(np.linalg.norm(self._cells - self._cells[cell], axis=1))

    def _edges(self, cell: int, margin: float = 0.0) -> tuple[Floats, Floats]:
        corner = self._start + self._cells[cell] * self._width
        return corner + margin * self._width, corner + (1 - margin) * self._width

    def _is_possible(self, cell: int) -> bool:
        return self._collection.is_possible(self._names, *self._edges(cell), int(self._collection.classes.max()))

    def _gap_at(self, cell: int, model: int) -> Gap:
        collection, axes = self._collection, self._axes
        inner = self._edges(cell, _MARGIN)
        middle = collection.vectors[model]
        # Guided search starts from the middle of a range, so that stays on the real dataset.
        leeway = np.minimum(_LEEWAY * collection.units, np.minimum(middle - self._low, self._high - middle))
        low, high, weights = middle - leeway, middle + leeway, np.full(len(middle), _OTHER_WEIGHT)
        low[axes], high[axes] = inner
        weights[axes] = _AXIS_WEIGHT
        zone = Zone(self._low.copy(), self._high.copy(), collection.units)
        zone.low[axes], zone.high[axes] = self._edges(cell, 1e-6)
        return Gap(low, high, weights, int(collection.classes[model]), zone, model)

    def _model_for(self, centre: Floats, tries: int, rng: np.random.Generator) -> int:
        """A real dataset near a cell, and likelier a small, fast one whose size has not missed.

        After a miss, nearness is judged on each axis in turn: many leaves, say, need many rows.
        """
        collection = self._collection
        steps = (collection.vectors[:, self._axes] - centre) / self._width
        distances = abs(steps[:, tries - 1]) if tries else np.linalg.norm(steps, axis=1)
        near = np.lexsort((np.linalg.norm(steps, axis=1), distances))[: _NEAR_ON_AXIS if tries else _NEAR]
        chances = 1 / (self._sizes[near] + np.median(self._sizes)) / (1 + self._model_misses[near]) ** 2
        return int(rng.choice(near, p=chances / chances.sum()))
