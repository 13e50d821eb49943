"""What `recommend` loses on real tables, and what it costs.

    python benchmarks/selection.py regret [--judge FOLDER]    the bundled selector, alone and trying four
    python benchmarks/selection.py four [--judge FOLDER]      a new selector for lda, knn, tree and nb
    python benchmarks/selection.py size

The judge's folder has judge_selector.py and its 124 tasks, which are samples of 36 real tables with each learner's
score on unseen rows. By default it is `shared`, beside the checkout.
"""

import importlib
import sys
import time
from functools import partial
from pathlib import Path
from types import ModuleType

import common
import numpy as np
import pandas as pd

import ndse

FOUR = ["lda", "knn", "tree", "nb"]
# Cross-validating all learners takes seconds a task, so the costs are compared on a part of them.
TIMED_EVERY = 5


def samples(judge: ModuleType) -> list[tuple[np.ndarray, np.ndarray]]:
    tasks = judge.tasks()
    tables = {name: judge.read(name) for name in tasks["table"].unique()}
    return [judge.sample(tables[task.table], task.rows, task.seed)[:2] for task in tasks.itertuples()]


def scores(judge: ModuleType, kind: str, learners: list[str]) -> pd.DataFrame:
    return judge.tasks()[[f"{kind}_{name}" for name in learners]].set_axis(learners, axis=1)


def compare(judge: ModuleType, learners: list[str], ways: dict[str, list[pd.DataFrame]], title: str) -> None:
    """Each table counts once. Standard errors are over tables, and are of the difference from cross-validation."""
    truth, tables = scores(judge, "test", learners), judge.tasks()["table"]
    losses = truth.rsub(truth.max(axis=1), axis=0)

    def by_table(picks: list[str]) -> pd.Series:
        return pd.Series([losses.at[task, pick] for task, pick in enumerate(picks)]).groupby(tables).mean()

    def held(rankings: list[pd.DataFrame]) -> str:
        inside = [truth.loc[task, one.index].between(one["low"], one["high"]) for task, one in enumerate(rankings)]
        return f"{np.mean(inside):.1%}"

    single = losses.groupby(tables).mean().mean().idxmin()
    picks = {
        f"Always {single}, the best in hindsight": [single] * len(truth),
        "Cross-validating all": list(scores(judge, "cv", learners).idxmax(axis=1)),
        **{way: [one.index[0] for one in rankings] for way, rankings in ways.items()},
    }
    regrets = {way: by_table(picked) for way, picked in picks.items()}
    gap, validated = (regrets[way] for way in list(picks)[:2])
    rows = [
        [
            *(way, f"{one.mean():.4f}", f"{(one - validated).sem():.4f}", f"{1 - one.mean() / gap.mean():.0%}"),
            held(ways[way]) if way in ways else "",
        ]
        for way, one in regrets.items()
    ]
    common.show(["Way to choose", "Regret", "Standard error", "Gap closed", "Within the 90% intervals"], rows, title)


def cross_validate_all(judge: ModuleType, X: np.ndarray, y: np.ndarray) -> None:
    for train, test in judge.StratifiedKFold(5, shuffle=True, random_state=0).split(X, y):
        judge.held_out(X[train], y[train], X[test], y[test])


def regret(judge: ModuleType) -> None:
    data, ways, seconds = samples(judge), {}, {}
    ndse.recommend(data[0], tries=14)
    for tries in (0, 4):
        rankings, times = ways.setdefault(f"--try {tries}", []), seconds.setdefault(f"--try {tries}", [])
        for sample in data:
            started = time.process_time()
            rankings.append(ndse.recommend(sample, tries=tries))
            times.append(time.process_time() - started)
    compare(judge, list(judge.LEARNERS), ways, f"The bundled selector on {len(data)} tasks.")
    full = [common.cpu_seconds(partial(cross_validate_all, judge, *sample)) for sample in data[::TIMED_EVERY]]
    rows = [[way, np.mean(one[::TIMED_EVERY]), sum(one[::TIMED_EVERY]) / sum(full)] for way, one in seconds.items()]
    common.show(["Way", "CPU seconds", "Share of cross-validating all"], rows, f"On {len(full)} of the tasks.")
    unfamiliar = sum(one.attrs["unfamiliar"] is not None for one in ways["--try 0"])
    print(f"{unfamiliar} tasks are said to be unlike the training datasets.")


def four(judge: ModuleType, out: Path, jobs: int) -> None:
    made = ndse.selector(classifiers={name: judge.LEARNERS[name] for name in FOUR}, jobs=jobs, out=out / "four")
    rankings = [ndse.recommend(sample, selector=made, tries=0) for sample in samples(judge)]
    compare(judge, FOUR, {"--try 0": rankings}, "A selector from 1,000 streamed datasets.")


def size() -> None:
    """Both tables are in memory, as arrays."""
    X, y = next(ndse.stream(where={"nr_inst": 100_000, "nr_attr": 50, "nr_class": 2}))
    asks = {rows: partial(ndse.recommend, (X[:rows], y[:rows]), tries=0) for rows in (2000, 100_000)}
    asks[2000]()
    seconds = {rows: common.cpu_seconds(ask, 5) for rows, ask in asks.items()}
    common.show(["Rows", "CPU seconds", "Ratio"], [[rows, one, one / seconds[2000]] for rows, one in seconds.items()])


def main() -> None:
    parser = common.parser(__doc__, resumable=True)
    parser.add_argument("part", choices=["regret", "four", "size"])
    parser.add_argument("--judge", type=Path, default=Path(__file__).resolve().parents[2] / "shared")
    options = parser.parse_args()
    with common.quiet():
        if options.part == "size":
            return size()
        if not (options.judge / "judge_selector.py").exists():
            sys.exit(f"{options.judge} has no judge_selector.py. Give its folder with --judge.")
        sys.path.append(str(options.judge))
        judge = importlib.import_module("judge_selector")
        return regret(judge) if options.part == "regret" else four(judge, options.out, options.jobs)


if __name__ == "__main__":
    main()
