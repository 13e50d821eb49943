"""Moving one draw's traits until its features lie in a box, by Broyden's method with fixed noise."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from metafeatures.feature_set import FeatureSet
from ndse.core.dataset import Dataset, Floats
from ndse.core.errors import InputError
from ndse.models.traits import FARTHEST_TRAIT, Traits
from ndse.streams.drawing import TRAITS, Recipe, Size
from ndse.streams.region import Region
from ndse.targets.features import measure

_TOLERANCE = 0.01
_SHRINKAGE, _DAMPING, _LONGEST_STEP, _EXPLORATION = 0.1, 0.02, 2.5, 0.12
# Rows and columns change by this logarithm for one unit of a step, and never grow past so many cells.
_SIZE_UNIT, _MOST_GROWN_CELLS = 0.4, 200_000


@dataclass(frozen=True, eq=False)
class MeasuredDraw:
    """A dataset, what it was drawn from, and the values of a region's features."""

    recipe: Recipe
    dataset: Dataset
    values: Floats


def evaluate(size: Size, traits: Floats, seed: int, features: FeatureSet) -> MeasuredDraw | None:
    """The candidate, unless it is unfit to use."""
    recipe = Recipe(size, Traits.of(traits), seed)
    dataset = recipe.dataset()
    return None if dataset is None else MeasuredDraw(recipe, dataset, measure(features, dataset))


@dataclass(frozen=True, eq=False)
class Scale:
    """A change of each feature's units, after which it is nearer to linear in the traits."""

    bounds: Floats
    centres: Floats
    widths: Floats
    spreads: Floats | float = 1.0

    @classmethod
    def of(cls, values: Floats, bounds: Floats) -> "Scale":
        """From a sample, (draws, features), and the features' own lowest and highest values, (2, features)."""
        lower, centres, upper = np.nanquantile(values, [0.2, 0.5, 0.8], axis=0)
        widths = np.where(upper > lower, upper - lower, 1.0) / 4
        spreads = np.nanstd(cls(bounds, centres, widths)(values), axis=0)
        return cls(bounds, centres, widths, np.where(spreads > 1e-9, spreads, 1.0))

    def __call__(self, values: Floats) -> Floats:
        """Like a logarithm away from one bound, and like a logit between two."""
        is_bounded = np.isfinite(self.bounds)
        low, high = np.where(is_bounded, self.bounds, self.centres)
        rising = np.arcsinh((values - low) / self.widths)
        falling = np.arcsinh(np.where(is_bounded[1], high - values, 0) / self.widths)
        return np.asarray((rising - falling) / self.spreads)


@dataclass(frozen=True, eq=False)
class Steering:
    """What a pilot sample has shown of a region's features.

    Attributes
    ----------
    box : ndarray, (2, features)
        The lowest and highest values to accept. A single value has a tolerance, unless the feature is a count.
    slopes : ndarray, (features, traits + 2)
        Of the scaled features, along each trait and the rows and columns.
    """

    region: Region
    features: FeatureSet
    box: Floats
    scale: Scale
    slopes: Floats

    @classmethod
    def of(cls, region: Region, features: FeatureSet, pilot: Sequence[MeasuredDraw]) -> "Steering":
        values = np.array([one.values for one in pilot]).reshape(-1, len(features.names))
        values[~np.isfinite(values)] = np.nan
        if undefined := [name for name, column in zip(features.names, values.T, strict=True) if np.isnan(column).all()]:
            raise InputError(f"No streamed dataset of these sizes has a value of {undefined[0]}. Change `where=`.")
        scale = Scale.of(values, np.array([one.range for one in region.specs], dtype=float).T)

        low, high = np.array(region.ranges).T
        is_loose = (low == high) & (values % 1 > 0).any(axis=0)
        slack = np.where(is_loose, _TOLERANCE * np.maximum(abs(low), scale.widths), 0)

        points, scaled = (
            np.array([_point(one.recipe.size, np.array(one.recipe.traits)) for one in pilot]),
            scale(values),
        )
        points, scaled = points - points.mean(axis=0), np.nan_to_num(scaled - np.nanmean(scaled, axis=0))
        ridge = points.T @ points / len(pilot) + _SHRINKAGE * np.eye(TRAITS + 2)
        slopes = np.linalg.solve(ridge, points.T @ scaled / len(pilot)).T
        # Most slopes are the sample's noise.
        slopes *= slopes**2 / (slopes**2 + 0.5 / len(pilot))
        return cls(region, features, np.array([low - slack, high + slack]), scale, slopes)

    def is_inside(self, values: Floats) -> bool:
        return bool(((self.box[0] <= values) & (values <= self.box[1])).all())

    def miss(self, values: Floats, box: Floats) -> Floats:
        """How far each scaled feature must move to lie in a box."""
        return self.scale(values.clip(*box)) - self.scale(values)

    def walk(
        self, size: Size, traits: Floats, aim: Floats, steps: int, rng: np.random.Generator
    ) -> Iterator[MeasuredDraw]:
        """Candidates with finite values from a start towards the box `aim`, (2, features)."""
        seed, slopes, point = int(rng.integers(2**63)), self.slopes.copy(), _point(size, traits)
        best: tuple[float, Floats, MeasuredDraw] | None = None
        reach = 1.0
        for _ in range(steps):
            found = evaluate(self._size_at(point, size), point[:TRAITS], seed, self.features)
            if found is not None and np.isfinite(found.values).all():
                yield found
                cost = float(np.linalg.norm(self.miss(found.values, aim)))
                if best is not None:
                    moved, changed = point - best[1], self.scale(found.values) - self.scale(best[2].values)
                    # The constant keeps a short step's noise from passing for a slope.
                    slopes += np.outer(changed - slopes @ moved, moved) / (moved @ moved + 1)
                if best is None or cost <= best[0]:
                    best, reach = (cost, point, found), min(1.5 * reach, 1)
                else:
                    reach *= 0.7
            if best is None:
                return
            point = best[1] + reach * self._step(best[2].values, aim, slopes, rng)
            point[:TRAITS] = point[:TRAITS].clip(-FARTHEST_TRAIT, FARTHEST_TRAIT)

    def _step(self, values: Floats, aim: Floats, slopes: Floats, rng: np.random.Generator) -> Floats:
        """The shortest move that the slopes expect to land a little inside the box, and a random one beside it."""
        is_free = np.ones(TRAITS + 2)
        is_free[TRAITS:] = np.logical_not(self.region.spread[:2]) * (not self.is_inside(values))
        miss = self.miss(values, aim)
        depth = np.minimum(np.diff(self.scale(aim.clip(-1e100, 1e100)), axis=0)[0] / 2, 0.3)
        slopes = slopes * is_free
        step = np.linalg.solve(slopes @ slopes.T + _DAMPING * np.eye(len(miss)), miss + np.sign(miss) * depth) @ slopes
        length = min(float(np.linalg.norm(step)), _LONGEST_STEP)
        step *= length / (np.linalg.norm(step) + 1e-12)
        step[:TRAITS] += _EXPLORATION * max(length, min(float(np.linalg.norm(miss)), 1)) * rng.standard_normal(TRAITS)
        return np.asarray(step)

    def _size_at(self, point: Floats, start: Size) -> Size:
        rows, columns = np.exp(_SIZE_UNIT * point[TRAITS:])
        size = self.region.confined((rows, columns, start.classes))
        return size if size.rows * size.columns <= max(_MOST_GROWN_CELLS, start.rows * start.columns) else start


def _point(size: Size, traits: Floats) -> Floats:
    return np.append(traits, np.log(size[:2]) / _SIZE_UNIT)
