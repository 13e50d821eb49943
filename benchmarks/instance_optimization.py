"""Mayo and Sun's experiments, beside their published figures.

    python benchmarks/instance_optimization.py tables [--splits 30]   Tables IV, V and VI
    python benchmarks/instance_optimization.py grid [--splits 2]      Tables VII and VIII
    python benchmarks/instance_optimization.py speed                  against a scikit-learn loop
    python benchmarks/instance_optimization.py memory                 at one and ten times the rows

It uses the larger bundled datasets. In a folder of --data, a file named as one of the paper's, such as magic4.arff,
is set beside the published figures.
"""

import argparse
import itertools
import time
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import common
import numpy as np
from common import show
from scipy.stats import ttest_rel
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import SVC

import ndse
from ndse.core.shape import apportion
from ndse.datasets.sources import load_data
from ndse.fitness.auroc import Auroc
from ndse.learners.comparison import best_scores
from ndse.methods.table import UnrolledTable
from ndse.optimizers.differential import DifferentialEvolution
from ndse.optimizers.random_search import RandomSearch

# Tables IV and V: trained on all rows, by random search and by Instance Optimization.
PAPER = {
    "circle": {"nb": (0.94, 0.96, 0.98), "svm": (0.51, 0.59, 0.60)},
    "xor": {"nb": (0.52, 0.61, 0.59), "svm": (0.50, 0.58, 0.61)},
    "twonorm": {"nb": (1.00, 0.99, 0.99), "svm": (0.99, 1.00, 0.99)},
    "threenorm": {"nb": (0.96, 0.96, 0.96), "svm": (0.93, 0.93, 0.93)},
    "ringnorm": {"nb": (0.86, 0.84, 0.85), "svm": (0.71, 0.71, 0.71)},
    "smiley": {"nb": (1.00, 0.98, 1.00), "svm": (1.00, 0.96, 1.00)},
    "adult": {"nb": (0.89, 0.81, 0.89), "svm": (0.88, 0.81, 0.86)},
    "chess": {"nb": (0.76, 0.71, 0.77), "svm": (0.77, 0.70, 0.74)},
    "connect4": {"nb": (0.83, 0.66, 0.81), "svm": (0.88, 0.66, 0.78)},
    "covtype": {"nb": (0.80, 0.77, 0.83), "svm": (0.85, 0.72, 0.82)},
    "localiz": {"nb": (0.88, 0.80, 0.88), "svm": (0.72, 0.68, 0.72)},
    "magic4": {"nb": (0.75, 0.83, 0.86), "svm": (0.83, 0.83, 0.84)},
    "minib": {"nb": (0.52, 0.83, 0.88), "svm": (0.88, 0.88, 0.90)},
    "poker": {"nb": (0.51, 0.51, 0.51), "svm": (0.50, 0.50, 0.51)},
}
# Table VI, over all 16 of the paper's datasets.
PAPER_RECORDS = {
    ("io", "all"): {"nb": "9/4/3", "svm": "7/5/4"},
    ("rs", "all"): {"nb": "5/10/1", "svm": "4/9/3"},
    ("io", "rs"): {"nb": "13/0/3", "svm": "12/0/4"},
}
AMPLIFICATIONS, CROSSOVER_RATES = (0.05, 0.1, 0.25, 0.5, 1.0, 1.5), (0.05, 0.1, 0.5, 1.0)
# Tables VII and VIII, over all 16.
PAPER_GRID = {
    "nb": [
        [0.8090, 0.8170, 0.8093, 0.7473],
        [0.8117, 0.8183, 0.8102, 0.7547],
        [0.8125, 0.8140, 0.8150, 0.7785],
        [0.8109, 0.8103, 0.8206, 0.7913],
        [0.8086, 0.8072, 0.7983, 0.7906],
        [0.8084, 0.8021, 0.7899, 0.7883],
    ],
    "svm": [
        [0.7613, 0.7641, 0.7659, 0.7041],
        [0.7590, 0.7642, 0.7655, 0.7077],
        [0.7634, 0.7674, 0.7754, 0.7266],
        [0.7625, 0.7647, 0.7717, 0.7453],
        [0.7616, 0.7577, 0.7503, 0.7536],
        [0.7609, 0.7555, 0.7489, 0.7562],
    ],
}
CLASSIFIERS = ("nb", "svm")
BUDGET, ROWS = 4_000, 10
BUNDLED = ("credit-g", "diabetes", "satellite", "segment", "vehicle", "wdbc")


def names_in(folder: Path | None, *, timed: bool = False) -> list[str]:
    """The datasets, with the paper's in its order. Two are enough to be `timed`."""
    names = common.table_names(folder) if folder else BUNDLED
    chosen = [name for name in (("magic4", "covtype", "satellite", "segment") if timed else PAPER) if name in names]
    return list(dict.fromkeys([*chosen, *names]))[: 2 if timed else None]


