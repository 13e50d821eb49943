"""Fast equivalents of some presets and of scikit-learn's commonest metrics, for use inside a search."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from metafeatures.arrays import Indices, Singles
from metafeatures.jit import kernel
from metafeatures.kernels.tree import grow_tree
from ndse.core.dataset import Floats, Ints
from ndse.learners.regressors import r2
from ndse.learners.roc import areas, grades_of

Predictor = Callable[[Floats, NDArray, Floats, int], Floats]
"""From training rows that have every class, their labels, test rows and a seed, to (outputs, test rows)."""
Metric = Callable[[Floats, NDArray], Floats]
"""From predictions, (predictors, outputs, test rows), and the right labels, to each predictor's score."""

_NEIGHBOURS = 5
_VARIANCE_SMOOTHING = 1e-9


def _outputs(shares: Floats) -> Floats:
    return shares[1:] if len(shares) == 2 else shares


def _bayes(X: Floats, y: Ints, tested: Floats, seed: int) -> Floats:
    counts = np.bincount(y)
    weights = (y == np.arange(len(counts))[:, None]) / counts[:, None]
    means = weights @ X
    variances = weights @ np.square(X - means[y]) + _VARIANCE_SMOOTHING * X.var(axis=0).max()
    distances = (np.square(tested - means[:, None]) @ (1 / variances)[:, :, None])[:, :, 0]
    likelihoods = np.log(counts)[:, None] - (distances + np.log(variances).sum(axis=1, keepdims=True)) / 2
    shares = np.exp(likelihoods - likelihoods.max(axis=0))
    return _outputs(shares / shares.sum(axis=0))


def _standardised(X: Floats, tested: Floats) -> tuple[Floats, Floats]:
    centres, spreads = X.mean(axis=0), X.std(axis=0)
    spreads[np.ptp(X, axis=0) == 0] = 1
    return (X - centres) / spreads, (tested - centres) / spreads


def _nearest_labels(X: Floats, y: NDArray, tested: Floats) -> NDArray:
    if len(y) < _NEIGHBOURS:
        raise ValueError(f"knn needs {_NEIGHBOURS} rows to train on")
    X, tested = _standardised(X, tested)
    return y[_nearest(np.ascontiguousarray(X.T), tested)]


def _neighbours_vote(X: Floats, y: Ints, tested: Floats, seed: int) -> Floats:
    return _outputs((_nearest_labels(X, y, tested) == np.arange(y.max() + 1)[:, None, None]).mean(axis=2))


def _neighbours_mean(X: Floats, y: Floats, tested: Floats, seed: int) -> Floats:
    return _nearest_labels(X, y, tested).mean(axis=1)[None]


def _ridge(X: Floats, y: Floats, tested: Floats, seed: int) -> Floats:
    X, tested = _standardised(X, tested)
    weights = np.linalg.solve(X.T @ X + np.eye(X.shape[1]), X.T @ (y - y.mean()))
    return (tested @ weights + y.mean())[None]


@kernel
def _nearest(columns: Floats, tested: Floats) -> Ints:
    """Each tested row's nearest rows. Of rows equally near, the first counts."""
    nearest = np.zeros((len(tested), _NEIGHBOURS), np.int64)
    rows = columns.shape[1]
    distances = np.empty(rows)
    least = np.empty(_NEIGHBOURS)
    for test in range(len(tested)):
        distances[:] = 0
        for column in range(len(columns)):
            values, value = columns[column], tested[test, column]
            for row in range(rows):
                distances[row] += (values[row] - value) ** 2
        least[:] = np.inf
        for row in range(rows):
            place = _NEIGHBOURS - 1
            if distances[row] < least[place]:
                while place > 0 and distances[row] < least[place - 1]:
                    least[place], nearest[test, place] = least[place - 1], nearest[test, place - 1]
                    place -= 1
                least[place], nearest[test, place] = distances[row], row
    return nearest


def _tree(X: Floats, y: Ints, tested: Floats, seed: int) -> Floats:
    columns, classes = np.ascontiguousarray(X.T), int(y.max()) + 1
    tree = grow_tree(columns, np.argsort(columns).astype(np.uint32), y.astype(np.uint32), classes, seed)
    nodes = tree.column, tree.right, tree.start, tree.size, tree.rows
    return _outputs(_leaf_shares(*nodes, columns.astype(np.float32), y, tested.astype(np.float32), classes))


@kernel
def _leaf_shares(
    split: Ints,
    right: Ints,
    start: Ints,
    size: Ints,
    rows: Indices,
    columns: Singles,
    y: Ints,
    tested: Singles,
    classes: int,
) -> Floats:
    """The classes' shares in each tested row's leaf. A cut lies midway between the values beside it."""
    cuts, counts = np.zeros(len(split)), np.zeros((len(split), classes))
    for node in range(len(split)):
        if split[node] < 0:
            for row in rows[start[node] : start[node] + size[node]]:
                counts[node, y[row]] += 1
            continue
        below, above = -np.inf, np.inf
        for row in rows[start[node] : start[right[node]]]:
            below = max(below, columns[split[node], row])
        for row in rows[start[right[node]] : start[node] + size[node]]:
            above = min(above, columns[split[node], row])
        cuts[node] = below / 2 + above / 2
    shares = np.empty((classes, len(tested)))
    for test in range(len(tested)):
        node = 0
        while split[node] >= 0:
            node = node + 1 if tested[test, split[node]] <= cuts[node] else right[node]
        for label in range(classes):
            shares[label, test] = counts[node, label] / size[node]
    return shares


def _auroc(shares: Floats, y: Ints) -> Floats:
    """The mean over the classes that were both trained on and tested."""
    outputs = shares.shape[1]
    members = y == np.arange(max(outputs, 2))[-outputs:, None]
    present = members.any(axis=1)
    return areas(grades_of(shares.compress(present, axis=1)), members[present].astype(np.int32)).mean(axis=1)


def _hits(shares: Floats, y: Ints) -> NDArray[np.bool_]:
    return np.asarray(y == (shares[:, 0] > 0.5 if shares.shape[1] == 1 else shares.argmax(axis=1)))


CLASSIFIERS: dict[str, Predictor] = {"nb": _bayes, "knn": _neighbours_vote, "tree": _tree}
REGRESSORS: dict[str, Predictor] = {"linear": _ridge, "knn": _neighbours_mean}
CLASSIFICATION_METRICS: dict[str, Metric] = {
    "roc_auc": _auroc,
    "accuracy": lambda shares, y: _hits(shares, y).mean(axis=1),
    "balanced_accuracy": lambda shares, y: _hits(shares, y) @ (1 / np.bincount(y)[y]) / len(np.unique(y)),
}
REGRESSION_METRICS: dict[str, Metric] = {"r2": lambda predicted, y: r2(predicted[:, 0], y)}
