"""Whether the datasets of `generate` look and behave like the real ones whose vectors they were made from.

    python benchmarks/look.py [--data FOLDER] [--targets FILE] [--judge FILE] [--parts error,gap] [--plot FILE]

The targets are the two-class datasets, or those whose names stand in the first column of --targets. A search sees only
the `core` vector. --judge is a Python file with `detector(real, made)`, which takes two lists of (X, y) and gives the
AUROC with which it tells them apart. It is kept out of ndse, so that no search can learn from it.
"""

import runpy
from pathlib import Path

import common
import numpy as np
import pandas as pd
from behaviour import cross_validated
from matplotlib.figure import Figure

import ndse

BUDGET, PLOTTED = 2000, 24


def made(folder: Path | None, name: str) -> dict:
    extract = ndse.extractor("core")
    vector = dict(zip(extract.names, extract(*common.load(folder, name)).tolist(), strict=True))
    result = ndse.generate(vector, budget=BUDGET, seed=common.seed_of(name))
    return {"X": result.X.tolist(), "y": result.y.tolist(), "error": result.error}


def plot(names: list[str], real: list[ndse.Dataset], generated: list[ndse.Dataset], file: Path) -> None:
    """Each real table beside its counterpart, by the two columns that have the most values."""
    figure = Figure(figsize=(20, 14), layout="tight")
    for number, (name, *pair) in enumerate(zip(names[:PLOTTED], real, generated, strict=False)):
        for side, (X, y) in enumerate(pair):
            finest = np.argsort([len(np.unique(column)) for column in X.T])[[-1, -min(2, X.shape[1])]]
            axes = figure.add_subplot(6, PLOTTED // 3, 2 * number + side + 1, title=[name, "generated"][side])
            axes.scatter(*X[:, finest].T, c=y, s=6, cmap="coolwarm")
    figure.savefig(file, dpi=80)


def main() -> None:
    parser = common.parser(__doc__, data=True, resumable=True)
    parser.add_argument("--targets", type=Path, metavar="FILE")
    parser.add_argument("--judge", type=Path, metavar="FILE")
    parser.add_argument("--parts", default="error,gap", help="default: %(default)s")
    parser.add_argument("--plot", type=Path, metavar="FILE")
    given = parser.parse_args()
    common.quiet()
    listed = pd.read_csv(given.targets, dtype=str).iloc[:, 0] if given.targets else common.table_names(given.data)
    tables = {name: one for name in listed if len((one := common.load(given.data, name)).class_counts) == 2}
    runs = common.results(made, [(given.data, name) for name in tables], given.out, given.jobs)
    real, generated = list(tables.values()), [ndse.Dataset(run["X"], run["y"]) for run in runs]

    rows, errors = [], [run["error"] for run in runs]
    if "error" in given.parts:
        rows += [["Mean error", float(np.mean(errors))], ["Median error", float(np.median(errors))]]
    if given.judge:
        detector = runpy.run_path(str(given.judge))["detector"]
        rows.append(["Detector's AUROC", detector(list(map(tuple, real)), list(map(tuple, generated)))])
    if "gap" in given.parts:

        def gap(name: str) -> float:
            pair = tables[name], generated[list(tables).index(name)]
            return float(np.abs(np.subtract(*map(cross_validated, pair))).mean())

        gaps = common.results(gap, [(name,) for name in tables], given.out)
        rows.append(["Six learners' AUROC gap", float(np.mean(gaps))])
    if given.plot:
        plot(list(tables), real, generated, given.plot)
    common.show([f"{len(tables)} targets", "Value"], rows)


if __name__ == "__main__":
    main()
