"""A contrast of seven classifiers, judged by scikit-learn on new draws, and its speed on two workers.

python benchmarks/contrast.py leads [--budget 800] [--seed 0] [--out DIR]
python benchmarks/contrast.py workers [--budget 200]
"""

import os
import tempfile
import time
from pathlib import Path
from unittest import mock

import common
import numpy as np
import pandas as pd
from sklearn import ensemble, linear_model, naive_bayes, neighbors, svm, tree
from sklearn.base import clone
from sklearn.metrics import get_scorer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import ndse
from ndse.learners.holdout import Holdout

LEARNERS = {
    "logistic": make_pipeline(StandardScaler(), linear_model.LogisticRegression(max_iter=200)),
    "nb": make_pipeline(StandardScaler(), naive_bayes.GaussianNB(var_smoothing=0.01)),
    "knn": make_pipeline(StandardScaler(), neighbors.KNeighborsClassifier(15, weights="distance")),
    "rbf": make_pipeline(StandardScaler(), svm.SVC()),
    "tree": tree.DecisionTreeClassifier(min_samples_leaf=8, random_state=0),
    "forest": ensemble.RandomForestClassifier(50, random_state=0),
    "boosting": ensemble.HistGradientBoostingClassifier(
        max_iter=40, min_samples_leaf=5, max_leaf_nodes=12, max_bins=32
    ),
}
ROWS, TEST_ROWS, DRAWS = 300, 1000, 16


def judged_lead(model, winner: str, loser: str, seed: int) -> float:
    """Even seeds draw the rows to train on and to test apart, and odd ones split one sample."""
    if seed % 2:
        rows = model.sample(ROWS + TEST_ROWS, seed=seed).to_numpy(float)
        train, test = rows[:ROWS], rows[ROWS:]
    else:
        train, test = (model.sample(count, seed=1000 * seed + count).to_numpy(float) for count in (ROWS, TEST_ROWS))
    fitted = (clone(LEARNERS[name]).fit(train[:, :-1], train[:, -1]) for name in (winner, loser))
    first, second = (get_scorer("roc_auc")(one, test[:, :-1], test[:, -1]) for one in fitted)
    return first - max(second, 0.5)


def timed_contrast(budget: int, seed: int, out: Path):
    """What is found, all CPU seconds, and those in which learners were fitted and scored."""
    attempt, seconds = Holdout.attempt, []

    def timed(*arguments):
        outcome = attempt(*arguments)
        seconds.append(outcome.seconds)
        return outcome

    with mock.patch.object(Holdout, "attempt", timed):
        started = sum(os.times()[:4])
        found = ndse.contrast(LEARNERS, rows=ROWS, budget=budget, seed=seed, out=out, force=True)
    return found, sum(os.times()[:4]) - started, sum(seconds)


def leads(budget: int, seed: int, out: Path) -> None:
    found, seconds, learning = timed_contrast(budget, seed, out)
    table = found.leads
    models = [ndse.load_model(out / "models" / f"{name}.json") for name in table["dataset"]]
    draws = np.array(
        [
            [judged_lead(model, *pair, seed) for seed in range(DRAWS)]
            for model, *pair in zip(models, table["winner"], table["loser"], strict=True)
        ]
    )
    table["judged"], table["apart"], table["split"] = (
        part.mean(axis=1) for part in (draws, draws[:, ::2], draws[:, 1::2])
    )
    shown = ["winner", "loser", "lead", "lead_low", "lead_high", "judged", "apart", "split", "causes"]
    common.show(shown, table[shown].itertuples(index=False))

    rules = found.rules.groupby(["winner", "loser"]).head(1).set_index(["winner", "loser"])
    gains = (
        (rules["share"] - rules["usual_share"]).reindex(pd.MultiIndex.from_frame(table[["winner", "loser"]])).fillna(0)
    )
    rows = [
        ["Pairs with a lead over 0.05", int((table["judged"] > 0.05).sum()), 41],
        ["Over 0.1", int((table["judged"] > 0.1).sum()), 38],
        ["Median lead", table["judged"].median(), 0.3],
        ["Intervals that hold it", table["judged"].between(table["lead_low"], table["lead_high"]).mean(), 0.9],
        ["Median gain in the share of wins, by a pair's first rule", gains.median(), 0.25],
        ["Share of CPU time in the learners", learning / seconds, 0.85],
        ["CPU seconds", round(seconds), ""],
    ]
    common.show(["measure", "found", "goal"], rows)


def workers(budget: int, seed: int, out: Path) -> None:
    """It needs two idle cores."""
    ndse.contrast(["nb", "tree"], budget=20, out=out, force=True)
    seconds = []
    for jobs in (1, 2):
        started = time.perf_counter()
        ndse.contrast(LEARNERS, rows=ROWS, budget=budget, seed=seed, jobs=jobs, out=out, force=True)
        seconds.append(time.perf_counter() - started)
    common.show(["one worker, seconds", "two", "speed-up", "goal"], [[*seconds, seconds[0] / seconds[1], 1.7]])


def main() -> None:
    parser = common.parser(__doc__)
    parser.add_argument("part", choices=["leads", "workers"])
    parser.add_argument("--budget", type=int)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, help="where to keep the contrast's folder")
    given = parser.parse_args()
    part, budget = (leads, 800) if given.part == "leads" else (workers, 200)
    with common.quiet(), tempfile.TemporaryDirectory() as scratch:
        part(given.budget or budget, given.seed, given.out or Path(scratch))


if __name__ == "__main__":
    main()
