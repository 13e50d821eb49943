"""Rebuild ndse/datasets/bundled_data from scikit-learn and Debian's weka, r-cran-mlbench and r-cran-mass.

apt-get install weka r-cran-mlbench r-cran-mass
python scripts/bundle_datasets.py
"""

import argparse
import gzip
import io
import json
import subprocess
from dataclasses import asdict
from pathlib import Path
from typing import Any

import pandas as pd
from sklearn import datasets

from ndse.core.dataset import Task
from ndse.datasets.bundled import FOLDER, Entry
from ndse.datasets.sources import load_data
from ndse.io.writers import serialise

# Name: the package, its name for the data, UCI's title, and the people who collected or gave it.
SOURCES = {
    "breast-cancer": ("weka", "breast-cancer", "Breast Cancer",
                     "M. Zwitter and M. Soklic, Institute of Oncology, University Medical Centre, Ljubljana"),
    "breast-w": ("mlbench", "BreastCancer", "Breast Cancer Wisconsin (Original)",
                 "W. H. Wolberg, University of Wisconsin Hospitals, and O. Mangasarian"),
    "contact-lenses": ("weka", "contact-lenses", "Lenses", "J. Cendrowska and B. Julien"),
    "credit-g": ("weka", "credit-g", "Statlog (German Credit Data)", "H. Hofmann, University of Hamburg"),
    "diabetes": ("weka", "diabetes", "Pima Indians Diabetes",
                 "the National Institute of Diabetes and Digestive and Kidney Diseases, and V. Sigillito"),
    "digits": ("scikit-learn", "load_digits", "Optical Recognition of Handwritten Digits (test set)",
               "E. Alpaydin and C. Kaynak"),
    "dna": ("mlbench", "DNA", "Splice-junction Gene Sequences (Statlog's coding)",
            "G. Towell, M. Noordewier and J. Shavlik"),
    "glass": ("weka", "glass", "Glass Identification", "B. German and V. Spiehler"),
    "ionosphere": ("weka", "ionosphere", "Ionosphere", "V. Sigillito, Johns Hopkins University"),
    "iris": ("scikit-learn", "load_iris", "Iris", "R. A. Fisher"),
    "labor": ("weka", "labor", "Labor Relations", "Collective Bargaining Review, and S. Matwin"),
    "satellite": ("mlbench", "Satellite", "Statlog (Landsat Satellite)", "A. Srinivasan"),
    "segment": ("weka", "segment-challenge segment-test", "Image Segmentation",
                "the Vision Group, University of Massachusetts"),
    "sonar": ("mlbench", "Sonar", "Connectionist Bench (Sonar)", "R. P. Gorman and T. Sejnowski"),
    "soybean": ("weka", "soybean", "Soybean (Large)", "R. S. Michalski and R. L. Chilausky"),
    "vehicle": ("mlbench", "Vehicle", "Statlog (Vehicle Silhouettes)",
                "P. Mowforth and B. Shepherd, Turing Institute, Glasgow"),
    "vote": ("weka", "vote", "Congressional Voting Records",
             "Congressional Quarterly Almanac, and J. Schlimmer"),
    "vowel": ("mlbench", "Vowel", "Connectionist Bench (Vowel)", "D. Deterding, M. Niranjan and T. Robinson"),
    "wdbc": ("scikit-learn", "load_breast_cancer", "Breast Cancer Wisconsin (Diagnostic)",
             "W. H. Wolberg, W. N. Street and O. L. Mangasarian"),
    "wine": ("scikit-learn", "load_wine", "Wine", "M. Forina and others, and S. Aeberhard"),
    "zoo": ("mlbench", "Zoo", "Zoo", "R. Forsyth"),
}  # fmt: skip

# Name: the package, its name for the data, the credit, the label, and the columns to leave out.
REGRESSION_SOURCES = {
    "birth-weight": ("MASS", "birthwt", "Baystate Medical Center births, by D. W. Hosmer and S. Lemeshow",
                     "bwt", ["low"]),
    "cars93": ("MASS", "Cars93", "1993 New Car Data, by R. H. Lock",
               "Price", ["Manufacturer", "Model", "Make", "Min.Price", "Max.Price"]),
    "cpu-performance": ("weka", "cpu", "UCI Computer Hardware, by P. Ein-Dor and J. Feldmesser", "class", []),
    "diabetes-progression": ("scikit-learn", "load_diabetes",
                             "Diabetes, by B. Efron, T. Hastie, I. Johnstone and R. Tibshirani", "target", []),
    "ozone-la": ("mlbench", "Ozone", "Los Angeles ozone in 1976, by L. Breiman and J. H. Friedman", "V4", []),
}  # fmt: skip

