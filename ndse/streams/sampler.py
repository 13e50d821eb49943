"""Dataset number i of a stream, from the seed and i alone."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice

import numpy as np

from metafeatures.feature_set import FeatureSet
from ndse.core.dataset import Dataset, Floats
from ndse.core.errors import InputError, NdseError
from ndse.models.traits import Traits
from ndse.streams.drawing import TRAITS, Recipe, Size
from ndse.streams.mixture import Component, Mixture
from ndse.streams.region import Region, along
from ndse.streams.steering import MeasuredDraw, Steering, evaluate

_RIVALS, _STEPS, _PILOT_DRAWS, _PILOT_CELLS = 12, 14, 96, 10_000
# A dataset aims at a window with this share of each range.
_WINDOW = 0.2
# A region is given up after so many walks, or as many cells. Once it is known to be reachable, patience is greater.
_PROBE_WALKS, _PROBE_CELLS, _PATIENCE = 60, 20_000_000, 30
_MOST_REDRAWS = 2000


@dataclass(frozen=True, eq=False)
class Drawn:
    """A dataset, the component of the prior that it came from, and the recipe whose model gives more of its rows."""

    dataset: Dataset
    component: Component
    recipe: Recipe


@dataclass(frozen=True, eq=False)
class Sampler:
    """All that decides a stream's datasets."""

    mixture: Mixture
    region: Region
    seed: int
    steering: Steering | None = None

    @classmethod
    def of(cls, mixture: Mixture, region: Region, seed: int) -> "Sampler":
        """Learn how to steer into the region, and refuse one that cannot be reached. Neither depends on the seed."""
        sampler, rng = cls(mixture, region, seed), np.random.default_rng(0)
        if not region.specs:
            if region.description:
                sampler._draw_freely(rng)
            return sampler
        features = FeatureSet(region.specs)
        pilot = [one for one in (sampler._pilot(features, rng) for _ in range(_PILOT_DRAWS)) if one]
        sampler = replace(sampler, steering=Steering.of(region, features, pilot))
        sampler._probe(pilot, rng)
        return sampler

    def draw(self, index: int) -> Drawn:
        rng = np.random.default_rng(np.random.SeedSequence(self.seed, spawn_key=(index,)))
        if self.steering is None:
            return self._draw_freely(rng)
        for component, aim, walk in islice(self._walks(self.steering, rng), _PATIENCE * _PROBE_WALKS):
            inside = []
            for candidate in walk:
                if self.steering.is_inside(candidate.values):
                    inside.append((np.linalg.norm(self.steering.miss(candidate.values, aim)), candidate))
                    if inside[-1][0] == 0:
                        break
            if inside:
                nearest = min(inside, key=lambda pair: pair[0])[1]
                return Drawn(nearest.dataset, component, nearest.recipe)
        raise NdseError(f"Dataset {index} did not reach {self.region.description}. Widen the ranges of `where=`.")

    def _draw_freely(self, rng: np.random.Generator) -> Drawn:
        for _ in range(_MOST_REDRAWS):
            component, size, traits = self._start({}, _RIVALS, rng)
            recipe = Recipe(size, Traits.of(traits), int(rng.integers(2**63)))
            if (dataset := recipe.dataset()) is not None:
                return Drawn(dataset, component, recipe)
        raise InputError("No dataset of these sizes can be cross-validated. Allow more rows or columns in `where=`.")

    def _start(self, aims: dict[str, float], rivals: int, rng: np.random.Generator) -> tuple[Component, Size, Floats]:
        """A size and traits from the component that is nearest, among a few, to the region's size and the `aims`."""
        parts = self.region.draw_size(rng)

        def distance(component: Component) -> float:
            total, values = _resizing(self.region, component.size, **parts), component.record["values"]
            if self.steering and aims.keys() & values.keys():
                found, sought = (np.array([one.get(name, np.nan) for name in aims]) for one in (values, aims))
                total += 4 * np.nansum(np.square(self.steering.scale(found) - self.steering.scale(sought)))
            return total

        component = min(self.mixture.choose(rivals if self.region.description else 1, rng), key=distance)
        size, traits = component.draw(self.mixture.variation, rng)
        # No trait can give a few classes the entropy of many.
        size = size._replace(classes=max(size.classes, math.ceil(2 ** min(aims.get("class_ent", 0), 10))))
        return component, self.region.confined(size._replace(**parts)), traits

    def _pilot(self, features: FeatureSet, rng: np.random.Generator) -> MeasuredDraw | None:
        _, size, traits = self._start({}, 1, rng)
        rows = min(size.rows, max(_PILOT_CELLS // size.columns, 20 * size.classes, 100))
        return evaluate(size._replace(rows=rows), traits + 0.5 * rng.standard_normal(TRAITS), rows, features)

    def _walks(
        self, steering: Steering, rng: np.random.Generator
    ) -> Iterator[tuple[Component, Floats, Iterator[MeasuredDraw]]]:
        """Endless attempts, each with its own aim. Later ones start nearer to it, and go on for longer."""
        for attempt in range(_PATIENCE * _PROBE_WALKS):
            aim = np.array([_window(*ends, rng=rng) for ends in np.vstack([steering.box, steering.scale.bounds]).T]).T
            nearest = steering.scale.centres.clip(*aim)
            middles = np.where(np.isfinite(aim).all(axis=0), np.nan_to_num(aim, posinf=0, neginf=0).mean(0), nearest)
            aims = dict(zip(steering.features.names, middles.tolist(), strict=True))
            effort = 1 + attempt % 3
            component, size, traits = self._start(aims, _RIVALS * effort, rng)
            yield component, aim, steering.walk(size, traits, aim, _STEPS * effort, rng)

    def _probe(self, pilot: list[MeasuredDraw], rng: np.random.Generator) -> None:
        steering, cells = self.steering, 0
        assert steering is not None
        seen = [one.values for one in pilot if np.isfinite(one.values).all()]
        for candidate in (one for *_, walk in islice(self._walks(steering, rng), _PROBE_WALKS) for one in walk):
            if steering.is_inside(candidate.values):
                return
            seen.append(candidate.values)
            if (cells := cells + candidate.dataset.X.size) > _PROBE_CELLS:
                break
        nearest = min(seen, key=lambda values: np.linalg.norm(steering.miss(values, steering.box)), default=())
        found = " and ".join(
            f"{name} {value:.4g}" for name, value in zip(steering.features.names, nearest, strict=False)
        )
        raise InputError(
            f"The stream cannot reach {self.region.description}. "
            + (f"The nearest of {len(seen):,} tries had {found}. " if found else "")
            + "Widen the ranges of `where=`, or search for one such dataset with `generate`."
        )


def _window(low: float, high: float, least: float, most: float, *, rng: np.random.Generator) -> tuple[float, float]:
    """One of equal parts of a closed range, within what the feature can be, or all of an open one."""
    if not math.isfinite(high - low) or low == high:
        return low, high
    low, high, start = min(max(low, least), high), max(min(high, most), low), rng.integers(round(1 / _WINDOW)) * _WINDOW
    return along(low, high, start), along(low, high, start + _WINDOW)


@lru_cache(maxsize=1024)
def _resizing(region: Region, size: Size, **parts: int) -> float:
    """How far a size must move to have these `parts` and lie in the region. A fixed size asks this again and again."""
    wanted = region.confined(size._replace(**parts))
    return sum(math.log(one / other) ** 2 for one, other in zip(wanted, size, strict=True))
