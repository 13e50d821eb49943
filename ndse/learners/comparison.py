"""How evolved rows compare with other ways to train, on rows that none of them saw."""

from typing import Any

import numpy as np
from sklearn.cluster import KMeans
from sklearn.preprocessing import normalize

from ndse.core.dataset import Dataset, Floats
from ndse.learners.estimators import without_warnings
from ndse.learners.explanation import boundary, explain
from ndse.learners.roc import auroc
from ndse.learners.terms import level_counts
from ndse.learners.training import TableLearner, TrainedModel, predicted_classes, with_indicators

RANDOM_DRAWS = 20
_ENTROPY_BINS = 10
_MOST_CLUSTERED_ROWS = 5_000


def compare(learner: TableLearner, evolved: Dataset, training: Dataset, held_out: Dataset, seed: int) -> dict[str, Any]:
    """Facts for JSON. Those under "details" are for the report."""
    rng = np.random.default_rng(seed)
    model = learner.fit(evolved)
    facts: dict[str, Any] = {
        "training_rows": len(training.y),
        "held_out_rows": len(held_out.y),
        "training_auroc": auroc(model.scores(training.X), training.y),
    }
    details: dict[str, Any] = {
        "model": explain(model, evolved, training),
        "boundary": boundary(model, training),
    }
    if len(np.unique(held_out.y)) > 1:
        counts = np.minimum(evolved.class_counts, training.class_counts)
        rivals = {
            "all_rows": [training],
            "random_rows": [_random_rows(training, counts, rng) for _ in range(RANDOM_DRAWS)],
            "kmeans_centres": [_centres(training, counts, rng)],
        }
        figures = {
            "evolved_rows": [auroc(model.scores(held_out.X), held_out.y), _recall(model, held_out)],
            **{
                name: np.mean([_judge_rival(learner, table, held_out) for table in tables], axis=0).tolist()
                for name, tables in rivals.items()
            },
        }
        facts["held_out_auroc"] = {name: area for name, (area, _) in figures.items()}
        details["balanced_accuracy"] = {name: recall for name, (_, recall) in figures.items()}
        details["random_draws"] = RANDOM_DRAWS
    for name, measure in (("class_correlation", class_correlation), ("column_entropy", column_entropy)):
        facts[name] = {"real": measure(training), "artificial": measure(evolved)}
    return {**facts, "details": details}


def best_scores(model: TrainedModel, X: Floats) -> Floats:
    """A rival was not searched for under the limit on log-odds, so it is not held to it."""
    return getattr(model, "unlimited_scores", model.scores)(X)


def class_correlation(dataset: Dataset) -> float:
    """The mean absolute correlation of the columns with the class, Equation 4 of Mayo and Sun.

    Codes have no order, so a nominal column or a class of three or more takes its strongest indicator.
    A constant column counts as 0.
    """
    classes = _unit_columns(dataset.y[:, None] == np.arange(len(dataset.class_counts)))
    strongest = []
    for values, levels in zip(dataset.X.T, level_counts(dataset), strict=True):
        if levels:
            codes = values.astype(np.int64)
            counts = np.bincount(codes)
            lengths = np.sqrt(counts * (1 - counts / len(codes)))
            products = np.array([np.bincount(codes, column) for column in classes.T])
            strongest.append(np.abs(products / np.where(lengths > 0, lengths, np.inf)).max())
        else:
            strongest.append(np.abs(_unit_columns(values[:, None]).T @ classes).max())
    return float(np.mean(strongest))


def column_entropy(dataset: Dataset) -> float:
    """The mean entropy in nats of each column's levels, or of ten equal bins over its own range."""
    entropies = []
    for values, levels in zip(dataset.X.T, level_counts(dataset), strict=True):
        bins = values if levels else np.minimum(_unit_range(values) * _ENTROPY_BINS, _ENTROPY_BINS - 1)
        shares = np.unique(bins.astype(np.int64), return_counts=True)[1] / len(values)
        entropies.append(-(shares * np.log(shares)).sum())
    return float(np.mean(entropies))


def _unit_range(X: Floats) -> Floats:
    spans = np.ptp(X, axis=0)
    return (X - X.min(axis=0)) / np.where(spans > 0, spans, 1)


def _unit_columns(X: Any) -> Floats:
    scaled = _unit_range(X.astype(np.float64))
    return np.asarray(normalize(scaled - scaled.mean(axis=0), axis=0))


def _judge_rival(learner: TableLearner, table: Dataset, held_out: Dataset) -> tuple[float, float]:
    try:
        model = learner.fit(table)
        return auroc(best_scores(model, held_out.X), held_out.y), _recall(model, held_out)
    except (ValueError, IndexError):
        # This classifier cannot learn from these rows, which is no reason to lose the search's result.
        return np.nan, np.nan


def _recall(model: TrainedModel, dataset: Dataset) -> float:
    right = predicted_classes(model, dataset.X) == dataset.y
    return float(np.mean([right[dataset.y == label].mean() for label in np.unique(dataset.y)]))


def _random_rows(data: Dataset, counts: Any, rng: np.random.Generator) -> Dataset:
    rows = np.concatenate(
        [rng.choice(np.flatnonzero(data.y == label), count, replace=False) for label, count in enumerate(counts)]
    )
    return data.take(rows)


def _centres(data: Dataset, counts: Any, rng: np.random.Generator) -> Dataset:
    """Each class's k-means clusters, each as its mean number and its commonest level."""
    levels = level_counts(data)
    sample = _random_rows(data, np.minimum(data.class_counts, _MOST_CLUSTERED_ROWS), rng)
    scaled = _unit_range(sample.X)
    scaled /= np.maximum(scaled.std(axis=0), 1e-12)
    points = with_indicators(np.where(levels > 0, sample.X, scaled), levels)
    centres, labels = [], []
    for label, count in enumerate(counts):
        own = sample.y == label
        with without_warnings():
            clusters = KMeans(count, n_init=3, random_state=rng.integers(2**31)).fit_predict(points[own])
        for cluster in np.unique(clusters):
            columns = zip(sample.X[own][clusters == cluster].T, levels, strict=True)
            centres.append(
                [np.bincount(values.astype(int)).argmax() if nominal else values.mean() for values, nominal in columns]
            )
            labels.append(label)
    return Dataset(np.array(centres), np.array(labels), data.schema)
