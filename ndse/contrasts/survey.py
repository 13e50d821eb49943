"""The learners on ordinary streamed data, and the rules, ranks and instance space that follow from that."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import permutations

import numpy as np

from metafeatures.feature_set import specs_of
from ndse.analysis.instance_space import instance_space
from ndse.analysis.ranks import mean_ranks
from ndse.analysis.rules import Rule, as_ranges, covered, find_rules, share_interval
from ndse.contrasts.designs import Design
from ndse.contrasts.referee import Referee, scores_of
from ndse.contrasts.scope import Scope
from ndse.contrasts.tournament import Tournament
from ndse.core.dataset import Flags, Floats
from ndse.core.protocols import Extractor
from ndse.learners.leads import lead_of
from ndse.store.digests import derived_seed
from ndse.store.layout import Record
from ndse.streams.sampler import Sampler
from ndse.targets.features import measure

_BATCH = 50
_RULES_A_PAIR = 2
# A lead that is small beside the pair's usual one counts as part of a win while rules are sought.
_SOFTNESS = 0.3
_LEAST_REAL = 5


@dataclass(frozen=True, eq=False)
class Scored:
    """Datasets of one kind.

    Attributes
    ----------
    vectors : ndarray, (datasets, features)
    scores : ndarray, (datasets, learners)
    chance : ndarray, (datasets,)
    """

    vectors: Floats
    scores: Floats
    chance: Floats

    @classmethod
    def of(cls, bouts: Sequence[Record], features: int, learners: int) -> "Scored":
        """From bouts that also have their datasets' ``features``."""
        vectors, outcomes = np.array([bout["features"] for bout in bouts], np.float64), list(map(scores_of, bouts))
        return cls(
            np.where(np.isfinite(vectors), vectors, np.nan).reshape(-1, features),
            np.array([scores for scores, _ in outcomes]).reshape(-1, learners),
            np.array([chance for _, chance in outcomes]),
        )

    def leads(self, winner: int, loser: int) -> tuple[Floats, Floats]:
        """The vectors and leads of the datasets on which both work."""
        leads = lead_of(self.scores[:, winner], self.scores[:, loser], self.chance)
        return self.vectors[~np.isnan(leads)], leads[~np.isnan(leads)]

    @property
    def skills(self) -> Floats:
        """How far each score is above chance or, where that is unknown, above the lowest."""
        floor = np.where(np.isfinite(self.chance), self.chance, np.fmin.reduce(self.scores, axis=1))
        return np.asarray(np.maximum(self.scores - floor[:, None], 0))


def survey(sampler: Sampler, extract: Extractor, count: int, tournament: Tournament) -> list[Record]:
    """A bout on each of the stream's first datasets."""
    bouts: list[Record] = []
    for start in range(0, count, _BATCH):
        places = range(start, min(start + _BATCH, count))
        tasks = [partial(_ordinary_bout, sampler, extract, place) for place in places]
        bouts += tournament.play(f"survey.{start}", list(places), tasks)
    return bouts


def _ordinary_bout(sampler: Sampler, extract: Extractor, place: int, referee: Referee) -> Record:
    drawn = sampler.draw(place)
    bout = referee.bout(Design(drawn.recipe, is_numeric=False), derived_seed(sampler.seed, "survey", place), None)
    return {**bout, "features": measure(extract, drawn.dataset).tolist()}


@dataclass(frozen=True, eq=False)
class Findings:
    """Rules and the instance space are `fitted` to some ordinary datasets, and `tested` on as many others."""

    scope: Scope
    learners: list[str]
    fitted: Scored
    tested: Scored
    real: Scored

    def rules(self) -> Iterator[Record]:
        """Each pair's rules, in the order in which the fitted datasets rank them."""
        names, usable = self.scope.listed.names, self._usable_features()
        for winner, loser in permutations(range(len(self.learners)), 2):
            vectors, leads = self.fitted.leads(winner, loser)
            if not (leads > 0).any():
                continue
            # A tie is no win.
            wins = np.where(leads == 0, 0, 0.5 + 0.5 * np.tanh(leads / (_SOFTNESS * np.median(abs(leads[leads != 0])))))
            for rule in find_rules(np.where(usable, vectors, np.nan), wins, _RULES_A_PAIR):
                if shares := self._shares(rule, winner, loser):
                    pair = {"winner": self.learners[winner], "loser": self.learners[loser]}
                    yield {**pair, "where": self._within_asked(as_ranges(rule, names)), **shares}

    def usual_shares(self) -> list[list[float]]:
        """The share of the tested datasets on which each learner beats each other one."""
        places = range(len(self.learners))
        return [[_share(self.tested.leads(winner, loser)[1] > 0) for loser in places] for winner in places]

    def ranks(self) -> Record:
        """Over all ordinary datasets. A failure ranks last."""
        scores = np.vstack([self.fitted.scores, self.tested.scores])
        return {
            "learners": self.learners,
            "over": "ordinary datasets",
            **mean_ranks(np.where(np.isnan(scores), -np.inf, scores))._asdict(),
        }

    def space(self, found: Scored) -> Record | None:
        parts = {"fitted": self.fitted, "tested": self.tested, "real": self.real, "found": found}
        roles = np.repeat(list(parts), [len(part.scores) for part in parts.values()])
        vectors, skills = (
            np.vstack([getattr(part, name) for part in parts.values()]) for name in ("vectors", "skills")
        )
        vectors = np.where(self._usable_features(), vectors, np.nan)
        space = instance_space(
            vectors, self.scope.listed.names, skills, self.learners, roles == "fitted", roles == "tested"
        )
        kinds = np.where(np.isin(roles, ("fitted", "tested")), "synthetic", roles).tolist()
        return space and {**space, "places": np.round(space["places"], 3), "kinds": kinds}

    def _within_asked(self, ranges: dict[str, list[float | None]]) -> Record:
        """A rule is known to hold only within the user's own ranges, so its `where` has those too."""
        where = {name: [end if math.isfinite(end) else None for end in ends] for name, ends in self.scope.asked.items()}
        for name, ends in ranges.items():
            asked = where.get(name, ends)
            where[name] = [
                tightest((end for end in pair if end is not None), default=None)
                for tightest, *pair in zip((max, min), ends, asked, strict=True)
            ]
        return where

    def _usable_features(self) -> Flags:
        """Not what the user has fixed, nor what grows with the rows, of which real datasets have other numbers."""
        fixed = [name for name, (low, high) in self.scope.asked.items() if low == high]
        return np.array([not (one.grows_with_rows or one.name in fixed) for one in specs_of(self.scope.listed)])

    def _shares(self, rule: Rule, winner: int, loser: int) -> Record | None:
        (vectors, leads), (real_vectors, real_leads) = (part.leads(winner, loser) for part in (self.tested, self.real))
        wins, real_wins = leads[covered(rule, vectors)] > 0, real_leads[covered(rule, real_vectors)] > 0
        if not len(wins):
            return None
        low, high = share_interval(int(wins.sum()), len(wins))
        return {
            "share": _share(wins),
            "share_low": low,
            "share_high": high,
            "usual_share": _share(leads > 0),
            "confirmed": _share(wins) > 0.5 and low > _share(leads > 0),
            "datasets": len(wins),
            "real_share": _share(real_wins) if len(real_wins) >= _LEAST_REAL else math.nan,
            "real_usual_share": _share(real_leads > 0) if len(real_wins) >= _LEAST_REAL else math.nan,
            "real_datasets": len(real_wins),
        }


def _share(wins: Flags) -> float:
    return float(wins.mean()) if len(wins) else math.nan
