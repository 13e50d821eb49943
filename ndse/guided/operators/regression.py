"""Operators for a label that is a number."""

import numpy as np

from metafeatures.spec import REGRESSION
from ndse.core.dataset import Floats
from ndse.guided.candidate import Candidate, Parent, arrange_by
from ndse.guided.draws import pick, pick_weighted, sign, some
from ndse.guided.operator import Operator
from ndse.guided.operators.warps import random_curve, stretched, warped
from ndse.guided.quantities import OTHER

_FITS = ("reg_l1", "reg_l2", "reg_s1", "reg_s3")
_LANDMARKERS = ("r2_linear", "r2_radial", "r2_tree", "r2_neighbours")


def align(parent: Parent, rng: np.random.Generator) -> Candidate:
    """Reorder a column toward the label or away from it, by as much as the rank correlations lack."""
    correlations, label = parent.found["label_correlations"], parent.found["label_ranks"]
    column, size = _wanted_correlation(parent, np.abs(correlations), rng)
    now, own = correlations[column], parent.found["column_ranks"][column]
    wanted = np.copysign(min(max(size, 0.0), 0.999), now)
    # The part of the column that the label does not explain stays, and is mixed with the label anew.
    rest = own - now * label + rng.standard_normal(parent.rows) * 0.01 / parent.rows**0.5
    return parent.with_order(column, wanted * label + (1 - wanted**2) ** 0.5 * rest / np.linalg.norm(rest))


def _wanted_correlation(parent: Parent, sizes: Floats, rng: np.random.Generator) -> tuple[int, float]:
    """The leading column makes up for the largest correlation, and any other for the mean."""
    lead, boldness = int(sizes.argmax()), rng.uniform(0.5, 1.5)
    top = sizes[lead] + parent.wanted("reg_c1")
    lacking = parent.wanted("reg_c2") * parent.width
    if rng.random() * (abs(lacking) + abs(top - sizes[lead])) >= abs(lacking):
        return lead, sizes[lead] + (top - sizes[lead]) * boldness
    ceiling = top if "reg_c1" in parent.goals.places else 1.0
    column = pick_weighted(rng, np.maximum(ceiling - sizes if lacking > 0 else sizes, 1e-9))
    return column, min(sizes[column] + lacking * boldness * rng.choice([0.3, 1]), ceiling * rng.uniform(0.9, 1))


def denoise(parent: Parent, rng: np.random.Generator) -> Candidate:
    """Hand out the labels again, nearer to what a learner or the nearest row says of them, or further from it."""
    residuals = _residuals(parent, rng)
    lacking = sum(map(parent.wanted, _LANDMARKERS)) - 10 * sum(map(parent.wanted, _FITS))
    lean = sign(rng, 0.8 if lacking > 0 else 0.2) * 10 ** rng.uniform(-2, 0)
    rows, y = rng.permutation(parent.rows)[: max(some(rng, 4 * parent.rows), 2)], parent.y.copy()
    arrange_by(y, rows, (parent.found["scaled_label"] - lean * residuals)[rows])
    return parent.with_labels(y)


def _residuals(parent: Parent, rng: np.random.Generator) -> Floats:
    """Those of one of the fits that the measurement made, or else noise."""
    found, label = parent.found, parent.found["scaled_label"]
    choices = [rng.standard_normal(parent.rows) * label.std()]
    if "linear_residuals" in found:
        choices.append(found["linear_residuals"])
    if "label_neighbours" in found:
        choices.append(label - label[found["label_neighbours"].nearest])
    if "held_out" in found:
        rows, labels, predictions = found["held_out"]
        for predicted in predictions:
            choices.append(np.zeros(parent.rows))
            choices[-1][rows] = labels - predicted
    return choices[pick(rng, len(choices))]


def add_effect(parent: Parent, rng: np.random.Generator) -> Candidate:
    """Let the label follow a line, a step or a wave in one column, or the product of two, or follow it less."""
    one, other = (parent.rank_scores(pick(rng, parent.width)) for _ in range(2))
    wave = np.sin(one * rng.uniform(1, 4) + rng.uniform(0, 2 * np.pi))
    effect = (one, np.sign(one - one[pick(rng, parent.rows)]), wave, one * other)[pick(rng, 4)]
    y = parent.y.copy()
    arrange_by(y, np.arange(parent.rows), y + sign(rng) * 10 ** rng.uniform(-1.5, 0.3) * y.std() * effect)
    return parent.with_labels(y)


def bend_label(parent: Parent, rng: np.random.Generator) -> Candidate:
    """Stretch or squeeze the ends of the label, which keeps its ranks."""
    order, y = parent.y.argsort(), np.empty(parent.rows)
    y[order] = stretched(parent.y[order][None], random_curve(parent.rows, rng), rng)[0]
    return parent.with_labels(y)


def spread_rows(parent: Parent, rng: np.random.Generator) -> Candidate | None:
    """Shorten the tails of some columns, which sets the rows further apart once each is scaled to [0, 1]."""
    chosen = np.array([*filter(parent.is_fine, rng.permutation(parent.width)[: some(rng, parent.width)].tolist())])
    if len(chosen) == 0:
        return None
    position = np.linspace(-1, 1, parent.rows - 1)
    strength = np.clip(parent.wanted("reg_s2") * parent.width / len(chosen) * 10 ** rng.uniform(-0.5, 1), -1, 1)
    return warped(parent, chosen, np.exp(-strength * position**4)[None], rng)


OPERATORS = (
    Operator(align, moves=["correlation"], reads=["label_correlations"], tasks=REGRESSION),
    Operator(denoise, moves=_FITS + _LANDMARKERS, reads=["scaled_label"], tasks=REGRESSION),
    Operator(add_effect, moves=[OTHER], tasks=REGRESSION),
    Operator(bend_label, moves=("label", *_FITS), tasks=REGRESSION),
    Operator(spread_rows, moves=["reg_s2"], tasks=REGRESSION),
)
