"""Whether classifiers perform on a twin as they do on its real target, and what the `behaviour` set costs.

    python benchmarks/behaviour.py CORPUS [--targets 149] [--stages gaps,speed] [--jobs 2]

CORPUS is a folder of KEY.arff files with an index.csv (key, label). Targets come from its odd rows, which
tuning did not use. Each finished part is a file under --out, so the same command resumes.
"""

import argparse
import csv
import json
import logging
import time
import tracemalloc
import zlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import joblib
import numpy as np
from sklearn.base import clone
from sklearn.ensemble import AdaBoostClassifier, GradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

import ndse
from ndse.datasets import reference
from ndse.io.atomic import write_atomically
from ndse.suites.folds import assign_folds

BUDGET = 2000
JUDGES = {
    "RBF SVM": make_pipeline(StandardScaler(), SVC()),
    "Random forest": RandomForestClassifier(random_state=0),
    "Gradient boosting": GradientBoostingClassifier(random_state=0),
}
# The landmarkers were chosen to predict the three above. These had no part in that.
BYSTANDERS = {
    "Logistic": make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000)),
    "5-NN": make_pipeline(StandardScaler(), KNeighborsClassifier()),
    "AdaBoost": AdaBoostClassifier(n_estimators=25, random_state=0),
}
STAND_INS = {
    "behaviour": "`behaviour` twin",
    "core": "`core` twin",
    "nearest": "Nearest real dataset",
    "refolded": "The target under other folds",
}
KEYS = [entry.key for entry in reference.entries()]


def cross_validated(dataset: ndse.Dataset, fold_seed: int = 0) -> list[float]:
    """Each classifier's mean AUROC over a suite's five folds, of those that hold both classes."""
    (X, y), folds = dataset, assign_folds(dataset, fold_seed)
    tests = [folds == fold for fold in np.unique(folds)]
    tests = [test for test in tests if len(set(y[test])) == len(set(y[~test])) == 2]

    def auroc(classifier: Any, test: np.ndarray) -> float:
        model = clone(classifier).fit(X[~test], y[~test])
        has_margin = hasattr(model, "decision_function")
        return roc_auc_score(
            y[test], model.decision_function(X[test]) if has_margin else model.predict_proba(X[test])[:, 1]
        )

    return [float(np.mean([auroc(one, test) for test in tests])) for one in (JUDGES | BYSTANDERS).values()]


def load(corpus: Path, key: str) -> ndse.Dataset:
    with (corpus / "index.csv").open(newline="") as file:
        label = next(row["label"] for row in csv.DictReader(file) if row["key"] == key)
    return ndse.load(corpus / f"{key}.arff", label=label)


def nearest(key: str) -> str:
    """The closest dataset on `core` that is not the target or a duplicate of it."""
    vectors = reference.table("core").vectors
    errors = np.square((vectors - vectors[KEYS.index(key)]) / vectors.std(axis=0)).sum(axis=1)
    return KEYS[np.where(errors < 1e-9, np.inf, errors).argmin()]


def measure(corpus: Path, kind: str, key: str) -> dict:
    if kind in ("real", "refolded"):
        return {"auroc": cross_validated(load(corpus, key), fold_seed=int(kind == "refolded"))}
    vector = reference.table(kind).vector(reference.entries()[KEYS.index(key)])
    twin = ndse.generate(vector, features=kind, budget=BUDGET, seed=zlib.crc32(key.encode()))
    return {"auroc": cross_validated(twin.dataset), "error": twin.error}


def remembered(corpus: Path, out: Path, kind: str, key: str) -> dict:
    logging.disable(logging.WARNING)
    path = out / kind / f"{key}.json"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, json.dumps(measure(corpus, kind, key)).encode())
    return json.loads(path.read_text())


