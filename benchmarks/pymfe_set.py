"""Hold the `pymfe` set against a plain, default ``MFE(random_state=0)``.

    python benchmarks/pymfe_set.py values [--data FOLDER] [--every 1]
    python benchmarks/pymfe_set.py search [--data FOLDER] [--every 1] [--budget 3000]

`values` compares and times fresh vectors on one thread. `search` takes pymfe's output for each table as a target,
and lets pymfe measure the file that is written. Tables of over 1,000 rows are left out.
The exit status is 1 if a goal is missed.
"""

import sys
import tempfile
import time
import warnings
from collections import Counter
from functools import partial
from pathlib import Path

import common
import numpy as np
import pandas as pd
from pymfe.mfe import MFE

import ndse
from ndse.targets.features import measure
from ndse.targets.pymfe_output import rounding_errors

SPEED_GOAL, CLOSE_GOAL, TOLERANCE, MOST_ROWS = 30, 0.8, 1e-6, 1000
KERNELS = ndse.extractor("pymfe")


def plain(frame: pd.DataFrame) -> pd.Series:
    with warnings.catch_warnings(action="ignore"):
        names, values = MFE(random_state=0).fit(frame.iloc[:, :-1].to_numpy(), frame.iloc[:, -1].to_numpy()).extract()
    return pd.Series(values, names, dtype=float)


def as_frame(dataset: ndse.Dataset) -> pd.DataFrame:
    """With its gaps filled, which pymfe needs, and with words for all levels, even those that spell numbers."""
    columns = {}
    for column, values in zip(dataset.full_schema.columns, dataset.X.T, strict=True):
        words = {number: word for word, number in reversed(column.numbered_levels)} or dict(
            enumerate(column.levels or ())
        )
        columns[len(columns)] = pd.Series(values).map(words) if words else values
    return pd.DataFrame(columns | {"class": dataset.y})


def values(folder: Path | None, name: str) -> dict:
    dataset = common.load(folder, name)
    frame, started = as_frame(dataset), time.process_time()
    theirs, slow = plain(frame), time.process_time() - started
    ours = pd.Series(measure(KERNELS, dataset), KERNELS.names)
    fast = common.cpu_seconds(partial(measure, KERNELS, dataset), 5)
    return {"pymfe": theirs.to_dict(), "ndse": ours.to_dict(), "seconds": [slow, fast], "shape": dataset.X.shape}


def search(folder: Path | None, name: str, budget: int) -> dict:
    target, started = plain(as_frame(common.load(folder, name))), time.process_time()
    with tempfile.TemporaryDirectory() as out:
        result = ndse.generate((list(target.index), list(target)), budget=budget, seed=common.seed_of(name), out=out)
        seconds, found = time.process_time() - started, plain(pd.read_csv(Path(out, "dataset.csv")))
    return {
        "target": target.to_dict(),
        "file": found.to_dict(),
        "frame": plain(result.to_frame()).to_dict(),
        "seconds": seconds,
    }


def differing(run: dict) -> list[str]:
    """The features that are further from pymfe's than the tolerance, which is relative for values above 1."""
    theirs, ours = pd.Series(run["pymfe"]), pd.Series(run["ndse"])
    return list(theirs.index[~np.isclose(ours, theirs, rtol=TOLERANCE, atol=TOLERANCE, equal_nan=True)])


def show_values(names: list[str], runs: list[dict]) -> bool:
    timed = sorted(
        [round(slow / fast), name, "{} x {}".format(*run["shape"]), round(slow * 1e3), fast * 1e3]
        for name, run in zip(names, runs, strict=True)
        for slow, fast in [run["seconds"]]
    )
    worst, median, best = timed[0], timed[len(timed) // 2], timed[-1]
    headings = [f"Of {len(runs)} tables", "Ratio", "Name", "Shape", "pymfe, ms", "ndse, ms"]
    common.show(headings, [["Worst", *worst], ["Median", *median], ["Best", *best]])
    rounded, others = Counter(), Counter()
    for run in runs:
        spoilt = set(rounding_errors(pd.Series(run["pymfe"]).dropna().to_dict()))
        for name in differing(run):
            (rounded if name in spoilt else others)[name] += 1
    rows = ([name, rounded[name], others[name]] for name in sorted(rounded | others))
    title = f"{(rounded + others).total()} of {len(runs) * len(KERNELS.names):,} values differ"
    common.show(["Feature", "Tables where pymfe's is a rounding error", "Other tables"], rows, title)
    return median[0] >= SPEED_GOAL


def close_share(run: dict, measured: str) -> float:
    """The share of the target's defined values that are met to within a fifth, plus 0.02."""
    target = pd.Series(run["target"]).loc[np.isfinite]
    return float(((pd.Series(run[measured])[target.index] - target).abs() <= target.abs() / 5 + 0.02).mean())


def show_search(names: list[str], runs: list[dict]) -> bool:
    shares = np.array([[close_share(run, measured) for measured in ("file", "frame")] for run in runs])
    rows = [[name, *own, round(run["seconds"])] for name, own, run in zip(names, shares, runs, strict=True)]
    common.show(["Table", "Close in the file", "In the frame", "CPU seconds"], [*rows, ["Mean", *shares.mean(0), ""]])
    return bool(shares.min() >= CLOSE_GOAL)


def main() -> int:
    parser = common.parser(__doc__, data=True, resumable=True)
    parser.add_argument("part", choices=["values", "search"])
    parser.add_argument("--every", type=int, default=1, help="use every Nth table")
    parser.add_argument("--budget", type=int, default=3000)
    given = parser.parse_args()
    with common.quiet():
        names = [name for name in common.table_names(given.data) if len(common.load(given.data, name).y) <= MOST_ROWS]
        # Neither imports nor compiling are timed.
        values(None, "labor")
    names = names[:: given.every]
    task, show, more = (values, show_values, ()) if given.part == "values" else (search, show_search, (given.budget,))
    runs = common.results(task, [(given.data, name, *more) for name in names], given.out, given.jobs)
    return 0 if show(names, runs) else 1


if __name__ == "__main__":
    sys.exit(main())
