"""Rebuild the bundled `paper` vectors from the corpus.

    python scripts/paper_vectors.py CORPUS

CORPUS is a folder of KEY.arff files with an index.csv (key, label).
"""

import argparse
import csv
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import ndse
from ndse.core.dataset import Column, Floats, Ints
from ndse.datasets.cleaning import clean
from ndse.datasets.reference import FOLDER
from ndse.io.files import read_file
from ndse.io.raw import SILENT


def fill_gaps(column: Column, values: Floats) -> Floats:
    """Gaps take the mean or, in a nominal column, the first of the commonest levels."""
    gaps = np.isnan(values)
    if column.levels is not None:
        positions = np.array([column.categories.index(level) for level in column.levels])
        values = positions[np.nan_to_num(values).astype(np.int64)].astype(np.float64)
    known = values[~gaps]
    if len(known) == 0:
        return np.zeros(len(gaps))
    filler = known.mean() if column.levels is None else np.bincount(known.astype(np.int64)).argmax()
    return np.where(gaps, filler, values)


def corpus_tables(corpus: Path) -> Iterator[tuple[str, Floats, Ints]]:
    """Each key, X and y as the paper prepares them: nominals in declared order, constant columns kept."""
    with (corpus / "index.csv").open(encoding="utf-8", newline="") as file:
        index = list(csv.DictReader(file))
    for entry in index:
        raw = read_file(corpus / f"{entry['key']}.arff", entry["key"])
        table = clean(raw, label=entry["label"], log=SILENT)
        yield entry["key"], np.column_stack([fill_gaps(*column) for column in table.attributes()]), table.y


def write_vectors(corpus: Path, path: Path) -> None:
    extract = ndse.extractor("paper")
    rows = [[key, *extract(X, y).tolist()] for key, X, y in corpus_tables(corpus)]
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([["key", *extract.names], *rows])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    write_vectors(parser.parse_args().corpus, FOLDER / "paper.csv")
