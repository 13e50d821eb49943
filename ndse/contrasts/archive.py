"""The search's optimizer: a quality-diversity archive with a few elites, unlike each other, for each ordered pair."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice, permutations
from operator import itemgetter
from typing import Any

import numpy as np

from ndse.contrasts.designs import Design, DesignSpace
from ndse.core.dataset import Floats
from ndse.core.protocols import Trial
from ndse.learners.leads import lead_of
from ndse.models.prior_label import term_shares

Pair = tuple[int, int]

# Fixed, so that the number of workers changes nothing.
GENERATION = 20
_EXPLORING_SHARE, _CLOSING_SHARE, _RECHECKS = 0.15, 0.15, 4
_PARENTS, _RIVALS, _TREES = 3, 24, 24
_MOST_AT_ONCE = 3
_CROSSOVER_RATE = 0.25
# The best of many single draws was lucky. Until draws show otherwise, a lead varies by this share of itself.
_USUAL_VARIATION = 0.3
# The standard errors that are taken off a lead, to choose what to draw again, to breed from, and to keep.
_HOPEFUL, _WARY, _SURE = 0.0, 0.5, 2.0
# Two independent designs lie about 9 apart, and a child about 3 from its parent.
_FAR_APART = 7.0


@dataclass(eq=False)
class ScoredDesign:
    """A design, with the learners' scores and the score of chance on each of its draws."""

    design: Design
    draws: list[tuple[Floats, float]] = field(default_factory=list)

    @property
    def scores(self) -> Floats:
        """Each learner's mean, counted at chance or above. NaN if it ever failed."""
        return np.asarray(np.mean([np.maximum(scores, chance) for scores, chance in self.draws], axis=0))

    def leads(self) -> tuple[Floats, Floats]:
        """The mean leads, (winners, losers), and their standard errors."""
        leads = np.array([lead_of(scores[:, None], scores, chance) for scores, chance in self.draws])
        means = leads.mean(axis=0)
        return means, np.sqrt((_USUAL_VARIATION * means) ** 2 + np.square(leads - means).sum(axis=0)) / len(leads)

    @cached_property
    def label_kind(self) -> int:
        """The term that makes most of the label."""
        size, traits, _ = self.design.recipe
        return int(np.argmax(term_shares(traits, size.classes)))

    def is_unlike(self, other: "ScoredDesign") -> bool:
        distance = float(np.linalg.norm(self.design.point - other.design.point))
        return distance >= (_FAR_APART if self.label_kind == other.label_kind else _FAR_APART / 2)


