"""Fitting a `Geometry` to the target, by Gauss-Newton steps on slopes that are learnt from the tables so far."""

from collections import deque
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from ndse.core.dataset import Floats
from ndse.core.protocols import Score
from ndse.core.shape import Shape
from ndse.guided.candidate import Candidate
from ndse.guided.geometry import Geometry, GeometryGenerator
from ndse.guided.quantities import Goals
from ndse.guided.validity import deduplicated

_PLAIN = np.array(Geometry())
# Of the tables that meet a target, the plainest should win. A few features leave much room for odd ones.
_PULL_TO_PLAIN = 0.03
# Operators mend these at little cost to the others, so the fit need not strain for them.
_DISCOUNTS = {"f2.mean": 0.4, "f3.mean": 0.5, "f4.mean": 0.4, "t4": 0.2}
_NEAR_ENOUGH = 0.005
# A fit often ends in a local minimum, so several are started, and the best has the last part to itself.
_TRIALS_A_FIT, _STARTING_SHARE = 90, 0.75
_EXPLORING_TRIALS, _REMEMBERED_TRIALS = 26, 80
_EXPLORING_STEP, _LONGEST_STEP, _JITTER = 0.25, 0.4, 0.08
_DAMPING, _RIDGE, _REACH = 0.3, 0.01, 0.1


class Fit:
    """The settings tried on one draw of noise. `best` has the least `cost`, and misses by `residuals`."""

    def __init__(self, shape: Shape, weights: Floats, rng: np.random.Generator) -> None:
        self.generator, self._stiffness = GeometryGenerator(shape, rng), np.sqrt(weights)
        self.cost, self.best, self.residuals = np.inf, _PLAIN, np.full(len(weights), np.inf)
        self._trials: deque[tuple[Floats, Floats]] = deque(maxlen=_REMEMBERED_TRIALS)

    def note(self, settings: Floats, score: Score) -> None:
        if score.residuals is None or len(score.residuals) != len(self._stiffness):
            return
        residuals = score.residuals * self._stiffness
        self._trials.append((settings, residuals))
        cost = residuals @ residuals + _PULL_TO_PLAIN * np.square(settings - _PLAIN).sum()
        if cost < self.cost:
            self.cost, self.best, self.residuals = cost, settings, residuals

    def next_settings(self, rng: np.random.Generator) -> Floats:
        noise = rng.standard_normal(len(_PLAIN))
        if len(self._trials) < _EXPLORING_TRIALS:
            return np.abs(self.best + _EXPLORING_STEP * noise * (rng.random(len(noise)) < 0.5)).clip(0, 1)
        # Without jitter the trials would line up, and tell nothing of the other directions.
        jitter = _JITTER * rng.random() * min(self.cost, 1) ** 0.25
        return (self.best + self._step(_DAMPING * 10 ** rng.uniform(-1, 1)) + jitter * noise).clip(0, 1)

    def _step(self, damping: float) -> Floats:
        """A Levenberg-Marquardt step, in which the settings that press against a bound take no part."""
        slopes = self._slopes()
        pull = -slopes @ self.residuals - _PULL_TO_PLAIN * (self.best - _PLAIN)
        is_free = np.where(pull < 0, self.best > 0, self.best < 1)
        slopes *= is_free[:, None]
        curvature = slopes @ slopes.T + (damping * self.cost**0.5 + _PULL_TO_PLAIN) * np.eye(len(pull))
        step = np.linalg.solve(curvature, pull * is_free)
        return step * _LONGEST_STEP / max(float(np.linalg.norm(step)), _LONGEST_STEP)

    def _slopes(self) -> Floats:
        """Of each residual by each setting, from a regression in which the trials near the best count most."""
        settings, residuals = map(np.array, zip(*self._trials, strict=True))
        offsets = settings - self.best
        design = np.column_stack([offsets, np.ones(len(offsets))])
        weighted = design.T / (1 + np.square(offsets).sum(axis=1) / _REACH) ** 2
        normal = weighted @ design + _RIDGE * np.eye(len(weighted))
        return np.linalg.solve(normal, weighted @ (residuals - self.residuals))[:-1]


class Sample(NamedTuple):
    """The origin of a generated table."""

    fit: Fit
    settings: Floats

    def learn(self, table: Candidate, score: Score) -> None:
        self.fit.note(self.settings, score)


class Calibration:
    """Proposes up to `length` generated tables, and learns from their scores."""

    def __init__(self, shape: Shape, goals: Goals, length: int) -> None:
        self._shape, self._length, self._proposed = shape, length, 0
        # The shape settles the others, and a miss there would only damp the steps.
        discounts = [
            _DISCOUNTS.get(one.name, 1) * (one.name not in ("nr_inst", "nr_attr", "c1")) for one in goals.specs
        ]
        self._weights = goals.emphasis.weights * discounts
        self._starts = max(int(length * _STARTING_SHARE) // _TRIALS_A_FIT, 1)
        self._fits: list[Fit] = []

    @property
    def is_over(self) -> bool:
        return self._proposed >= self._length or any(fit.residuals @ fit.residuals < _NEAR_ENOUGH for fit in self._fits)

    def newcomer(self, rng: np.random.Generator) -> Candidate:
        """A table of new noise and random settings."""
        return self._generated(Fit(self._shape, self._weights, rng), rng)._replace(origin=None)

    def propose(self, rng: np.random.Generator) -> Candidate:
        """The next table."""
        started, trials = divmod(self._proposed, _TRIALS_A_FIT)
        if trials == 0:
            self._fits = sorted(self._fits, key=attrgetter("cost"))[:1]
            if started < self._starts:
                self._fits.append(Fit(self._shape, self._weights, rng))
        self._proposed += 1
        return self._generated(self._fits[-1], rng)

    def _generated(self, fit: Fit, rng: np.random.Generator) -> Candidate:
        settings = fit.next_settings(rng)
        columns, y = fit.generator.generate(Geometry(*settings.tolist()))
        return Candidate(deduplicated(columns, y, rng), y, Sample(fit, settings))
