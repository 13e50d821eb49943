"""A dataset on its way from a worker into a folder. A worker reads and writes no file."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ndse.core.dataset import Dataset
from ndse.core.protocols import Extractor
from ndse.generation.output import json_bytes
from ndse.io.folder import sha256
from ndse.io.writers import serialise
from ndse.learners.folds import assign_folds
from ndse.store.layout import HASH_KEYS, Record
from ndse.targets.features import measure


@dataclass(frozen=True)
class Made:
    """A dataset's facts as JSON values, and the contents of its files under the keys of `HASH_KEYS`."""

    record: Record
    contents: dict[str, bytes]

    @classmethod
    def of(
        cls, dataset: Dataset, record: Mapping[str, Any], format: str, *, seed: int = 0, model: bytes | None = None
    ) -> "Made":
        """`record` needs a ``source`` with a ``name``, and what `measured_facts` gives. `seed` decides the folds."""
        folds = "".join(f"{line}\n" for line in ["fold", *assign_folds(dataset, seed).tolist()]).encode()
        contents = {"file": serialise(dataset, format), "folds": folds, **({} if model is None else {"model": model})}
        return cls(json.loads(json_bytes(record)), contents)

    def filed(self, name: str, places: Mapping[str, str]) -> tuple[Record, dict[str, bytes]]:
        """Its entry and its files by name, where `places` has a name for each key of its `contents`."""
        entry: Record = {"name": name}
        for key, content in self.contents.items():
            entry |= {key: places[key], HASH_KEYS[key]: sha256(content)}
        return entry | self.record, {places[key]: content for key, content in self.contents.items()}


def measured_facts(dataset: Dataset, extract: Extractor) -> Record:
    """What `verify`, `study` and `metadata.csv` need to know of a dataset. A search's record has these already."""
    return {
        "task": dataset.task,
        "rows": len(dataset.y),
        "columns": dataset.X.shape[1],
        "classes": len(dataset.class_counts),
        "class_counts": dataset.class_counts,
        "feature_set": getattr(extract, "set_name", None),
        "achieved": dict(zip(extract.names, measure(extract, dataset), strict=True)),
    }
