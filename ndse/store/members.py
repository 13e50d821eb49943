"""From a suite's source to named targets, which are loaded only when their turn comes."""

import hashlib
import logging
import os
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ndse.core.dataset import Dataset, Task
from ndse.core.errors import InputError
from ndse.core.protocols import Extractor
from ndse.core.sampling import stratified_sample
from ndse.datasets import reference
from ndse.datasets.sources import expand, load_data, without_task
from ndse.store.digests import derived_seed, digest
from ndse.targets import features, spec
from ndse.targets.features import real_values, task_of
from ndse.targets.resolution import Source, find_source

_log = logging.getLogger(__name__)

_LONGEST_NAME = 60
_FILE_SUFFIX = re.compile(r"(?i)\.(csv|tsv|arff|dat|parquet|xlsx|json|gz)$")
_WINDOWS_DEVICE = re.compile(r"(?i)con|prn|aux|nul|com\d|lpt\d")


@dataclass(frozen=True)
class Member:
    """One dataset or vector of a source. Its `name` is unique there, and safe as a file's."""

    name: str
    given: Any

    @property
    def written(self) -> str | None:
        """The target as the user wrote it, unless it is in memory."""
        if isinstance(self.given, reference.Entry):
            return self.given.key
        return os.fspath(self.given) if isinstance(self.given, str | os.PathLike) else None

    @property
    def file(self) -> Path | None:
        if not isinstance(self.given, str | os.PathLike):
            return None
        return Path(self.given).expanduser() if _exists(self.given, os.path.isfile) else None

    def fingerprint(self, task: Task | None = None) -> str:
        """What tells a later run whether this is still the same target, without parsing or downloading it."""
        if self.file is not None:
            with self.file.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
        if self.written is not None:
            return without_task(self.written)
        source = find_source(self.given, task=task)
        return digest(source.written if source.data is None else source.data)

    def load(
        self,
        *,
        label: str | None,
        drop: Sequence[str],
        max_rows: int | None,
        seed: int,
        verbatim: bool = False,
        **reading: Any,
    ) -> Source:
        """The target, cut down to a stratified sample if it has more than `max_rows` rows. See `load_data`."""
        if isinstance(entry := self.given, reference.Entry):
            origin = {"kind": "reference", "key": entry.key, "openml_id": entry.openml_id}
            return Source(entry.name, origin, entry=entry)
        source = find_source(self.given, label=label, drop=drop, verbatim=verbatim, **reading)
        if self.written is None:
            source = replace(source, name=self.name)
        if max_rows is None or source.data is None or len(source.data.y) <= max_rows:
            return source
        if max_rows < 2 * (classes := len(source.data.class_counts)):
            raise InputError(f"`max_rows={max_rows}` is too few for {classes} classes. Allow two rows a class.")
        rows, seed = len(source.data.y), derived_seed(seed, "sample", self.name)
        _log.info("%s is described by a stratified sample of %d of its %d rows.", self.name, max_rows, rows)
        data = stratified_sample(source.data, max_rows, seed)
        if reading.get("reader") is None:
            # Loading it again drops the columns that are constant in the sample.
            data = load_data(data, verbatim=verbatim).dataset
        sample = {"rows": max_rows, "of": rows, "stratified": True, "seed": seed}
        return replace(source, data=data, origin={**source.origin, "sample": sample})


def list_members(source: Any, task: Task | None = None) -> list[Member]:
    """The members of `corpus`, a folder, an OpenML suite, one target, or a list of any of these."""
    given: list[Any] = []
    for part in _parts(source):
        if isinstance(part, str) and part == "corpus":
            given += reference.entries(task or "classification")
        else:
            given += expand([str(part) if isinstance(part, int | np.integer) else part])
    if not given:
        raise InputError("`source=` names no dataset. Give corpus, a folder, openml-suite:ID or a list of names.")
    return [Member(name, one) for name, one in zip(unique_names(map(_title, given)), given, strict=True)]


def _parts(source: Any) -> list[Any]:
    if isinstance(source, str):
        if _exists(source, os.path.exists):
            return [source]
        return [part.strip() for part in source.split(",") if part.strip()]
    is_pair = isinstance(source, tuple) and len(source) == 2 and getattr(source[1], "ndim", None) == 1
    is_one = is_pair or isinstance(source, Dataset | Mapping | pd.DataFrame | pd.Series)
    return list(source) if isinstance(source, Iterable) and not is_one else [source]


def _exists(name: str | os.PathLike[str], test: Any) -> bool:
    # Unlike pathlib's, the functions of os.path do not raise on a name that no file can have.
    return bool(test(os.path.expanduser(name)))  # noqa: PTH111


def _title(given: Any) -> str:
    if isinstance(given, reference.Entry):
        return f"{given.key}-{given.name}" if given.key.isdigit() else given.key
    if not isinstance(given, str | os.PathLike):
        return "data"
    path = Path(given)
    # A missing file is named as it will be once it is there, so that the same command can then resume.
    is_file = _exists(given, os.path.isfile) or _FILE_SUFFIX.search(path.name)
    return Path(path.name.removesuffix(".gz")).stem if is_file else without_task(path.name)


def unique_names(titles: Iterable[str]) -> list[str]:
    """Names that any file system takes, and that differ even where it ignores case.

    Examples
    --------
    >>> unique_names(["../größe", "Vote", "vote", "=1+1", "nul", ".."])
    ['grosse', 'Vote', 'vote-2', '1-1', 'data-nul', 'data']
    """
    names: dict[str, str] = {}
    for title in titles:
        plain = unicodedata.normalize("NFKD", title.replace("ß", "ss")).encode("ascii", "ignore").decode()
        stem = re.sub(r"\W+", "-", plain)[:_LONGEST_NAME].strip("-") or "data"
        stem = f"data-{stem}" if _WINDOWS_DEVICE.fullmatch(stem) else stem
        name, number = stem, 1
        while name.lower() in names:
            number += 1
            name = f"{stem}-{number}"
        names[name.lower()] = name
    return list(names.values())


def measure_source(
    source: Source, extract: Extractor, *, allow_undefined: bool = False
) -> tuple[dict[str, float], int]:
    """A dataset's or a vector's value for each feature, and its number of classes."""
    usual = 1 if (source.entry.task if source.entry else task_of(extract)) == "regression" else 2
    if source.data is not None:
        found = dict(zip(extract.names, features.measure(extract, source.data), strict=True))
        classes = len(source.data.class_counts)
    elif source.entry is not None:
        row = reference.entries(source.entry.task).index(source.entry)
        found, classes = {name: values[row] for name, values in real_values(extract, source.entry.task).items()}, usual
    else:
        wanted, stated = spec.parse(source.written or {})
        found, classes = {name: (one.low + one.high) / 2 for name, one in wanted.items()}, stated or usual
    usable = {name for name, value in found.items() if allow_undefined or np.isfinite(value)}
    if missing := [name for name in extract.names if name not in usable]:
        raise InputError(
            f"{source.name} has no value for {', '.join(missing)}. "
            "Choose other features, or give datasets on which they can be measured."
        )
    return {name: float(found[name]) for name in extract.names}, classes
