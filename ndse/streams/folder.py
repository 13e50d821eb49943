"""Writing a stream into a folder, a few datasets at a time, so that it can be killed, resumed and extended."""

import json
import logging
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from ndse.core.errors import InputError
from ndse.core.protocols import Extractor
from ndse.execution.executor import Call, Failed, Progress, Workers, outcomes
from ndse.generation.output import json_bytes, versions
from ndse.io.folder import sha256
from ndse.io.writers import serialise
from ndse.streams.sampler import Sampler
from ndse.suites import manifest as layout
from ndse.suites import shards
from ndse.suites.folder import SUCCESSOR, RunFolder
from ndse.suites.folds import assign_folds, folds_file
from ndse.suites.manifest import MANIFEST, METADATA, REPORT, Record
from ndse.targets.features import measure

_log = logging.getLogger(__name__)

_BATCH = 20

Batch = tuple[list[Record], dict[str, bytes]]
"""Some entries of one shard, and their files by name."""


@dataclass(frozen=True)
class Maker:
    """What a worker needs to make any of a folder's datasets. It reads and writes no file."""

    sampler: Sampler
    extract: Extractor
    format: str

    def make(self, positions: Sequence[int]) -> Batch:
        entries, files = [], {}
        for position in positions:
            drawn, (file, folds) = self.sampler.draw(position), shards.dataset_files(position, self.format)
            dataset, like = drawn.dataset, drawn.component.name
            files[file], files[folds] = serialise(dataset, self.format), folds_file(assign_folds(dataset, seed=0))
            entries.append(
                {
                    "name": shards.dataset_name(position),
                    "file": file,
                    "sha256": sha256(files[file]),
                    "folds": folds,
                    "folds_sha256": sha256(files[folds]),
                    "task": dataset.task,
                    "rows": len(dataset.y),
                    "columns": dataset.X.shape[1],
                    "classes": len(dataset.class_counts),
                    "class_counts": dataset.class_counts,
                    "like": like,
                    "source": {"kind": "stream", "name": like},
                    "feature_set": getattr(self.extract, "set_name", None),
                    "achieved": dict(zip(self.extract.names, measure(self.extract, dataset), strict=True)),
                }
            )
        return json.loads(json_bytes(entries)), files


class StreamFolder(RunFolder):
    """A dataset is finished once it is committed with its shard's index. The manifest's hashes of those come last."""

    def write(self, maker: Maker, collection: list[Record], count: int, workers: Workers, progress: Progress) -> None:
        """Make those of the first `count` datasets that are missing or damaged, and describe the folder."""
        self._refuse_fewer(count)
        head = {**self._head, "versions": versions(), "failures": [], "count": count, shards.SHARDS: []}
        head["collection"] = collection
        missing = [self._missing(shard, count) for shard in range(shards.shard_count(count))]
        done = count - sum(map(len, missing))
        progress(done, count)
        if done == count and self._is_finished(count):
            return
        batches = (shard[at : at + _BATCH] for shard in missing for at in range(0, len(shard), _BATCH))
        tasks = (Call(str(batch[0]), partial(maker.make, batch)) for batch in batches)
        for first, outcome in outcomes(workers, tasks):
            if isinstance(outcome, Failed):
                raise outcome.error
            self._begin(head)
            self._store(int(first) // shards.SHARD_SIZE, outcome)
            progress(done := done + len(outcome[0]), count)
        self._finish(head)

    def _refuse_fewer(self, count: int) -> None:
        planned = self._earlier["count"] if self._earlier else 0
        beyond = range(count // shards.SHARD_SIZE, shards.shard_count(planned))
        kept = {shards.dataset_name(position) for position in shards.positions_in(beyond.start, count)}
        if any(entry["name"] not in kept for shard in beyond for entry in shards.read_index(self._folder.path, shard)):
            raise InputError(
                f"{self._home.path} holds more than {count:,} datasets, of a run for {planned:,}. "
                "Raise `count=`, choose another `out=`, or replace it with `force=True`."
            )

    def _missing(self, shard: int, count: int) -> Sequence[int]:
        """The positions in a shard that no earlier run has left intact."""
        positions, path = shards.positions_in(shard, count), self._folder.path
        if self._earlier is None or not (entries := shards.read_index(path, shard)):
            return positions
        # An unfinished run has no hashes of its indexes.
        recorded = self._earlier[shards.SHARDS][shard : shard + 1]
        if recorded and recorded != [self._index_hash(shard)]:
            _log.warning("%s differs from its recorded SHA-256, so it is made again.", shards.index_file(shard))
            return positions
        intact = set()
        for entry in entries:
            if faults := layout.damage(path, entry):
                _log.warning("%s %s, so it is made again.", *next(iter(faults.items())))
            else:
                intact.add(entry["name"])
        return [position for position in positions if shards.dataset_name(position) not in intact]

    def _is_finished(self, count: int) -> bool:
        earlier = self._earlier
        return earlier is not None and len(earlier["datasets"]) == count and self._is_described(earlier)

    def _begin(self, head: Record) -> None:
        if self._begun:
            return
        if self._earlier is None:
            shutil.rmtree(self._home.path / SUCCESSOR, ignore_errors=True)
            self._folder.path.mkdir(exist_ok=True)
        self._folder.commit({MANIFEST: json_bytes(head)})
        self._begun = True

    def _store(self, shard: int, batch: Batch) -> None:
        entries, files = batch
        if self._folder is not self._home:
            self._home.require_replaceable(files)
        index = {entry["name"]: entry for entry in [*shards.read_index(self._folder.path, shard), *entries]}
        names = map(shards.dataset_name, shards.positions_in(shard, (shard + 1) * shards.SHARD_SIZE))
        lines = ",\n".join(json.dumps(index[name]) for name in names if name in index)
        self._folder.commit({**files, shards.index_file(shard): f"[\n{lines}\n]\n".encode()})

    def _finish(self, head: Record) -> None:
        from ndse.report.stream import render_stream

        home, work, count = self._home, self._folder.path, head["count"]
        hashes = [self._index_hash(shard) for shard in range(shards.shard_count(count))]
        stored = json_bytes({**head, "status": "done", shards.SHARDS: hashes})
        manifest = {**json.loads(stored), "datasets": shards.Shards(work, hashes, count)}
        is_same_stream = self._folder is home and self._earlier is not None
        added = layout.added_columns(work / METADATA, manifest) if is_same_stream else {}
        descriptions = {
            METADATA: layout.metadata_file(manifest, added),
            REPORT: render_stream(manifest, layout.read_study(work) if is_same_stream else None).encode(),
            MANIFEST: stored,
        }
        if self._folder is home:
            home.commit(descriptions)
        else:
            made = {file: work / file for file in shards.planned_files(work, manifest)}
            home.commit({**made, **descriptions}, remove=home.owned)
        shutil.rmtree(home.path / SUCCESSOR, ignore_errors=True)

    def _index_hash(self, shard: int) -> str:
        return sha256((self._folder.path / shards.index_file(shard)).read_bytes())
