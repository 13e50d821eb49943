"""A folder of numbered datasets, whose entries are kept in shards. It can be extended, and holds no models."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ndse.core.errors import InputError
from ndse.generation.output import versions
from ndse.io.folder import sha256
from ndse.store import shards
from ndse.store.folder import Render, RunFolder
from ndse.store.layout import Record, listed_files
from ndse.store.made import Made
from ndse.store.shards import SHARD_SIZE, SHARDS


class ShardedFolder(RunFolder):
    """A dataset is finished once it is committed with its shard's index. The manifest's hashes of those come last."""

    def plan(self, count: int, **facts: Any) -> list[Sequence[int]]:
        """The first step: by shard, those of `count` positions that no earlier run has left intact.

        `facts` go into the manifest from the first commit on.
        """
        self._refuse_fewer(count)
        self._count, self._facts = count, facts
        self._missing = [self._missing_in(shard) for shard in range(shards.shard_count(count))]
        return self._missing

    def add_facts(self, **facts: Any) -> None:
        """More for the manifest, which follows from the plan."""
        self._facts |= facts

    def is_complete(self) -> bool:
        """Whether an earlier run left nothing of the plan to do."""
        if self.earlier is None or any(self._missing) or self.earlier["count"] != self._count:
            return False
        return not self.earlier["datasets"].damage() and self._is_described()

    def store(self, batch: Mapping[int, Made]) -> None:
        """Write some datasets of one shard, by position."""
        shard = min(batch) // SHARD_SIZE
        files: dict[str, bytes] = {}
        index = {entry["name"]: entry for entry in shards.read_index(self._work.path, shard)}
        for position, made in batch.items():
            name = shards.dataset_name(position)
            index[name], own = made.filed(name, shards.dataset_files(position, self._head["settings"]["file_format"]))
            files |= own
        names = map(shards.dataset_name, shards.positions_in(shard, self._count))
        lines = ",\n".join(json.dumps(index[name]) for name in names if name in index)
        self._commit(files, {shards.index_file(shard): f"[\n{lines}\n]\n".encode()})

    def finish(self, render: Render, *, files: Mapping[str, bytes] | None = None) -> None:
        """Describe the folder, with any `files` of the command's own."""
        indexes = map(shards.index_file, range(shards.shard_count(self._count)))
        body = {**self._unfinished(), SHARDS: [sha256((self._work.path / one).read_bytes()) for one in indexes]}
        self._finish(body, self._planned_files(), files or {}, render)

    def _planned_files(self) -> Iterator[str]:
        return shards.planned_files(self._work.path, {**self._head, "count": self._count})

    def _unfinished(self) -> Record:
        return {"versions": versions(), "failures": [], "count": self._count, SHARDS: [], **self._facts}

    def _refuse_fewer(self, count: int) -> None:
        if self.earlier is None:
            return
        path, first = self._work.path, count // SHARD_SIZE
        kept = {shards.dataset_name(position) for position in shards.positions_in(first, count)}
        beyond = [shard for shard in shards.begun_shards(path) if shard >= first]
        if any(entry["name"] not in kept for shard in beyond for entry in shards.read_index(path, shard)):
            raise InputError(
                f"{self._home.path} holds more than {count:,} datasets, of a run for {self.earlier['count']:,}. "
                "Raise `count=`, choose another `out=`, or replace it with `force=True`."
            )

    def _missing_in(self, shard: int) -> Sequence[int]:
        positions = shards.positions_in(shard, self._count)
        if self.earlier is None or not (entries := shards.read_index(self._work.path, shard)):
            return positions
        # An unfinished run has no hashes of its indexes. A finished one that has lost a hash vouches for nothing.
        recorded = [*self.earlier[SHARDS][shard : shard + 1], ""][0]
        if self.earlier["status"] == "done" and not self._is_intact({shards.index_file(shard): recorded}):
            return positions
        intact = {entry["name"] for entry in entries if self._is_intact(listed_files(entry))}
        return [position for position in positions if shards.dataset_name(position) not in intact]
