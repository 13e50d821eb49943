"""All six orders of nb, knn and tree, judged by scikit-learn's own cross-validation.

python benchmarks/ranking.py [--seeds 1] [--target T]
"""

import argparse
import itertools
import time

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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--target")
    arguments = parser.parse_args()
    print("| order | seed | AUROC | smallest gap | distance | CPU seconds |\n" + "| --- " * 6 + "|")
    for order, seed in itertools.product(itertools.permutations(JUDGES), range(arguments.seeds)):
        started = time.process_time()
        result = ndse.generate(arguments.target, fitness="ranking", order=order, seed=seed)
        seconds = time.process_time() - started
        found = [
            cross_val_score(JUDGES[name], result.X, result.y, cv=FOLDS, scoring="roc_auc").mean() for name in order
        ]
        cells = [
            ",".join(order),
            str(seed),
            ", ".join(f"{area:.3f}" for area in found),
            f"{-np.diff(found).max():.3f}",
            f"{result.record['distance']:.2f}" if arguments.target else "",
            f"{seconds:.0f}",
        ]
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
