"""How close the guided method comes on the `core` set, and how fast.

    python benchmarks/search.py JUDGE [--stages corpus,long] [--jobs 2]

JUDGE is a script that scores a dataset with plain pymfe: it has `read`, `prepare`, `measure`, `error` and
`reference`. Each finished run is a file under --out, so the same command resumes. `speed` and `scale` are
timings, and need a quiet machine and one job.
"""

import argparse
import importlib
import json
import logging
import resource
import subprocess
import sys
import tempfile
import time
import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

import joblib
import numpy as np

import ndse
from ndse.datasets import bundled, reference
from ndse.io.atomic import write_atomically
from ndse.io.writers import serialise

BUDGET, LONG_BUDGET = 2000, 100_000
LONG_TARGETS = {"vote": "56", "fertility": "1473", "Australian": "40981"}
RIVALS = ("ndse", "ndse-seeded", "vect", "vect-seeded", "gmm", "make_classification")
KEYS = [entry.key for entry in reference.entries()]


@dataclass(frozen=True)
class Bench:
    judge_path: Path
    out: Path
    jobs: int

    def results(self, task: Callable[..., dict], cases: Iterable[tuple]) -> list[dict]:
        """Each case's result, from its file if it has run before."""
        return joblib.Parallel(self.jobs)(joblib.delayed(self._result)(task, case) for case in cases)

    def _result(self, task: Callable[..., dict], case: tuple) -> dict:
        logging.disable(logging.WARNING)
        path = self.out / task.__name__ / f"{'_'.join(map(str, case))}.json"
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(path, json.dumps(task(self, *case)).encode())
        return json.loads(path.read_text())

    def judged(self, dataset: ndse.Dataset, target: str, tree_seeds: Sequence[int] = (0,)) -> list[float]:
        """The judge's errors for the dataset's file. A target that it has no vector for is a bundled dataset."""
        judge = load_judge(self.judge_path)

        def vector(table: ndse.Dataset, tree_seed: int) -> Any:
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder, "dataset.csv")
                path.write_bytes(serialise(table, "csv"))
                return judge.measure(*judge.prepare(judge.read(path)), tree_seed)

        wanted = judge.reference().loc[target] if target in KEYS else vector(ndse.load(target), 0)
        return [judge.error(vector(dataset, tree_seed), wanted) for tree_seed in tree_seeds]


def load_judge(path: Path) -> ModuleType:
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
    return importlib.import_module(path.stem)


def generate(target: str, **settings: Any) -> ndse.Result:
    """A run with a seed of the target's own. Keys are looked up as vectors, never as bundled names."""
    if target in KEYS:
        entry = reference.entries()[KEYS.index(target)]
        return ndse.generate(reference.table("core").vector(entry), seed=zlib.crc32(target.encode()), **settings)
    return ndse.generate(target, seed=zlib.crc32(target.encode()), **settings)


def search(bench: Bench, method: str, target: str, budget: int) -> dict:
    result = generate(target, method=method, budget=budget)
    error, *others = bench.judged(result.dataset, target, (0, 1, 2, 3) if method == "guided" else (0,))
    return {
        "error": error,
        "stated": result.error,
        "others": others,
        "repeats": result.record["duplicate_share"],
    }


def against_the_clock(bench: Bench, key: str) -> dict:
    """Every rival gets the CPU time that the guided method took."""
    generate(key, budget=50)
    started = time.process_time()
    datasets = {"guided": generate(key, budget=BUDGET).dataset}
    seconds = time.process_time() - started
    for rival in RIVALS:
        deadline = []

        def out_of_time(search: ndse.Search, deadline: list[float] = deadline) -> bool:
            # The clock starts at the first evaluation, so a rival's imports and starting data are free.
            deadline.append(deadline[0] if deadline else time.process_time() + seconds)
            return time.process_time() > deadline[0]

        method = MakeClassification if rival == "make_classification" else rival
        datasets[rival] = generate(key, method=method, budget=10**7, callbacks=[out_of_time]).dataset
    return {name: bench.judged(dataset, key)[0] for name, dataset in datasets.items()}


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


def show(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    lines = [header, ["---"] * len(header), *rows]
    cells = [[f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in line] for line in lines]
    print(*(f"| {' | '.join(line)} |" for line in cells), "", sep="\n", flush=True)


def corpus(bench: Bench) -> None:
    guided, blind = (bench.results(search, [(method, key, BUDGET) for key in KEYS]) for method in ("guided", "ndse"))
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
    print(f"The judge and ndse differ by at most {disagreement:.1e}.\n")


def equal_time(bench: Bench) -> None:
    runs = bench.results(against_the_clock, [(key,) for key in KEYS[1::10]])
    show(
        [f"At equal CPU time, {len(runs)} targets", "Mean", "Median"],
        [[name, np.mean([run[name] for run in runs]), np.median([run[name] for run in runs])] for name in runs[0]],
    )


def long(bench: Bench) -> None:
    runs = bench.results(search, [("guided", key, LONG_BUDGET) for key in LONG_TARGETS.values()])
    show(
        [f"{LONG_BUDGET:,} evaluations", "Error"],
        [[name, run["error"]] for name, run in zip(LONG_TARGETS, runs, strict=True)],
    )


def multiclass(bench: Bench) -> None:
    records = [record for record in bundled.catalogue() if record.classes > 2]
    runs = bench.results(search, [("guided", record.name, BUDGET) for record in records])
    rows = [[record.name, record.classes, run["error"]] for record, run in zip(records, runs, strict=True)]
    show(["Target", "Classes", "Error"], [*rows, ["mean", "", np.mean([run["error"] for run in runs])]])


def speed(bench: Bench) -> None:
    judge, (X, y) = load_judge(bench.judge_path), ndse.load("vote")
    judge.measure(X, y)
    ndse.generate("vote", budget=BUDGET)
    rows = []
    for budget in BUDGET, 10_000:
        ours = pymfe = 0.0
        for seed in range(3):
            started = time.process_time()
            ndse.generate("vote", budget=budget, seed=seed)
            middle = time.process_time()
            for _ in range(5):
                judge.measure(X, y)
            ours, pymfe = ours + (middle - started) / budget / 3, pymfe + (time.process_time() - middle) / 15
        rows.append([f"{budget:,}", ours * 1e3, pymfe * 1e3, round(pymfe / ours)])
    show(["Budget on vote", "Whole evaluation, ms", "One pymfe call, ms", "Ratio"], rows)


def scale(bench: Bench) -> None:
    """Each size runs in a process of its own, which reports its peak memory."""
    rows = []
    for size in 1000, 10_000:
        command = [sys.executable, __file__, str(bench.judge_path), "--one-size", str(size)]
        rows.append([f"{size:,} x 50", *json.loads(subprocess.run(command, check=True, capture_output=True).stdout)])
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
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("judge", type=Path)
    parser.add_argument("--stages", default=",".join(STAGES), help="default: %(default)s")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--out", type=Path, default=Path("benchmark-out/search"))
    parser.add_argument("--one-size", type=int, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)
    if arguments.one_size:
        print(json.dumps(one_size(arguments.one_size)))
        return
    if unknown := set(arguments.stages.split(",")) - STAGES.keys():
        parser.error(f"unknown stages: {', '.join(sorted(unknown))}")
    for stage in arguments.stages.split(","):
        STAGES[stage](Bench(arguments.judge.resolve(), arguments.out, arguments.jobs))


if __name__ == "__main__":
    main()