@cache
def load(folder: Path | None, name: str) -> ndse.Dataset:
    return load_data(common.file_of(folder, name), verbatim=True).dataset


def split(data: ndse.Dataset, seed: int, share: float = 0.2) -> list[ndse.Dataset]:
    parts = train_test_split(np.arange(len(data.y)), train_size=share, stratify=data.y, random_state=seed)
    return [data.take(rows) for rows in parts]


def evolve(training: ndse.Dataset, fitness: Any, optimizer: Any, seed: int = 0, **more: Any) -> ndse.Dataset:
    counts = apportion(np.ones(len(training.class_counts)), ROWS)
    method = UnrolledTable(ndse.Shape(tuple(counts), training.X.shape[1]), training)
    return ndse.run(method, optimizer, fitness, seed=seed, **{"budget": BUDGET, **more}).best.dataset


def judged(scores: np.ndarray, y: np.ndarray) -> float:
    """The test AUROC as scikit-learn computes it."""
    labels = [1] if len(scores) == 1 else range(len(scores))
    return float(np.mean([roc_auc_score(y == label, line) for label, line in zip(labels, scores, strict=True)]))


def table_trial(folder: Path | None, name: str, classifier: str, seed: int) -> dict[str, float]:
    training, test = split(load(folder, name), seed)
    fitness = Auroc(training, classifier=classifier, holdout=0)
    tables = {
        "all": training,
        "rs": evolve(training, fitness, RandomSearch(), seed),
        "io": evolve(training, fitness, DifferentialEvolution(), seed),
    }
    models = {way: fitness.learner.fit(table) for way, table in tables.items()}
    found = {way: judged(model.scores(test.X), test.y) for way, model in models.items()}
    return found | {"unlimited": judged(best_scores(models["all"], test.X), test.y)}


def grid_trial(folder: Path | None, name: str, classifier: str, seed: int) -> list[list[float]]:
    training, test = split(load(folder, name), seed)
    fitness = Auroc(training, classifier=classifier, holdout=0)

    def cell(amplification: float, rate: float) -> float:
        optimizer = DifferentialEvolution(amplification=amplification, crossover_rate=rate)
        return judged(fitness.learner.fit(evolve(training, fitness, optimizer, seed)).scores(test.X), test.y)

    return [[cell(amplification, rate) for rate in CROSSOVER_RATES] for amplification in AMPLIFICATIONS]


def trials(trial: Callable[..., Any], given: argparse.Namespace, splits: int) -> dict[tuple, Any]:
    """Each trial's result, by dataset, classifier and split."""
    keys = list(itertools.product(names_in(given.data), CLASSIFIERS, range(splits)))
    found = common.results(trial, [(given.data, *key) for key in keys], given.out, given.jobs)
    return dict(zip(keys, found, strict=True))


def verdict(ours: np.ndarray, theirs: np.ndarray) -> str:
    """A win, a loss or a draw by a paired t-test at 95%."""
    if np.array_equal(ours, theirs) or not ttest_rel(ours, theirs).pvalue < 0.05:
        return ""
    return "+" if ours.mean() > theirs.mean() else "-"


def tables(arguments: argparse.Namespace) -> None:
    splits = arguments.splits or 30
    done, datasets = trials(table_trial, arguments, splits), names_in(arguments.data)
    ways, records = ("all", "rs", "io"), []
    for classifier in CLASSIFIERS:
        ours = {
            way: np.array([[done[name, classifier, seed][way] for seed in range(splits)] for name in datasets])
            for way in (*ways, "unlimited")
        }
        paper = np.array([PAPER[name][classifier] if name in PAPER else [np.nan] * 3 for name in datasets])
        rows = []
        for name, index in [*zip(datasets, itertools.count()), ("mean", slice(None))]:
            cells = []
            for column, way in enumerate(ways):
                sign = "" if name == "mean" else verdict(ours[way][index], ours["all"][index])
                published = f"{paper[index, column].mean():.{3 if name == 'mean' else 2}f}"
                cells.append(f"{ours[way][index].mean():.3f}{sign} ({published})".removesuffix(" (nan)"))
            rows.append([name, *cells, f"{ours['unlimited'][index].mean():.3f}"])
        short = classifier.upper()
        names = {"all": short, "rs": f"RS-{short}", "io": f"IO-{short}", "unlimited": f"{short}, no limit"}
        show(["dataset", *names.values()], rows, f"Test AUROC over {splits} splits (the paper's in brackets)")
        gaps = ours["io"].mean(axis=1) - paper[:, 2]
        if not np.isnan(gaps).all():
            print(f"Lowest against the paper: {datasets[np.nanargmin(gaps)]}, {np.nanmin(gaps):+.3f}\n")
        for (first, second), record_in_paper in [*PAPER_RECORDS.items(), (("io", "unlimited"), {})]:
            verdicts = list(map(verdict, ours[first], ours[second]))
            record = "/".join(str(verdicts.count(sign)) for sign in ("+", "-", ""))
            records.append([f"{names[first]} against {names[second]}", record, record_in_paper.get(classifier, "")])
    show(["comparison", f"ndse, {len(datasets)} datasets", "paper, its 16"], records, "Wins/losses/draws")


