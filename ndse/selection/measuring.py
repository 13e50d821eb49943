"""What a selector knows of a table: its size, and landmarks on a sample of its rows."""

import numpy as np

from metafeatures.groups import selection
from ndse.core.dataset import Dataset, Floats, Ints, Task
from ndse.core.errors import InputError
from ndse.selection.matrix import encoded

MEASURED_ROWS = 800
_LEAST_ROWS, _LEAST_CLASS_ROWS = 8, 3
# A sample takes at least so many rows of a rare class, or its scores would be noise.
_SAMPLED_CLASS_ROWS, _MOST_SAMPLED_CLASSES = 30, 25


class TooSmallError(InputError):
    """A table has too little in it to compare learners on."""


def feature_names(task: Task) -> tuple[str, ...]:
    return (
        "rows",
        *(("classes", "class_entropy", "class_rows") if task == "classification" else ()),
        *selection.names(task),
    )


def measure(dataset: Dataset) -> Floats:
    """The values of `feature_names`. Sizes are the whole table's, and counts are logarithms."""
    sizes = [np.log(len(dataset.y))]
    measured = encoded_sample(dataset, MEASURED_ROWS)
    if dataset.task == "classification":
        counts = dataset.class_counts[dataset.class_counts >= _LEAST_CLASS_ROWS]
        sizes += [np.log(len(counts)), _entropy(counts) / np.log2(len(counts)), -np.log(np.mean(1 / counts))]
    return np.concatenate([sizes, selection.measure(measured.X, measured.y, dataset.task)]).round(4)


def effective_rows(dataset: Dataset) -> float:
    """Rows times class entropy. A score on fewer rows, or on a rarer class, is noisier."""
    return len(dataset.y) * (min(_entropy(dataset.class_counts), 1) if dataset.task == "classification" else 1)


def encoded_sample(dataset: Dataset, most: int) -> Dataset:
    """About `most` rows at most, on which learners can be cross-validated. Its classes are numbered afresh."""
    counts = dataset.class_counts
    order = np.random.default_rng(0).permutation(len(dataset.y))
    strata = dataset.strata[order]
    chosen = [order[strata == code][:quota] for code, quota in enumerate(_quotas(counts, most)) if quota]
    sample = dataset.take(np.sort(np.concatenate([*chosen, order[:0]])))
    if len(sample.y) < _LEAST_ROWS or np.ptp(sample.y) == 0:
        labels = f"two classes of {_LEAST_CLASS_ROWS} rows" if dataset.task == "classification" else "two labels"
        raise TooSmallError(f"Comparing learners takes {_LEAST_ROWS} rows, and {labels}. Add rows, or check `label=`.")
    if dataset.task == "classification":
        sample = Dataset(sample.X, np.unique(sample.y, return_inverse=True)[1], sample.schema, sample.gaps)
    if not (matrix := encoded(sample)).X.size:
        raise TooSmallError("No column has anything to learn from: each is constant, or names its rows. Add one.")
    return matrix


def _quotas(counts: Ints, most: int) -> Ints:
    is_kept = (counts >= _LEAST_CLASS_ROWS) & ((-counts).argsort(kind="stable").argsort() < _MOST_SAMPLED_CLASSES)
    kept = counts * is_kept
    return np.minimum(kept, np.maximum(kept * most // max(kept.sum(), 1), _SAMPLED_CLASS_ROWS))


def _entropy(counts: Ints) -> float:
    shares = counts[counts > 0] / counts.sum()
    return float(-(shares * np.log2(shares)).sum())


def resized(features: Floats, share: float, task: Task) -> Floats:
    """The features of a large table, had it only this share of its rows."""
    return features + np.log(share) * np.isin(feature_names(task), ("rows", "class_rows"))
