"""One round of annealing: which trials a local search moves to."""

from typing import NamedTuple

import numpy as np

from ndse.core.protocols import Trial

# The end of a round accepts nothing worse, and so polishes its best genome.
_WARM_SHARE = 0.85
# While it is warm, this share of the mendable cost is overlooked. That fades over the last of the warmth.
_DISCOUNT, _FADING_WARMTH = 0.8, 0.25
# A kicked round follows a stalled one, whose mendable cost is mended already, so it can afford to overlook more.
_KICK_STEPS, _KICKED_DISCOUNT = 200, 0.97


class Step(NamedTuple):
    """A trial, the cost that the round goes by, and the part of that which the method expects to mend with ease."""

    trial: Trial
    cost: float
    mendable: float

    @property
    def room(self) -> float:
        """How much of the cost there is to gain."""
        return abs(self.cost - self.trial.score.floor)


class Round:
    """Cools from `temperature` to 0 over `length` steps.

    With a `kick`, it begins with a short walk that accepts every cost up to that one.
    `leader` is the best step since the walk, and `current` the one to go on from.
    """

    def __init__(self, start: Step, length: int, temperature: float, kick: float | None = None) -> None:
        self.current = self.leader = start
        self.cost_before = start.cost if kick is None else np.inf
        self._warm_steps, self._temperature, self._kick = length * _WARM_SHARE, temperature, kick

    def consider(self, step: Step, number: int, rng: np.random.Generator) -> None:
        """Move to the round's step of this number, or stay."""
        if self._kick is not None and number <= _KICK_STEPS:
            if step.cost <= self._kick:
                self.current = self.leader = step
            return
        warmth = max(1 - number / self._warm_steps, 0) if self._temperature > 0 else 0
        discount = (_DISCOUNT if self._kick is None else _KICKED_DISCOUNT) * min(warmth / _FADING_WARMTH, 1)
        cost, lead = step.cost - discount * step.mendable, self.leader.cost - discount * self.leader.mendable
        if cost <= lead:
            self.current = self.leader = step
        elif warmth == 0:
            self.current = self.leader
        else:
            tolerance = self._temperature * warmth * abs(lead - self.leader.trial.score.floor) * rng.exponential()
            if cost <= self.current.cost - discount * self.current.mendable + tolerance:
                self.current = step
