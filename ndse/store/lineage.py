"""What a folder's datasets descend from, which a study must know to keep held-out datasets out of training."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from ndse.store.layout import Record


@dataclass(frozen=True)
class Lineage:
    """A manifest's ``lineage``.

    A dataset descends from the real one that its entry is ``like``, or from none if that is null. Without that key it
    descends from all of them. The entry's ``parents`` are those from which its search started.

    Attributes
    ----------
    collection : str or None
        The manifest's key that lists the real datasets, each with ``name``, ``given``, ``source``, ``classes`` and
        ``values``.
    twins : bool
        Whether each dataset instead imitates one real dataset, which its own entry describes.
    independent : bool
        Whether the datasets are independent draws, which are meant to train a meta-model without real ones.
    recipe : str or None
        The name of a way to make the folder again from fewer real datasets.
    """

    collection: str | None = None
    twins: bool = False
    independent: bool = False
    recipe: str | None = None

    @classmethod
    def of(cls, manifest: Mapping[str, Any]) -> "Lineage":
        if not isinstance(stated := manifest.get("lineage"), dict):
            return _BEFORE_IT_WAS_STATED.get(manifest["command"], cls())
        return cls(**{field.name: stated[field.name] for field in fields(cls) if field.name in stated})

    def real(self, manifest: Mapping[str, Any]) -> list[Record]:
        """The records of the real datasets."""
        if not self.twins:
            return list(manifest.get(self.collection or "", ()))
        entries = {_target_name(entry, manifest): entry for entry in manifest["datasets"]}
        return [
            {**entry, "name": name, "values": {key: float(np.mean(wanted)) for key, wanted in entry["target"].items()}}
            for name, entry in entries.items()
        ]

    def sources(self, entry: Record, manifest: Mapping[str, Any]) -> list[str]:
        """The names of the real datasets that one of the folder's was made for."""
        if self.twins:
            return [_target_name(entry, manifest)]
        if "like" in entry:
            return [] if entry["like"] is None else [entry["like"]]
        return [record["name"] for record in self.real(manifest)]


TWINS = Lineage(twins=True)
GAPS = Lineage(collection="real", recipe="fill")
DRAWS = Lineage(collection="collection", independent=True)

_BEFORE_IT_WAS_STATED = {"suite": TWINS, "fill": GAPS, "stream": DRAWS}


def _target_name(entry: Record, manifest: Mapping[str, Any]) -> str:
    is_numbered = manifest["settings"].get("per_target", 1) > 1
    return str(entry["name"].rpartition("_")[0] if is_numbered else entry["name"])
