"""`fill`: new datasets where a collection has none."""

import logging
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from ndse.core.checks import require_whole
from ndse.core.dataset import Dataset, Floats, Task, require_task
from ndse.core.errors import InputError
from ndse.datasets.sources import posed_task
from ndse.execution.config import SearchConfig
from ndse.execution.executor import Call, Failed, Progress, Workers, start_workers
from ndse.execution.job import shape_of
from ndse.generation.notices import warn_of_order
from ndse.report.folders import render_folder
from ndse.store.digests import derived_seed, digest, rounded
from ndse.store.layout import Record
from ndse.store.lineage import GAPS
from ndse.store.listed import ListedFolder
from ndse.store.made import Made
from ndse.store.members import Member, list_members
from ndse.store.reading import Suite, load_suite
from ndse.suites.collection import Collection, measure_collection
from ndse.suites.frontier import Frontier
from ndse.suites.gaps import Gap, GapFinder
from ndse.suites.grid import Grid
from ndse.suites.request import Request
from ndse.suites.tasks import Outcome, make_dataset
from ndse.targets.features import DEFAULT_SETS, Features, extractor, real_values, task_of
from ndse.targets.resolution import Source

_log = logging.getLogger(__name__)

_BUDGET = 1000
_MOST_CELLS = 100_000
_SEARCHES_A_DATASET, _SPARE_SEARCHES = 3, 10
# How many searches are planned ahead of the placements. It must not depend on the workers, or the bytes would.
_LEAST_AHEAD, _AHEAD_SHARE = 8, 0.05


def fill(
    source: Any = "corpus", *, out: str | PathLike[str], count: int = 100, axes: str | Sequence[str] | None = None,
    bins: int = 10, max_rows: int | None = None, method: Any = None, optimizer: Any = None, fitness: Any = "distance",
    features: Features | None = None, task: Task | None = None, budget: int | None = None,
    time: float | None = None, seed: int = 0, init: Any = None, rows: int | None = None, columns: int | None = None,
    class_weights: Sequence[float] | None = None, scale: str = "std", weights: Mapping[str, float] | None = None,
    label: str | None = None, drop: Sequence[str] = (), jobs: int = 1, scheduler: str | None = None,
    format: str = "csv", force: bool = False, progress: Progress | None = None, **options: Any,
) -> Suite:  # fmt: skip
    """Add datasets where a collection has none. The same call again resumes an unfinished one.

    Parameters
    ----------
    source : str, path or list
        The collection, in any form that `suite` takes.
    count : int
        The most datasets to add.
    axes : str or sequence of str, optional
        Two to four features, whose empty cells are filled. Without them, gaps are sought in the whole space.
    bins : int
        Equal cells on each axis, from the collection's minimum to its maximum.
    budget : int
        Candidates to score in each search, by default 1,000. The other options are as for `suite`.

    Returns
    -------
    Suite
        As from `load_suite`. Its ``manifest["coverage"]`` compares the space before and after.

    Examples
    --------
    >>> import ndse, tempfile
    >>> new = ndse.fill(axes="mut_inf.max,cor.mean", count=2, budget=100, out=tempfile.mkdtemp())
    >>> new.manifest["coverage"]["before"], new.manifest["coverage"]["after"]
    (63, 65)
    """
    require_whole("count", count, minimum=1)
    axes = _checked_axes(axes, bins)
    task = task or ("regression" if axes and task_of(axes) == "regression" else None)
    members = list_members(source, task and require_task(task))
    task = task or posed_task(member.given for member in members)
    features = _with_axes(DEFAULT_SETS[require_task(task or "classification")] if features is None else features, axes)
    budget = _BUDGET if budget is None else budget
    request = Request(SearchConfig.among(locals()), format, max_rows)
    with start_workers(jobs, scheduler) as workers:
        collection = measure_collection(members, request, axes)
        plan = FillPlan(count, axes, bins, real_values(collection.extractor, collection.target.task))
        return fill_collection(request, collection, plan, Path(out), workers, progress, members=members, force=force)


@dataclass(frozen=True)
class FillPlan:
    """How many datasets to add, and where. `known` values of other real datasets widen a grid's other ranges."""

    count: int
    axes: list[str]
    bins: int
    known: Mapping[str, Floats]


def fill_collection(
    request: Request,
    collection: Collection,
    plan: FillPlan,
    out: Path,
    workers: Workers,
    progress: Progress | None,
    *,
    members: Sequence[Member] = (),
    force: bool = False,
) -> Suite:
    """`fill`, for a collection that is measured already."""
    axes = plan.axes
    finder: GapFinder = Grid(collection, axes, plan.bins, plan.known) if axes else Frontier(collection)
    settings = request.settings(
        collection.job.starts,
        collection=collection.fingerprint,
        count=plan.count,
        axes=axes,
        bins=plan.bins if axes else None,
    )
    with ListedFolder.open(out, "fill", settings, GAPS, force=force, inputs=request.inputs(members, out)) as folder:
        if not folder.is_complete():
            _Filling(request, collection, finder, plan.count, folder, workers).run(progress or (lambda *_: None))
        elif members:
            _log.info("%s is finished already.", out)
    return load_suite(out)


def _checked_axes(axes: str | Sequence[str] | None, bins: int) -> list[str]:
    require_whole("bins", bins, minimum=2)
    if axes is None:
        return []
    names = [name.strip() for name in (axes.split(",") if isinstance(axes, str) else axes)]
    if not 2 <= len(names) <= 4 or len(set(names)) < len(names) or not all(names):
        raise InputError(f"`axes=` takes 2 to 4 different features, such as leaves,cor.mean, not {','.join(names)!r}.")
    if bins ** len(names) > _MOST_CELLS:
        raise InputError(f"{bins} bins on {len(names)} axes make over {_MOST_CELLS:,} cells. Use fewer `bins=`.")
    return names