INTRODUCTION = """# Bundled datasets

Real datasets, most of them of the UCI Machine Learning Repository, as these packages ship them: scikit-learn
(BSD-3-Clause), Weka (GPL-2 or later), and R's mlbench (GPL-2) and MASS (GPL-2 or GPL-3). They are their
creators' work,
and ndse's MIT licence does not cover them. Cite the creators when you use one.

`scripts/bundle_datasets.py` writes this folder, and changes only this:

- It drops the sample number of `breast-w`, and the names of the cars in `cars93`.
- It doubles the capitals in the classes of `vowel`, so that they stay apart in a CSV file.
- For regression, it moves the label last and drops rows without one. It drops the columns that give the label
  away: `low` in `birth-weight`, and the least and greatest price in `cars93`.

| Name | Rows | Attributes | Classes | Credit | Task |
|---|---|---|---|---|---|
"""


def from_weka(names: str, examples: Path, task: Task) -> pd.DataFrame:
    tables = [load_data(examples / f"{name}.arff", task=task, verbatim=True).dataset for name in names.split()]
    return pd.concat([table.to_frame() for table in tables], ignore_index=True)


def from_r(package: str, name: str) -> pd.DataFrame:
    program = f"data({name}, package='{package}'); write.csv({name}, row.names=FALSE)"
    text = subprocess.run(["Rscript", "-e", program], capture_output=True, text=True, check=True).stdout
    frame = pd.read_csv(io.StringIO(text), keep_default_na=False, na_values="NA").drop(columns="Id", errors="ignore")
    if name == "Vowel":
        frame["Class"] = frame["Class"].str.replace("([A-Z])", r"\1\1", regex=True)
    return frame.astype(dict.fromkeys(frame.select_dtypes(bool), int))


def from_sklearn(loader: str, task: Task) -> pd.DataFrame:
    if task == "regression":
        return getattr(datasets, loader)(as_frame=True, scaled=False).frame
    bunch = getattr(datasets, loader)(as_frame=True)
    return bunch.data.assign(**{"class": bunch.target_names[bunch.target]})


def read(package: str, key: str, examples: Path, task: Task) -> pd.DataFrame:
    if package == "weka":
        return from_weka(key, examples, task)
    return from_sklearn(key, task) if package == "scikit-learn" else from_r(package, key)


def bundle(name: str, frame: pd.DataFrame, credit: str, task: Task, **options: Any) -> Entry:
    """Write one dataset in its own form."""
    content = serialise(load_data(frame, task=task, verbatim=True, **options).dataset, "arff")
    (FOLDER / f"{name}.arff.gz").write_bytes(gzip.compress(content, mtime=0))
    dataset = load_data(frame, task=task, **options).dataset
    return Entry(name, *dataset.X.shape, len(dataset.full_schema.classes), credit, task)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--weka", type=Path, default="/usr/share/doc/weka/examples", help="Weka's ARFF files")
    examples = parser.parse_args().weka
    FOLDER.mkdir(exist_ok=True)
    entries = []
    for name, (package, key, title, people) in SOURCES.items():
        frame = read(package, key, examples, "classification")
        entries.append(bundle(name, frame, f"UCI {title}, by {people}; from {package}", "classification"))
    for name, (package, key, credit, label, drop) in REGRESSION_SOURCES.items():
        frame = read(package, key, examples, "regression")
        entries.append(bundle(name, frame, f"{credit}; from {package}", "regression", label=label, drop=drop))
    index = list(map(asdict, entries))
    (FOLDER / "index.json").write_text(json.dumps(index, indent=1) + "\n")
    table = "".join(f"| {' | '.join(map(str, entry.values()))} |\n" for entry in index)
    (FOLDER / "README.md").write_text(INTRODUCTION + table)


if __name__ == "__main__":
    main()
