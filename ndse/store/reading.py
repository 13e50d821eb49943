"""A finished suite, as an experiment uses it."""

from collections.abc import Iterator
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from ndse.core.dataset import Dataset, Ints
from ndse.core.errors import InputError, NdseError, nearest_names
from ndse.generation.result import DatasetView
from ndse.generation.schemas import read_dataset
from ndse.store.layout import MANIFEST, Record, damage, listed_files
from ndse.store.manifest import read_manifest
from ndse.store.shards import Shards


@dataclass(frozen=True, eq=False, repr=False)
class Instance(DatasetView):
    """One dataset of a suite. It unpacks as ``X, y``.

    Attributes
    ----------
    name : str
    dataset : Dataset
    folds : ndarray of shape (rows,)
        The fold in which each row is tested.
    record : dict
        Its entry in ``manifest.json``.
    """

    name: str
    dataset: Dataset
    folds: Ints
    record: Record

    @property
    def splits(self) -> list[tuple[Ints, Ints]]:
        """Each fold's training rows and test rows, as scikit-learn's ``cv=`` takes them."""
        tested = [self.folds == fold for fold in np.unique(self.folds)]
        return [(np.flatnonzero(~test), np.flatnonzero(test)) for test in tested]

    def __repr__(self) -> str:
        return f"Instance({self.name!r}, {self.X.shape[0]} rows, {self.X.shape[1]} columns)"


@dataclass(frozen=True, eq=False, repr=False)
class Suite:
    """A folder's datasets, by position or name. Each is read, and its hashes checked, when asked for.

    Attributes
    ----------
    path : Path
    manifest : dict
        The content of ``manifest.json``. Its ``failures`` are the datasets that could not be made.
    """

    path: Path
    manifest: dict[str, Any]

    def __len__(self) -> int:
        return len(self.manifest["datasets"])

    def __iter__(self) -> Iterator[Instance]:
        return map(self._read, self.manifest["datasets"])

    def __getitem__(self, key: int | str) -> Instance:
        entries = self.manifest["datasets"]
        if not isinstance(key, str):
            return self._read(entries[key])
        if isinstance(entries, Shards) and (entry := entries.named(key)):
            return self._read(entry)
        by_name = {entry["name"]: entry for entry in entries}
        if key not in by_name:
            raise KeyError(f"The suite has no {key!r}. The nearest names are {nearest_names(key, by_name)}.")
        return self._read(by_name[key])

    def __repr__(self) -> str:
        return f"Suite({str(self.path)!r}, {len(self)} datasets, {len(self.manifest['failures'])} failures)"

    def _read(self, entry: Record) -> Instance:
        for file, fault in damage(self.path, listed_files(entry)).items():
            raise NdseError(f"{self.path / file} {fault}. Restore it, or run the suite's command again.")
        folds = np.array((self.path / entry["folds"]).read_text().split()[1:], dtype=np.int64)
        return Instance(entry["name"], read_dataset(self.path, entry), folds, entry)


def load_suite(folder: str | PathLike[str]) -> Suite:
    """Open the folder that `suite`, `fill`, `stream` or `contrast` wrote.

    Returns
    -------
    Suite
        It has a length, and yields objects with ``name``, ``X``, ``y``, ``folds``, ``splits`` and ``record``.

    Examples
    --------
    >>> import ndse, tempfile
    >>> out = tempfile.mkdtemp()
    >>> _ = ndse.suite("iris", budget=20, out=out)
    >>> [(one.name, one.X.shape, len(one.splits)) for one in ndse.load_suite(out)]
    [('iris', (150, 4), 5)]
    """
    manifest = read_manifest(Path(folder))
    if manifest["status"] != "done":
        raise InputError(f"The suite in {folder} is unfinished. Run its command again to finish it.")
    if isinstance(entries := manifest["datasets"], Shards) and (fault := entries.miscount()):
        raise NdseError(f"{Path(folder, MANIFEST)} {fault}. Restore it, or run the folder's command again.")
    return Suite(Path(folder), manifest)
