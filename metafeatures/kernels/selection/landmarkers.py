"""Quick relatives of the common learners, weak and strong, and what each predicts of rows that it has not seen."""

from collections.abc import Callable
from functools import cached_property, partial

import numpy as np
from scipy.stats import rankdata

from metafeatures.arrays import Flags, Floats, Ints, Singles
from metafeatures.kernels.learners import distances, linear, trees
from metafeatures.kernels.selection import boosting, extra_trees, gaussian, ridge

# Iterative learners get fewer folds than those that are solved at once.
_FOLDS, _FEW_FOLDS = 8, 5
_MOST_COMPONENTS, _MOST_TRIED, _NEIGHBOURS, _BOOSTING_BINS = 80, 100, 15, 16
_EXTRA_TREES_FOLDS, _EXTRA_TREES_REPEATS = 4, 16
_SLACK = 0.1


class Table:
    """Standardised inputs with their labels, and what the landmarkers share. Each of those gives (outputs, rows).

    Parameters
    ----------
    inputs : ndarray, (inputs, rows)
    y : ndarray, (rows,)
        Class codes without a hole, or standardised numbers.
    classes : int
        0 for regression.
    """

    def __init__(self, inputs: Floats, y: np.ndarray, classes: int) -> None:
        self.inputs, self.classes, (self.width, self.rows) = inputs, classes, inputs.shape
        self._slots = y.astype(np.int64) if classes else np.zeros(self.rows, np.int64)
        self._amounts = np.ones(self.rows) if classes else y.astype(np.float64)
        self.targets = (self._slots == np.arange(max(classes, 1))[:, None]) * self._amounts
        self.centred = self.targets - self.targets.mean(axis=1, keepdims=True)
        self._dealt = (self._slots + _fixed(0).random_sample(self.rows)).argsort().argsort()

    @property
    def scored_outputs(self) -> range:
        """Of two classes, the second says it all."""
        return range(self.classes == 2, len(self.targets))

    @cached_property
    def components(self) -> ridge.Components:
        return ridge.components(self.inputs)

    @cached_property
    def ranks(self) -> Floats:
        ranks = rankdata(self.inputs, axis=1) - (self.rows + 1) / 2
        return np.asarray(ranks / np.maximum(ranks.std(axis=1, keepdims=True), 1e-9))

    @cached_property
    def bins(self) -> trees.Bins:
        return trees.binned(self.inputs)[0]

    @cached_property
    def nearest(self) -> tuple[Ints, Singles]:
        """Each row's nearest others, and how far they are."""
        found = distances.nearest(self._distances, np.arange(self.rows), min(_NEIGHBOURS, self.rows - 1))
        return found, np.sqrt(np.take_along_axis(self._distances, found, axis=1))

    def ridge(self, penalty_a_row: float) -> Floats:
        return ridge.left_out(self.components, self.centred, penalty_a_row * self.rows)

    def ridge_on_ranks(self) -> Floats:
        return ridge.left_out(ridge.components(self.ranks), self.centred, 0.1 * self.rows)

    def logistic(self, penalty: float, steps: int) -> Floats:
        inputs = self.components.values[:_MOST_COMPONENTS]
        coefficients = linear.logistic(inputs, self.targets, self._weights, penalty, steps)
        return self._held_out_shares(linear.outputs(coefficients, inputs))

    def discriminant(self) -> Floats:
        inputs = self.components.values[:_MOST_COMPONENTS]
        return self._held_out_shares(gaussian.discriminant(inputs, self.targets, self._weights, self.width))

    def naive_bayes(self) -> Floats:
        return self._held_out_shares(gaussian.naive_bayes(self.inputs, self.targets, self._weights))

    def neighbours(self, count: int) -> Floats:
        found, lengths = (part[:, :count] for part in self.nearest)
        weights = 1 / (lengths + 1e-6)
        return np.asarray((self.targets[:, found] * weights).sum(axis=2) / weights.sum(axis=1))

    def kernel_ridge(self, penalty: float) -> Floats:
        return ridge.kernel_left_out(self._similarity, self.centred, penalty)

    def support_vectors(self, cost: float) -> Floats:
        predicted = np.zeros(self.targets.shape)
        for output in self.scored_outputs:
            targets = 2 * self.targets[output] - 1 if self.classes else self._amounts
            low, high = (np.minimum(targets, 0), np.maximum(targets, 0)) if self.classes else (-1.0, 1.0)
            for seen in self._training(_FEW_FOLDS):
                bounds = cost * low * seen, cost * high * seen, 0.0 if self.classes else _SLACK
                predicted[output, ~seen] = distances.support_vector_outputs(self._similarity, targets, *bounds)[~seen]
        return predicted

    def tree(self) -> Floats:
        return self._out_of_bag(self._weights, self.width, least_weight=7.0)

    def forest(self, count: int, bag_share: float) -> Floats:
        tried = self.width**0.5 if self.classes else self.width / 3
        return self._out_of_bag(_fixed(1).poisson(bag_share, (count, self.rows)), tried, least_weight=1.0)

    def smooth_forest(self) -> Floats:
        return self._out_of_bag(_fixed(1).poisson(1, (50, self.rows)), self.width / 2, least_weight=6.0)

    def extra_trees(self) -> Floats:
        folds = _fixed(2).random_sample((_EXTRA_TREES_REPEATS, 1, self.rows)).argsort() % _EXTRA_TREES_FOLDS
        samples = (folds != np.arange(_EXTRA_TREES_FOLDS)[:, None]).reshape(-1, self.rows)
        tried = min(max(self.width // 2, 1), _MOST_TRIED)
        sums = extra_trees.held_out_sums(self.inputs, self._slots, self._amounts, samples, len(self.targets), tried)
        return sums / _EXTRA_TREES_REPEATS

    def boosting(self, depth: int, rounds: int) -> Floats:
        counts = np.maximum(self.bins.max(axis=1, keepdims=True).astype(np.int64) + 1, _BOOSTING_BINS)
        bins = np.ascontiguousarray((self.bins.astype(np.int64) * _BOOSTING_BINS // counts).T, np.uint8)
        scores, training = np.zeros(self.targets.shape), self._training(_FEW_FOLDS)
        for output in self.scored_outputs:
            scores[output] = boosting.held_out_scores(
                bins, self.targets[output], training, self.classes > 0, depth, rounds, 0.5
            )
        return linear.softmax(scores) if self.classes else scores

    @cached_property
    def _distances(self) -> Singles:
        return np.maximum(distances.squared_distances(self.inputs.T.copy() @ self.inputs), 0)

    @cached_property
    def _similarity(self) -> Singles:
        return distances.bell(self._distances, float(self.width))

    @cached_property
    def _weights(self) -> Floats:
        return self._training(_FOLDS).astype(np.float64)

    def _training(self, folds: int) -> Flags:
        return np.asarray(self._dealt % folds != np.arange(folds)[:, None])

    def _held_out_shares(self, log_odds: Floats) -> Floats:
        return linear.softmax((log_odds * (1 - self._weights[:, None])).sum(axis=0))

    def _out_of_bag(self, samples: np.ndarray, tried: float, least_weight: float) -> Floats:
        growth = trees.Growth(len(self.targets), min(max(int(tried), 1), _MOST_TRIED), least_weight=least_weight)
        sums = trees.out_of_bag_sums(self.bins, self._slots, self._amounts, samples.astype(np.float64), growth)
        # The bag of a tiny table can be empty.
        return np.asarray(np.nan_to_num(sums.T) / np.maximum((samples == 0).sum(axis=0), 1))


def _fixed(seed: int) -> np.random.RandomState:
    # The legacy generator's stream is the one that NumPy promises never to change.
    return np.random.RandomState(seed)


Landmarker = Callable[[Table], Floats]

REGRESSORS: dict[str, Landmarker] = {
    "ridge_strong": partial(Table.ridge, penalty_a_row=3),
    "ridge": partial(Table.ridge, penalty_a_row=0.1),
    "ridge_weak": partial(Table.ridge, penalty_a_row=0.003),
    "ridge_on_ranks": Table.ridge_on_ranks,
    "neighbours": partial(Table.neighbours, count=_NEIGHBOURS),
    "few_neighbours": partial(Table.neighbours, count=3),
    "kernel": partial(Table.kernel_ridge, penalty=1),
    "kernel_hard": partial(Table.kernel_ridge, penalty=0.03),
    "svm": partial(Table.support_vectors, cost=1.0),
    "svm_hard": partial(Table.support_vectors, cost=30.0),
    "tree": Table.tree,
    "forest": partial(Table.forest, count=80, bag_share=1),
    "forest_on_few_rows": partial(Table.forest, count=30, bag_share=0.25),
    "forest_smooth": Table.smooth_forest,
    "extra_trees": Table.extra_trees,
    "stumps": partial(Table.boosting, depth=1, rounds=16),
    "boosting": partial(Table.boosting, depth=3, rounds=7),
}
CLASSIFIERS: dict[str, Landmarker] = {
    **REGRESSORS,
    "logistic_strong": partial(Table.logistic, penalty=33, steps=10),
    "logistic": partial(Table.logistic, penalty=1, steps=25),
    "logistic_weak": partial(Table.logistic, penalty=0.01, steps=50),
    "discriminant": Table.discriminant,
    "naive_bayes": Table.naive_bayes,
}
