"""Finding the setting of some knobs at which noisy residuals are smallest on average.

Every probe is a fresh draw, so no setting can fit one draw's noise. Rounds of probes around a centre give the slope
of each residual along each knob, and a damped Gauss-Newton step then moves the centre.
"""

from dataclasses import dataclass

import numpy as np

from ndse.core.dataset import Floats

_LEAST_ROUND = 6
# Slopes change slowly and are hard to see, so they are remembered for longer than the residuals at the centre.
_SLOPE_MEMORY = 0.75
_FIRST_MEMORY, _LAST_MEMORY = 0.1, 0.6
_DAMPINGS = np.geomspace(1e-5, 1e4, 46)


@dataclass(frozen=True)
class Pace:
    """The sd of the probes around the centre at first and at last, and the longest step in such sds."""

    first_spread: float
    last_spread: float
    reach: float


class Calibration:
    """Proposes `probes` settings, and learns from their residuals.

    Parameters
    ----------
    centre : ndarray, (knobs,)
        The setting to start from. It ends as the best estimate.
    stiffness : ndarray, (knobs,)
        The cost of each knob's square, which holds it at 0 where the residuals ask for nothing else.
    probes : int
    pace : Pace
    """

    def __init__(self, centre: Floats, stiffness: Floats, probes: int, pace: Pace) -> None:
        self.centre, self._stiffness, self._pace = centre, stiffness, pace
        self._probes, self._seen = probes, 0
        self._round_length = max(_LEAST_ROUND, 2 * (len(centre) // 2 + 1))
        self._round: list[tuple[Floats, Floats]] = []
        self._mirror: Floats | None = None
        self._scatter: Floats = np.zeros((len(centre), len(centre)))
        self._response: Floats | float = 0.0
        self._residuals: Floats | None = None

    @property
    def is_over(self) -> bool:
        return self._seen >= self._probes

    def propose(self, rng: np.random.Generator) -> Floats:
        """Probes come in opposite pairs, whose difference has no curvature in it."""
        if self._mirror is None:
            offset = self._spread * rng.standard_normal(len(self.centre))
            self._mirror = -offset
        else:
            offset, self._mirror = self._mirror, None
        return self.centre + offset

    def observe(self, setting: Floats, residuals: Floats | None) -> None:
        """`residuals` is None for a probe without a defined cost."""
        self._seen += 1
        if residuals is not None:
            self._round.append((setting, residuals))
        if len(self._round) == self._round_length:
            self._step(*map(np.array, zip(*self._round, strict=True)))
            self._round = []

    @property
    def _progress(self) -> float:
        return min(self._seen / max(self._probes, 1), 1)

    @property
    def _spread(self) -> float:
        return float(self._pace.first_spread * (self._pace.last_spread / self._pace.first_spread) ** self._progress)

    def _step(self, settings: Floats, residuals: Floats) -> None:
        offsets = settings - settings.mean(axis=0)
        self._scatter = _SLOPE_MEMORY * self._scatter + offsets.T @ offsets
        self._response = _SLOPE_MEMORY * self._response + offsets.T @ residuals
        slopes = np.linalg.solve(self._scatter + 2 * self._spread**2 * np.eye(len(self.centre)), self._response)
        here = residuals.mean(axis=0) + (self.centre - settings.mean(axis=0)) @ slopes
        if self._residuals is not None:
            here += (_FIRST_MEMORY + (_LAST_MEMORY - _FIRST_MEMORY) * self._progress) * (self._residuals - here)
        step = self._damped(slopes @ slopes.T + np.diag(self._stiffness), slopes @ here + self._stiffness * self.centre)
        self.centre, self._residuals = self.centre + step, here + step @ slopes

    def _damped(self, curvature: Floats, gradient: Floats) -> Floats:
        """The least damped step within reach. A wild residual can leave `curvature` singular, so it is not inverted."""
        (sizes, axes), reach = np.linalg.eigh(curvature), self._pace.reach * self._spread
        steps = -(gradient @ axes) / (sizes.clip(0) + _DAMPINGS[:, None]) @ axes.T
        lengths = np.maximum(np.linalg.norm(steps, axis=1), reach)
        return np.asarray(steps[lengths.argmin()] * reach / lengths.min())
