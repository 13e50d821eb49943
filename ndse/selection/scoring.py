"""Measuring cases and scoring learners on them. Each score is kept under its learner's fingerprint."""

import logging
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from ndse.core.dataset import Floats
from ndse.core.errors import InputError
from ndse.execution.executor import Call, Failed, Progress, Workers, outcomes
from ndse.learners.folds import FOLDS
from ndse.learners.holdout import Holdout
from ndse.selection.cases import Case
from ndse.selection.measuring import effective_rows, measure
from ndse.selection.trials import attempts_on, fold_splits
from ndse.store.layout import Record
from ndse.store.listed import ListedFolder

_log = logging.getLogger(__name__)

_MOST_FIRST_FAILURES = 25


@dataclass(frozen=True, eq=False)
class ScoredCase:
    """A case's features and each learner's score. A real case also has its cross-validation, (learners, folds).

    A learner that failed has the worst score of the others, or that of chance if it is lower.
    """

    case: Case
    rows: int
    size: float
    features: Floats
    scores: Floats
    folds: Floats | None
    failures: dict[str, str]


def score_cases(
    cases: Sequence[Case],
    holdout: Holdout,
    fingerprints: Mapping[str, str],
    folder: ListedFolder,
    workers: Workers,
    progress: Progress,
) -> dict[str, Record]:
    """Each case's note, by key, with what no earlier run has found. A failure is tried again in the next run."""
    notes = {case.key: folder.recall(case.key) or {} for case in cases}
    missing = {
        key: [name for name, mark in fingerprints.items() if mark not in note.get("scores", {})]
        for key, note in notes.items()
    }
    calls = [
        Call(
            case.key, partial(_completed, case, notes[case.key], holdout, {name: fingerprints[name] for name in names})
        )
        for case in cases
        if (names := missing[case.key]) or "features" not in notes[case.key]
    ]
    unproven = {
        name for name, mark in fingerprints.items() if not any(mark in one.get("scores", {}) for one in notes.values())
    }
    progress(done := len(notes) - len(calls), len(notes))
    for finished, (key, outcome) in enumerate(outcomes(workers, calls), 1):
        if isinstance(outcome, Failed):
            raise outcome.error
        notes[key] = folder.note(key, **outcome)
        unproven &= outcome["failures"].keys()
        if unproven and finished == min(_MOST_FIRST_FAILURES, len(calls)):
            raise _failing(min(unproven), f"the first {finished} datasets", outcome["failures"][min(unproven)])
        progress(done := done + 1, len(notes))
    return notes


def _completed(case: Case, note: Record, holdout: Holdout, missing: Mapping[str, str]) -> Record:
    """A score is the one on unseen rows and then, for a real case, that on each fold of the training rows."""
    split = case.split()
    splits = [split, *(fold_splits(split.train, FOLDS) if case.table else ())]
    scores, failures = dict(note.get("scores", {})), {}
    for name, mark in missing.items():
        attempts = attempts_on(splits, holdout, name)
        if attempts[-1].failure:
            failures[name] = attempts[-1].failure
        else:
            scores[mark] = [float(f"{attempt.score:.6g}") for attempt in attempts]
    chance = holdout.chance(split)
    return {
        "rows": len(split.train.y),
        "size": round(effective_rows(split.train), 1),
        "chance": chance if np.isfinite(chance) else None,
        "features": note.get("features") or measure(split.train).tolist(),
        "scores": scores,
        "failures": failures,
    }


def usable(cases: Sequence[Case], notes: Mapping[str, Record], fingerprints: Mapping[str, str]) -> list[ScoredCase]:
    """The cases on which some learner has a score. One that fails on most of those is refused."""
    scored = list(_scored(cases, notes, fingerprints))
    if left_out := len(cases) - len(scored):
        _log.warning("No learner could be scored on %d of %d datasets, which are left out.", left_out, len(cases))
    for name, count in Counter(name for one in scored for name in one.failures).items():
        reason = next(one.failures[name] for one in scored if name in one.failures)
        if 2 * count > len(scored):
            raise _failing(name, f"{count} of {len(scored)} datasets", reason)
        _log.warning(
            "%s failed on %d of %d datasets, and counts as the worst there. %s", name, count, len(scored), reason
        )
    return scored


def _scored(
    cases: Sequence[Case], notes: Mapping[str, Record], fingerprints: Mapping[str, str]
) -> Iterator[ScoredCase]:
    for case in cases:
        note = notes[case.key]
        found = {name: note["scores"][mark] for name, mark in fingerprints.items() if mark in note["scores"]}
        if found:
            worst = np.min(list(found.values()), axis=0).clip(max=np.inf if note["chance"] is None else note["chance"])
            scores = np.array([found.get(name, worst) for name in fingerprints])
            failures = {name: note["failures"][name] for name in fingerprints if name not in found}
            folds = scores[:, 1:] if case.table else None
            yield ScoredCase(
                case, note["rows"], note["size"], np.array(note["features"]), scores[:, 0], folds, failures
            )


def _failing(name: str, where: str, reason: str) -> InputError:
    return InputError(
        f"{name} failed on {where}: {reason.rstrip('.')}. Learners get standardised columns, with negative values. "
        "Mend it or leave it out, check `scoring=`, or keep to the tables that it takes with `where=`."
    )