def _with_axes(features: Any, axes: Sequence[str]) -> Any:
    """An axis that the features lack is added to them."""
    added = [name for name in axes if name not in extractor(features).names]
    named = features.split(",") if isinstance(features, str) else features if np.iterable(features) else [features]
    return [*named, *added] if added else features


@dataclass(frozen=True)
class _Search:
    name: str
    gap: Gap
    fingerprint: str
    saved: Record | None


class _Filling:
    """Judges the searches in the order in which they were planned.

    So a resumed run plans the same ones again, and finds their outcomes in the folder.
    """

    def __init__(
        self,
        request: Request,
        collection: Collection,
        finder: GapFinder,
        count: int,
        folder: ListedFolder,
        workers: Workers,
    ) -> None:
        self._request, self._collection, self._finder = request, collection, finder
        self._count, self._folder, self._workers = count, folder, workers
        self._planned = 0
        self._pending: deque[_Search] = deque()
        self._arrived: dict[str, Outcome] = {}
        self._entries: list[Record] = []
        self._discarded: list[Record] = []
        self._failures: list[Record] = []

    def run(self, progress: Progress) -> None:
        while self._plan_ahead():
            search = self._pending.popleft()
            if search.saved is None:
                progress(len(self._entries), int(min(self._count, len(self._entries) + self._finder.remaining())))
            self._settle(search)
        progress(len(self._entries), len(self._entries))
        gave_up = self._finder.remaining() > 0 or (self._planned > 0 and not self._entries)
        if len(self._entries) < self._count and gave_up:
            _log.warning(
                "Only %d of %d searches landed in a gap. A larger `budget=` or fewer constraints may help.",
                len(self._entries),
                self._planned,
            )
        self._folder.finish(
            self._entries,
            self._failures,
            render_folder,
            coverage=self._finder.coverage(),
            units=dict(zip(self._collection.features, self._collection.units.tolist(), strict=True)),
            real=self._collection.records,
            skipped=self._collection.skipped,
            discarded=self._discarded,
        )

    def _plan_ahead(self) -> bool:
        """Start as many searches as may run now, and tell whether any is pending."""
        ahead = min(max(_LEAST_AHEAD, int(_AHEAD_SHARE * self._count)), self._count - len(self._entries))
        while len(self._pending) < ahead and self._planned < _SEARCHES_A_DATASET * self._count + _SPARE_SEARCHES:
            name = f"fill-{self._planned + 1:04}"
            gap = self._finder.propose(np.random.default_rng(derived_seed(self._collection.job.seed, "aim", name)))
            if gap is None:
                break
            self._planned += 1
            fingerprint = digest(rounded(np.array([gap.low, gap.high])))
            saved = self._folder.recall(name)
            if saved is None or saved.get("fingerprint") != fingerprint:
                saved = None
                self._start(name, gap)
            self._pending.append(_Search(name, gap, fingerprint, saved))
        return bool(self._pending)

    def _start(self, name: str, gap: Gap) -> None:
        job, box = self._collection.job, self._collection.target
        # The target's sigmas are the frozen ones, and the gap's weights are meant in the collection's units.
        weights = box.weights * gap.weights * (box.sigmas / gap.zone.units) ** 2
        classes = job.constraints.classes or gap.classes
        target = replace(box, low=gap.low, high=gap.high, weights=weights, classes=classes)
        table = self._table_near(gap)
        try:
            shape = shape_of(job, target, table)
        except InputError as error:
            self._arrived[name] = Failed(error)
            return
        source = Source("fill", {"kind": "fill"}, data=table)
        job = replace(job, source=source, target=target, shape=shape, seed=derived_seed(job.seed, name))
        self._workers.submit(Call(name, partial(make_dataset, job, self._request.format, gap.zone)))

    def _table_near(self, gap: Gap) -> Dataset | None:
        """The real rows of which to make a variant, unless the options ask for other columns, classes or starts."""
        job = self._collection.job
        table = self._collection.tables.get(self._collection.records[gap.nearby]["name"])
        if table is None or job.starts or job.columns not in (None, table.X.shape[1]):
            return None
        return table if job.constraints.classes in (None, len(table.class_counts)) else None

    def _settle(self, search: _Search) -> None:
        name, saved = search.name, search.saved
        if saved is not None and "file" not in saved:
            self._finder.judge(search.gap, None)
            self._discarded.append(saved)
            return
        outcome = self._outcome(name) if saved is None else saved
        if isinstance(outcome, Failed):
            _log.warning("%s could not be made. %s", name, outcome.reason)
            self._failures.append({"name": name, "given": None, "reason": outcome.reason})
            self._finder.judge(search.gap, None)
            return
        achieved = (outcome.record if isinstance(outcome, Made) else outcome)["achieved"]
        placement = np.array([achieved[feature] for feature in self._collection.features], dtype=float)
        if (reason := self._finder.judge(search.gap, placement)) is not None:
            facts = {"fingerprint": search.fingerprint, "reason": reason, "achieved": achieved}
            self._discarded.append(self._folder.note(name, **facts))
        elif isinstance(outcome, Made):
            warn_of_order(outcome.record, name)
            real = self._collection.records[search.gap.nearby]["source"]
            parents = outcome.record["parents"] if self._table_near(search.gap) is None else [real]
            self._entries.append(self._folder.store(name, outcome, fingerprint=search.fingerprint, parents=parents))
        else:
            self._entries.append(outcome)

    def _outcome(self, name: str) -> Outcome:
        while name not in self._arrived:
            self._arrived.update([self._workers.collect()])
        return self._arrived.pop(name)
