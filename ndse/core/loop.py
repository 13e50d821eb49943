"""The one loop that joins a method, an optimizer and a fitness."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ndse.core.dataset import Dataset
from ndse.core.errors import InputError
from ndse.core.protocols import Fitness, Genome, Method, Optimizer, Score, Trial


@dataclass
class Search:
    """The state of a search, which callbacks watch and `run` returns.

    Attributes
    ----------
    budget, evaluations, invalid : int
        Candidates allowed, candidates scored, and those among them whose cost was undefined.
    best : Trial or None
        The lowest-cost trial so far. None until a candidate has a finite cost.
    history : list of (int, float)
        The evaluation and the cost of each improvement.
    latest : Trial or None
    """

    budget: int
    evaluations: int = 0
    invalid: int = 0
    best: Trial | None = None
    history: list[tuple[int, float]] = field(default_factory=list)
    latest: Trial | None = None

    def record(self, trial: Trial) -> None:
        """Count a trial, and keep it if it is the best."""
        self.evaluations += 1
        self.latest = trial
        cost = trial.score.cost
        if math.isinf(cost):
            self.invalid += 1
        elif self.best is None or cost < self.best.score.cost:
            self.best = trial
            self.history.append((self.evaluations, cost))


Callback = Callable[[Search], bool | None]
"""Called after every evaluation. It returns True to stop the search."""


def run(
    method: Method,
    optimizer: Optimizer,
    fitness: Fitness,
    *,
    budget: int,
    seed: int | np.random.SeedSequence = 0,
    initial: Iterable[Dataset] = (),
    callbacks: Sequence[Callback] = (),
) -> Search:
    """Score exactly `budget` candidates, starting and invalid ones included, unless a callback stops it.

    Examples
    --------
    >>> import ndse
    >>> from ndse.methods.ndse import NDSE
    >>> from ndse.optimizers.local import LocalSearch
    >>> search = ndse.run(NDSE(ndse.Shape((20, 20), 3)), LocalSearch(), lambda data: data.X.std(), budget=50)
    >>> search.evaluations, search.best.score.cost <= search.history[0][1]
    (50, True)
    """
    if budget < 1:
        raise InputError(f"The budget must be at least 1 evaluation, not {budget}.")
    rng = np.random.default_rng(seed)
    optimizer.start(method, [method.encode(dataset, rng) for dataset in initial], rng)
    observe = getattr(method, "observe", None)
    search = Search(budget)
    while True:
        genomes = optimizer.ask()[: budget - search.evaluations]
        if len(genomes) == 0:
            raise RuntimeError(f"{type(optimizer).__name__}.ask() returned no genomes.")
        trials = []
        for trial in _evaluate(genomes, method, fitness):
            search.record(trial)
            trials.append(trial)
            if observe is not None:
                observe(trial)
            stops = [callback(search) for callback in callbacks]
            if any(stops) or search.evaluations == budget:
                return search
        optimizer.tell(trials)


def _evaluate(genomes: Sequence[Genome], method: Method, fitness: Fitness) -> Iterator[Trial]:
    """Lazy unless the fitness takes batches, so that a slow one can be stopped between candidates."""
    datasets = [method.decode(genome) for genome in genomes]
    if hasattr(fitness, "of_models") and hasattr(method, "model"):
        scores = fitness.of_models(datasets, map(method.model, genomes))
    else:
        scores = fitness.batch(datasets) if hasattr(fitness, "batch") else map(fitness, datasets)
    for genome, dataset, score in zip(genomes, datasets, scores, strict=True):
        yield Trial(genome, dataset, _comparable(score))


def _comparable(score: Score | float) -> Score:
    """NaN would survive selection, so every undefined cost becomes infinite."""
    if not isinstance(score, Score):
        score = Score(float(score))
    return score if math.isfinite(score.cost) else replace(score, cost=math.inf)
