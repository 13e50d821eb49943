"""One round of annealing: which trials a local search moves to."""

from typing import NamedTuple

import numpy as np

from ndse.core.protocols import Trial

# The end of a round accepts nothing worse, and so polishes its best genome.
_WARM_SHARE = 0.85
KICK_STEPS = 200


class Step(NamedTuple):
    """A trial, and the cost that the round goes by."""

    trial: Trial
    cost: float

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
        if self._kick is not None and number <= KICK_STEPS:
            if step.cost <= self._kick:
                self.current = self.leader = step
            return
        warmth = max(1 - number / self._warm_steps, 0) if self._temperature > 0 else 0
        if step.cost <= self.leader.cost:
            self.current = self.leader = step
        elif warmth == 0:
            self.current = self.leader
        elif step.cost <= self.current.cost + self._temperature * warmth * self.leader.room * rng.exponential():
            self.current = step
