"""A contrast from its search to its last commit."""

import json
import logging
from collections import Counter
from dataclasses import replace
from functools import partial

from ndse.contrasts.designs import Design, DesignSpace
from ndse.contrasts.failures import failure_files
from ndse.contrasts.proofs import STEPS_A_LEAD, prove
from ndse.contrasts.real import RealBouts
from ndse.contrasts.results import table_files
from ndse.contrasts.scope import Scope
from ndse.contrasts.search import search
from ndse.contrasts.survey import Findings, Scored, survey
from ndse.contrasts.tournament import Tournament
from ndse.core.words import counted
from ndse.generation.output import json_bytes
from ndse.learners.estimators import description_of
from ndse.learners.tasks import LEARNING
from ndse.store.digests import derived_seed
from ndse.store.layout import Record
from ndse.streams.like import collection_records
from ndse.streams.sampler import Sampler

_log = logging.getLogger(__name__)

_LEAST_SURVEYED = 40


def steps_of(budget: int, leads: int, real_data: RealBouts) -> int:
    """How far the progress counts."""
    return budget + STEPS_A_LEAD * leads + max(budget, _LEAST_SURVEYED) + len(real_data.tables)


def run_stages(tournament: Tournament, scope: Scope, sampler: Sampler, real_data: RealBouts, settings: Record) -> None:
    """Search, prove, survey, and write the folder."""
    seed, budget, estimators = settings["seed"], settings["budget"], tournament.holdout.estimators
    space = DesignSpace(replace(sampler, seed=derived_seed(seed, "search")), scope.is_numeric, bool(scope.like))
    archive = search(space, tournament, budget, settings["per_pair"], seed)
    entries = prove(archive, tournament, seed, scope.listed, settings["file_format"])
    ordinary = survey(sampler, scope.listed, max(budget, _LEAST_SURVEYED), tournament)
    real = real_data.bouts(scope, tournament)
    found = [{**entry["searched"], "features": list(entry["achieved"].values())} for entry in entries]
    scored = partial(Scored.of, features=len(scope.listed.names), learners=len(estimators))
    evidence = Findings(scope, list(estimators), scored(ordinary[::2]), scored(ordinary[1::2]), scored(real))
    facts = {
        "learners": {name: description_of(one) for name, one in estimators.items()},
        "metric": settings["scoring"][0] if settings["scoring"] else LEARNING[scope.task].metric,
        "sizes": scope.sizes,
        "collection": collection_records(sampler.mixture, scope.listed, scope.task) if scope.like else [],
        "surveyed": {"fitted": len(ordinary[::2]), "tested": len(ordinary[1::2]), "real": len(real)},
        "has_corpus_scores": bool(real_data.known),
        "usual_shares": evidence.usual_shares(),
        "rules": list(evidence.rules()),
        "ranks": evidence.ranks(),
        "space": evidence.space(scored(found)),
        "given_up": tournament.given_up,
    }
    _write(tournament, entries, facts, settings)


def _write(tournament: Tournament, entries: list[Record], facts: Record, settings: Record) -> None:
    from ndse.report.contrast import figures_of, render_contrast
    from ndse.report.figures import as_file

    attempts = [*tournament.failures, *(one for entry in entries for one in entry["failed_attempts"])]
    for name, count in Counter(attempt["learner"] for attempt in attempts).items():
        _log.warning("%s failed %s. The report says why, and on which data.", name, counted(count, "time"))
    failures, files = failure_files(attempts, settings["file_format"])
    facts = json.loads(json_bytes({**facts, "learner_failures": failures}))
    figures = figures_of(manifest := {**facts, "datasets": entries})
    files |= table_files(manifest) | {f"figures/{name}.svg": as_file(one) for name, one in figures.items()}
    if entries:
        # So that `sample` takes the folder, as it takes a twin's.
        files["model.json"] = Design.of(entries[0]["design"]).model().to_bytes()
    tournament.finish()
    tournament.folder.finish(entries, [], partial(render_contrast, figures=figures), files=files, **facts)
