"""The small real datasets that ship with ndse. ``bundled_data/README.md`` credits them."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ndse.core.dataset import Dataset, Task
from ndse.core.errors import InputError, nearest_names

FOLDER = Path(__file__).with_name("bundled_data")


@dataclass(frozen=True)
class Entry:
    """A bundled dataset. `columns` counts its attributes once it is prepared. For regression, `classes` is 0."""

    name: str
    rows: int
    columns: int
    classes: int
    credit: str
    task: Task


def canonical(name: str) -> str:
    """A name without its case and punctuation.

    Examples
    --------
    >>> canonical("Credit_G") == canonical("credit-g")
    True
    """
    return "".join(filter(str.isalnum, name.casefold()))


@cache
def catalogue(task: Task | None = "classification") -> tuple[Entry, ...]:
    """The bundled datasets of one task, or with None of all, by name. None of them is read."""
    entries = (Entry(**entry) for entry in json.loads((FOLDER / "index.json").read_text("utf-8")))
    return tuple(entry for entry in entries if task in (None, entry.task))


def bundled_name(name: str) -> str | None:
    """The catalogue's spelling of a name, or None if no bundled dataset has it."""
    return next((entry.name for entry in catalogue(None) if canonical(entry.name) == canonical(name)), None)


@cache
def load_bundled(name: str) -> Dataset:
    """A bundled dataset, prepared for its own task and without notices."""
    from ndse.datasets.cleaning import clean
    from ndse.datasets.preprocessing import prepare
    from ndse.io.files import read_file
    from ndse.io.raw import SILENT

    raw = read_file(bundled_path(name), name)
    task = next(entry.task for entry in catalogue(None) if entry.name == bundled_name(name))
    return prepare(clean(raw, task=task, log=SILENT), name, SILENT)


def bundled_path(name: str) -> Path:
    """The gzipped ARFF file of a bundled dataset."""
    known = bundled_name(name)
    if known is None:
        nearest = ", ".join(nearest_names(name, [entry.name for entry in catalogue(None)]))
        raise InputError(f"No bundled dataset is named {name!r}. The nearest are: {nearest}.")
    return FOLDER / f"{known}.arff.gz"
