"""Local search with annealing: one current genome, varied one step at a time."""

import math
from collections.abc import Callable, Sequence
from operator import attrgetter

import numpy as np

from ndse.core.errors import InputError
from ndse.core.protocols import Genome, Method, Score, Trial
from ndse.optimizers.annealing import KICK_STEPS, Round, Step

_SHORTEST_ROUND, _LONGEST_ROUND = 100, 2500
# Emphasis needs rounds to act between, so a method that has it gets at least so many, if the budget allows.
_EMPHASISED_ROUNDS = 20
# A round that gains less than this share of the cost has stalled.
_STALLED = 0.25
# A kick may reach a random multiple of the best cost, up to this one.
_KICK_LIMIT = 300
# A kick starts from the best genome with this chance, and its round is up to this many times as warm.
_RETURN, _HOTTEST = 0.5, 10
# This share of the rounds, and at least one, is kept for the end. They go on from the best, by the plain cost.
_CLOSING_SHARE = 0.25
_PLAIN_COST: Callable[[Score], float] = attrgetter("cost")


class LocalSearch:
    """Mutates the current genome, and moves to the mutant if it is better or not much worse.

    The budget is spent in equal rounds that each cool down, so a search that is cut short has still been polished.
    Between rounds, the method may emphasise what is still missed. After a round that stalls, the next starts
    with a kick, if it is long enough to recover from one, and runs warmer.

    Parameters
    ----------
    budget : int
    temperature : float
        The mean loss that is accepted at the start of a round, as a share of the cost. 0 accepts none.
    """

    def __init__(self, budget: int = 10_000, *, temperature: float = 0.1) -> None:
        if not isinstance(temperature, int | float) or not 0 <= temperature < math.inf:
            raise InputError(f"temperature must be a number, 0 or more, not {temperature!r}.")
        self._budget, self._temperature = budget, temperature

    def start(self, method: Method, initial: Sequence[Genome], rng: np.random.Generator) -> None:
        self._method, self._initial, self._rng = method, list(initial), rng
        rounds = math.ceil(self._budget / _LONGEST_ROUND)
        if hasattr(method, "emphasise"):
            rounds = max(rounds, min(self._budget // _SHORTEST_ROUND, _EMPHASISED_ROUNDS))
        self._length = math.ceil(self._budget / rounds)
        self._closing_from = self._budget - max(self._length, self._budget * _CLOSING_SHARE)
        self._emphasise = getattr(method, "emphasise", lambda score: _PLAIN_COST)
        self._cost_of = self._emphasise(None)
        self._told = 0

    def ask(self) -> Sequence[Genome]:
        if self._told == 0:
            return self._initial or [self._method.sample(self._rng)]
        current = self._round.current.trial
        return [self._method.mutate(current.genome, current.score, self._rng)]

    def tell(self, trials: Sequence[Trial]) -> None:
        trial = trials[0] if len(trials) == 1 else min(trials, key=attrgetter("score.cost"))
        step = self._step(trial)
        if self._told == 0:
            self._best, self._round = trial, Round(step, self._length, self._temperature)
        if trial.score.cost <= self._best.score.cost:
            self._best = trial
        self._told += len(trials)
        self._round.consider(step, (self._told - 1) % self._length + 1, self._rng)
        if self._told % self._length == 0:
            self._round = self._next_round()

    def _step(self, trial: Trial) -> Step:
        return Step(trial, self._cost_of(trial.score))

    def _next_round(self) -> Round:
        if self._told >= self._closing_from:
            self._cost_of = self._emphasise(None)
            return Round(self._step(self._best), self._length, self._temperature)
        leader = self._round.leader
        has_stalled = self._round.cost_before - leader.cost <= _STALLED * leader.room
        self._cost_of = self._emphasise(leader.trial.score)
        leader, best = self._step(leader.trial), self._step(self._best)
        if not has_stalled or self._temperature == 0 or self._length < 2 * KICK_STEPS:
            return Round(leader, self._length, self._temperature)
        start = best if self._rng.random() < _RETURN else leader
        temperature = self._temperature * _HOTTEST ** self._rng.random()
        return Round(start, self._length, temperature, best.cost + best.room * _KICK_LIMIT ** self._rng.random())
