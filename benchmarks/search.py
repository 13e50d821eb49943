"""How close the guided method comes on the `core` set, as plain pymfe measures it, and how fast.

    python benchmarks/search.py [--stages corpus,long] [--every 1] [--data FOLDER] [--jobs 2]

The targets are the 298 reference vectors, and for `multiclass` the bundled datasets, or else those of --data.
`speed` and `scale` are timings, and need a quiet machine and one job.
"""

import resource
import time
from argparse import Namespace
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import common
import numpy as np
import pandas as pd
from common import show

import ndse

BUDGET, LONG_BUDGET = 2000, 100_000
LONG_TARGETS = {"vote": "56", "fertility": "1473", "Australian": "40981"}
RIVALS = ("ndse", "ndse-seeded", "vect", "vect-seeded", "gmm", "make_classification")


def is_vector(folder: Path | None, target: str) -> bool:
    return folder is None and target in common.KEYS


@cache
def wanted(folder: Path | None, target: str) -> pd.Series:
    return common.vectors().loc[target] if is_vector(folder, target) else common.judge(*common.load(folder, target))


def judged(dataset: ndse.Dataset, target: pd.Series, tree_seeds: Sequence[int] = (0,)) -> list[float]:
    return [common.error(common.judge(*dataset, seed=tree_seed), target) for tree_seed in tree_seeds]


def generate(folder: Path | None, target: str, **settings: Any) -> ndse.Result:
    """A run with a seed of the target's own. Keys are looked up as vectors, never as bundled names."""
    given = wanted(None, target).to_dict() if is_vector(folder, target) else common.load(folder, target)
    return ndse.generate(given, seed=common.seed_of(target), **settings)


def targets(given: Namespace) -> list[str]:
    return (common.table_names(given.data) if given.data else common.KEYS)[:: given.every]


def searches(given: Namespace, folder: Path | None, method: str, names: Sequence[str], budget: int) -> list[dict]:
    return common.results(search, [(folder, method, name, budget) for name in names], given.out, given.jobs)


def search(folder: Path | None, method: str, target: str, budget: int) -> dict:
    result = generate(folder, target, method=method, budget=budget)
    error, *others = judged(result.dataset, wanted(folder, target), (0, 1, 2, 3) if method == "guided" else (0,))
    return {
        "error": error,
        "stated": result.error,
        "others": others,
        "repeats": result.record["duplicate_share"],
    }


def against_the_clock(folder: Path | None, key: str) -> dict:
    """Every rival gets the CPU time that the guided method took."""
    generate(folder, key, budget=50)
    started = time.process_time()
    datasets = {"guided": generate(folder, key, budget=BUDGET).dataset}
    seconds = time.process_time() - started
    for rival in RIVALS:
        deadline = []

        def out_of_time(search: ndse.Search, deadline: list[float] = deadline) -> bool:
            # The clock starts at the first evaluation, so a rival's imports and starting data are free.
            deadline.append(deadline[0] if deadline else time.process_time() + seconds)
            return time.process_time() > deadline[0]

        method = MakeClassification if rival == "make_classification" else rival
        datasets[rival] = generate(folder, key, method=method, budget=10**7, callbacks=[out_of_time]).dataset
    return {name: judged(dataset, wanted(folder, key))[0] for name, dataset in datasets.items()}


class MakeClassification:
    """Random settings of scikit-learn's generator, in the target's shape."""

    default_optimizer = "random"

    def __init__(self, shape: ndse.Shape) -> None:
        self._shape = shape

    def sample(self, rng: np.random.Generator) -> ndse.Dataset:
        from sklearn.datasets import make_classification

        shape = self._shape
        informative = int(rng.integers(1, shape.columns + 1))
        X, y = make_classification(
            shape.rows,
            shape.columns,
            n_informative=informative,
            n_redundant=int(rng.integers(shape.columns - informative + 1)),
            n_clusters_per_class=int(rng.integers(1, min(2 ** (informative - 1), 4) + 1)),
            weights=[shape.class_counts[0] / shape.rows],
            flip_y=rng.random() ** 2 / 2,
            class_sep=10 ** rng.uniform(-1, 0.5),
            random_state=int(rng.integers(2**31)),
        )
        return ndse.Dataset(X, y)

    def decode(self, genome: ndse.Dataset) -> ndse.Dataset:
        return genome


