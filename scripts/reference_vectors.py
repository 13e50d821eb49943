"""Rebuild the bundled index and the `core`, `behaviour` and `classifiers` vectors, and give each new set its sigmas.

    python scripts/reference_vectors.py CORPUS

CORPUS is a folder of KEY.arff files with an index.csv (key, openml_id, name, label).
Sigmas are frozen with their set, so a file of them that exists is left alone.
"""

import argparse
from pathlib import Path

import pandas as pd

import ndse
from ndse.datasets.reference import FOLDER, SCALES
from ndse.datasets.sources import load_data
from ndse.targets.features import measure

_WITH_OWN_SIGMAS = ("classifiers", "regressors")


def write_vectors(corpus: Path) -> None:
    index = pd.read_csv(corpus / "index.csv", dtype=str, index_col="key")
    index[["openml_id", "name"]].to_csv(FOLDER / "index.csv")
    datasets = {key: load_data(corpus / f"{key}.arff", label=label).dataset for key, label in index["label"].items()}
    for features in ("core", "behaviour", "classifiers"):
        vectors_of(datasets, features).to_csv(FOLDER / f"{features}.csv", index_label="key")


def vectors_of(datasets: dict[str, ndse.Dataset], features: str) -> pd.DataFrame:
    extract = ndse.extractor(features)
    return pd.DataFrame([measure(extract, dataset) for dataset in datasets.values()], list(datasets), extract.names)


def write_missing_sigmas() -> None:
    for path in sorted(FOLDER.glob("*.csv")):
        sigmas_path = path.with_stem(f"{path.stem}-sigmas")
        if path.stem.endswith(("index", "-sigmas", *_WITH_OWN_SIGMAS)) or sigmas_path.exists():
            continue
        vectors = pd.read_csv(path, index_col="key")
        sigmas = pd.DataFrame(
            {
                scale: vectors.apply(lambda values, spread=spread: spread(values.dropna()))
                for scale, spread in SCALES.items()
            }
        )
        sigmas.to_csv(sigmas_path, index_label="feature")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    write_vectors(parser.parse_args().corpus)
    write_missing_sigmas()
