"""The entries of a folder of numbered datasets, which are too many for one manifest, and are kept in indexes of 100."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, overload

from ndse.core.errors import NdseError
from ndse.core.words import counted
from ndse.store.layout import DATASETS, FOLDS, MANIFEST, Record, damage

SHARDS, SHARD_SIZE = "shards", 100
# As many as the digits of the names allow.
MOST_DATASETS = 1_000_000
_PREFIX = "stream-"


def index_file(shard: int) -> str:
    return f"{SHARDS}/{shard:04}.json"


def dataset_name(position: int) -> str:
    return f"{_PREFIX}{position:06}"


def dataset_files(position: int, format: str) -> dict[str, str]:
    """Where a dataset and its folds are."""
    place = f"{position // SHARD_SIZE:04}/{dataset_name(position)}"
    return {"file": f"{DATASETS}/{place}.{format}", "folds": f"{FOLDS}/{place}.csv"}


def shard_count(count: int) -> int:
    return -(-count // SHARD_SIZE)


def positions_in(shard: int, count: int) -> range:
    """The datasets that a shard has, in a folder of `count`."""
    return range(count)[shard * SHARD_SIZE :][:SHARD_SIZE]


class Shards(Sequence[Record]):
    """Entries in order. One index is in memory at a time, and its hash is checked when it is read."""

    def __init__(self, folder: Path, hashes: Sequence[str], count: int) -> None:
        self._folder, self._hashes, self._count = folder, hashes, count
        self._latest: tuple[int, list[Record]] = -1, []

    def __len__(self) -> int:
        return self._count

    @overload
    def __getitem__(self, position: int) -> Record: ...
    @overload
    def __getitem__(self, position: slice) -> list[Record]: ...
    def __getitem__(self, position: int | slice) -> Record | list[Record]:
        if isinstance(position, slice):
            return [self[one] for one in range(self._count)[position]]
        shard, within = divmod(range(self._count)[position], SHARD_SIZE)
        if (latest := self._latest)[0] != shard:
            for file, fault in self._damage_of(shard).items():
                raise NdseError(f"{self._folder / file} {fault}. Restore it, or run the folder's command again.")
            latest = self._latest = shard, read_index(self._folder, shard)
        return latest[1][within]

    def named(self, name: str) -> Record | None:
        """The entry of this name, without a search."""
        digits = name.removeprefix(_PREFIX)
        is_listed = digits.isdecimal() and int(digits) < self._count and dataset_name(int(digits)) == name
        return self[int(digits)] if is_listed else None

    def damage(self) -> dict[str, str]:
        """What is wrong with the manifest's count, or else with each index that is not as it was written."""
        if fault := self.miscount():
            return {MANIFEST: fault}
        return {file: fault for shard in range(len(self._hashes)) for file, fault in self._damage_of(shard).items()}

    def miscount(self) -> str | None:
        """How the manifest's count differs from what its shards hold, if it does."""
        shards = len(self._hashes)
        if shards != shard_count(self._count):
            return f"has a count of {self._count:,}, and the hashes of {counted(shards, 'shard')} of {SHARD_SIZE}"
        if not shards or self._damage_of(shards - 1):
            return None
        held = (shards - 1) * SHARD_SIZE + len(read_index(self._folder, shards - 1))
        return None if held == self._count else f"has a count of {self._count:,}, and its shards hold {held:,}"

    def _damage_of(self, shard: int) -> dict[str, str]:
        return damage(self._folder, {index_file(shard): self._hashes[shard]})


def read_index(folder: Path, shard: int) -> list[Record]:
    """The entries that a shard has so far. A missing or unreadable index has none."""
    with suppress(OSError, ValueError, TypeError, KeyError):
        return [entry for entry in json.loads((folder / index_file(shard)).read_bytes()) if entry["name"]]
    return []


def begun_shards(folder: Path) -> list[int]:
    """The shards that have an index, or a folder of datasets or of folds."""
    found = (path.stem for part in (SHARDS, DATASETS, FOLDS) for path in (folder / part).glob("[0-9][0-9][0-9][0-9]*"))
    return sorted({int(stem) for stem in found if stem.isdecimal()})


def planned_files(folder: Path, manifest: Mapping[str, Any]) -> Iterator[str]:
    """The files that a manifest stands for, in the shards that have been begun."""
    for shard in begun_shards(folder):
        if positions := positions_in(shard, manifest["count"]):
            yield index_file(shard)
        for position in positions:
            yield from dataset_files(position, manifest["settings"]["file_format"]).values()


def indexed_files(folder: Path) -> Iterator[str]:
    """The indexes and the files that they list, for when the manifest is lost or wrong."""
    for shard in begun_shards(folder):
        if entries := read_index(folder, shard):
            yield index_file(shard)
            yield from (entry.get(key, "") for entry in entries for key in ("file", "folds"))
