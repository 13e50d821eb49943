"""`selector`: training an algorithm selector on streamed datasets, in a folder that can be resumed and extended."""

import csv
import io
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Any

import numpy as np

from ndse.core.checks import require_whole
from ndse.core.dataset import Dataset, Task, require_task
from ndse.core.errors import InputError
from ndse.execution.executor import Progress, Workers, start_workers
from ndse.learners.fingerprints import fingerprint
from ndse.learners.holdout import TIMEOUT, Holdout, Split
from ndse.learners.portfolio import named_learners
from ndse.learners.sandbox import stop_child
from ndse.learners.tasks import LEARNING
from ndse.report.folders import render_folder
from ndse.selection import assessment, storage
from ndse.selection.cases import Case, bundled_tables, real_cases, real_tables, streamed_cases
from ndse.selection.learners import candidates_of, task_of_learners
from ndse.selection.measuring import feature_names
from ndse.selection.prior import varied
from ndse.selection.scoring import ScoredCase, score_cases, usable
from ndse.selection.selector import Selector
from ndse.store.lineage import Lineage
from ndse.store.listed import ListedFolder
from ndse.streams.like import Fitter, members_like
from ndse.streams.mixture import FEATURES, Mixture, bundled_mixture
from ndse.streams.region import Region, parse_where
from ndse.streams.sampler import Sampler
from ndse.streams.stream import Where
from ndse.targets.features import extractor

TRAINING = "training.csv"
_LEAST_COUNT, _MOST_COUNT = 10, 20_000


def selector(
    *,
    classifiers: Any = None,
    regressors: Any = None,
    count: int = 1000,
    where: Where | None = None,
    like: Any = None,
    real: Any = None,
    scoring: Any = None,
    task: Task | None = None,
    label: str | None = None,
    drop: Sequence[str] = (),
    seed: int = 0,
    timeout: float | None = TIMEOUT,
    jobs: int = 1,
    scheduler: str | None = None,
    out: str | PathLike[str],
    force: bool = False,
    progress: Progress | None = None,
) -> Selector:
    """Train a selector for some learners on streamed datasets, and test it on real tables.

    Parameters
    ----------
    classifiers, regressors : str, list or dict, optional
        Two or more learners, as `study` takes them. By default a study's six.
    count : int
        How many streamed datasets. Each learner is fitted once to each, and scored on fresh rows.
    where, like
        As for `stream`.
    real : optional
        Tables to train on as well, in any form that `suite` takes. The report tests on each with a selector that has
        not seen it. Without them it tests on the bundled datasets, which are not trained on.
    scoring : str or callable, optional
        Any scorer of scikit-learn's, or your own. By default AUROC, or R2.
    task : {"classification", "regression"}, optional
        By default regression if `regressors` are given.
    label, drop
        How the files of `real` and `like` are read, as for `load`.
    seed : int
    timeout : float or None
        The seconds that a learner has for one fit. With None there is no limit, and no child process.
    jobs, scheduler, force, progress
        As for `suite`.
    out : path
        The folder. A run there is resumed, and more learners, real tables or `count` cost only what is new.

    Returns
    -------
    Selector
        For `recommend` and `RecommendedClassifier`. It holds the learners, which `load_selector` cannot.

    Examples
    --------
    >>> import ndse, tempfile
    >>> ndse.selector(classifiers="nb,tree", count=20, real="iris", timeout=None, out=tempfile.mkdtemp())
    Selector(nb, tree, by roc_auc)
    """
    require_whole("count", count, minimum=_LEAST_COUNT)
    require_whole("seed", seed, minimum=0)
    if count > _MOST_COUNT:
        raise InputError(f"A selector trains on at most {_MOST_COUNT:,} datasets, not {count:,}. Lower `count=`.")
    task = task_of_learners(classifiers, regressors, None if task is None else require_task(task))
    choices = named_learners(regressors if classifiers is None else classifiers, task)
    if len(choices) < 2:
        raise InputError(f"A selector needs two learners to choose between. Give more in `{LEARNING[task].kind}s=`.")
    plan = TrainingPlan(choices, Holdout(choices, task, scoring, timeout=timeout), scoring, int(count), int(seed))
    ranges, drop = parse_where(where), [drop] if isinstance(drop, str) else list(drop or ())
    extract = extractor(FEATURES[task], task=task)
    region = Region.of(ranges, extract, task)
    tables = bundled_tables(task) if real is None else real_tables(real, task, label, drop)
    if not (tested := list(real_cases(tables.items(), seed))):
        raise InputError("No table of `real=` is large enough to use. Give some of 45 rows or more.")
    members = [] if like is None else members_like(like, task)
    with start_workers(jobs, scheduler) as workers:
        if members:
            mixture = Fitter(extract, task, label, drop).mixture(members, workers)
        else:
            mixture = varied(bundled_mixture(task))
        sampler = Sampler.of(mixture, region, plan.seed)
        with ListedFolder.open(out, "selector", plan.settings(mixture, ranges), Lineage(), force=force) as folder:
            return train(plan, sampler, tested, folder, workers, progress, trains_on_real=real is not None)


