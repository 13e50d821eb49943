"""The meta-feature vectors of 298 real datasets, and the frozen scale of each feature set."""

import csv
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from ndse.core.dataset import Floats
from ndse.datasets.bundled import canonical

FOLDER = Path(__file__).with_name("reference_data")


@dataclass(frozen=True)
class Entry:
    """One reference dataset. Its rows are not bundled."""

    key: str
    name: str
    openml_id: int | None


@dataclass(frozen=True, eq=False)
class ReferenceTable:
    """One feature set's vectors, (298, features) in the order of `entries`, and its sigmas by scale."""

    names: tuple[str, ...]
    vectors: Floats
    sigmas: dict[str, dict[str, float]]

    def column(self, name: str) -> Floats:
        return self.vectors[:, self.names.index(name)]

    def vector(self, entry: Entry) -> dict[str, float]:
        return dict(zip(self.names, self.vectors[entries().index(entry)].tolist(), strict=True))


@cache
def entries() -> tuple[Entry, ...]:
    """All reference datasets, in the order of every table."""
    return tuple(
        Entry(row["key"], row["name"], int(row["openml_id"]) if row["openml_id"] else None)
        for row in _read("index.csv")
    )


def matches(name: str) -> list[Entry]:
    """The entry with this key, or else those with this name, lowest OpenML id first."""
    found = [entry for entry in entries() if entry.key == name] or [
        entry for entry in entries() if canonical(name) in (canonical(entry.name), canonical(entry.key))
    ]
    return sorted(found, key=lambda entry: entry.openml_id or np.inf)


@cache
def table(set_name: str | None) -> ReferenceTable | None:
    """The table of a feature set, if one is bundled."""
    if not (FOLDER / f"{set_name}-sigmas.csv").exists():
        return None
    scales, rows = _read(f"{set_name}-sigmas.csv"), _read(f"{set_name}.csv")
    names = tuple(row["feature"] for row in scales)
    vectors = np.array([[float(row[name]) for name in names] for row in rows])
    vectors.setflags(write=False)
    sigmas = {scale: {row["feature"]: float(row[scale]) for row in scales} for scale in SCALES}
    return ReferenceTable(names, vectors, sigmas)


def _standard_deviation(values: Floats) -> float:
    return float(np.std(values))


def _robust_deviation(values: Floats) -> float:
    """The interquartile range, scaled to equal the sd of a normal distribution. Where it is 0, the sd."""
    lower, upper = np.quantile(values, [0.25, 0.75])
    return float(upper - lower) / 1.349 or _standard_deviation(values)


SCALES = {"std": _standard_deviation, "robust": _robust_deviation}
"""The ways to turn one feature's values over real datasets into its sigma."""


def _read(file_name: str) -> list[dict[str, str]]:
    with (FOLDER / file_name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))
