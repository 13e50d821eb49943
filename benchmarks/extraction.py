"""Time the `core` kernels and pymfe side by side on one thread, and check that they agree.

    python benchmarks/extraction.py [--data FOLDER] [--every 1]

The exit status is 1 if a goal is missed. Of the datasets, those of more than 1,000 rows are left out.
"""

import sys
from functools import partial
from pathlib import Path

import common
import numpy as np

import ndse

MEDIAN_GOAL, WORST_GOAL, TOLERANCE, MOST_ROWS = 500, 100, 1e-7, 1000
LONG, LONG_GOAL = (10_000, 20), 70
KERNELS = ndse.extractor("core")


def milliseconds(X: np.ndarray, y: np.ndarray, pymfe_repeats: int) -> tuple[float, float]:
    """A whole, fresh measurement by pymfe, and by the kernels."""
    slow = common.cpu_seconds(partial(common.judge, X, y), pymfe_repeats)
    return slow * 1e3, common.cpu_seconds(partial(KERNELS, X, y), 21) * 1e3


def compare(folder: Path | None, every: int) -> bool:
    runs, differences = [], []
    for name in common.table_names(folder)[::every]:
        X, y = common.load(folder, name)
        if len(y) <= MOST_ROWS:
            differences.append(np.abs(KERNELS(X, y) - common.judge(X, y).to_numpy()).max())
            slow, fast = milliseconds(X, y, 1)
            runs.append([round(slow / fast), name, f"{X.shape[0]} x {X.shape[1]}", slow, fast])
    runs.sort()
    worst, median, best = runs[0], runs[len(runs) // 2], runs[-1]
    headings = [f"Of {len(runs)} datasets", "Ratio", "Name", "Shape", "pymfe, ms", "Kernels, ms"]
    common.show(headings, [["Worst", *worst], ["Median", *median], ["Best", *best]])
    print(f"Largest difference from pymfe: {np.max(differences):.1e}\n")
    return median[0] >= MEDIAN_GOAL and worst[0] >= WORST_GOAL and np.max(differences) <= TOLERANCE


def scaling(rows: int, columns: int) -> list:
    rng = np.random.default_rng(0)
    X = rng.standard_normal((rows, columns))
    y = (X[:, :3].sum(axis=1) + rng.standard_normal(rows) > 0).astype(np.int64)
    slow, fast = milliseconds(X, y, 3)
    memory = [common.peak_megabytes(partial(extract, X, y)) for extract in (common.judge, KERNELS)]
    return [f"{rows:,} x {columns}", round(slow), fast, round(slow / fast), *memory]


def main() -> int:
    parser = common.parser(__doc__, data=True)
    parser.add_argument("--every", type=int, default=1, help="use every Nth dataset")
    given = parser.parse_args()
    with common.quiet():
        met = compare(given.data, given.every)
        headings = ["Table", "pymfe, ms", "Kernels, ms", "Ratio", "pymfe, MB", "Kernels, MB"]
        runs = {size: scaling(*size) for size in [(1000, 20), LONG, (1000, 200)]}
        common.show(headings, runs.values())
    return 0 if met and runs[LONG][headings.index("Ratio")] >= LONG_GOAL else 1


if __name__ == "__main__":
    sys.exit(main())
