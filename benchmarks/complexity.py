"""The `complexity` set against plain pymfe: its values, its speed and memory, and how close a search comes.

    python benchmarks/complexity.py [--stages parity,search] [--every 1] [--data FOLDER] [--jobs 2]

`parity`, `speed` and `samples` read the bundled datasets, or those of --data. The exit status is 1 if a goal is missed.
"""

import sys
from argparse import Namespace
from functools import partial
from pathlib import Path

import common
import numpy as np
import pandas as pd
from common import show

import ndse

TOLERANCE, SPEED_GOAL, ERROR_GOAL = 1e-6, 100, 0.15
BUDGET, TARGETS, MOST_ROWS = 2000, 60, 1000
SAMPLE_ROWS, SAMPLE_GOAL = 400, 50
KERNELS = ndse.extractor("complexity")
judge = partial(common.judge, features="complexity")


def differences(folder: Path | None, name: str) -> list[float]:
    """The reference vectors are pymfe's own, which spares running it where one of them agrees."""
    X, y = common.load(folder, name)
    ours, stored = KERNELS(X, y), common.vectors("complexity")
    agrees = name in stored.index and np.allclose(ours, stored.loc[name], 0, TOLERANCE, equal_nan=True)
    theirs = (stored.loc[name] if agrees else judge(X, y)).to_numpy()
    return np.where(np.isnan(ours) & np.isnan(theirs), 0, np.nan_to_num(np.abs(ours - theirs), nan=1)).tolist()


def timings(folder: Path | None, name: str) -> list[float]:
    X, y = common.load(folder, name)
    return [common.cpu_seconds(partial(judge, X, y)), common.cpu_seconds(partial(KERNELS, X, y), 21)]


def tables(given: Namespace) -> list[tuple[Path | None, str]]:
    names = common.table_names(given.data)[:: given.every]
    return [(given.data, name) for name in names if len(common.load(given.data, name).y) <= MOST_ROWS]


def parity(given: Namespace) -> bool:
    cases = tables(given)
    found = common.results(differences, cases, given.out, given.jobs)
    missed = pd.DataFrame(found, [name for _, name in cases], KERNELS.names).stack().loc[lambda one: one > TOLERANCE]
    print(f"Over {len(cases)} datasets, the largest difference from pymfe is {np.max(found):.1e}.\n")
    if len(missed):
        show(["Dataset", "Feature", "Difference"], [[*where, difference] for where, difference in missed.items()])
    return missed.empty


def speed(given: Namespace) -> bool:
    judge(*ndse.load("iris"))
    cases = tables(given)
    found = common.results(timings, cases, given.out)
    return median_ratio({name: seconds for (_, name), seconds in zip(cases, found, strict=True)}) >= SPEED_GOAL


