"""From the search's winners to the folder's datasets, each with its proof and explanation."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from ndse.contrasts.archive import Archive, ScoredDesign
from ndse.contrasts.designs import Design
from ndse.contrasts.duel import Duel
from ndse.contrasts.referee import Referee
from ndse.contrasts.tournament import Tournament
from ndse.contrasts.views import view_of
from ndse.core.protocols import Extractor
from ndse.store.digests import derived_seed
from ndse.store.layout import Record
from ndse.store.made import Made, measured_facts
from ndse.store.members import unique_names

STEPS_A_LEAD = 20
"""A lead's proof and explanation take about as long as so many evaluations."""


@dataclass(frozen=True)
class Claim:
    """That one learner leads another on a design. `searched` has the search's mean scores there."""

    winner: str
    loser: str
    design: Design
    searched: Record

    def settle(self, seed: int, extract: Extractor, format: str, referee: Referee) -> Made:
        duel = Duel(referee, self.winner, self.loser, self.design, seed)
        table, model, proof = self.design.table(), self.design.model(), duel.proof()
        assert table is not None
        record = {
            "like": self.design.like,
            "source": {"kind": "contrast", "name": f"{self.winner} over {self.loser}"},
            **measured_facts(table, extract),
            "design": self.design.record(),
            "searched": self.searched,
            "lead": {"winner": self.winner, "loser": self.loser, **proof},
        }
        if proof["confirmed"]:
            record |= {**duel.causes(proof["lead"]), "curves": duel.curves(proof), "view": view_of(model)}
        return Made.of(table, {**record, "failed_attempts": duel.failures}, format, model=model.to_bytes())


def prove(archive: Archive, tournament: Tournament, seed: int, extract: Extractor, format: str) -> list[Record]:
    """The folder's entries, by pair and then best first."""
    learners, folder = list(tournament.holdout.estimators), tournament.folder
    found = [
        Claim(learners[winner], learners[loser], entry.design, _searched(entry, learners))
        for (winner, loser), entries in archive.winners().items()
        for entry in entries
    ]
    claims = dict(zip(unique_names(f"{one.winner}-over-{one.loser}" for one in found), found, strict=True))
    recalled = {name: folder.recall(name) for name in claims}
    entries = {name: one for name, one in recalled.items() if one and one["design"] == claims[name].design.record()}
    tournament.advance(STEPS_A_LEAD * len(entries))
    tasks = {
        name: partial(claim.settle, derived_seed(seed, "lead", name), extract, format)
        for name, claim in claims.items()
        if name not in entries
    }
    for name, made in tournament.run(tasks):
        entries[name] = folder.store(name, made)
        tournament.advance(STEPS_A_LEAD)

    def place(name: str) -> tuple[int, int, bool, float]:
        lead = entries[name]["lead"]
        return (
            learners.index(lead["winner"]),
            learners.index(lead["loser"]),
            not lead["confirmed"],
            -(lead["lead"] or 0),
        )

    return [entries[name] for name in sorted(claims, key=place)]


def _searched(entry: ScoredDesign, learners: list[str]) -> Record:
    chance = np.mean([chance for _, chance in entry.draws])
    return {"scores": dict(zip(learners, entry.scores, strict=True)), "chance": chance, "draws": len(entry.draws)}
