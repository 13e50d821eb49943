"""Rebuild ndse/datasets/bundled_data from scikit-learn and Debian's weka and r-cran-mlbench packages.

apt-get install weka r-cran-mlbench
python scripts/bundle_datasets.py
"""

import argparse
import gzip
import io
import json
import subprocess
from pathlib import Path

import pandas as pd
from sklearn import datasets

from ndse.datasets.bundled import FOLDER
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

INTRODUCTION = """# Bundled datasets

Real datasets of the UCI Machine Learning Repository, as scikit-learn, Weka and the R package mlbench ship
them. They are their creators' work, and ndse's MIT licence does not cover them. Cite the creators when
you use one.

`scripts/bundle_datasets.py` writes this folder. It drops the sample number of `breast-w`, doubles the
capitals in the classes of `vowel` so that they differ by more than case, and changes nothing else.

| Name | Rows | Attributes | Classes | Credit |
|---|---|---|---|---|
"""


def from_weka(names: str, examples: Path) -> pd.DataFrame:
    tables = [load_data(examples / f"{name}.arff", verbatim=True).dataset for name in names.split()]
    return pd.concat([table.to_frame() for table in tables], ignore_index=True)


def from_mlbench(name: str) -> pd.DataFrame:
    program = f"data({name}, package='mlbench'); write.csv({name}, row.names=FALSE)"
    text = subprocess.run(["Rscript", "-e", program], capture_output=True, text=True, check=True).stdout
    frame = pd.read_csv(io.StringIO(text)).drop(columns="Id", errors="ignore")
    if name == "Vowel":
        # Its classes differ only in case (hid, hId), which ndse ignores.
        frame["Class"] = frame["Class"].str.replace("([A-Z])", r"\1\1", regex=True)
    return frame


def from_sklearn(loader: str) -> pd.DataFrame:
    bunch = getattr(datasets, loader)(as_frame=True)
    return bunch.data.assign(**{"class": bunch.target_names[bunch.target]})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--weka", type=Path, default="/usr/share/doc/weka/examples", help="Weka's ARFF files")
    examples = parser.parse_args().weka
    readers = {
        "weka": lambda key: from_weka(key, examples),
        "mlbench": from_mlbench,
        "scikit-learn": from_sklearn,
    }
    FOLDER.mkdir(exist_ok=True)
    index = []
    for name, (package, key, title, people) in SOURCES.items():
        frame = readers[package](key)
        content = serialise(load_data(frame, verbatim=True).dataset, "arff")
        dataset = load_data(frame).dataset
        (FOLDER / f"{name}.arff.gz").write_bytes(gzip.compress(content, mtime=0))
        rows, columns = dataset.X.shape
        credit = f"UCI {title}, by {people}; from {package}"
        index.append(
            {
                "name": name,
                "rows": rows,
                "columns": columns,
                "classes": len(dataset.class_counts),
                "credit": credit,
            }
        )
    (FOLDER / "index.json").write_text(json.dumps(index, indent=1) + "\n")
    table = "".join(f"| {' | '.join(map(str, entry.values()))} |\n" for entry in index)
    (FOLDER / "README.md").write_text(INTRODUCTION + table)


if __name__ == "__main__":
    main()