class Archive:
    """Explores, then breeds for the pairs with the smallest leads, and last draws again from the leaders.

    Of each parent's many children, only the one of which a forest expects the most is evaluated.
    """

    def __init__(self, learners: int, budget: int, per_pair: int) -> None:
        self.pairs: list[Pair] = [(winner, loser) for winner, loser in permutations(range(learners), 2)]
        self.entries: list[ScoredDesign] = []
        self._by_design: dict[Design, ScoredDesign] = {}
        self._budget, self._per_pair, self._told = budget, per_pair, 0
        self._leads = self._errors = np.zeros((0, learners, learners))

    def start(self, method: Any, initial: Sequence[Design], rng: np.random.Generator) -> None:
        self._space: DesignSpace = method
        self._rng = rng

    def ask(self) -> list[Design]:
        pairs, left = [pair for pair in self.pairs if next(self._ranked(pair), None)], self._budget - self._told
        if self._told < max(_EXPLORING_SHARE * self._budget, len(self.pairs) * self._per_pair) or not pairs:
            return [self._space.sample(self._rng) for _ in range(min(GENERATION, left))]
        if left < max(_CLOSING_SHARE * self._budget, GENERATION) + GENERATION / 2:
            return self._least_checked(pairs)[:GENERATION]
        leaders = self._least_checked(pairs)[:_RECHECKS]
        forest, needs = self._forest(), self._needs(pairs)
        chosen = self._rng.choice(len(pairs), GENERATION - len(leaders), p=needs)
        return [*leaders, *(self._child(pairs[at], forest) for at in chosen)]

    def tell(self, trials: Sequence[Trial]) -> None:
        for trial in trials:
            if trial.genome not in self._by_design:
                self.entries.append(self._by_design.setdefault(trial.genome, ScoredDesign(trial.genome)))
            self._by_design[trial.genome].draws.append(trial.score.details)
        self._told += len(trials)
        self._leads, self._errors = map(np.array, zip(*(entry.leads() for entry in self.entries), strict=True))

    def winners(self) -> dict[Pair, list[ScoredDesign]]:
        """Each pair's best designs, if possible its own. The pairs with the smallest leads choose first."""
        found: dict[Pair, list[ScoredDesign]] = {pair: [] for pair in self.pairs}
        taken: set[ScoredDesign] = set()
        for pair in sorted(self.pairs, key=self._best) * self._per_pair:
            ranked = [entry for entry in self._ranked(pair, _SURE) if entry not in found[pair]]
            free = [entry for entry in ranked if entry not in taken] or ranked
            unlike = (entry for entry in free if all(map(entry.is_unlike, found[pair])))
            if entry := next(unlike, None) or next(iter(free), None):
                found[pair].append(entry)
                taken.add(entry)
        return found

    def _standings(self, pair: Pair, caution: float = _WARY) -> Floats:
        return np.asarray(self._leads[:, *pair] - caution * self._errors[:, *pair])

    def _ranked(self, pair: Pair, caution: float = _WARY) -> Iterator[ScoredDesign]:
        """The designs on which both learners work, best first."""
        standings = self._standings(pair, caution)
        return (self.entries[at] for at in np.argsort(-standings, kind="stable") if not np.isnan(standings[at]))

    def _best(self, pair: Pair) -> float:
        return float(np.nan_to_num(self._standings(pair)).max(initial=0))

    def _elites(self, pair: Pair, count: int, caution: float = _WARY) -> list[ScoredDesign]:
        """The best design, then the best that is unlike it, and so on."""
        elites: list[ScoredDesign] = []
        for entry in self._ranked(pair, caution):
            if len(elites) == count:
                break
            if all(map(entry.is_unlike, elites)):
                elites.append(entry)
        return elites

    def _least_checked(self, pairs: Sequence[Pair]) -> list[Design]:
        """A queue for more draws. Leaders with few come first, and among those the ones with small leads.

        Each place behind a leader waits one draw longer, and a design queues again for each further draw.
        """
        waits: dict[ScoredDesign, int] = {}
        for pair in sorted(pairs, key=self._best):
            elites = [(0, entry) for entry in self._elites(pair, self._per_pair, _HOPEFUL)]
            for place, entry in (*elites, *enumerate(islice(self._ranked(pair, _HOPEFUL), GENERATION))):
                waits[entry] = min(len(entry.draws) + place, waits.get(entry, self._budget))
        turns = [(wait + further, entry.design) for further in range(_MOST_AT_ONCE) for entry, wait in waits.items()]
        return [design for _, design in sorted(turns, key=itemgetter(0))]

    def _needs(self, pairs: Sequence[Pair]) -> Floats:
        """Each pair's share of the children."""
        best = np.array([self._best(pair) for pair in pairs])
        needs = np.exp(-2.5 * best / (best.max() or 1))
        return np.asarray(needs / needs.sum())

    def _forest(self) -> Any:
        """From a design's point to how far each learner is from the mean of all. A failure counts as the mean."""
        from sklearn.ensemble import ExtraTreesRegressor

        scores = np.ma.masked_invalid([entry.scores for entry in self.entries])
        relative = (scores - scores.mean(axis=1, keepdims=True)).filled(0)
        seed = int(self._rng.integers(2**32))
        forest = ExtraTreesRegressor(_TREES, min_samples_leaf=2, max_features=0.5, random_state=seed)
        return forest.fit([entry.design.point for entry in self.entries], relative)

    def _child(self, pair: Pair, forest: Any) -> Design:
        rng, space = self._rng, self._space
        elites = self._elites(pair, self._per_pair + _PARENTS - 1)
        odds = 0.35 ** np.maximum(np.arange(len(elites)) + 1 - self._per_pair, 0)
        parent = elites[rng.choice(len(elites), p=odds / odds.sum())].design
        mates = [entry.design for entry in islice(self._ranked(pair), 10)]
        children = [
            space.mutate(parent, None, rng)
            if rng.random() > _CROSSOVER_RATE
            else space.crossover(parent, mates[rng.integers(len(mates))], rng)[0]
            for _ in range(_RIVALS)
        ]
        points = np.array([child.point for child in children], np.float32)
        by_tree = np.array([tree.predict(points, check_input=False) for tree in forest.estimators_])
        leads = by_tree[..., pair[0]] - by_tree[..., pair[1]]
        # Where the trees disagree, there is more to find.
        hopes = leads.mean(axis=0) + leads.std(axis=0)
        new = (children[at] for at in np.argsort(-hopes, kind="stable") if children[at] not in self._by_design)
        return next(filter(None, (space.admitted(child, rng) for child in islice(new, 4))), None) or space.sample(rng)