def gaps(arguments: argparse.Namespace) -> None:
    odd = KEYS[1::2]
    targets = [odd[index] for index in np.linspace(0, len(odd) - 1, arguments.targets).round().astype(int)]

    def results(kind: str, keys: Sequence[str] = targets) -> list[dict]:
        task = joblib.delayed(remembered)
        return joblib.Parallel(arguments.jobs)(task(arguments.corpus, arguments.out, kind, key) for key in keys)

    real = np.array([run["auroc"] for run in results("real")])
    is_large = reference.table("core").column("nr_inst")[[KEYS.index(key) for key in targets]] > 200
    headings = [*JUDGES, "Mean of the three", "Its standard error", f"On {is_large.sum()} over 200 rows", *BYSTANDERS]
    print(f"| {len(targets)} targets | {' | '.join(headings)} |\n{'|---' * (len(headings) + 1)}|")
    for kind, title in STAND_INS.items():
        runs = results("real", [nearest(key) for key in targets]) if kind == "nearest" else results(kind)
        judged, others = np.hsplit(np.abs([run["auroc"] for run in runs] - real), [len(JUDGES)])
        each = judged.mean(axis=1)
        figures = [*judged.mean(axis=0), each.mean(), each.std(ddof=1) / len(each) ** 0.5, each[is_large].mean()]
        print(f"| {title} | {' | '.join(f'{figure:.4f}' for figure in [*figures, *others.mean(axis=0)])} |", flush=True)
    for kind in "behaviour", "core":
        errors = [run["error"] for run in results(kind)]
        signed = ([run["auroc"] for run in results(kind)] - real)[:, : len(JUDGES)]
        each = np.abs(signed).mean(axis=1)
        print(f"Error of the `{kind}` twins: mean {np.mean(errors):.3f}, median {np.median(errors):.3f}.")
        print(f"  Their gap: median {np.median(each):.4f}, worst {each.max():.3f} ({targets[each.argmax()]}).")
        print(f"  Twin less target, for {', '.join(JUDGES)}: {signed.mean(axis=0).round(4)}.")


def cost_ratio(task: Callable[[str], Any], repeats: int) -> float:
    """The CPU time on `behaviour` over that on `core`, as the median of rounds that time one after the other."""
    seconds = np.zeros((6, 2))
    for attempt, side in np.ndindex(seconds.shape):
        started = time.process_time()
        for _ in range(repeats):
            task(("behaviour", "core")[side])
        seconds[attempt, side] = time.process_time() - started
    # The first round may compile.
    return float(np.median(seconds[1:, 0] / seconds[1:, 1]))


def speed(arguments: argparse.Namespace) -> None:
    extractors = {name: ndse.extractor(name) for name in ("behaviour", "core")}

    def fresh(X: np.ndarray, y: np.ndarray, repeats: int) -> float:
        return cost_ratio(lambda name: extractors[name](X, y), repeats)

    print(f"A fresh measurement of vote costs {fresh(*ndse.load('vote'), 200):.1f} times `core`'s.")
    whole = cost_ratio(lambda name: ndse.generate("vote", features=name, budget=1000), 1)
    print(f"A whole evaluation in a search for vote costs {whole:.1f} times.")
    ratios = [fresh(*load(arguments.corpus, key), 5) for key in KEYS[::10]]
    print(f"Over {len(ratios)} corpus datasets: median {np.median(ratios):.1f}, worst {max(ratios):.1f}.")
    for rows in 10_000, 100_000:
        X = np.random.default_rng(0).standard_normal((rows, 20))
        for name, extract in extractors.items():
            tracemalloc.start()
            extract(X, X[:, 0] > X[:, 1])
            print(f"{rows:,} x 20 on `{name}`: {tracemalloc.get_traced_memory()[1] / 1e6:.1f} MB at the peak.")
            tracemalloc.stop()


def main() -> None:
    stages = {stage.__name__: stage for stage in (gaps, speed)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--targets", type=int, default=len(KEYS[1::2]), help="default and most: %(default)s")
    parser.add_argument("--stages", default=",".join(stages), help="default: %(default)s")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--out", type=Path, default=Path("benchmark-out/behaviour"))
    arguments = parser.parse_args()
    if unknown := set(arguments.stages.split(",")) - stages.keys():
        parser.error(f"unknown stages: {', '.join(sorted(unknown))}")
    if not 2 <= arguments.targets <= len(KEYS) // 2:
        parser.error(f"--targets must be from 2 to {len(KEYS) // 2}")
    logging.disable(logging.WARNING)
    with threadpool_limits(1):
        for stage in arguments.stages.split(","):
            stages[stage](arguments)


if __name__ == "__main__":
    main()
