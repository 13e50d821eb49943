"""The generator of starting points, which deals each column's values to the rows.

Every cell gets a hidden score that mixes the class, a shared factor and noise. A column's values are
dealt in the order of its scores, so a recipe sets the dependence and leaves the marginals alone.
"""

import numpy as np

from ndse.core.dataset import Floats, Ints
from ndse.methods.guided.recipe import Recipe, Style


def deal(values: Floats, labels: Ints, recipe: Recipe, rng: np.random.Generator) -> tuple[Floats, Ints]:
    """A table of the sorted `values`, (columns, rows), and the sorted `labels`, in random row order."""
    width, rows = values.shape
    style, roles = recipe.style, np.random.default_rng(recipe.layout)
    rank = roles.permutation(width)
    strength = _strengths(recipe, rank)
    direction = _signs(roles, width, 0.5 + style.agreement / 2)
    scores = _background(recipe, rank, rows, roles, rng)
    grouped = _grouped_columns(style, width, roles)
    if len(grouped) > 0:
        leader = rng.permutation(rows)[: max(int(rows ** (0.4 + 0.45 * style.groups)), 2)]
        leader = _assign_to_leaders(leader, rows, rng)
        scores[grouped] = scores[grouped][:, leader]
    if style.boundary < 0.5 and len(grouped) == 0:
        y = rng.permutation(labels)
        _shift_by_class(scores, strength, rank, y, style, roles, rng)
    else:
        y = _classes_by_boundary(scores, strength, rank, labels, style, rng)
    columns = np.empty_like(values)
    columns.put(np.argsort(scores * direction) + np.arange(0, values.size, rows)[:, None], values)
    if len(grouped) > 0:
        shared = columns[grouped][:, leader]
        varying = shared.min(axis=1) < shared.max(axis=1)
        columns[grouped[varying]] = shared[varying]
    return columns, y


def _signs(roles: np.random.Generator, width: int, positive: float) -> Floats:
    return 2.0 * (roles.random((width, 1)) < positive) - 1


def _strengths(recipe: Recipe, rank: Ints) -> Floats:
    """The class's effect on each column. `rank` is 0 for the most telling one."""
    strength = np.exp(-(recipe.style.decay**2) * 12 / len(rank) * (rank - 1)) * (rank > 0)
    strength *= recipe.signal / max(np.sqrt(strength @ strength / max(len(rank) - 1, 1)), 1e-9)
    return np.where(rank == 0, recipe.lead, np.minimum(strength, recipe.lead))


def _background(
    recipe: Recipe, rank: Ints, rows: int, roles: np.random.Generator, rng: np.random.Generator
) -> Floats:
    """Scores of unit spread, made of the shared factor and each column's own noise."""
    style, width = recipe.style, len(rank)
    queue = (rank * (2 * style.redundancy - 1) + roles.random(width) * (width / 2)).argsort().argsort()
    loading = recipe.loading**0.5 * (recipe.linked * width - queue).clip(0, 1)[:, None]
    # Bounded noise leaves pure regions at the ends of a column, and so shallow leaves.
    shape = (width + 1, rows)
    noise = rng.uniform(-(3**0.5), 3**0.5, shape) if style.bounded > 0.6 else rng.standard_normal(shape)
    return (
        np.sqrt(1 - loading**2) * noise[1:]
        + loading * _signs(roles, width, style.redundancy + 0.3) * noise[0]
    )


def _grouped_columns(style: Style, width: int, roles: np.random.Generator) -> Ints:
    ungrouped = 1 + int(style.ungrouped_columns**2 * (width - 1)) if style.grouped > 0.75 else width
    return roles.permutation(width)[ungrouped:]


def _assign_to_leaders(leaders: Ints, rows: int, rng: np.random.Generator) -> Ints:
    """For each row, the row whose grouped values it takes. Groups are about equal in size."""
    leader = leaders[rng.permutation(rows) % len(leaders)]
    leader[leaders] = leaders
    return leader


def _shift_by_class(
    scores: Floats,
    strength: Floats,
    rank: Ints,
    y: Ints,
    style: Style,
    roles: np.random.Generator,
    rng: np.random.Generator,
) -> None:
    effects = _class_effects(len(scores), y, roles).take(_with_label_noise(y, style, rng), axis=1)
    if abs(style.spread - 0.5) > 0.15:
        spread = 3 * (style.spread - (0.65 if style.spread > 0.5 else 0.35))
        scores *= np.exp(spread * np.minimum(strength, 1)[:, None] * effects.clip(-1.5, 1.5))
    scores += strength[:, None] * effects
    if style.interaction > 0.5 and len(scores) > 1:
        lead, second = rank.argsort()[:2]
        scores[second] += 16 * (style.interaction - 0.5) ** 2 * np.sign(scores[lead]) * effects[second]


def _class_effects(width: int, y: Ints, roles: np.random.Generator) -> Floats:
    """How far each class shifts each column, (columns, classes), with mean 0 and sd 1 over the rows.

    Many classes may line up alike in every column, as ordered ones do, or differently in each.
    """
    shares = np.bincount(y) / len(y)
    disorder = (len(shares) - 2) * roles.random()
    effects = np.arange(len(shares)) + disorder * roles.standard_normal((width, len(shares)))
    effects -= (effects @ shares)[:, None]
    return effects / np.sqrt(np.square(effects) @ shares)[:, None]


def _classes_by_boundary(
    scores: Floats, strength: Floats, rank: Ints, labels: Ints, style: Style, rng: np.random.Generator
) -> Ints:
    """Cut a noisy response into classes, as many real classification tasks were made from regressions."""
    leading = scores[rank.argsort()[:2]]
    terms = np.sin(scores * (1 + 10 * (style.spread - 0.7))) if style.spread > 0.7 else scores
    noise = rng.standard_normal(len(labels)) * np.exp(-4 * max(0.3 - style.spread, 0) * leading[0])
    response = strength @ terms + noise
    if style.interaction > 0.5 and len(scores) > 1:
        response += 40 * (style.interaction - 0.5) ** 2 * np.tanh(2 * leading).prod(axis=0)
    y = np.empty_like(labels)
    y[response.argsort()] = labels
    return _with_label_noise(y, style, rng)


def _with_label_noise(y: Ints, style: Style, rng: np.random.Generator) -> Ints:
    """The labels with a share of them shuffled."""
    if style.label_noise <= 0.4:
        return y
    noisy, shuffled = np.flatnonzero(rng.random(len(y)) < (style.label_noise - 0.4) ** 2), y.copy()
    shuffled[noisy] = y[rng.permutation(noisy)]
    return shuffled
