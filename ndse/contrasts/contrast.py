"""`contrast`: the data on which each learner beats each other one, with proof and explanation."""

import tempfile
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from os import PathLike
from typing import Any

from ndse.contrasts.real import RealBouts
from ndse.contrasts.results import Contrast
from ndse.contrasts.scope import Scope
from ndse.contrasts.stages import run_stages, steps_of
from ndse.contrasts.tournament import Tournament
from ndse.core.checks import require_whole
from ndse.core.dataset import Task, require_task
from ndse.core.errors import InputError
from ndse.execution.executor import Progress, start_workers
from ndse.io.writers import require_format
from ndse.learners.estimators import make_estimator
from ndse.learners.fingerprints import fingerprint
from ndse.learners.holdout import TIMEOUT, Holdout
from ndse.learners.portfolio import named_choices, with_fit_names
from ndse.learners.sandbox import stop_child
from ndse.learners.tasks import LEARNING
from ndse.store.digests import digest
from ndse.store.layout import Record
from ndse.store.lineage import Lineage
from ndse.store.listed import ListedFolder
from ndse.store.reading import load_suite
from ndse.streams.like import Fitter
from ndse.streams.mixture import FEATURES, bundled_mixture
from ndse.streams.sampler import Sampler
from ndse.targets.features import Features, written

_MOST_LEARNERS = 20


def contrast(
    learners: str | Iterable[Any] | Mapping[str, Any],
    *,
    rows: int = 300,
    per_pair: int = 1,
    budget: int = 800,
    where: Mapping[str, Any] | None = None,
    like: Any = None,
    scoring: Any = None,
    task: Task | None = None,
    features: Features | None = None,
    real: Any = None,
    label: str | None = None,
    drop: Sequence[str] = (),
    timeout: float = TIMEOUT,
    seed: int = 0,
    jobs: int = 1,
    scheduler: str | None = None,
    out: str | PathLike[str] | None = None,
    format: str = "csv",
    force: bool = False,
    progress: Progress | None = None,
) -> Contrast:
    """Find data on which each learner beats each other one, prove it on fresh rows, and explain it.

    Parameters
    ----------
    learners : str, list or dict
        Two to twenty, as `study` takes them.
    rows : int
        How many rows they train on. They are scored on 1,000 fresh ones.
    per_pair : int
        Datasets for each ordered pair, which differ from each other.
    budget : int
        The search's evaluations, each of which fits every learner once. As many ordinary datasets give the rules.
    where, like : optional
        The kind of data, as for `stream`. By default it has two classes and up to 100 numeric columns.
    scoring : str or callable, optional
        As scikit-learn takes it. By default AUROC, or R2 for regression.
    task : {"classification", "regression"}, optional
        By default regression if a learner can only be a regressor.
    features : str or list, optional
        What rules and the instance space are made of. By default ``behaviour``, or ``regression``.
    real : optional
        Real datasets to set beside the synthetic ones, in any form that `suite` takes. By default those of `like`,
        or ndse's own.
    label, drop
        How the files of `like` and `real` are read, as for `load`.
    timeout : float
        The seconds after which one fit counts as hanging.
    out : path, optional
        The folder to write, in which an unfinished run is resumed. By default a new temporary one.
    seed, jobs, scheduler, format, force, progress
        As for `suite`.

    Returns
    -------
    Contrast
        A `Suite` that also has the tables ``leads``, ``rules`` and ``failures``.

    Examples
    --------
    >>> import ndse
    >>> found = ndse.contrast(["nb", "tree"], rows=100, budget=40)
    >>> found.leads[["winner", "loser", "dataset", "confirmed"]]
      winner loser       dataset  confirmed
    0     nb  tree  nb-over-tree       True
    1   tree    nb  tree-over-nb       True
    """
    for name, value, least in (("per_pair", per_pair, 1), ("budget", budget, 1), ("seed", seed, 0)):
        require_whole(name, value, minimum=least)
    require_format(format)
    choices, task = _named(learners, task)
    holdout, scope = Holdout(choices, task, scoring, timeout=timeout or 0), Scope.of(task, rows, where, like, features)
    leads = len(choices) * (len(choices) - 1) * per_pair
    if budget < leads:
        raise InputError(f"{leads:,} datasets need as many evaluations. Raise `budget=`, or lower `per_pair=`.")
    reading: Record = {"label": label, "drop": [drop] if isinstance(drop, str) else list(drop or ())}
    real_data = RealBouts.of(real, scope, _presets(choices, holdout), **reading)
    with start_workers(jobs, scheduler) as workers:
        fitter = Fitter(scope.extract, task, **reading)
        mixture = fitter.mixture(scope.like, workers) if scope.like else bundled_mixture(task)
        sampler = Sampler.of(mixture, scope.region, int(seed))
        settings = {
            "task": task,
            "learners": [[name, fingerprint(estimator)[:16]] for name, estimator in holdout.estimators.items()],
            "scoring": None if holdout.has_own_score else [_scorer_name(scoring), fingerprint(holdout.scorer)[:16]],
            "rows": rows,
            "per_pair": per_pair,
            "budget": budget,
            "where": scope.asked,
            "timeout": float(timeout),
            "like": digest([[one.name, one.traits] for one in mixture.components])[:16],
            "real": digest([list(map(digest, real_data.tables.values())), len(real_data.known)])[:16],
            "features": written(FEATURES[task] if features is None else features),
            **reading,
            "max_rows": None,
            "seed": int(seed),
            "file_format": format,
        }
        lineage = Lineage(collection="collection" if scope.like else None)
        out, inputs = out or tempfile.mkdtemp(prefix="ndse-contrast-"), [member.file for member in scope.like]
        with ListedFolder.open(out, "contrast", settings, lineage, force=force, inputs=inputs) as folder:
            if not folder.is_complete():
                tournament = Tournament(holdout, folder, workers, steps_of(budget, leads, real_data), progress)
                try:
                    run_stages(tournament, scope, sampler, real_data, settings)
                finally:
                    stop_child()
    found = load_suite(out)
    return Contrast(found.path, found.manifest)


def _named(learners: Any, task: Task | None) -> tuple[dict[str, Any], Task]:
    named = named_choices(() if learners is None else learners)
    if not 2 <= len(named) <= _MOST_LEARNERS:
        raise InputError(f"A contrast takes 2 to {_MOST_LEARNERS} learners, such as knn and forest, not {len(named)}.")
    task = _task_of(choice for _, choice in named) if task is None else require_task(task)
    return with_fit_names(named, task), task


def _task_of(choices: Iterable[Any]) -> Task:
    def can_be(task: Task, choice: Any) -> bool:
        with suppress(InputError):
            return make_estimator(choice, None, LEARNING[task].kind, LEARNING[task].presets) is not None
        return False

    is_regression = any(not can_be("classification", one) and can_be("regression", one) for one in choices)
    return "regression" if is_regression else "classification"


def _presets(choices: Mapping[str, Any], holdout: Holdout) -> dict[str, str] | None:
    """The choices, if the scores that come with ndse are theirs."""
    presets = LEARNING[holdout.task].presets
    are_presets = all(isinstance(choice, str) and choice in presets for choice in choices.values())
    return dict(choices) if are_presets and holdout.has_own_score else None


def _scorer_name(scoring: Any) -> str:
    return scoring if isinstance(scoring, str) else str(getattr(scoring, "__name__", "score"))
