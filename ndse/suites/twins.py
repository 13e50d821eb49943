"""`suite`: synthetic twins of every dataset of a source."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from ndse.core.checks import require_whole
from ndse.core.dataset import Task
from ndse.core.errors import InputError, NdseError
from ndse.datasets.sources import posed_task
from ndse.execution.config import SearchConfig
from ndse.execution.executor import Call, Failed, Progress, Workers, outcomes, start_workers
from ndse.execution.initialization import starting_datasets
from ndse.execution.job import Job
from ndse.generation.notices import warn_if_resized, warn_of_order
from ndse.report.folders import render_folder
from ndse.store.digests import derived_seed
from ndse.store.layout import Record
from ndse.store.lineage import TWINS
from ndse.store.listed import ListedFolder
from ndse.store.members import Member, list_members
from ndse.store.reading import Suite, load_suite
from ndse.suites.request import Request
from ndse.suites.tasks import Outcome, make_dataset
from ndse.targets.features import Features

_log = logging.getLogger(__name__)


def suite(
    source: Any, *, out: str | PathLike[str], per_target: int = 1, max_rows: int | None = None, method: Any = None,
    optimizer: Any = None, fitness: Any = "distance", features: Features | None = None, task: Task | None = None,
    budget: int | None = None, time: float | None = None, seed: int = 0, init: Any = None, rows: int | None = None,
    columns: int | None = None, class_weights: Sequence[float] | None = None, scale: str = "std",
    weights: Mapping[str, float] | None = None, label: str | None = None, drop: Sequence[str] = (), jobs: int = 1,
    scheduler: str | None = None, format: str = "csv", force: bool = False, progress: Progress | None = None,
    **options: Any,
) -> Suite:  # fmt: skip
    """Make synthetic twins of many datasets. The same call again resumes an unfinished one.

    Parameters
    ----------
    source : str, path or list
        ``"corpus"``, a folder, ``"openml-suite:ID"``, or targets of `generate` in a list or joined by commas.
    out : path
        The folder to write. `force` replaces a suite in it, and `format` is that of the datasets.
    per_target : int
        Twins of each target.
    max_rows : int, optional
        A dataset with more rows is described by a stratified sample of this many.
    jobs : int
        Processes on this machine. -1 uses every core.
    scheduler : str, optional
        The address of a Dask scheduler, whose workers then do the searching.
    progress : callable, optional
        Is given the number of datasets that are settled and their total, at the start and after each one.
    method, optimizer, fitness, features, task, budget, time, seed, init, rows, columns, class_weights, scale
        As for `generate`, as are `weights`, `label`, `drop` and the plugins' `options`.
        `time` is for each dataset.

    Returns
    -------
    Suite
        As from `load_suite`. A target that fails is logged, and listed in its ``manifest["failures"]``.

    Examples
    --------
    >>> import ndse, tempfile
    >>> twins = ndse.suite("iris,labor", per_target=2, budget=20, out=tempfile.mkdtemp())
    >>> [one.name for one in twins]
    ['iris_1', 'iris_2', 'labor_1', 'labor_2']
    """
    config = SearchConfig.among(locals())
    require_whole("per_target", per_target, minimum=1)
    members = list_members(source, config.task)
    config = replace(config, task=config.task or posed_task(member.given for member in members))
    request = Request(config, format, max_rows)
    starts = [] if init is None else starting_datasets(config)
    settings = request.settings(starts, targets=[member.name for member in members], per_target=per_target)
    inputs = request.inputs(members, Path(out))
    with (
        start_workers(jobs, scheduler) as workers,
        ListedFolder.open(out, "suite", settings, TWINS, force=force, inputs=inputs) as folder,
    ):
        _Twins(request, members, per_target, folder).make(workers, progress or (lambda done, total: None))
    return load_suite(out)


class _Twins:
    def __init__(self, request: Request, members: Sequence[Member], count: int, folder: ListedFolder) -> None:
        self._request, self._folder = request, folder
        suffixes = [""] if count == 1 else [f"_{number}" for number in range(1, count + 1)]
        self._families = [(member, [member.name + suffix for suffix in suffixes]) for member in members]
        self._members = {name: member for member, names in self._families for name in names}
        self._fingerprints = {member.name: _fingerprint(member, request.config.task) for member in members}
        self._entries: dict[str, Record] = {}
        self._failures: dict[str, Record] = {}
        for name, member in self._members.items():
            if (entry := folder.recall(name)) is None:
                continue
            if entry.get("fingerprint") != self._fingerprints[member.name]:
                raise InputError(
                    f"The target {member.written or member.name} has changed since {entry['file']} was made. "
                    "Restore it, choose another `out=`, or replace the suite with `force=True`."
                )
            self._entries[name] = entry

    def make(self, workers: Workers, progress: Progress) -> None:
        total = len(self._members)
        if self._entries:
            _log.info("%d of %d datasets are finished already.", len(self._entries), total)
        if len(self._entries) == total and self._folder.is_complete():
            return
        progress(len(self._entries), total)
        for name, outcome in outcomes(workers, self._tasks(progress)):
            self._settle(name, outcome, progress)
        self._folder.finish(
            [self._entries[name] for name in self._members if name in self._entries],
            [self._failures[name] for name in self._members if name in self._failures],
            render_folder,
        )

    def _tasks(self, progress: Progress) -> Iterator[Call]:
        """Targets are loaded one at a time, and only if a twin of theirs is missing."""
        request, checked, warned = self._request, False, False
        for member, names in self._families:
            if not (missing := [name for name in names if name not in self._entries]):
                continue
            try:
                job = Job.resolve(request.config, request.load(member))
            except Exception as error:
                if isinstance(error, InputError) and len(self._families) == 1:
                    raise
                for name in missing:
                    self._settle(name, Failed(error), progress)
                continue
            if not checked:
                job.check_options()
                checked = True
            warned = warned or warn_if_resized(job)
            for name in missing:
                seed = derived_seed(job.seed, member.name, names.index(name))
                yield Call(name, partial(make_dataset, replace(job, seed=seed), request.format))

    def _settle(self, name: str, outcome: Outcome, progress: Progress) -> None:
        member = self._members[name]
        if isinstance(outcome, Failed):
            _log.warning("%s could not be made. %s", name, outcome.reason)
            self._failures[name] = {"name": name, "given": member.written, "reason": outcome.reason}
        else:
            warn_of_order(outcome.record, name)
            self._entries[name] = self._folder.store(
                name, outcome, given=member.written, fingerprint=self._fingerprints[member.name]
            )
        progress(len(self._entries) + len(self._failures), len(self._members))


def _fingerprint(member: Member, task: Task | None) -> str | None:
    """A target that cannot be read has none, and fails with its reason when its turn comes."""
    try:
        return member.fingerprint(task)
    except (NdseError, OSError):
        return None
