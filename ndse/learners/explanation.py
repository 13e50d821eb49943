"""A model in the user's own names and units, as facts for JSON."""

from typing import Any

import numpy as np

from ndse.core.dataset import Column, Dataset, Floats, Ints
from ndse.learners.naive_bayes import VARIANCE_FLOOR
from ndse.learners.terms import level_counts
from ndse.learners.training import AdditiveModel, GeneralModel, TrainedModel, predicted_classes
from ndse.tables.density import CELLS, centres, density
from ndse.tables.real import RealTable


def explain(model: TrainedModel, evolved: Dataset, training: Dataset) -> dict[str, Any]:
    """The model's `kind`, with `headings` and `rows` for a table of its parameters, or its `text`."""
    schema = training.full_schema
    classes = [str(label) for label in schema.classes]
    if isinstance(model, AdditiveModel):
        if model.terms.degree == 2:
            return {"kind": "bayes", "headings": classes, "rows": _bayes_rows(evolved, schema.columns)}
        starts, terms = model.terms.starts, model.terms
        weights = model.weights[:, :-1] / np.repeat(terms.scales, np.diff(starts))
        constants = model.weights[:, -1] - weights @ np.repeat(terms.centres, np.diff(starts))
        return _linear("svm", weights, constants, schema.columns, classes)
    assert isinstance(model, GeneralModel)
    classifier = model.classifier
    if hasattr(classifier, "tree_"):
        from sklearn.tree import export_text

        text = export_text(classifier, feature_names=_term_names(schema.columns), class_names=classes, decimals=4)
        return {"kind": "tree", "text": text.splitlines()}
    if linear := _linear_parts(classifier):
        return _linear("linear", *linear, schema.columns, classes)
    return {"kind": "other", "text": repr(classifier).splitlines()}


def boundary(model: TrainedModel, training: Dataset) -> dict[str, Any] | None:
    """For two columns: on a grid over the real ranges, the model's class and how dense each real class is."""
    if training.X.shape[1] != 2:
        return None
    real = RealTable.of(training)
    limits = np.array(list(map(_padded, *real.ranges().T, level_counts(real))))
    across, up = centres(limits)
    grid = np.stack(np.meshgrid(across, up), axis=-1).reshape(-1, 2)
    classes = predicted_classes(model, np.where(level_counts(real) > 0, grid.round(), grid)).reshape(CELLS, CELLS)
    densities = (
        density(real.X[real.y == code], real.holders.take(real.y == code), limits) for code in np.unique(real.y)
    )
    return {
        "across": across.tolist(),
        "up": up.tolist(),
        "classes": _lines(classes),
        "densities": [_lines(heights.searchsorted(near)) for near, heights in densities],
    }


def _padded(low: float, high: float, levels: int) -> tuple[float, float]:
    margin = 0.04 * (high - low or max(abs(low), 1))
    return (-0.5, levels - 0.5) if levels else (low - margin, high + margin)


def _lines(grid: Ints) -> list[str]:
    return [" ".join(map(str, line)) for line in grid.tolist()]


def _term_names(columns: tuple[Column, ...]) -> list[str]:
    return [
        name
        for column in columns
        for name in ([f"{column.name} = {level}" for level in column.levels] if column.levels else [column.name])
    ]


def _bayes_rows(evolved: Dataset, columns: tuple[Column, ...]) -> list[list[Any]]:
    """A name, then for each class a probability, or a mean with its standard deviation."""
    counts = evolved.class_counts
    rows: list[list[Any]] = [["prior", *(counts / counts.sum()).tolist()]]
    for column, values in zip(columns, evolved.X.T, strict=True):
        groups = [values[evolved.y == label] for label in range(len(counts))]
        if column.levels is None:
            span = np.ptp(values) or 1.0
            spreads = [span * np.sqrt(max((group / span).var(), VARIANCE_FLOOR)) for group in groups]
            spreads = spreads if np.ptp(values) else [0.0] * len(groups)
            rows.append([column.name, *([float(g.mean()), float(s)] for g, s in zip(groups, spreads, strict=True))])
            continue
        size, used = len(column.levels), np.unique(values).astype(int).tolist()
        for code in used:
            shares = [(int((group == code).sum()) + 1) / (len(group) + size) for group in groups]
            rows.append([f"{column.name} = {column.levels[code]}", *shares])
        if len(used) < size:
            rows.append([f"{column.name} = each other level", *(1 / (counts + size)).tolist()])
    return rows


def _linear(
    kind: str, weights: Floats, constants: Floats, columns: tuple[Column, ...], classes: list[str]
) -> dict[str, Any]:
    named = zip([*_term_names(columns), "constant"], [*weights.T.tolist(), constants.tolist()], strict=True)
    rows = [[name, *values] for name, values in named if any(values)]
    return {"kind": kind, "headings": classes[-len(weights) :], "rows": rows}


def _linear_parts(classifier: Any) -> tuple[Floats, Floats] | None:
    """The weights and constants of a linear classifier, alone or after a standard scaler."""
    from sklearn.preprocessing import StandardScaler

    *before, last = [step for _, step in getattr(classifier, "steps", [("", classifier)])]
    if not hasattr(last, "coef_") or (hasattr(last, "support_") and len(last.classes_) > 2):
        return None
    weights = np.atleast_2d(last.coef_)
    constants = np.broadcast_to(getattr(last, "intercept_", 0.0), len(weights))
    for step in reversed(before):
        if not (isinstance(step, StandardScaler) and step.with_mean and step.with_std):
            return None
        weights = weights / step.scale_
        constants = constants - weights @ step.mean_
    return weights, constants