def grid(arguments: argparse.Namespace) -> None:
    splits = arguments.splits or 2
    done = trials(grid_trial, arguments, splits)
    for classifier in CLASSIFIERS:
        means = np.mean([cells for (_, name, _), cells in done.items() if name == classifier], axis=0)
        rows = [
            [
                f"{amplification}",
                *(f"{our:.3f} ({their:.3f})" for our, their in zip(ours, paper, strict=True)),
            ]
            for amplification, ours, paper in zip(AMPLIFICATIONS, means, PAPER_GRID[classifier], strict=True)
        ]
        title = f"IO-{classifier.upper()}, mean test AUROC over {splits} splits (the paper's, on its 16, in brackets)"
        show(["F", *(f"CR {rate}" for rate in CROSSOVER_RATES)], rows, title)


def plain_fitness(training: ndse.Dataset, classifier: str) -> Callable[[ndse.Dataset], float]:
    """What one would write without ndse. The real rows are scaled once, which favours it."""
    low, span = training.X.min(axis=0), np.maximum(np.ptp(training.X, axis=0), 1e-12)
    X = (training.X - low) / span

    def cost(table: ndse.Dataset) -> float:
        rows = (table.X - low) / span
        if classifier == "nb":
            scores = GaussianNB().fit(rows, table.y).predict_proba(X).T
        else:
            scores = np.atleast_2d(SVC(kernel="linear").fit(rows, table.y).decision_function(X).T)
        return 1 - judged(scores[-1:] if len(scores) == 2 else scores, training.y)

    return cost


def speed(arguments: argparse.Namespace) -> None:
    """Whole fast searches run at even intervals within the plain one, so both meet the same load."""
    rows = []
    for name, classifier in itertools.product(names_in(arguments.data, timed=True), CLASSIFIERS):
        training, _ = split(load(arguments.data, name), 0, arguments.share)
        plain, fast = timed_side_by_side(training, classifier, arguments.evaluations)
        rows.append([name, classifier, f"{len(training.y):,}", f"{plain:.1f}", f"{fast:.3f}", f"{plain / fast:.0f}"])
    title = f"CPU seconds for {BUDGET:,} evaluations, the plain loop's from {arguments.evaluations:,} of them"
    show(["dataset", "classifier", "rows", "scikit-learn loop", "ndse", "ratio"], rows, title)


def timed_side_by_side(training: ndse.Dataset, classifier: str, evaluations: int) -> tuple[float, float]:
    fast: list[float] = []

    def time_fast(search: ndse.Search) -> None:
        if search.evaluations % max(evaluations // 8, 1) == 0:
            started = time.process_time()
            evolve(training, Auroc(training, classifier=classifier, holdout=0), DifferentialEvolution())
            fast.append(time.process_time() - started)

    evolve(training, Auroc(training, classifier=classifier, holdout=0), DifferentialEvolution(), budget=40)
    started = time.process_time()
    fitness = plain_fitness(training, classifier)
    evolve(training, fitness, DifferentialEvolution(), budget=evaluations, callbacks=[time_fast])
    return (time.process_time() - started - sum(fast)) * BUDGET / evaluations, float(np.mean(fast))


def short_search(data: ndse.Dataset, classifier: str) -> None:
    evolve(data, Auroc(data, classifier=classifier, holdout=0), DifferentialEvolution(), budget=100)


def memory(arguments: argparse.Namespace) -> None:
    rows = []
    for name, classifier, times in itertools.product(names_in(arguments.data, timed=True), CLASSIFIERS, (1, 10)):
        data = load(arguments.data, name)
        data = data.take(np.tile(np.arange(len(data.y)), times))
        # The first search loads the kernels.
        short_search(data, classifier)
        size, peak = data.X.nbytes / 1e6, common.peak_megabytes(partial(short_search, data, classifier))
        rows.append([name, classifier, f"{len(data.y):,}", size, peak, peak / size])
    show(["dataset", "classifier", "rows", "data, MB", "peak, MB", "ratio"], rows, "Peak memory of a search")


def main() -> None:
    parser = common.parser(__doc__, data=True, resumable=True)
    experiments = {experiment.__name__: experiment for experiment in (tables, grid, speed, memory)}
    parser.add_argument("experiment", choices=experiments)
    parser.add_argument("--splits", type=int)
    parser.add_argument("--share", type=float, default=0.2, help="for speed: the share of rows to train on")
    parser.add_argument("--evaluations", type=int, default=BUDGET, help="for speed: the plain loop's length")
    arguments = parser.parse_args()
    with common.quiet():
        experiments[arguments.experiment](arguments)


if __name__ == "__main__":
    main()
