"""Operators for pymfe's landmarkers, which read each learner's prediction for every row."""

import numpy as np

from metafeatures.groups.pymfe.landmarking import LEARNERS, random_column
from metafeatures.spec import CLASSIFICATION
from ndse.core.dataset import Floats, Ints
from ndse.guided.candidate import Candidate, Parent
from ndse.guided.draws import pick, pick_weighted, picks, some
from ndse.guided.operator import Operator

_OFFERS = 80
_SEEING_ALL = ("linear_discr", "naive_bayes", "one_nn")


def _learners(parent: Parent, summary: str) -> tuple[list[str], Ints]:
    """The landmarkers that have this summary in the target, and their predictions, (learners, rows)."""
    names = [name for name in LEARNERS if f"{name}.{summary}" in parent.goals.places]
    predictions = [parent.encoded.context[LEARNERS[name]] for name in names]
    return [f"{name}.{summary}" for name in names], np.array(predictions).reshape(len(names), parent.rows)


def swap_predicted_labels(parent: Parent, rng: np.random.Generator) -> Candidate:
    """Add or remove label noise: swap the labels of the pairs of rows whose predictions best meet the needs."""
    names, predicted = _learners(parent, "mean")
    (wanted, stiffness), y = parent.steps_and_stiffness(names), parent.y.copy()
    for _ in range(some(rng, parent.rows / 20)):
        pairs = picks(rng, parent.rows, (2, _OFFERS))
        hits = (predicted[:, pairs] == y[pairs[::-1]]).sum(axis=1) - (predicted[:, pairs] == y[pairs]).sum(axis=1)
        changes = hits.T / parent.rows
        gains = changes * (2 * wanted - changes) @ stiffness
        if gains[best := gains.argmax()] <= 0:
            break
        y[pairs[:, best]], wanted = y[pairs[::-1, best]], wanted - changes[best]
    return parent.with_labels(y)


def swap_between_folds(parent: Parent, rng: np.random.Generator) -> Candidate | None:
    """Swap whole rows of one class, so that the folds' accuracies spread more or less. No other group changes."""
    names, predicted = _learners(parent, "sd")
    if not names:
        return None
    folds, hits = parent.encoded.found["folds"].of_row, (predicted == parent.y).T.astype(float)
    worth = np.eye(folds.max() + 1)[folds] / np.bincount(folds)
    accuracies, (wanted, stiffness) = worth.T @ hits, parent.steps_and_stiffness(names)
    goal, least = accuracies.std(axis=0, ddof=1) + wanted, wanted**2 @ stiffness
    rows, by_class = np.arange(parent.rows), parent.y.argsort(kind="stable")
    starts = parent.class_counts.cumsum() - parent.class_counts
    for _ in range(some(rng, parent.rows / 10)):
        one = picks(rng, parent.rows, _OFFERS)
        other = by_class[starts[parent.y[one]] + picks(rng, parent.class_counts[parent.y[one]], _OFFERS)]
        offered = accuracies + (worth[one] - worth[other])[:, :, None] * (hits[rows[other]] - hits[rows[one]])[:, None]
        costs = np.square(offered.std(axis=1, ddof=1) - goal) @ stiffness
        if costs[best := costs.argmin()] >= least:
            break
        pair = [one[best], other[best]]
        rows[pair], accuracies, least = rows[pair[::-1]], offered[best], costs[best]
    return Candidate(parent.columns.take(rows, axis=1), parent.y, draft=parent.draft.rearranged(rows=rows))


def sharpen(parent: Parent, rng: np.random.Generator) -> Candidate | None:
    """Make a column that one landmarker relies on tell more of the class, or less."""
    names, _ = _learners(parent, "mean")
    if not names:
        return None
    wanted, stiffness = parent.steps_and_stiffness(names)
    number = pick_weighted(rng, stiffness * wanted**2)
    column = _column_of(names[number].partition(".")[0], parent, rng)
    own = parent.rank_scores(column)
    centres = (np.bincount(parent.y, own) / parent.class_counts)[parent.y] + 1e-3 * parent.y
    lean = 10 ** rng.uniform(-1.3, 0)
    pull = centres / centres.std() if wanted[number] > 0 else lean * rng.standard_normal(parent.rows) - centres
    # Without noise, a column of few values would not change until it changed wholly.
    return parent.with_order(column, own + lean * pull * rng.exponential(size=parent.rows), rng)


def _column_of(learner: str, parent: Parent, rng: np.random.Generator) -> int:
    table = parent.encoded
    if learner in _SEEING_ALL:
        appeal: Floats = table.columns.std(axis=1) if learner == "one_nn" else np.ones(table.width)
        column = pick_weighted(rng, appeal)
    elif learner == "random_node":
        column = random_column(table.width, table.context.seed)
    else:
        by_fold = dict(zip(("best_node", "worst_node", "elite_nn"), table.found["picks"], strict=True))[learner]
        column = by_fold[pick(rng, len(by_fold))]
    return int(parent.sources[column])


def swap_columns(parent: Parent, rng: np.random.Generator) -> Candidate | None:
    """Swap two columns of a kind, since pymfe draws columns for ``random_node`` and ``attr_conc`` by position."""
    one = _column_of("random_node", parent, rng) if rng.random() < 0.5 else pick(rng, parent.width)
    first, count = (0, parent.numeric) if one < parent.numeric else (parent.numeric, parent.width - parent.numeric)
    other, order = first + pick(rng, count), np.arange(parent.width)
    order[one], order[other] = other, one
    return Candidate(parent.columns[order], parent.y, draft=parent.draft.rearranged(order))


_MEANS, _SDS = ([f"{name}.{summary}" for name in LEARNERS] for summary in ("mean", "sd"))

OPERATORS = (
    Operator(swap_predicted_labels, moves=_MEANS, reads=["folds"], tasks=CLASSIFICATION),
    Operator(sharpen, moves=_MEANS, reads=["folds"], tasks=CLASSIFICATION),
    Operator(swap_between_folds, moves=_SDS, reads=["folds"], tasks=CLASSIFICATION),
    Operator(swap_columns, moves=["random_node.mean", "random_node.sd", "attr_conc.mean", "attr_conc.sd"]),
)
