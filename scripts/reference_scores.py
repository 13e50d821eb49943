"""Rebuild what studies know of a task's reference datasets: their families, and the scores of the presets.

    python scripts/reference_scores.py FOLDER CACHE [--task regression]

FOLDER has a file KEY.* for each that is not bundled, and may have an index.csv (key, label). CACHE is a folder for the
scores so far. Run it when a preset, the folds or the tests of similarity change.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import pandas as pd

from ndse.core.dataset import Dataset, Task
from ndse.datasets import reference
from ndse.datasets.sources import load_data
from ndse.execution.executor import start_workers
from ndse.learners.folds import assign_folds
from ndse.learners.portfolio import portfolio_of
from ndse.learners.reference import reference_file
from ndse.learners.tasks import LEARNING
from ndse.studies.families import find_families, profile_of_table
from ndse.studies.scoring import Scorer, Scores

# Model-labelled: these describe partly the same patients in other columns, which their content does not show.
_RELATED = {"spectf_test": "spect_test", "wisconsin": "wdbc"}


def families(tables: dict[reference.Entry, Dataset]) -> list[str]:
    profiles = [replace(profile_of_table(entry.name, data), reference_family=None) for entry, data in tables.items()]
    names = [entry.name for entry in tables]
    firsts = [names[first] for first in find_families(profiles)[0]]
    return [_RELATED.get(first, first) for first in firsts]


def load(folder: Path, entry: reference.Entry) -> Dataset:
    index = folder / "index.csv"
    label = pd.read_csv(index, dtype=str, index_col="key")["label"][entry.key] if index.exists() else None
    return load_data(next(folder.glob(f"{entry.key}.*"), entry.key), label=label, task=entry.task).dataset


def main(folder: Path, cache: Path, task: Task) -> None:
    tables, names = {entry: load(folder, entry) for entry in reference.entries(task)}, list(LEARNING[task].presets)
    scored = [(data, assign_folds(data), Scores()) for data in tables.values()]
    with start_workers(1, None) as workers:
        Scorer(portfolio_of(names, task), cache, workers).score(scored)
    table = pd.DataFrame([scores.values for *_, scores in scored], [entry.key for entry in tables], names)
    table = table.add_prefix("algo_")
    table.insert(0, "family", families(tables))
    table.to_csv(reference_file(task), index_label="key", float_format="%.9g")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("cache", type=Path)
    parser.add_argument("--task", choices=LEARNING, default="classification")
    main(**vars(parser.parse_args()))
