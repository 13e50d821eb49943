"""Five common learners, each scored on rows that it has not seen.

They are quick likenesses of scikit-learn's, and their settings never change. They depart from its defaults in that:

- the trees cut between at most 64 bins of an input, and try at most 200 inputs for a split;
- the forest has 60 trees, is scored out of bag, and for regression tries a third of the inputs, not all;
- the logistic regression and the support vector machine stop early, and the latter sets each class against the rest.
"""

from functools import cached_property, lru_cache

import numpy as np

from metafeatures.arrays import Flags, Floats, Ints, Singles
from metafeatures.kernels.learners import distances, linear, trees

MOST_ROWS = 2000
_FOLDS, _NEIGHBOURS, _FOREST_TREES = 5, 5, 60
# Small tables are the noisiest and the cheapest to measure, so their cross-validation is repeated.
_REPEATED_ROWS, _MOST_REPEATS = 1200, 4
_MOST_LEVELS, _MOST_LINEAR_INPUTS, _MOST_TRIED = 100, 400, 200
_SLACK = 0.1


def fixed_sample(strata: Ints) -> Ints:
    """At most `MOST_ROWS` rows: a few of every stratum, and the rest at random."""
    order = _fixed_draws(len(strata), 1)[0].argsort()
    firsts = np.concatenate([np.flatnonzero(strata[order] == one)[:_FOLDS] for one in np.unique(strata)])
    rest = np.delete(order, firsts)[: max(MOST_ROWS - len(firsts), 0)]
    return np.sort(np.concatenate([order[firsts], rest]))


def design_matrix(columns: Floats, nominal: tuple[int, ...], gaps: Flags | None) -> Floats:
    """(inputs, rows): numbers standardised, and an indicator for each of the commonest levels. A gap is a level."""
    blocks, is_nominal = [], set(nominal)
    for index, values in enumerate(columns):
        if index in is_nominal:
            codes = values if gaps is None else np.where(gaps[:, index], -1, values)
            levels, counts = np.unique(codes, return_counts=True)
            blocks.append(codes == levels[np.argsort(-counts, kind="stable")[:_MOST_LEVELS], None])
        else:
            blocks.append(standardised(values))
    return np.vstack(blocks, dtype=np.float64)


def standardised(values: Floats) -> Floats:
    """With mean 0 and sd 1, or all 0. Dividing first keeps the squares of huge values finite."""
    unit = values / (np.abs(values).max() or 1)
    return (unit - unit.mean()) / (unit.std() or 1)


