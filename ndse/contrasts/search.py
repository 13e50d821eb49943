"""The search: one loop over designs, whose every evaluation serves all pairs."""

from collections.abc import Iterable, Sequence
from functools import partial

import numpy as np

from ndse.contrasts.archive import Archive
from ndse.contrasts.designs import Design, DesignSpace
from ndse.contrasts.referee import Referee, scores_of
from ndse.contrasts.tournament import Tournament
from ndse.core.dataset import Dataset
from ndse.core.loop import run
from ndse.core.protocols import Score, Trial
from ndse.learners.leads import lead_of
from ndse.store.digests import derived_seed


class Leads:
    """The fitness. Its cost is minus the largest lead of any pair, and its details have every learner's score.

    A stopped search is resumed by running it again, since the tournament then recalls each generation's scores.
    """

    def __init__(self, tournament: Tournament, seed: int) -> None:
        self._tournament, self._seed, self._generation = tournament, seed, 0
        self.latest: list[Trial] = []

    def __call__(self, dataset: Dataset) -> Score:
        raise NotImplementedError("A lead is measured on a model's fresh rows, and never on one table.")

    def of_models(self, datasets: Sequence[Dataset], designs: Iterable[Design]) -> list[Score]:
        self._generation += 1
        name = f"search.{self._generation}"
        draws = [(design, derived_seed(self._seed, name, place)) for place, design in enumerate(designs)]
        tasks = [
            partial(Referee.bout, design=design, seed=seed, rows=design.recipe.size.rows) for design, seed in draws
        ]
        bouts = self._tournament.play(name, [(design.record(), seed) for design, seed in draws], tasks)
        scores = [_score(*scores_of(bout)) for bout in bouts]
        self.latest = list(map(Trial, (design for design, _ in draws), datasets, scores))
        return scores


def _score(scores: np.ndarray, chance: float) -> Score:
    return Score(-float(lead_of(np.fmax.reduce(scores), np.fmin.reduce(scores), chance)), details=(scores, chance))


def search(space: DesignSpace, tournament: Tournament, budget: int, per_pair: int, seed: int) -> Archive:
    archive, fitness = Archive(len(tournament.holdout.estimators), budget, per_pair), Leads(tournament, seed)
    run(space, archive, fitness, budget=budget, seed=seed)
    # The loop ends without telling its last generation.
    archive.tell(fitness.latest)
    tournament.require_two_that_work()
    return archive
