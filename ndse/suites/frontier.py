"""Gaps as the places that are furthest from every dataset so far, in the whole space."""

import math

import numpy as np

from ndse.core.dataset import Floats
from ndse.store.layout import Record
from ndse.suites.collection import Collection
from ndse.suites.gaps import Gap, nearest_distances, neighbour_distances
from ndse.suites.placement import Zone

_CANDIDATES = 100
_SWAP_CHANCE = 0.3
_REDRAWN_FEATURES = 2
# Targets stay this share of each range inside its ends, since a search lands beside its target.
_INSET = 0.02
# The widest tables at their full length would take most of the time, and no real one is that large.
_SIZE_QUANTILE = 0.95
# A placement is not worth keeping with less than this share of the room that recent ones found.
_LEAST_ROOM, _RECENT = 1 / 3, 10


class Frontier:
    """Draws vectors around those that datasets are known to have, and aims at the loneliest.

    Every earlier gap repels later ones, whether or not it was reached, so a dead spot is tried once.
    """

    def __init__(self, collection: Collection) -> None:
        self._collection = collection
        self._groups = np.unique([spec.group for spec in collection.specs], return_inverse=True)[1]
        self._points = list(collection.vectors)
        self._classes = collection.classes.tolist()
        self._aimed: list[Floats] = []
        self._pending: list[Gap] = []
        self._rooms: list[float] = []
        self._largest = np.quantile(collection.cells(collection.vectors), _SIZE_QUANTILE)

    def propose(self, rng: np.random.Generator) -> Gap | None:
        collection, units = self._collection, self._collection.units
        bases, candidates = self._candidates(rng)
        rooms = nearest_distances(candidates / units, np.array([*self._points, *self._aimed]) / units)
        excess = np.maximum(collection.cells(candidates) - self._largest, 0)
        order = np.lexsort((-rooms, excess))
        possible = (
            at
            for at in order
            if collection.is_possible(collection.features, candidates[at], candidates[at], self._classes[bases[at]])
        )
        best = next(possible, order[0])
        neighbours = np.array([*self._points, *(gap.low for gap in self._pending)])
        zone = Zone(*collection.ranges, units, neighbours, float(rooms[best]))
        vector = candidates[best].copy()
        classes = self._classes[bases[best]]
        distances = np.linalg.norm((collection.vectors - vector) / units, axis=1)
        nearby = int(np.lexsort((distances, collection.classes != classes))[0])
        gap = Gap(vector, vector, np.ones(len(units)), classes, zone, nearby)
        self._aimed.append(vector)
        self._pending.append(gap)
        return gap

    def judge(self, gap: Gap, placement: Floats | None) -> str | None:
        self._pending.remove(gap)
        if placement is None:
            return "no dataset"
        if gap.zone.excess(placement) > 0:
            return "outside the real ranges"
        units = self._collection.units
        room = float(nearest_distances(placement[None] / units, np.array(self._points) / units)[0])
        usual = np.median(self._rooms[-_RECENT:]) if self._rooms else 0.0
        if room <= _LEAST_ROOM * usual:
            return "beside an earlier dataset"
        self._rooms.append(room)
        self._points.append(placement)
        self._classes.append(gap.classes)
        return None

    def remaining(self) -> float:
        return math.inf

    def coverage(self) -> Record:
        real, points = len(self._collection.vectors), np.array(self._points) / self._collection.units
        new = neighbour_distances(points)[real:]
        return {
            "real_neighbour_distance": float(neighbour_distances(points[:real]).mean()),
            "new_neighbour_distance": float(new.mean()) if len(new) else None,
        }

    def _candidates(self, rng: np.random.Generator) -> tuple[np.ndarray, Floats]:
        """Known vectors, with some groups of features from other ones and a few single features drawn anew.

        A group's features constrain each other most, so these are likelier to exist than uniform draws.
        """
        points, (low, high) = np.array(self._points), self._collection.ranges
        features, groups = len(low), self._groups.max() + 1
        bases = rng.integers(len(points), size=_CANDIDATES)
        donors = rng.integers(len(points), size=(_CANDIDATES, groups))
        donors = np.where(rng.random(donors.shape) < _SWAP_CHANCE, donors, bases[:, None])
        candidates = points[donors[:, self._groups], np.arange(features)]
        redrawn = rng.random(candidates.shape) < _REDRAWN_FEATURES / features
        candidates = np.where(redrawn, rng.uniform(low, high, candidates.shape), candidates)
        inset = _INSET * (high - low)
        return bases, np.clip(candidates, low + inset, high - inset)
