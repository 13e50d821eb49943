"""Models drawn from nothing."""

import numpy as np
from scipy.special import ndtr, softmax

from ndse.core.dataset import Floats, Ints, Schema
from ndse.core.shape import Shape
from ndse.models.copula import Copula
from ndse.models.inputs import Inputs
from ndse.models.label import Label
from ndse.models.model import Model
from ndse.models.prior_columns import draw_columns, draw_gap_shares, even_normals
from ndse.models.traits import Traits
from ndse.models.trees import Trees

_GROUPS, _FACTORS = 40, 4
_WAVES, _TREES, _TREE_DEPTH = 6, 3, 3
_DECISIVE = 10


def draw_model(shape: Shape, rng: np.random.Generator, traits: Traits | None = None) -> Model:
    """A random model of tables of this shape. Without `traits`, those are random too."""
    traits = traits or Traits(*rng.standard_normal(len(Traits._fields)).tolist())
    is_regression, class_shares = shape.task == "regression", np.array(shape.class_counts) / shape.rows
    columns, marginals = draw_columns(shape.columns, shape.rows, traits, rng, with_label=is_regression)
    importance = rng.permutation(np.arange(1.0, shape.columns + 1)) ** -np.exp(0.7 * traits.sparsity + 0.15)
    importance /= np.linalg.norm(importance)
    group_shares = _group_shares(class_shares, traits)
    copula = _copula(importance, group_shares, shape.classes, traits, rng)
    return Model(
        Schema(columns, "target", ()) if is_regression else Schema(columns, "class", tuple(range(shape.classes))),
        shape.rows,
        group_shares,
        draw_gap_shares(shape.columns, traits, rng),
        marginals,
        copula,
        _label(importance, copula, group_shares, shape.classes, traits, rng),
        np.zeros(0) if is_regression else class_shares,
    )