def median_ratio(seconds: dict[str, list[float]]) -> float:
    """Show the worst, median and best of the tables' times by pymfe and by the kernels."""
    runs = sorted([slow / fast, name, round(slow * 1e3), fast * 1e3] for name, (slow, fast) in seconds.items())
    median = runs[len(runs) // 2]
    headings = [f"Of {len(runs)} datasets", "Ratio", "Name", "pymfe, ms", "Kernels, ms"]
    show(headings, [["Worst", *runs[0]], ["Median", *median], ["Best", *runs[-1]]])
    return median[0]


def sample_of(folder: Path | None, name: str) -> tuple[np.ndarray, np.ndarray]:
    X, y = common.load(folder, name)
    rows = np.sort(np.random.default_rng(0).permutation(len(y))[:SAMPLE_ROWS])
    return X[rows][:, np.ptp(X[rows], axis=0) > 0], np.unique(y[rows], return_inverse=True)[1]


def samples(given: Namespace) -> bool:
    """Values and speed on tables of any length, cut to a random sample of their rows."""
    judge(*ndse.load("iris"))
    seconds, agree = {}, True
    for name in common.table_names(given.data)[:: given.every]:
        X, y = sample_of(given.data, name)
        agree &= np.allclose(KERNELS(X, y), judge(X, y), 0, TOLERANCE, equal_nan=True)
        seconds[name] = [common.cpu_seconds(partial(judge, X, y), 3), common.cpu_seconds(partial(KERNELS, X, y), 21)]
    print(f"The values {'are' if agree else 'are NOT'} pymfe's on every sample.\n")
    return median_ratio(seconds) >= SAMPLE_GOAL and agree


def noisy_slope(rows: int) -> tuple[np.ndarray, np.ndarray]:
    rng = np.random.default_rng(0)
    X = rng.standard_normal((rows, 20))
    return X, (X[:, :3].sum(axis=1) + rng.standard_normal(rows) > 0).astype(np.int64)


def update_times(names: list[str]) -> list[float]:
    """Milliseconds for a fresh table, for one with three rows moved, and for one with three labels flipped."""
    (X, y), extract = noisy_slope(MOST_ROWS), ndse.extractor(names)
    is_changed = np.arange(len(y)) < 3

    def after(*changed: np.ndarray) -> float:
        track = extract.tracker()
        track(X, y)
        return common.cpu_seconds(partial(track, *changed))

    changes = [(X * np.where(is_changed, 0.9, 1)[:, None], y), (X, y ^ is_changed)]
    updates = [np.median([after(*changed) for _ in range(9)]) for changed in changes]
    return [1e3 * seconds for seconds in (common.cpu_seconds(partial(extract, X, y), 9), *updates)]


def scale(given: Namespace) -> bool:
    parts = {"All but l2.mean": [name for name in KERNELS.names if name != "l2.mean"], "l2.mean": ["l2.mean"]}
    headings = [f"{MOST_ROWS:,} x 20, ms", "Fresh", "Three rows moved", "Three labels flipped"]
    show(headings, ([title, *update_times(names)] for title, names in parts.items()))
    runs = {rows: partial(KERNELS, *noisy_slope(rows)) for rows in (1200, 2500, 5000, 10_000)}
    rows = ([f"{size:,} x 20", common.cpu_seconds(run), common.peak_megabytes(run)] for size, run in runs.items())
    show(["Table", "Seconds", "MB"], rows)
    return True


def searched(key: str) -> dict:
    """A feature that the reference dataset leaves undefined is left out."""
    target = common.vectors("complexity").loc[key].dropna()
    result = ndse.generate(target.to_dict(), features="complexity", budget=BUDGET, seed=common.seed_of(key))
    return {"error": common.error(judge(*result.dataset), target, "complexity"), "stated": result.error}


def search(given: Namespace) -> bool:
    """The method was tuned on the even rows of the index, and these are spread over the odd ones."""
    odd = common.KEYS[1::2]
    keys = [odd[place * len(odd) // TARGETS] for place in range(0, TARGETS, given.every)]
    runs = pd.DataFrame(common.results(searched, [(key,) for key in keys], given.out, given.jobs), keys)
    errors = runs["error"]
    show(
        ["Targets", "Mean", "Median", "Worst"], [[len(keys), errors.mean(skipna=False), errors.median(), errors.max()]]
    )
    print(f"pymfe and ndse differ by at most {(errors - runs['stated']).abs().max():.1e}.\n")
    return errors.mean(skipna=False) <= ERROR_GOAL


STAGES = {stage.__name__: stage for stage in (parity, speed, samples, scale, search)}


def main() -> int:
    parser = common.parser(__doc__, data=True, resumable=True)
    parser.add_argument("--stages", default=",".join(STAGES), help="default: %(default)s")
    parser.add_argument("--every", type=int, default=1, help="use every Nth dataset or target")
    given = parser.parse_args()
    if unknown := set(given.stages.split(",")) - STAGES.keys():
        parser.error(f"unknown stages: {', '.join(sorted(unknown))}")
    with common.quiet():
        met = [STAGES[stage](given) for stage in given.stages.split(",")]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