def corpus(given: Namespace) -> None:
    guided, blind = (searches(given, given.data, method, targets(given), BUDGET) for method in ("guided", "ndse"))
    errors, others = np.array([run["error"] for run in guided]), np.array([run["others"] for run in guided])
    published, repeats = (
        np.array([run["error"] for run in blind]),
        np.array([run["repeats"] for run in guided]),
    )
    show(
        [
            "Targets",
            "Mean",
            "Median",
            "Worst",
            "Mean under other tree seeds",
            "Repeated rows",
            "NDSE mean",
            "NDSE median",
        ],
        [
            [
                f"{title} ({len(errors[part])})",
                errors[part].mean(),
                np.median(errors[part]),
                errors[part].max(),
                others[part].mean(),
                repeats[part].mean(),
                published[part].mean(),
                np.median(published[part]),
            ]
            for title, part in (
                ("All", slice(None)),
                ("Even rows", slice(0, None, 2)),
                ("Odd rows", slice(1, None, 2)),
            )
        ],
    )
    disagreement = max(abs(run["error"] - run["stated"]) for run in guided + blind)
    print(f"pymfe and ndse differ by at most {disagreement:.1e}.\n")


def equal_time(given: Namespace) -> None:
    runs = common.results(
        against_the_clock, [(given.data, key) for key in targets(given)[1::10]], given.out, given.jobs
    )
    show(
        [f"At equal CPU time, {len(runs)} targets", "Mean", "Median"],
        [[name, np.mean([run[name] for run in runs]), np.median([run[name] for run in runs])] for name in runs[0]],
    )


def long(given: Namespace) -> None:
    runs = searches(given, None, "guided", list(LONG_TARGETS.values()), LONG_BUDGET)
    show(
        [f"{LONG_BUDGET:,} evaluations", "Error"],
        [[name, run["error"]] for name, run in zip(LONG_TARGETS, runs, strict=True)],
    )


def multiclass(given: Namespace) -> None:
    classes = {name: len(common.load(given.data, name).class_counts) for name in common.table_names(given.data)}
    names = [name for name, count in classes.items() if count > 2][:: given.every]
    runs = searches(given, given.data, "guided", names, BUDGET)
    rows = [[name, classes[name], run["error"]] for name, run in zip(names, runs, strict=True)]
    show(["Target", "Classes", "Error"], [*rows, ["mean", "", np.mean([run["error"] for run in runs])]])


def speed(given: Namespace) -> None:
    measure = partial(common.judge, *ndse.load("vote"))
    measure()
    ndse.generate("vote", budget=BUDGET)
    rows = []
    for budget in BUDGET, 10_000:
        ours = pymfe = 0.0
        for seed in range(3):
            ours += common.cpu_seconds(partial(ndse.generate, "vote", budget=budget, seed=seed)) / budget / 3
            pymfe += common.cpu_seconds(measure, 5) / 3
        rows.append([f"{budget:,}", ours * 1e3, pymfe * 1e3, round(pymfe / ours)])
    show(["Budget on vote", "Whole evaluation, ms", "One pymfe call, ms", "Ratio"], rows)


def scale(given: Namespace) -> None:
    """Each size runs in a process of its own, which reports its peak memory."""
    with ProcessPoolExecutor(1, get_context("spawn"), common.quiet, max_tasks_per_child=1) as pool:
        rows = [[f"{size:,} x 50", *pool.submit(one_size, size).result()] for size in (1000, 10_000)]
    show(["Target", "Whole evaluation, ms", "Peak memory, MB", "Error"], rows)
    print(f"An evaluation costs {rows[1][1] / rows[0][1]:.1f} times as much.\n")


def one_size(rows: int) -> list[float]:
    from sklearn.datasets import make_classification

    target = make_classification(rows, 50, n_informative=10, n_redundant=10, flip_y=0.05, random_state=0)
    ndse.generate("vote", budget=500)
    started = time.process_time()
    error = ndse.generate(target, budget=1000).error
    return [time.process_time() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024, error]


STAGES = {stage.__name__: stage for stage in (corpus, equal_time, long, multiclass, speed, scale)}


def main() -> None:
    parser = common.parser(__doc__, data=True, resumable=True)
    parser.add_argument("--stages", default=",".join(STAGES), help="default: %(default)s")
    parser.add_argument("--every", type=int, default=1, help="use every Nth target")
    given = parser.parse_args()
    if unknown := set(given.stages.split(",")) - STAGES.keys():
        parser.error(f"unknown stages: {', '.join(sorted(unknown))}")
    with common.quiet():
        for stage in given.stages.split(","):
            STAGES[stage](given)


if __name__ == "__main__":
    main()
