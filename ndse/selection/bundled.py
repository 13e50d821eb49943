"""The selector that comes with ndse, and its 14 classifiers. ``scripts/bundled_selector.py`` builds it."""

from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from ndse.selection.selector import Selector
from ndse.selection.storage import load_packed

FILE = Path(__file__).with_name("bundled_selector.json.gz")


def classifiers() -> dict[str, Any]:
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
    from sklearn.ensemble import ExtraTreesClassifier, HistGradientBoostingClassifier, RandomForestClassifier
    from sklearn.linear_model import LogisticRegression
    from sklearn.naive_bayes import GaussianNB
    from sklearn.neighbors import KNeighborsClassifier
    from sklearn.svm import SVC
    from sklearn.tree import DecisionTreeClassifier

    boosted = {"max_iter": 40, "min_samples_leaf": 5, "max_bins": 32}
    return {
        "logistic": LogisticRegression(max_iter=200),
        "logistic_strong": LogisticRegression(C=0.03, max_iter=200),
        "logistic_weak": LogisticRegression(C=100, max_iter=200),
        "lda": LinearDiscriminantAnalysis(solver="lsqr", shrinkage=0.1),
        "nb": GaussianNB(var_smoothing=0.01),
        "knn": KNeighborsClassifier(15, weights="distance"),
        "rbf": SVC(),
        "rbf_hard": SVC(C=30),
        "tree": DecisionTreeClassifier(min_samples_leaf=8, random_state=0),
        "forest": RandomForestClassifier(50, random_state=0),
        "forest_smooth": RandomForestClassifier(50, min_samples_leaf=5, max_features=0.5, random_state=0),
        "extra": ExtraTreesClassifier(50, min_samples_leaf=2, max_features=0.5, random_state=0),
        "boosting": HistGradientBoostingClassifier(max_leaf_nodes=12, **boosted),
        "stumps": HistGradientBoostingClassifier(learning_rate=0.2, max_depth=1, **boosted),
    }


@cache
def bundled_selector() -> Selector:
    return replace(load_packed(FILE), estimators=classifiers())
