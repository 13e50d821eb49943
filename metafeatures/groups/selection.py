"""What an algorithm selector measures. Saved selectors depend on these definitions, so they never change.

Landmarkers are compared with each other, since a choice among learners turns on their differences. Each has three
features: its `score` and its `correlation` with the label, both less the mean of all, and its `agreement` with the
best few, which takes no luck from the labels.
"""

import numpy as np
from scipy.stats import rankdata

from metafeatures.arrays import Floats
from metafeatures.kernels.selection.landmarkers import CLASSIFIERS, REGRESSORS, Table

_LANDMARKERS = {"classification": CLASSIFIERS, "regression": REGRESSORS}
_OF_ALL = ("score_mean", "score_max", "score_sd", "correlation_mean")
_OF_EACH = ("score", "correlation", "agreement")
_OF_COLUMNS = (
    *("columns", "columns_per_row", "binary_share", "distinct_share", "kurtosis_mean", "kurtosis_max"),
    *("effective_rank", "first_component", "faint_components", "repeated_rows", "nearest_distance", "clumping"),
    *("best_column", "mean_column", "best_column_share", "gain_from_ranks", "telling_columns"),
)
_BEST_FEW = 5


def names(task: str) -> tuple[str, ...]:
    return (*_OF_COLUMNS, *_OF_ALL, *(f"{kind}_{name}" for kind in _OF_EACH for name in _LANDMARKERS[task]))


def measure(X: Floats, y: np.ndarray, task: str) -> Floats:
    """The features of standardised columns, and of class codes without a hole or a standardised label."""
    table = Table(np.array(X.T, order="C"), y, int(y.max()) + 1 if task == "classification" else 0)
    outputs = table.scored_outputs
    # Single precision ties the predictions that differ only by rounding.
    predicted = np.array([landmarker(table)[outputs] for landmarker in _LANDMARKERS[task].values()], np.float32)
    return np.array([*_of_columns(table), *_of_predictions(predicted.astype(np.float64), table)])


def _of_predictions(predicted: Floats, table: Table) -> list[float]:
    """From (landmarkers, outputs, rows). Scores are angles, which are about equally noisy everywhere."""
    targets, ranks = table.targets[table.scored_outputs], rankdata(predicted, axis=2)
    if table.classes:
        counts = targets.sum(axis=1)
        aurocs = ((ranks * targets).sum(axis=2) - counts * (counts + 1) / 2) / (counts * (table.rows - counts))
        scores = np.arcsin(np.sqrt(aurocs.mean(axis=1)))
    else:
        scores = -np.arcsinh(np.sqrt(np.square(predicted - targets).mean(axis=(1, 2))))
    correlations, ranks = np.arcsin(_correlations(_standard(predicted), targets)), _standard(ranks)
    consensus = ranks[np.argsort(-scores, kind="stable")[:_BEST_FEW]].mean(axis=0)
    agreements = -np.sqrt(1 - _correlations(ranks, consensus))
    overall = [scores.mean(), scores.max(), np.log(scores.std() + 0.003), correlations.mean()]
    return [*overall, *(scores - scores.mean()), *(correlations - correlations.mean()), *agreements]


def _of_columns(table: Table) -> list[float]:
    """Counts, and ratios with long tails, are logarithms."""
    distinct, kurtosis = table.bins.max(axis=1) + 1.0, np.log(np.square(np.square(table.inputs)).mean(axis=1))
    shares, lengths = table.components.squares / table.components.squares.sum(), table.nearest[1]
    nearest, farthest = np.median(lengths[:, [0, -1]], axis=0)
    explained, by_ranks = _explained(table.inputs, table), _explained(table.ranks, table)
    return [
        *(np.log(table.width), np.log(table.width / table.rows)),
        *((distinct == 2).mean(), np.log(distinct / min(table.rows, 64)).mean(), kurtosis.mean(), kurtosis.max()),
        *(-np.log(np.square(shares).sum() * table.width), shares[0], (shares * table.width < 0.05).mean()),
        *((lengths[:, 0] < 0.01).mean(), nearest / table.width**0.5, nearest / (farthest + 0.01)),
        *(explained[-1] ** 0.5, explained.mean() ** 0.5, np.log((explained[-1] + 1e-9) / (explained.sum() + 1e-9))),
        *(by_ranks.mean() ** 0.5 - explained.mean() ** 0.5, (explained > 3 / table.rows).mean()),
    ]


def _explained(inputs: Floats, table: Table) -> Floats:
    """The share of an output's variance that each input explains, in rising order, as a mean over the outputs."""
    return np.asarray(np.sort(np.square(_standard(table.targets) @ inputs.T / table.rows), axis=1).mean(axis=0))


def _correlations(standard: Floats, others: Floats) -> Floats:
    return np.asarray(np.clip((standard * _standard(others)).mean(axis=(1, 2)), -1, 1))


def _standard(values: Floats) -> Floats:
    centred = values - values.mean(axis=-1, keepdims=True)
    return np.asarray(centred / (centred.std(axis=-1, keepdims=True) + 1e-9))
