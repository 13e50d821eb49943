"""All six orders of nb, knn and tree, judged by scikit-learn's own cross-validation.

python benchmarks/ranking.py [--seeds 1] [--target T]
"""

import itertools
import time

import common
import numpy as np
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

import ndse

JUDGES = {
    "nb": GaussianNB(),
    "knn": make_pipeline(StandardScaler(), KNeighborsClassifier()),
    "tree": DecisionTreeClassifier(random_state=99),
}
FOLDS = RepeatedStratifiedKFold(n_splits=5, n_repeats=10, random_state=99)


def row(order: tuple[str, ...], seed: int, target: str | None) -> list:
    started = time.process_time()
    result = ndse.generate(target, fitness="ranking", order=order, seed=seed)
    seconds = time.process_time() - started
    found = [cross_val_score(JUDGES[name], result.X, result.y, cv=FOLDS, scoring="roc_auc").mean() for name in order]
    areas, distance = ", ".join(f"{area:.3f}" for area in found), result.record["distance"] if target else ""
    return [",".join(order), seed, areas, f"{-np.diff(found).max():.3f}", distance, round(seconds)]


def main() -> None:
    parser = common.parser(__doc__)
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--target", help="a file, or any other target")
    given = parser.parse_args()
    runs = itertools.product(itertools.permutations(JUDGES), range(given.seeds))
    headings = ["order", "seed", "AUROC", "smallest gap", "distance", "CPU seconds"]
    common.show(headings, (row(order, seed, given.target) for order, seed in runs))


if __name__ == "__main__":
    main()
