"""Rebuild what studies know of the reference datasets: their families, and the scores of ndse's classifiers.

    python scripts/reference_scores.py CORPUS CACHE

CORPUS is a folder of KEY.arff files with an index.csv (key, openml_id, name, label). CACHE is a folder for the scores
so far. Run it when a classifier's preset, the folds or the tests of similarity change.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import pandas as pd

from ndse.core.dataset import Dataset
from ndse.datasets import reference
from ndse.datasets.sources import load_data
from ndse.execution.executor import start_workers
from ndse.learners.classifiers import PRESETS
from ndse.studies.families import find_families, profile_of_table
from ndse.studies.reference import FILE
from ndse.studies.scoring import Scorer, Scores, portfolio_of, real_folds

# Model-labelled: these describe partly the same patients in other columns, which their content does not show.
_RELATED = {"spectf_test": "spect_test", "wisconsin": "wdbc"}


def families(tables: dict[reference.Entry, Dataset]) -> list[str]:
    profiles = [replace(profile_of_table(entry.name, data), reference_family=None) for entry, data in tables.items()]
    names = [entry.name for entry in tables]
    firsts = [names[first] for first in find_families(profiles)[0]]
    return [_RELATED.get(first, first) for first in firsts]


def main(corpus: Path, cache: Path) -> None:
    labels = pd.read_csv(corpus / "index.csv", dtype=str, index_col="key")["label"]
    tables = {one: load_data(corpus / f"{one.key}.arff", label=labels[one.key]).dataset for one in reference.entries()}
    scored = [(data, real_folds(data), Scores()) for data in tables.values()]
    with start_workers(1, None) as workers:
        Scorer(portfolio_of(list(PRESETS)), cache, workers).score(scored)
    table = pd.DataFrame(
        [scores.values for *_, scores in scored], [one.key for one in tables], list(PRESETS)
    ).add_prefix("algo_")
    table.insert(0, "family", families(tables))
    table.to_csv(FILE, index_label="key", float_format="%.9g")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("cache", type=Path)
    main(**vars(parser.parse_args()))
