"""Local search with annealing: one current genome, varied one step at a time."""

import math
from collections.abc import Sequence

import numpy as np

from ndse.core.errors import InputError
from ndse.core.protocols import Genome, Method, Trial

_LONGEST_ROUND = 2500
# The end of each round accepts nothing worse, and so polishes the best genome.
_WARM_SHARE = 0.85
# A round that gains less than this share of the cost has stalled.
_STALLED = 0.25
# A kick is a walk of this many steps that may reach a random multiple of the best cost, up to the limit.
_KICK_STEPS, _KICK_LIMIT = 200, 300
# A kick starts from the best genome with this chance, and its round is up to this many times as warm.
_RETURN, _HOTTEST = 0.5, 10
# After this many rounds in which the best has stalled, the search starts anew.
_PATIENCE = 5
# After this share of the rounds, the search returns to the best of all its starts, and stays with that.
_EXPLORING_SHARE = 0.6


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
        self._round = math.ceil(budget / math.ceil(budget / _LONGEST_ROUND))
        self._exploring_rounds = math.ceil(budget / self._round * _EXPLORING_SHARE)
        self._temperature = temperature

    def start(self, method: Method, initial: Sequence[Genome], rng: np.random.Generator) -> None:
        self._method, self._initial, self._rng = method, list(initial), rng
        self._rounds = 0
        self._earlier_bests: list[Trial] = []
        self._begin()

    def _begin(self) -> None:
        self._told, self._heat = 0, 1.0
        self._cost_before_round = math.inf
        self._kick_ceiling: float | None = None
        self._bests = [math.inf] * _PATIENCE

    def ask(self) -> Sequence[Genome]:
        if self._told == 0:
            initial, self._initial = self._initial, []
            return initial or [self._method.sample(self._rng)]
        return [self._method.mutate(self._current.genome, self._current.score, self._rng)]

    def tell(self, trials: Sequence[Trial]) -> None:
        trial = trials[0] if len(trials) == 1 else min(trials, key=_cost)
        if self._told == 0:
            # The leader is the best since the last kick.
            self._current = self._leader = self._best = trial
        self._told += len(trials)
        if trial.score.cost <= self._best.score.cost:
            self._best = trial
        step = self._told % self._round
        if self._kick_ceiling is None or step > _KICK_STEPS:
            self._anneal(trial, 1 - step / (self._round * _WARM_SHARE))
        elif trial.score.cost <= self._kick_ceiling:
            self._current = self._leader = trial
        if step == 0:
            self._end_round()

    def _anneal(self, trial: Trial, warmth: float) -> None:
        if trial.score.cost <= self._leader.score.cost:
            self._current = self._leader = trial
        elif warmth <= 0:
            self._current = self._leader
        else:
            tolerance = self._temperature * self._heat * warmth * _room(self._leader) * self._rng.exponential()
            if trial.score.cost <= self._current.score.cost + tolerance:
                self._current = trial

    def _end_round(self) -> None:
        cost, best = self._leader.score.cost, self._best.score.cost
        self._bests.append(best)
        self._rounds += 1
        is_stuck = self._bests.pop(0) - best <= _STALLED * _room(self._best)
        if self._rounds == self._exploring_rounds and self._earlier_bests:
            self._current = self._leader = self._best = min(*self._earlier_bests, self._best, key=_cost)
            self._cost_before_round, self._kick_ceiling, self._heat = self._best.score.cost, None, 1.0
        elif is_stuck and self._rounds < self._exploring_rounds:
            self._earlier_bests = [min([*self._earlier_bests, self._best], key=_cost)]
            self._begin()
        elif self._temperature > 0 and self._cost_before_round - cost <= _STALLED * _room(self._leader):
            self._current = self._leader = self._best if self._rng.random() < _RETURN else self._leader
            self._heat = _HOTTEST ** self._rng.random()
            self._cost_before_round, self._kick_ceiling = (
                math.inf,
                best + _room(self._best) * _KICK_LIMIT ** self._rng.random(),
            )
        else:
            self._current = self._leader
            self._cost_before_round, self._kick_ceiling, self._heat = cost, None, 1.0


def _cost(trial: Trial) -> float:
    return trial.score.cost


def _room(trial: Trial) -> float:
    """How much of a trial's cost there is to gain."""
    return abs(trial.score.cost - trial.score.floor)
