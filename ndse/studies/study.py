"""`study`: learners on a suite and on real datasets, and whether the suite helps to predict their scores."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from ndse.core.checks import require_whole
from ndse.core.errors import InputError
from ndse.execution.executor import Progress, start_workers
from ndse.learners.portfolio import portfolio_of
from ndse.store.annotation import claim_for_study
from ndse.store.layout import MANIFEST, STUDY_RECORD, Record
from ndse.store.reading import Suite, load_suite
from ndse.studies.comparison import run_split
from ndse.studies.real import RealData
from ndse.studies.results import Study, write_study
from ndse.studies.run import Run

_log = logging.getLogger(__name__)

_LEAST_TRAINING = 5


def study(
    folder: str | PathLike[str] | Suite,
    *,
    classifiers: str | Iterable[Any] | Mapping[str, Any] | None = None,
    regressors: str | Iterable[Any] | Mapping[str, Any] | None = None,
    real: Any = None,
    label: str | None = None,
    drop: Sequence[str] = (),
    train: int | Sequence[int] = (),
    splits: int = 5,
    seed: int = 0,
    jobs: int = 1,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Study:
    """Score learners on a suite and on real datasets, and test whether the suite helps to predict the scores.

    It adds to the suite's ``metadata.csv`` and report. Scores are cached, so the same call again resumes.

    Parameters
    ----------
    folder : path or Suite
        Written by `suite`, `fill`, `stream` or `contrast`.
    classifiers, regressors : str, list or dict, optional
        Names such as ``"forest"``, import paths such as ``"mine:model"``, or estimators. A dict names them.
        Classifiers are scored by AUROC, and the regressors of a regression suite by R2.
    real : str, path or list, optional
        More real datasets than the suite was made from, in any form that `suite` takes.
    label, drop
        As for `load`, for the datasets of `real`.
    train : int or sequence of int, optional
        How many real datasets the meta-model trains on. By default all that are not held out.
    splits : int
        Into how many parts the real datasets are split, each to be held out once. 0 trains no meta-model.
    seed : int
        Decides the splits.
    jobs, scheduler, progress
        As for `suite`.

    Returns
    -------
    Study
        It has the tables ``scores``, ``twins``, ``summary`` and ``predictions``, and the ``record``.

    Examples
    --------
    >>> import ndse, tempfile
    >>> from sklearn.svm import SVC
    >>> twins = ndse.suite("iris", budget=20, out=tempfile.mkdtemp())
    >>> found = ndse.study(twins, classifiers={"bayes": "nb", "mine": SVC(C=10)})
    >>> found.twins[["target", "classifier", "real"]].round(1)
      target classifier  real
    0   iris      bayes   1.0
    1   iris       mine   1.0
    """
    sizes = [train] if not isinstance(train, Sequence) else list(train)
    for size in sizes:
        require_whole("train", size, minimum=_LEAST_TRAINING)
    require_whole("splits", splits, minimum=0)
    require_whole("seed", seed, minimum=0)
    if splits == 1:
        raise InputError("One split leaves nothing to train on. Give `splits=2` or more, or 0 for no meta-model.")
    if real is None and (label is not None or drop):
        raise InputError("`label=` and `drop=` are for the datasets of `real=`. Give those, or leave them out.")
    path = Path(folder.path if isinstance(folder, Suite) else folder)
    if not (path / MANIFEST).exists():
        raise InputError(f"{path} has no {MANIFEST}. Give a folder that suite, fill, stream or contrast wrote.")
    if classifiers is not None and regressors is not None:
        raise InputError("A suite has one task. Give `classifiers=` or `regressors=`, not both.")
    with claim_for_study(path), start_workers(jobs, scheduler) as workers:
        suite = load_suite(path)
        if not len(suite):
            raise InputError(f"{path} lists no datasets. Give a finished suite, fill, stream or contrast.")
        task = suite[0].dataset.task
        portfolio = portfolio_of(regressors if classifiers is None else classifiers, task)
        data = RealData(suite, task)
        if real is not None:
            data.add(real, label=label, drop=[drop] if isinstance(drop, str) else drop)
        run = Run(suite, data, portfolio, workers, progress)
        run.score(splits * max(len(set(sizes)), 1))
        return _conclude(run, {"train": sizes, "splits": splits, "seed": seed})


def _conclude(run: Run, settings: Record) -> Study:
    if reason := run.no_meta_model_reason() if settings["splits"] else "No meta-model was asked for.":
        run.steps.finish()
        return write_study(run, settings, reason=reason)
    splits = run.splits(settings["splits"], settings["train"], settings["seed"])
    if settings["train"] and splits[-1].size is None:
        _log.warning("Not every split has %d real datasets to train on, so all are used.", max(settings["train"]))
    if any(map(run.needs_refill, splits)) and not (run.suite.path / STUDY_RECORD).exists():
        write_study(run, settings, reason="The study is unfinished. Run it again to finish it.")
    try:
        candidates = run.candidates(splits)
    except InputError as error:
        return write_study(run, settings, reason=f"The fill cannot be made again without held-out datasets. {error}")
    controls = run.controls()
    outcomes = [run_split(one, candidates[one], run.features, run.compared, controls) for one in splits]
    return write_study(run, settings, outcomes)
