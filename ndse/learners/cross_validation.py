"""Cross-validated AUROC, with fast equivalents of scikit-learn's nb, knn and tree."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from metafeatures.arrays import Indices, Singles
from metafeatures.jit import kernel
from metafeatures.kernels.tree import grow_tree
from ndse.core.dataset import Dataset, Floats, Ints
from ndse.learners.classifiers import make_classifier, scores_of, without_warnings
from ndse.learners.roc import areas, grades_of, memberships

FOLDS = 5

Predictor = Callable[[Floats, Ints, Floats, int, int], Floats]
"""From training rows, their classes, test rows, the number of classes and a seed, to (outputs, test rows)."""

_NEIGHBOURS = 5
_VARIANCE_SMOOTHING = 1e-9


def predictor(choice: Any, *, fast: bool) -> Predictor:
    """A classifier's predictor: scikit-learn itself, unless `fast` and there is an equivalent."""
    if fast and isinstance(choice, str) and choice in _FAST:
        return _FAST[choice]
    return partial(_through_sklearn, make_classifier(choice, None))


def stratified_folds(y: Ints, orders: Ints) -> Iterator[NDArray[np.bool_]]:
    """Each fold's test rows. Each of `orders` is a shuffle of the rows, and gives `FOLDS` folds."""
    folds = np.empty(len(y), np.int64)
    for order in orders:
        folds[order[np.argsort(y[order], kind="stable")]] = np.arange(len(y)) % FOLDS
        yield from folds == np.arange(FOLDS)[:, None]


def cross_validate(dataset: Dataset, predictors: Sequence[Predictor], orders: Ints, seed: int = 0) -> Floats:
    """Each fold's AUROC for each predictor, (folds, predictors). Every class needs `FOLDS` rows."""
    X, y = np.ascontiguousarray(dataset.X), dataset.y
    classes = len(dataset.class_counts)
    members, found = memberships(y, classes), []
    with without_warnings():
        for number, tested in enumerate(stratified_folds(y, orders), seed):
            fold = X[~tested], y[~tested], X[tested], classes, number
            grades = grades_of(np.array([predict(*fold) for predict in predictors]))
            found.append(areas(grades, members[:, tested]))
    return np.mean(found, axis=2)


def _through_sklearn(classifier: Any, X: Floats, y: Ints, tested: Floats, classes: int, seed: int) -> Floats:
    return scores_of(make_classifier(classifier, seed).fit(X, y), tested)


def _outputs(shares: Floats) -> Floats:
    return shares[1:] if len(shares) == 2 else shares


def _bayes(X: Floats, y: Ints, tested: Floats, classes: int, seed: int) -> Floats:
    counts = np.bincount(y)
    weights = (y == np.arange(classes)[:, None]) / counts[:, None]
    means = weights @ X
    variances = weights @ np.square(X - means[y]) + _VARIANCE_SMOOTHING * X.var(axis=0).max()
    distances = (np.square(tested - means[:, None]) @ (1 / variances)[:, :, None])[:, :, 0]
    likelihoods = np.log(counts)[:, None] - (distances + np.log(variances).sum(axis=1, keepdims=True)) / 2
    shares = np.exp(likelihoods - likelihoods.max(axis=0))
    return _outputs(shares / shares.sum(axis=0))


def _neighbours(X: Floats, y: Ints, tested: Floats, classes: int, seed: int) -> Floats:
    spreads = X.std(axis=0)
    spreads[spreads == 0] = 1
    return _outputs(_votes(np.ascontiguousarray((X / spreads).T), y, tested / spreads, classes))


@kernel
def _votes(columns: Floats, y: Ints, tested: Floats, classes: int) -> Floats:
    """The classes' shares among each tested row's nearest rows. Of rows equally near, the first counts."""
    votes = np.zeros((classes, len(tested)))
    distances = np.empty(len(y))
    least, labels = np.empty(_NEIGHBOURS), np.zeros(_NEIGHBOURS, np.int64)
    for test in range(len(tested)):
        distances[:] = 0
        for column in range(len(columns)):
            values, value = columns[column], tested[test, column]
            for row in range(len(y)):
                distances[row] += (values[row] - value) ** 2
        least[:] = np.inf
        for row in range(len(y)):
            place = _NEIGHBOURS - 1
            if distances[row] < least[place]:
                while place > 0 and distances[row] < least[place - 1]:
                    least[place], labels[place] = least[place - 1], labels[place - 1]
                    place -= 1
                least[place], labels[place] = distances[row], y[row]
        for label in labels:
            votes[label, test] += 1 / _NEIGHBOURS
    return votes


def _tree(X: Floats, y: Ints, tested: Floats, classes: int, seed: int) -> Floats:
    columns = np.ascontiguousarray(X.T)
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


_FAST: dict[str, Predictor] = {"nb": _bayes, "knn": _neighbours, "tree": _tree}
