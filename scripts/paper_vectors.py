"""Rebuild the bundled `paper` vectors from the corpus.

    python scripts/paper_vectors.py CORPUS

CORPUS is a folder of KEY.arff files with an index.csv (key, label).
"""

import argparse
import csv
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from metafeatures.paper import PaperExtractor
from ndse.core.dataset import Floats, Ints
from ndse.data.reference import FOLDER
from ndse.data.sources import load_data
from ndse.data.table import Attribute


def fill_gaps(attribute: Attribute) -> Floats:
    """Gaps take the mean or, in a nominal column, the first of the commonest levels."""
    gaps = np.isnan(attribute.values)
    known = attribute.values[~gaps]
    if len(known) == 0:
        return np.zeros(len(gaps))
    filler = known.mean() if attribute.levels is None else np.bincount(known.astype(np.int64)).argmax()
    return np.where(gaps, filler, attribute.values)


def corpus_tables(corpus: Path) -> Iterator[tuple[str, Floats, Ints]]:
    """Each key, X and y as the paper prepares them: nominals in declared order, constant columns kept."""
    with (corpus / "index.csv").open(encoding="utf-8", newline="") as file:
        index = list(csv.DictReader(file))
    for entry in index:
        table = load_data(corpus / f"{entry['key']}.arff", label=entry["label"]).table
        yield entry["key"], np.column_stack([fill_gaps(column) for column in table.attributes]), table.y


def write_vectors(corpus: Path, path: Path) -> None:
    extract = PaperExtractor()
    rows = [[key, *extract(X, y).tolist()] for key, X, y in corpus_tables(corpus)]
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([["key", *extract.names], *rows])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    write_vectors(parser.parse_args().corpus, FOLDER / "paper.csv")
