"""`stream`: as many different datasets as are wanted, in memory or in a folder."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, overload

from ndse.core.checks import require_whole
from ndse.core.dataset import Dataset, Task, require_task
from ndse.core.errors import InputError
from ndse.execution.executor import Progress, start_workers
from ndse.io.writers import require_format
from ndse.store.lineage import DRAWS
from ndse.store.reading import Suite, load_suite
from ndse.store.sharded import ShardedFolder
from ndse.store.shards import MOST_DATASETS
from ndse.streams.drawing import SIZE_FEATURES
from ndse.streams.folder import Maker, write_stream
from ndse.streams.like import Fitter, collection_records, members_like
from ndse.streams.mixture import FEATURES, bundled_mixture
from ndse.streams.provenance import first_prior
from ndse.streams.region import Region, parse_where
from ndse.streams.sampler import Sampler
from ndse.targets.features import Features, extractor, select, task_of, written

Where = Mapping[str, float | Sequence[float | None]]

_FOLDER_COUNT = 1000


class Stream(Iterator[Dataset]):
    """An iterator that makes each dataset when it is asked for.

    ``stream[i]`` is dataset i, and a slice is a stream of its own. Neither depends on what has been taken.
    """

    def __init__(self, sampler: Sampler, positions: range) -> None:
        self._sampler, self._positions, self._left = sampler, positions, iter(positions)

    def __next__(self) -> Dataset:
        return self._sampler.draw(next(self._left)).dataset

    @overload
    def __getitem__(self, key: int) -> Dataset: ...
    @overload
    def __getitem__(self, key: slice) -> "Stream": ...
    def __getitem__(self, key: int | slice) -> "Dataset | Stream":
        if isinstance(key, slice):
            return Stream(self._sampler, self._positions[key])
        return self._sampler.draw(self._positions[key]).dataset

    def __repr__(self) -> str:
        length = "endless" if self._positions.stop == sys.maxsize else f"{len(self._positions):,} datasets"
        return f"Stream({length}, seed {self._sampler.seed})"


@overload
def stream(
    *,
    where: Where | None = None,
    like: Any = None,
    count: int | None = None,
    seed: int = 0,
    task: Task | None = None,
    features: Features | None = None,
    label: str | None = None,
    drop: Sequence[str] = (),
    jobs: int = 1,
    scheduler: str | None = None,
    out: None = None,
) -> Stream: ...
@overload
def stream(
    *,
    where: Where | None = None,
    like: Any = None,
    count: int | None = None,
    seed: int = 0,
    task: Task | None = None,
    features: Features | None = None,
    label: str | None = None,
    drop: Sequence[str] = (),
    jobs: int = 1,
    scheduler: str | None = None,
    out: str | PathLike[str],
    format: str = "csv",
    force: bool = False,
    progress: Progress | None = None,
) -> Suite: ...
def stream(
    *,
    where: Where | None = None,
    like: Any = None,
    count: int | None = None,
    seed: int = 0,
    task: Task | None = None,
    features: Features | None = None,
    label: str | None = None,
    drop: Sequence[str] = (),
    jobs: int = 1,
    scheduler: str | None = None,
    out: str | PathLike[str] | None = None,
    format: str = "csv",
    force: bool = False,
    progress: Progress | None = None,
) -> Stream | Suite:
    """Varied datasets from a prior that is fitted to real ones. Dataset i depends only on the seed and i.

    Parameters
    ----------
    where : mapping, optional
        From any feature's name to a value, or to a range ``[low, high]`` in which None leaves an end open.
        Datasets are spread over closed ranges. A value that is not a count is met to within 1%.
    like : optional
        The collection to resemble: any source of `suite`, or a frame or CSV file with a vector in each row.
        By default a bundled prior of small, large and multi-class tables.
    count : int, optional
        By default there is no end or, with `out`, 1,000. A folder holds at most 1,000,000.
    seed : int
    task : {"classification", "regression"}, optional
        By default classification, unless the features or `where` are of regression.
    features : str or list, optional
        What `like` matches, and ``metadata.csv`` lists. By default ``behaviour``, or ``regression``.
    label, drop
        How the files of `like` are read, as for `load`.
    jobs, scheduler
        The workers that fit `like` and fill `out`, as for `suite`.
    out : path, optional
        A folder to write. An unfinished run there is resumed, and a higher `count` extends it.
    format, force, progress
        With `out`, as for `suite`.

    Returns
    -------
    Stream or Suite
        A lazy iterator of `Dataset`, which also takes an index or a slice. With `out`, what `load_suite` gives.

    Examples
    --------
    >>> import ndse
    >>> datasets = ndse.stream(where={"nr_inst": 200, "nr_attr": 6, "cor.mean": [0.3, 0.5]})
    >>> X, y = next(datasets)
    >>> X.shape
    (200, 6)
    >>> every_other = datasets[1::2]
    >>> bool((next(every_other).X == datasets[1].X).all())
    True
    """
    require_whole("seed", seed, minimum=0)
    if count is not None:
        require_whole("count", count, minimum=0 if out is None else 1)
        if out is not None and count > MOST_DATASETS:
            raise InputError(
                f"A folder holds at most {MOST_DATASETS:,} datasets, not {count:,}. "
                "Lower `count=`, and write more folders with another `seed=`."
            )
    require_format(format)
    ranges, drop = parse_where(where), [drop] if isinstance(drop, str) else list(drop or ())
    if task is None:
        named = [name for name in ranges if name not in SIZE_FEATURES]
        task = task_of(features if features is not None else named or None)
    features = FEATURES[require_task(task)] if features is None else features
    extract = extractor(features, task=task)
    region = Region.of(ranges, extract, task)
    members = [] if like is None else members_like(like, task)
    with start_workers(jobs, scheduler) as workers:
        mixture = Fitter(extract, task, label, drop).mixture(members, workers) if members else bundled_mixture(task)
        sampler = Sampler.of(mixture, region, int(seed))
        if out is None:
            return Stream(sampler, range(sys.maxsize if count is None else min(count, sys.maxsize)))
        listed = select([*extract.names, *(spec.name for spec in region.specs)], extract)
        collection = collection_records(mixture, listed, task)
        begun_with = None if force else first_prior(Path(out).expanduser(), collection)
        settings = {
            "task": task,
            "where": ranges,
            "like": begun_with or mixture.name,
            "features": written(features),
            "label": label,
            "drop": drop,
            "max_rows": None,
            "seed": seed,
            "file_format": format,
        }
        inputs = [member.file for member in members]
        with ShardedFolder.open(out, "stream", settings, DRAWS, force=force, inputs=inputs) as folder:
            maker = Maker(sampler, listed, format)
            write_stream(folder, maker, collection, int(count or _FOLDER_COUNT), workers, progress or (lambda *_: None))
    return load_suite(out)