@dataclass(frozen=True, eq=False)
class TrainingPlan:
    """The learners by name, how they are scored, and on how many streamed datasets."""

    choices: Mapping[str, Any]
    holdout: Holdout
    scoring: Any
    count: int
    seed: int

    @property
    def scorer(self) -> Any:
        return LEARNING[self.holdout.task].scoring if self.scoring is None else self.scoring

    @property
    def score_name(self) -> str:
        return self.scorer if isinstance(self.scorer, str) else getattr(self.scorer, "__name__", "own scorer")

    def settings(self, mixture: Mixture, ranges: Mapping[str, Any]) -> dict[str, Any]:
        """What a later run must repeat, for the scores that are kept to hold."""
        return {
            "task": self.holdout.task,
            "scoring": self.scorer if isinstance(self.scorer, str) else fingerprint(self.scorer),
            "where": ranges,
            "prior": mixture.name,
            "seed": self.seed,
        }


def train(
    plan: TrainingPlan,
    sampler: Sampler,
    real: Sequence[Case],
    folder: ListedFolder,
    workers: Workers,
    progress: Progress | None,
    *,
    trains_on_real: bool,
) -> Selector:
    """Score what is missing, fit the meta-model, test it on the `real` cases, and finish the folder."""
    task, cases = plan.holdout.task, [*streamed_cases(sampler, plan.count), *real]
    fingerprints = {name: fingerprint(estimator) for name, estimator in plan.holdout.estimators.items()}
    try:
        notes = score_cases(cases, plan.holdout, fingerprints, folder, workers, progress or (lambda *_: None))
    finally:
        stop_child()
    scored = usable(cases, notes, fingerprints)
    streamed, tested = ([one for one in scored if (one.case.table is None) == kind] for kind in (True, False))
    if len(streamed) < _LEAST_COUNT:
        raise InputError(f"Only {len(streamed)} datasets could be scored. Check `scoring=`, or raise `count=`.")
    training = scored if trains_on_real else streamed
    model, candidates = assessment.trained_on(training, task), candidates_of(plan.choices, task)
    made = Selector(task, plan.score_name, _label_power(plan.holdout), candidates, model, plan.choices, plan.scorer)
    if trains_on_real:
        forecasts = assessment.held_out_forecasts(streamed, tested, task)
    else:
        forecasts = [model.forecast(one.features) for one in tested]
    earlier = {note["name"]: note for note in (folder.earlier or {}).get("notes", ())}
    folder.finish(
        [],
        [],
        render_folder,
        files={storage.FILE: storage.selector_bytes(made), TRAINING: _training_table(training, made)},
        score=LEARNING[task].metric if plan.holdout.has_own_score else plan.score_name,
        trained_on={"streamed": len(streamed), "real": len(training) - len(streamed)},
        learners=assessment.standings(streamed, tested, forecasts, candidates),
        assessment=assessment.assess(tested, forecasts, made.learners) if tested else None,
        notes=list((earlier | notes).values()),
    )
    return made


def _label_power(holdout: Holdout) -> float:
    """How a score grows with the label's unit, as doubling that shows. Learners are scored on a standardised label."""
    if holdout.task != "regression":
        return 0.0
    tables = (Dataset(np.arange(8.0)[:, None], unit * np.arange(1.0, 9) ** 2, task="regression") for unit in (1, 2))
    single, double = (holdout.chance(Split(table.take(np.arange(4)), table)) for table in tables)
    return round(math.log2(double / single), 2) if single and 0 < double / single < math.inf else 0.0


def _training_table(training: Sequence[ScoredCase], made: Selector) -> bytes:
    """With the columns of a suite's ``metadata.csv``."""
    table = csv.writer(text := io.StringIO(), lineterminator="\n")
    features, learners = feature_names(made.task), made.learners
    table.writerow(
        ["instances", "source", *(f"feature_{one}" for one in features), *(f"algo_{one}" for one in learners)]
    )
    for one in training:
        scores = ("" if name in one.failures else score for name, score in zip(learners, one.scores, strict=True))
        table.writerow([one.case.key, one.case.table or "stream", *one.features, *scores])
    return text.getvalue().encode()