def _group_shares(class_shares: Floats, traits: Traits) -> Floats:
    """Of k classes, group g is of class g % k. The first few hold most rows, and the last k the mislabelled ones."""
    ranks, flipped = np.arange(max(_GROUPS // len(class_shares), 6)), 0.5 * ndtr(0.8 * traits.flips - 2.3)
    shares = np.append((1 - flipped) * softmax(-np.exp(-1.2 * traits.clusters - 0.5) * ranks), flipped)
    return np.outer(shares, class_shares).ravel()


def _copula(importance: Floats, group_shares: Floats, classes: int, traits: Traits, rng: np.random.Generator) -> Copula:
    """Columns that matter to the label also tell the groups apart. Each column's score has variance 1."""
    columns, groups = len(importance), len(group_shares)
    strength, sign = even_normals(2, columns, rng)
    blocks = np.exp(0.6 * traits.blocks)
    # With alignment, the columns that matter are those of the first factor.
    matters = np.tanh(np.exp(traits.alignment)) * (importance - importance.mean()) / (importance.std() + 1e-9)
    affinity = 2 * rng.standard_normal((columns, _FACTORS)) - np.arange(_FACTORS) / blocks**2
    affinity[:, 0] += matters
    sizes = np.exp(1.1 * traits.correlation + 0.2 + 0.6 * blocks * (strength + 0.4 * matters)) * np.sign(sign + 0.8)
    loadings = softmax(blocks * affinity, axis=1) * sizes[:, None]
    own = rng.standard_normal((columns, groups)) * (importance[:, None] * columns**0.5) ** 0.7
    # Many classes need more room than two.
    separation = np.exp(0.9 * traits.separation) * max(classes / 2, 1) ** 0.3
    means = separation * (0.8 * own + loadings @ rng.standard_normal((_FACTORS, groups)))
    # Mislabelled rows lie among those of another class.
    means[:, -classes:] = np.roll(means[:, :classes], 1, axis=1)
    means -= (means @ group_shares)[:, None]
    noise = np.exp(0.25 * rng.standard_normal((columns, groups)))
    spread = np.sqrt((means**2 + noise**2) @ group_shares + (loadings**2).sum(axis=1))[:, None]
    return Copula(means / spread, loadings / spread, noise / spread)


def _label(
    importance: Floats, copula: Copula, group_shares: Floats, outputs: int, traits: Traits, rng: np.random.Generator
) -> Label:
    """The terms' variances sum to about 1, beside which the noise has its scale."""
    # The more classes a real table has, the more they are clusters. A numeric label seldom follows clusters.
    usual = [0.7, -0.3, -0.2, 0.7 * np.log(outputs / 2)]
    shares = softmax(2.2 * np.add(usual, [traits.lines, traits.waves, traits.steps, traits.grouping]))
    lines, waves, steps, grouping = np.sqrt(shares)
    effects = grouping * _contrasts(len(group_shares), outputs, rng)
    if outputs > 1:
        effects = np.eye(outputs)[np.arange(len(group_shares)) % outputs]
        effects[:-outputs] *= grouping * (2 + np.log(outputs / 2))
        effects[-outputs:] *= _DECISIVE
    return Label(
        Inputs.scores(np.arange(len(importance))),
        lines * _lines(importance, copula, group_shares, outputs, traits, rng),
        _frequencies(importance, rng),
        rng.uniform(0, 2 * np.pi, _WAVES),
        waves * (2.5 / _WAVES) ** 0.5 * _contrasts(_WAVES, outputs, rng),
        _trees(importance, steps, outputs, rng),
        effects,
        float(np.exp(np.clip(1.3 * traits.noise - 2.1, -8, 4))),
    )


def _contrasts(count: int, outputs: int, rng: np.random.Generator) -> Floats:
    """(count, outputs) of variance 1. Two classes get opposite signs, since only their difference matters."""
    contrasts = even_normals(outputs, count, rng).T
    return contrasts[:, :1] * [1, -1] if outputs == 2 else contrasts


def _lines(
    importance: Floats, copula: Copula, group_shares: Floats, outputs: int, traits: Traits, rng: np.random.Generator
) -> Floats:
    """Weights that give each output variance 1."""
    common = np.sign(copula.loadings[:, :1]) * _contrasts(1, outputs, rng)
    own = _contrasts(len(importance), outputs, rng)
    weights = importance[:, None] * (np.exp(traits.alignment) * np.sign(common) + own + 0.5 * np.sign(own))
    by_group = (copula.means.T @ weights) ** 2 + copula.noise.T**2 @ weights**2
    return np.asarray(weights / np.sqrt(group_shares @ by_group + ((copula.loadings.T @ weights) ** 2).sum(axis=0)))


def _frequencies(importance: Floats, rng: np.random.Generator) -> Floats:
    """Each wave reads two columns, or one twice."""
    frequencies = np.zeros((len(importance), _WAVES))
    for columns in _choose(importance, (2, _WAVES), rng):
        frequencies[columns, np.arange(_WAVES)] += rng.normal(0, 1.2, _WAVES)
    return frequencies


def _trees(importance: Floats, scale: float, outputs: int, rng: np.random.Generator) -> Trees:
    tests, leaves = (_TREES, 2**_TREE_DEPTH - 1), _contrasts(_TREES * 2**_TREE_DEPTH, outputs, rng)
    sizes = 0.5 ** np.arange(_TREES)
    leaves = leaves.reshape(_TREES, -1, outputs) * (1.2 * scale * sizes / np.linalg.norm(sizes))[:, None, None]
    return Trees.complete(_choose(importance, tests, rng), rng.normal(0, 0.6, tests), leaves)


def _choose(importance: Floats, size: tuple[int, int], rng: np.random.Generator) -> Ints:
    order = np.argsort(-importance)
    odds = (importance[order] ** 1.5).cumsum()
    return order[np.searchsorted(odds, odds[-1] * rng.random(size))]
