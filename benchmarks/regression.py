"""The `regression` set: its values and speed beside problexity's, and how closely `guided` meets its targets.

    python benchmarks/regression.py [--budget 10000] [--jobs 2]

The comparison needs `pip install problexity`, which is no dependency, and is left out without it.
Searches are judged by SciPy, with none of ndse's kernels.
"""

import importlib.util

import common
import numpy as np
from scipy import stats
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import pdist, squareform

import ndse
from ndse.datasets import reference

MEASURES = ("c1", "c2", "l1", "l2", "s1", "s2", "s3")
ROWS, COLUMNS = 350, 20
# Komorniczak, arXiv 2507.15132: five evenly spaced targets of (c1, c2, s1, s2).
EPCO_TARGETS = np.linspace([0.9, 0.4, 0.1, 0.9], [0.1, 0.0, 0.25, 1.0], 5)


def beside_problexity() -> None:
    from problexity import regression

    extract, rng, rows = ndse.extractor([f"reg_{name}" for name in MEASURES]), np.random.default_rng(0), []
    for power in (1, 2, 3):
        X = rng.standard_normal((ROWS, COLUMNS)) ** power
        y = X[:, :3].sum(axis=1) + rng.standard_normal(ROWS)

        def theirs(X=X, y=y) -> list[float]:
            return [getattr(regression, name)(X, y) for name in MEASURES]

        difference = float(np.abs(extract(X, y) - theirs()).max())
        slow, fast = common.cpu_seconds(theirs, 3), common.cpu_seconds(lambda X=X, y=y: extract(X, y), 51)
        rows.append((f"normal ** {power}", difference, slow * 1e3, fast * 1e3, slow / fast))
    common.show(["Columns", "Largest difference", "problexity, ms", "ndse, ms", "Ratio"], rows)


def judged(X: np.ndarray, y: np.ndarray) -> list[float]:
    """c1, c2, s1 and s2."""
    X, y = ((values - values.min(axis=0)) / np.ptp(values, axis=0) for values in (X, y))
    sizes = np.abs(stats.spearmanr(X, y).statistic[-1, :-1])
    one, other = minimum_spanning_tree(squareform(pdist(X))).nonzero()
    steps = np.linalg.norm(np.diff(X[y.argsort(kind="stable")], axis=0), axis=1)
    return [sizes.max(), sizes.mean(), np.abs(y[one] - y[other]).sum() / len(y), steps.sum() / len(y)]


def epco_misses(number: int, budget: int) -> list[float]:
    target = dict(zip(("reg_c1", "reg_c2", "reg_s1", "reg_s2"), EPCO_TARGETS[number], strict=True))
    result = ndse.generate(target, rows=ROWS, columns=COLUMNS, budget=budget, seed=number)
    return np.abs(judged(result.X, result.y) - EPCO_TARGETS[number]).tolist()


def whole_vector_error(key: str, budget: int) -> float:
    table = reference.table("regression")
    (entry,) = reference.matches(key, "regression")
    return ndse.generate(table.vector(entry), budget=budget, seed=common.seed_of(key)).error


if __name__ == "__main__":
    parser = common.parser(__doc__, resumable=True)
    parser.add_argument("--budget", type=int, default=10_000)
    arguments = parser.parse_args()
    if importlib.util.find_spec("problexity"):
        with common.quiet():
            beside_problexity()
    cases = [(number, arguments.budget) for number in range(len(EPCO_TARGETS))]
    misses = np.array(common.results(epco_misses, cases, arguments.out, arguments.jobs))
    rows = [(str(target.round(3)), *row) for target, row in zip(EPCO_TARGETS, misses.tolist(), strict=True)]
    common.show(
        ["Target", "c1", "c2", "s1", "s2"], rows, f"EPCO's targets: a mean absolute miss of {misses.mean():.2g}"
    )
    table = reference.table("regression")
    small = [entry.key for entry, size in zip(table.entries, table.column("nr_inst"), strict=True) if size <= 1000]
    cases = [(key, arguments.budget // 5) for key in small]
    errors = common.results(whole_vector_error, cases, arguments.out, arguments.jobs)
    summary = (len(errors), float(np.mean(errors)), float(np.median(errors)), max(errors))
    common.show(["Targets", "Mean error", "Median", "Worst"], [summary], "Whole vectors, at a fifth of the budget")
