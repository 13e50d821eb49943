"""How like its real table a twin is, by scikit-learn and none of ndse. Tables are frames with the label last."""

import itertools
import warnings

import numpy as np
import pandas as pd
from sklearn import ensemble, linear_model, metrics, model_selection, neighbors, svm, tree

ROWS, FOLDS, FEW_ROWS = 2000, 5, 5
CLEAR_LEAD, GAP_TOLERANCE = 0.02, 0.05
BOOSTING = {"max_bins": 32, "max_depth": 5, "random_state": 0}
CLASSIFIERS = {
    "linear": linear_model.LogisticRegression(max_iter=200),
    "knn": neighbors.KNeighborsClassifier(),
    "rbf": svm.SVC(),
    "tree": tree.DecisionTreeClassifier(random_state=0),
    "forest": ensemble.RandomForestClassifier(40, random_state=0),
    "boosting": ensemble.HistGradientBoostingClassifier(max_iter=30, **BOOSTING),
}
REGRESSORS = {
    "linear": linear_model.Ridge(),
    "knn": neighbors.KNeighborsRegressor(),
    "rbf": svm.SVR(),
    "tree": tree.DecisionTreeRegressor(random_state=0),
    "forest": ensemble.RandomForestRegressor(30, max_features=0.4, random_state=0),
    "boosting": ensemble.HistGradientBoostingRegressor(max_iter=50, **BOOSTING),
}


def scores(table: pd.DataFrame) -> pd.Series:
    """Each learner's cross-validated AUROC, or for a numeric label its R2, floored at 0."""
    table = table.sample(min(len(table), ROWS), random_state=0)
    X, label = _encoded(table.iloc[:, :-1]), table.iloc[:, -1]
    with warnings.catch_warnings(action="ignore"):
        if _is_numeric(label):
            y = _encoded(label.to_frame()).ravel()
            return pd.Series({name: _r2(learner, X, y) for name, learner in REGRESSORS.items()})
        y = pd.factorize(label, sort=True)[0]
        return pd.Series({name: _auroc(learner, X, y) for name, learner in CLASSIFIERS.items()})


def behaviour(real: pd.Series, twin: pd.Series) -> dict[str, float]:
    """From two tables' `scores`: their mean distance, and the share of clear leads that the twin keeps."""
    leads = [(a, b) for a, b in itertools.permutations(real.index, 2) if real[a] - real[b] >= CLEAR_LEAD]
    kept = pd.Series([twin[a] > twin[b] for a, b in leads], dtype=float)
    return {"gap": (real - twin).abs().mean(), "order": kept.mean()}


def appearance(real: pd.DataFrame, twin: pd.DataFrame) -> dict[str, float]:
    """Whether the form is kept, a forest's AUROC at telling the rows apart, and the excess share of copied rows."""
    if not real.columns.equals(twin.columns) or any(_is_numeric(real[one]) != _is_numeric(twin[one]) for one in real):
        return {"form": False}
    size = min(len(real), len(twin), ROWS)
    mixed = pd.concat([real.sample(size, random_state=0), twin.sample(size, random_state=0)], ignore_index=True)
    kinds = pd.concat([real, twin], ignore_index=True).groupby(list(real), dropna=False, observed=True).ngroup()
    of_real, of_twin = kinds.iloc[: len(real)], kinds.iloc[len(real) :]
    return {
        "form": all(_keeps_form(real[name], twin[name]) for name in real),
        "detector": _auroc(CLASSIFIERS["forest"], _encoded(mixed), np.arange(2 * size) // size),
        "copies": of_twin.isin(of_real).mean() - of_real.duplicated(keep=False).mean(),
    }


def _is_numeric(column: pd.Series) -> bool:
    return column.dtype.kind in "iuf"


def _keeps_form(real: pd.Series, twin: pd.Series) -> bool:
    if abs(real.isna().mean() - twin.isna().mean()) > GAP_TOLERANCE:
        return False
    real, twin = real.dropna(), twin.dropna()
    if _is_numeric(real):
        return bool((real % 1).any() or not (twin % 1).any())
    counts = real.astype(str).value_counts()
    rare_share = counts[counts < FEW_ROWS].sum() / max(len(real), 1)
    return bool((~twin.astype(str).isin(counts.index)).mean() <= rare_share + GAP_TOLERANCE * (rare_share > 0))


def _encoded(table: pd.DataFrame) -> np.ndarray:
    """Standardised numbers with the median in their gaps, and an indicator for each level and for a missing one."""

    def block(column: pd.Series) -> np.ndarray:
        if not _is_numeric(column):
            return pd.get_dummies(column.astype("string").fillna("(gap)"), dtype=float).to_numpy()
        numbers = column.astype(float)
        filled = np.nan_to_num(numbers.fillna(numbers.median()).to_numpy())
        return (filled - filled.mean()) / (filled.std() or 1)

    return np.column_stack([block(table[name]) for name in table])


def _folds(splitter: type, X: np.ndarray, y: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    """Equal rows share a fold."""
    copies = np.unique(X, axis=0, return_inverse=True)[1].ravel()
    return list(splitter(FOLDS, shuffle=True, random_state=0).split(X, y, copies))


def _r2(learner, X: np.ndarray, y: np.ndarray) -> float:
    predicted = model_selection.cross_val_predict(learner, X, y, cv=_folds(model_selection.GroupKFold, X, y))
    return max(metrics.r2_score(y, predicted), 0.0)


def _auroc(learner, X: np.ndarray, y: np.ndarray) -> float:
    """The mean over the folds, and in each over the classes that it can rank against the rest."""
    by_fold = []
    for train, test in _folds(model_selection.StratifiedGroupKFold, X, y):
        if np.ptp(y[train]) and len(np.unique(y[test])) > 1:
            learner.fit(X[train], y[train])
            outputs = getattr(learner, "predict_proba", None) or learner.decision_function
            ranks = outputs(X[test])
            ranks = np.outer(ranks, [-1, 1]) if ranks.ndim == 1 else ranks
            pairs = [(y[test] == label, rank) for label, rank in zip(learner.classes_, ranks.T, strict=True)]
            by_fold.append(np.mean([metrics.roc_auc_score(*pair) for pair in pairs if pair[0].any()]))
    return float(np.nanmean(by_fold))
