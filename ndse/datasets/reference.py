"""The meta-feature vectors of real datasets, and the frozen scale of each feature set."""

import csv
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from ndse.core.dataset import Floats, Task
from ndse.datasets.bundled import canonical

FOLDER = Path(__file__).with_name("reference_data")
REGRESSION_SETS = ("regression", "regressors")


@dataclass(frozen=True)
class Entry:
    """One reference dataset. Its rows are not bundled."""

    key: str
    name: str
    openml_id: int | None
    task: Task = "classification"


@dataclass(frozen=True, eq=False)
class ReferenceTable:
    """One feature set's vectors, (entries, features), and its sigmas by scale, unless its features declare them."""

    entries: tuple[Entry, ...]
    names: tuple[str, ...]
    vectors: Floats
    sigmas: dict[str, dict[str, float]]

    def column(self, name: str) -> Floats:
        return self.vectors[:, self.names.index(name)]

    def vector(self, entry: Entry) -> dict[str, float]:
        return dict(zip(self.names, self.vectors[self.entries.index(entry)].tolist(), strict=True))


@cache
def entries(task: Task = "classification") -> tuple[Entry, ...]:
    """The reference datasets of a task, in the order of its tables."""
    rows = _read("index.csv" if task == "classification" else f"{task}-index.csv")
    return tuple(Entry(row["key"], row["name"], int(row["openml_id"] or 0) or None, task) for row in rows)


def matches(name: str, task: Task = "classification") -> list[Entry]:
    """The entry with this key, or else those with this name, lowest OpenML id first."""
    found = [entry for entry in entries(task) if entry.key == name] or [
        entry for entry in entries(task) if canonical(name) in (canonical(entry.name), canonical(entry.key))
    ]
    return sorted(found, key=lambda entry: entry.openml_id or np.inf)


@cache
def table(set_name: str | None) -> ReferenceTable | None:
    """The table of a feature set, if one is bundled."""
    if not (FOLDER / f"{set_name}.csv").exists():
        return None
    rows = _read(f"{set_name}.csv")
    names = tuple(name for name in rows[0] if name != "key")
    vectors = np.array([[float(row[name]) for name in names] for row in rows])
    vectors.setflags(write=False)
    task: Task = "regression" if set_name in REGRESSION_SETS else "classification"
    return ReferenceTable(entries(task), names, vectors, bundled_sigmas(set_name))


@cache
def bundled_sigmas(set_name: str | None) -> dict[str, dict[str, float]]:
    """For each scale, each feature's sigma. Empty if none are bundled under this name."""
    if not (FOLDER / f"{set_name}-sigmas.csv").exists():
        return {}
    rows = _read(f"{set_name}-sigmas.csv")
    return {scale: {row["feature"]: float(row[scale]) for row in rows} for scale in SCALES}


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
