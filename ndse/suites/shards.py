"""The entries of a stream's folder, which are too many for one manifest, and are kept in indexes of 100."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, overload

from ndse.core.errors import NdseError
from ndse.io.folder import sha256

SHARDS, SHARD_SIZE = "shards", 100
_PREFIX = "stream-"

Record = dict[str, Any]


def index_file(shard: int) -> str:
    return f"{SHARDS}/{shard:04}.json"


def dataset_name(position: int) -> str:
    return f"{_PREFIX}{position:06}"


def dataset_files(position: int, format: str) -> tuple[str, str]:
    """Where a dataset and its folds are."""
    place = f"{position // SHARD_SIZE:04}/{dataset_name(position)}"
    return f"datasets/{place}.{format}", f"folds/{place}.csv"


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
            if fault := self._fault(shard):
                raise NdseError(
                    f"{self._folder / index_file(shard)} {fault}. Restore it, or run the stream's command again."
                )
            latest = self._latest = shard, read_index(self._folder, shard)
        return latest[1][within]

    def named(self, name: str) -> Record | None:
        """The entry of this name, without a search."""
        digits = name.removeprefix(_PREFIX)
        is_listed = digits.isdecimal() and int(digits) < self._count and dataset_name(int(digits)) == name
        return self[int(digits)] if is_listed else None

    def damage(self) -> dict[str, str]:
        """What is wrong with each index that is not as it was written."""
        shards = range(shard_count(self._count))
        return {index_file(shard): fault for shard in shards if (fault := self._fault(shard))}

    def _fault(self, shard: int) -> str | None:
        file = self._folder / index_file(shard)
        if not file.is_file():
            return "is missing"
        is_intact = [sha256(file.read_bytes())] == list(self._hashes[shard : shard + 1])
        return None if is_intact else "differs from its recorded SHA-256"


def read_index(folder: Path, shard: int) -> list[Record]:
    """The entries that a shard has so far. A missing or unreadable index has none."""
    with suppress(OSError, ValueError, TypeError, KeyError):
        return [entry for entry in json.loads((folder / index_file(shard)).read_bytes()) if entry["name"]]
    return []


def planned_files(folder: Path, manifest: Mapping[str, Any]) -> Iterator[str]:
    """The files that a stream's manifest stands for, in the shards that have been begun."""
    for shard in range(shard_count(manifest["count"])):
        if any((folder / part).exists() for part in (index_file(shard), f"datasets/{shard:04}", f"folds/{shard:04}")):
            yield index_file(shard)
            for position in positions_in(shard, manifest["count"]):
                yield from dataset_files(position, manifest["settings"]["file_format"])


def indexed_files(folder: Path) -> Iterator[str]:
    """The indexes and the files that they list, for when the manifest is lost."""
    for file in (folder / SHARDS).glob("*.json"):
        if file.stem.isdecimal() and (entries := read_index(folder, int(file.stem))):
            yield index_file(int(file.stem))
            yield from (entry.get(key, "") for entry in entries for key in ("file", "folds"))
