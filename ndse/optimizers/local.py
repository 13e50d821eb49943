"""Local search with annealing: one current genome, varied one step at a time."""

import math
from collections.abc import Sequence
from operator import attrgetter

import numpy as np

from ndse.core.errors import InputError
from ndse.core.protocols import Genome, Method, Trial
from ndse.optimizers.annealing import Round, Step

_LONGEST_ROUND = 2500
# A round that gains less than this share of the cost has stalled.
_STALLED = 0.25
# A kick may reach a random multiple of the best cost, up to this one.
_KICK_LIMIT = 300
# A kick starts from the best genome with this chance, and its round is up to this many times as warm.
_RETURN, _HOTTEST = 0.5, 10
# If this many rounds gain less than this share, the search starts anew, provided that it has some rounds for that.
_PATIENCE, _STUCK, _ROUNDS_A_START = 2, 0.1, 4
# After this share of the rounds, the search returns to the best of all its starts, and stays with that.
_EXPLORING_SHARE = 0.8


class LocalSearch:
    """Mutates the current genome, and moves to the mutant if it is better or not much worse.

    The budget is spent in equal rounds that each cool down, so a search that is cut short has still been polished.
    After a round that stalls, the next starts with a kick, and runs warmer. After several, it starts anew.

    Parameters
    ----------
    budget : int
    temperature : float
        The mean loss that is accepted at the start of a round, as a share of the cost. 0 accepts none.
    """

    def __init__(self, budget: int = 10_000, *, temperature: float = 0.1) -> None:
        if not isinstance(temperature, int | float) or not 0 <= temperature < math.inf:
            raise InputError(f"temperature must be a number, 0 or more, not {temperature!r}.")
        self._length = math.ceil(budget / math.ceil(budget / _LONGEST_ROUND))
        self._exploring_rounds = int(budget / self._length * _EXPLORING_SHARE)
        self._temperature = temperature

    def start(self, method: Method, initial: Sequence[Genome], rng: np.random.Generator) -> None:
        self._method, self._initial, self._rng = method, list(initial), rng
        self._mendable = getattr(method, "mendable", None)
        self._rounds = 0
        self._earlier_best: Step | None = None
        self._begin()

    def _begin(self) -> None:
        self._told = 0
        self._recent_bests = [math.inf] * _PATIENCE

    def ask(self) -> Sequence[Genome]:
        if self._told == 0:
            initial, self._initial = self._initial, []
            return initial or [self._method.sample(self._rng)]
        current = self._round.current.trial
        return [self._method.mutate(current.genome, current.score, self._rng)]

    def tell(self, trials: Sequence[Trial]) -> None:
        trial = trials[0] if len(trials) == 1 else min(trials, key=attrgetter("score.cost"))
        step = Step(trial, trial.score.cost, 0.0 if self._mendable is None else self._mendable(trial.score))
        if self._told == 0:
            self._best, self._round = step, Round(step, self._length, self._temperature)
        if step.cost <= self._best.cost:
            self._best = step
        self._told += len(trials)
        self._round.consider(step, (self._told - 1) % self._length + 1, self._rng)
        if self._told % self._length == 0:
            self._end_round()

    def _end_round(self) -> None:
        leader, best = self._round.leader, self._best
        overall = best if self._earlier_best is None or best.cost < self._earlier_best.cost else self._earlier_best
        self._rounds += 1
        self._recent_bests.append(best.cost)
        is_stuck = self._recent_bests.pop(0) - best.cost <= _STUCK * best.room
        if self._rounds == self._exploring_rounds and self._earlier_best is not None:
            self._best, self._round = overall, Round(overall, self._length, self._temperature)
        elif is_stuck and self._rounds + _ROUNDS_A_START <= self._exploring_rounds:
            self._earlier_best = overall
            self._begin()
        elif self._temperature > 0 and self._round.cost_before - leader.cost <= _STALLED * leader.room:
            start = best if self._rng.random() < _RETURN else leader
            temperature = self._temperature * _HOTTEST ** self._rng.random()
            self._round = Round(
                start, self._length, temperature, best.cost + best.room * _KICK_LIMIT ** self._rng.random()
            )
        else:
            self._round = Round(leader, self._length, self._temperature)