class FoldScores:
    """The learners' scores on one table: the mean AUROC of each class against the rest, or R2 floored at 0.

    Equal rows are held out together.

    Parameters
    ----------
    inputs : ndarray, (inputs, rows)
    y : ndarray, (rows,)
        Class codes without a hole, or numbers.
    classes : int
        0 for regression.
    """

    def __init__(self, inputs: Floats, y: Ints | Floats, classes: int) -> None:
        self._inputs, self._classes = inputs, classes
        rows = len(y)
        self._slots = y.astype(np.int64) if classes else np.zeros(rows, np.int64)
        self._amounts = np.ones(rows) if classes else standardised(y.astype(np.float64))
        self._targets = (self._slots == np.arange(max(classes, 1))[:, None]) * self._amounts
        prints = (inputs * _fixed_draws(len(inputs), 1).T).sum(axis=0)
        _, firsts, copies = np.unique(prints, return_index=True, return_inverse=True)
        self._first_copy = firsts[copies]
        repeats = min(max(_REPEATED_ROWS // rows, 1), _MOST_REPEATS)
        dealt = (self._slots + _fixed_draws(rows, repeats)).argsort().argsort() % _FOLDS
        self._folds = np.ascontiguousarray(dealt[:, self._first_copy])

    def linear(self) -> float:
        inputs = self._inputs
        if len(inputs) > _MOST_LINEAR_INPUTS:
            inputs = np.add.reduceat(inputs, np.linspace(0, len(inputs), _MOST_LINEAR_INPUTS, False, dtype=int))
        training = (self._folds[:, None] != np.arange(_FOLDS)[:, None]).reshape(-1, inputs.shape[1]).astype(np.float64)
        if self._classes:
            fitted = linear.softmax(linear.outputs(linear.logistic(inputs, self._targets, training, 1.0), inputs))
        else:
            fitted = linear.outputs(linear.ridge(inputs, self._amounts, training, 1.0), inputs)
        held_out = (fitted * (1 - training[:, None])).reshape(len(self._folds), _FOLDS, *self._targets.shape)
        return self._mean_score(list(held_out.sum(axis=1)))

    def neighbours(self) -> float:
        found = [distances.nearest(self._distances, folds, _NEIGHBOURS) for folds in self._folds]
        return self._mean_score([self._targets[:, rows].mean(axis=2) for rows in found])

    def kernel(self) -> float:
        similarity = distances.bell(self._distances, len(self._inputs) * self._inputs.var() or 1.0)
        predictions = np.zeros((len(self._folds), *self._targets.shape))
        for folds, predicted in zip(self._folds, predictions, strict=True):
            for output in self._scored_outputs:
                targets = 2 * self._targets[output] - 1 if self._classes else self._amounts
                low, high = (np.minimum(targets, 0), np.maximum(targets, 0)) if self._classes else (-1.0, 1.0)
                for fold in range(_FOLDS):
                    seen = folds != fold
                    bounds = low * seen, high * seen, 0.0 if self._classes else _SLACK
                    predicted[output, ~seen] = distances.support_vector_outputs(similarity, targets, *bounds)[~seen]
        return self._mean_score(list(predictions))

    def tree(self) -> float:
        samples = [(folds != np.arange(_FOLDS)[:, None]).astype(np.float64) for folds in self._folds]
        return self._mean_score([self._out_of_bag(weights, len(self._inputs)) for weights in samples])

    def forest(self) -> float:
        tried = len(self._inputs) ** 0.5 if self._classes else len(self._inputs) / 3
        counts = _bootstrap_counts(len(self._slots))
        # A row whose first copy is left out is left out with it.
        return self._mean_score([self._out_of_bag(counts[:, self._first_copy], max(int(tried), 1))])

    @cached_property
    def _distances(self) -> Singles:
        # Without the copy, NumPy works out one triangle and mirrors it, which is slower.
        return distances.squared_distances(self._inputs.T.copy() @ self._inputs)

    @cached_property
    def _bins(self) -> trees.Bins:
        return trees.binned(self._inputs)[0]

    @property
    def _scored_outputs(self) -> range:
        """Of two classes, the second says it all."""
        return range(self._classes == 2, len(self._targets))

    def _out_of_bag(self, samples: Floats, tried: int) -> Floats:
        """Each row's mean prediction by the trees of the `samples` in which it has no weight."""
        growth = trees.Growth(len(self._targets), min(tried, _MOST_TRIED))
        sums = trees.out_of_bag_sums(self._bins, self._slots, self._amounts, np.ascontiguousarray(samples), growth)
        # With a single distinct row, a tree has nothing to learn from.
        return np.nan_to_num(sums.T) / np.maximum((samples == 0).sum(axis=0), 1)

    def _mean_score(self, predictions: list[Floats]) -> float:
        if not self._classes:
            return float(np.mean([max(1 - np.square(one - self._targets).mean(), 0) for one in predictions]))
        outputs = self._scored_outputs
        return float(np.mean([_auroc(one[k], self._slots == k) for one in predictions for k in outputs]))


def _auroc(predicted: Floats, is_positive: Flags) -> float:
    # Single precision ties the predictions that differ only by rounding.
    rounded = predicted.astype(np.float32)
    positives, negatives = rounded[is_positive], np.sort(rounded[~is_positive])
    below = negatives.searchsorted(positives, "left") + negatives.searchsorted(positives, "right")
    return float(below.mean() / (2 * len(negatives)))


@lru_cache(maxsize=8)
def _fixed_draws(length: int, count: int) -> Floats:
    # The legacy generator's stream is the one that NumPy promises never to change.
    return np.random.RandomState(0).random_sample((count, length))


@lru_cache(maxsize=4)
def _bootstrap_counts(rows: int) -> Floats:
    return np.random.RandomState(0).poisson(1, (_FOREST_TREES, rows)).astype(np.float64)
