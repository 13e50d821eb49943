"""Rebuild the bundled vectors of the regression sets, from the bundled tables and a folder of more.

    python scripts/regression_vectors.py FOLDER

Each file has its label last. Sigmas are frozen with their set, so a file of them that exists is left alone.
"""

import argparse
from pathlib import Path

import pandas as pd
from reference_vectors import vectors_of, write_missing_sigmas

from ndse.datasets import bundled
from ndse.datasets.reference import FOLDER
from ndse.datasets.sources import load_data


def write_vectors(folder: Path) -> None:
    sources: dict[str, str | Path] = {entry.name: entry.name for entry in bundled.catalogue("regression")}
    sources |= {path.stem: path for path in folder.iterdir()}
    datasets = {name: load_data(sources[name], task="regression").dataset for name in sorted(sources)}
    vectors = vectors_of(datasets, "regression")
    # A bundled table may be in the folder too, under another name.
    vectors = vectors[~vectors[["nr_inst", "label_skewness"]].round(1).duplicated()]
    vectors.to_csv(FOLDER / "regression.csv", index_label="key")
    vectors_of(datasets, "regressors").loc[vectors.index].to_csv(FOLDER / "regressors.csv", index_label="key")
    index = pd.DataFrame({"openml_id": "", "name": vectors.index}, index=vectors.index)
    index.to_csv(FOLDER / "regression-index.csv", index_label="key")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    write_vectors(parser.parse_args().folder)
    write_missing_sigmas()
