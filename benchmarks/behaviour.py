"""Whether classifiers perform on a twin as they do on its real target, and what the `behaviour` set costs.

    python benchmarks/behaviour.py [--data FOLDER] [--every 1] [--stages gaps,speed] [--jobs 2]

The targets are the two-class datasets. Of a folder they are every second one, which in the corpus tuning did not use.
"""

from argparse import Namespace
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import common
import numpy as np
from sklearn.base import clone
from sklearn.ensemble import AdaBoostClassifier, GradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import ndse
from ndse.learners.folds import assign_folds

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


def nearest(vectors: dict[str, np.ndarray], name: str) -> str:
    """The closest dataset on `core` that is not the target or a duplicate of it."""
    errors = np.square((np.array([*vectors.values()]) - vectors[name]) / common.vectors().to_numpy().std(axis=0))
    return list(vectors)[np.where(errors.sum(axis=1) < 1e-9, np.inf, errors.sum(axis=1)).argmin()]


def measure(folder: Path | None, kind: str, name: str) -> dict:
    real = common.load(folder, name)
    if kind in ("real", "refolded"):
        return {"auroc": cross_validated(real, fold_seed=int(kind == "refolded"))}
    extract = ndse.extractor(kind)
    vector = dict(zip(extract.names, extract(*real).tolist(), strict=True))
    twin = ndse.generate(vector, features=kind, budget=BUDGET, seed=common.seed_of(name))
    return {"auroc": cross_validated(twin.dataset), "error": twin.error}


def gaps(given: Namespace) -> None:
    tables = {name: common.load(given.data, name) for name in common.table_names(given.data)}
    vectors = {name: ndse.extractor("core")(*one) for name, one in tables.items() if len(one.class_counts) == 2}
    targets = (list(vectors)[1::2] if given.data else list(vectors))[:: given.every]

    def results(kind: str, names: Sequence[str] = targets) -> list[dict]:
        return common.results(measure, [(given.data, kind, name) for name in names], given.out, given.jobs)

    def row(kind: str) -> list[str]:
        runs = results("real", [nearest(vectors, name) for name in targets]) if kind == "nearest" else results(kind)
        judged, others = np.hsplit(np.abs([run["auroc"] for run in runs] - real), [len(JUDGES)])
        each = judged.mean(axis=1)
        figures = [*judged.mean(axis=0), each.mean(), each.std(ddof=1) / len(each) ** 0.5, each[is_large].mean()]
        return [STAND_INS[kind], *(f"{figure:.4f}" for figure in [*figures, *others.mean(axis=0)])]

    real = np.array([run["auroc"] for run in results("real")])
    is_large = np.array([len(tables[name].y) > 200 for name in targets])
    headings = [*JUDGES, "Mean of the three", "Its standard error", f"On {is_large.sum()} over 200 rows", *BYSTANDERS]
    common.show([f"{len(targets)} targets", *headings], map(row, STAND_INS))
    for kind in "behaviour", "core":
        errors = [run["error"] for run in results(kind)]
        signed = ([run["auroc"] for run in results(kind)] - real)[:, : len(JUDGES)]
        each = np.abs(signed).mean(axis=1)
        print(f"Error of the `{kind}` twins: mean {np.mean(errors):.3f}, median {np.median(errors):.3f}.")
        print(f"  Their gap: median {np.median(each):.4f}, worst {each.max():.3f} ({targets[each.argmax()]}).")
        print(f"  Twin less target, for {', '.join(JUDGES)}: {signed.mean(axis=0).round(4)}.")


def cost_ratio(task: Callable[[str], Any], repeats: int) -> float:
    """The CPU time on `behaviour` over that on `core`, as the median of rounds that time one after the other."""
    rounds = [[common.cpu_seconds(partial(task, name), repeats) for name in ("behaviour", "core")] for _ in range(6)]
    # The first round may compile.
    return float(np.median([slow / fast for slow, fast in rounds[1:]]))


def speed(given: Namespace) -> None:
    extractors = {name: ndse.extractor(name) for name in ("behaviour", "core")}

    def fresh(X: np.ndarray, y: np.ndarray, repeats: int) -> float:
        return cost_ratio(lambda name: extractors[name](X, y), repeats)

    print(f"A fresh measurement of vote costs {fresh(*ndse.load('vote'), 200):.1f} times `core`'s.")
    whole = cost_ratio(lambda name: ndse.generate("vote", features=name, budget=1000), 1)
    print(f"A whole evaluation in a search for vote costs {whole:.1f} times.")
    names = common.table_names(given.data)
    ratios = [fresh(*common.load(given.data, name), 5) for name in names[:: -(-len(names) // 30) * given.every]]
    print(f"Over {len(ratios)} datasets: median {np.median(ratios):.1f}, worst {max(ratios):.1f}.")
    for rows in 10_000, 100_000:
        X = np.random.default_rng(0).standard_normal((rows, 20))
        for name, extract in extractors.items():
            peak = common.peak_megabytes(partial(extract, X, X[:, 0] > X[:, 1]))
            print(f"{rows:,} x 20 on `{name}`: {peak:.1f} MB at the peak.")


def main() -> None:
    stages = {stage.__name__: stage for stage in (gaps, speed)}
    parser = common.parser(__doc__, data=True, resumable=True)
    parser.add_argument("--every", type=int, default=1, help="use every Nth target")
    parser.add_argument("--stages", default=",".join(stages), help="default: %(default)s")
    given = parser.parse_args()
    if unknown := set(given.stages.split(",")) - stages.keys():
        parser.error(f"unknown stages: {', '.join(sorted(unknown))}")
    with common.quiet():
        for stage in given.stages.split(","):
            stages[stage](given)


if __name__ == "__main__":
    main()
