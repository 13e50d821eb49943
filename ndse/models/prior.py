"""Models drawn from nothing.

How many random numbers are used does not depend on the traits, so one seed gives similar models at similar traits.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from ndse.core.dataset import Floats, Ints, Schema
from ndse.core.shape import Shape
from ndse.models.copula import Bends, Copula
from ndse.models.label import Label
from ndse.models.model import Model
from ndse.models.prior_columns import Roles, draw_columns, draw_gap_shares, even_normals, softmax
from ndse.models.prior_label import draw_label, term_shares
from ndse.models.traits import Traits, affected, excess

_GROUPS, _FACTORS, _COLLINEAR_BLOCKS = 40, 4, 3
_MOST_CYCLES = 1e9


class Structure(NamedTuple):
    """All of a model but its columns' own distributions. The fields are those of `Model`."""

    group_shares: Floats
    copula: Copula
    label: Label
    spare: float


def draw_model(shape: Shape, rng: np.random.Generator, traits: Traits | None = None) -> Model:
    """A random model of tables of this shape. Without `traits`, those are random too."""
    traits, is_regression = traits or Traits.random(rng), shape.task == "regression"
    columns, marginals, roles = draw_columns(shape.columns, shape.rows, traits, rng, with_label=is_regression)
    structure = draw_structure(shape, roles, traits, rng)
    return Model(
        Schema(columns, "target", ()) if is_regression else Schema(columns, "class", tuple(range(shape.classes))),
        shape.rows,
        gap_shares=draw_gap_shares(shape.columns, traits, rng),
        marginals=marginals,
        class_shares=np.zeros(0) if is_regression else np.array(shape.class_counts) / shape.rows,
        **structure._asdict(),
    )


def draw_structure(shape: Shape, roles: Roles, traits: Traits, rng: np.random.Generator) -> Structure:
    ranks = rng.permutation(shape.columns)
    importance = (ranks + 1.0) ** -np.exp(0.7 * traits.sparsity + 0.15)
    importance[ranks >= shape.columns - irrelevant_columns(traits, shape.columns)] = 0
    importance /= math.sqrt(importance @ importance)
    class_shares = np.array(shape.class_counts) / shape.rows
    group_shares = _group_shares(class_shares, int(rng.random() * shape.classes), traits)
    copula = _copula(importance, group_shares, shape.classes, roles, traits, rng)
    label = draw_label(importance, copula, group_shares, class_shares, traits, rng)
    # Meeting the classes' shares by moving the boundary would break an exact rule.
    shares = term_shares(traits, shape.classes)
    return Structure(group_shares, copula, label, float(shape.classes > 1 and shares.rules + shares.parity > 0.8))


def irrelevant_columns(traits: Traits, columns: int) -> int:
    """How many columns are pure noise. At least two are not."""
    return max(min(affected(traits.irrelevance, columns - 1), columns - 2), 0)


def _group_shares(class_shares: Floats, strewn: int, traits: Traits) -> Floats:
    """Of k classes, group g is of class g % k. The first few hold most rows, and the last k the mislabelled ones."""
    ranks, flipped = np.arange(max(_GROUPS // len(class_shares), 6)), 0.5 * ndtr(0.8 * traits.flips - 2.3)
    decay = np.exp(-1.2 * traits.clusters - 2 * excess(traits.repeats) ** 0.5 - 0.5)
    flips = np.full(len(class_shares), flipped)
    if len(class_shares) > 1:
        flips[strewn] += (0.9 - flipped) * np.tanh(0.3 * excess(traits.one_sided))
    return (np.concatenate([softmax(-decay * ranks)[:, None] * (1 - flips), flips[None]]) * class_shares).ravel()


def _cycles(factor_levels: Ints) -> Ints | None:
    """Each factor runs through its levels once for each combination of those before it."""
    if not factor_levels.any():
        return None
    levels = np.maximum(factor_levels, 1)
    combinations = np.exp(np.minimum(np.log(levels).cumsum(), 50)) / levels
    return np.rint(combinations * (factor_levels > 0) * (combinations < _MOST_CYCLES)).astype(np.int64)


def _copula(
    importance: Floats, group_shares: Floats, classes: int, roles: Roles, traits: Traits, rng: np.random.Generator
) -> Copula:
    """Columns that matter to the label also tell the groups apart. Each column's score has a variance of about 1."""
    is_relevant = (importance > 0)[:, None]
    loadings = _loadings(importance, traits, rng) * is_relevant
    means, noise = _groups(importance, loadings, len(group_shares), classes, traits, rng)
    means -= (means @ group_shares)[:, None]
    arcs = rng.standard_normal((len(importance), 2)) * is_relevant * np.exp(min(0.9 * traits.curvature - 0.8, 2.5))
    loadings = np.concatenate([loadings, np.zeros((len(importance), _COLLINEAR_BLOCKS))], axis=1)
    _tie_blocks(roles.queue[importance[roles.queue] > 0], (means, loadings, arcs), noise, traits, rng)
    # The finest column always varies within the groups, and so keeps their rows apart.
    count = affected(1.5 * traits.repeats - 0.35, len(importance) - 1)
    repeated = (importance + (roles.factor_levels > 0) + 2 * (np.arange(len(importance)) == roles.finest)).argsort()[
        :count
    ]
    means[repeated] += 0.1 * noise[repeated]
    loadings[repeated], arcs[repeated], noise[repeated] = 0, 0, 1e-6
    variance = (means**2 + noise**2) @ group_shares + (loadings**2).sum(axis=1) + (arcs**2).sum(axis=1) / 2
    spread = np.sqrt(variance)[:, None]
    # The classes' arcs start at different angles, as two interlocking moons do.
    angles = 0.3 * rng.standard_normal(len(group_shares)) + np.arange(len(group_shares)) % classes * 2 * np.pi / classes
    angles[-classes:] = angles[_neighbours(classes)]
    angles *= min(excess(traits.curvature) * excess(traits.grouping), 1)
    halo, fan = 0.9 * ndtr(0.7 * traits.halo - 0.7), 0.7 * ndtr(0.7 * traits.halo - 0.2) * np.tanh(rng.normal(0.5, 1.5))
    bends = Bends(arcs / spread, angles, rng.uniform(0.8, 1.5), float(halo), float(fan))
    return Copula(
        means / spread,
        loadings / spread,
        noise / spread,
        bends,
        _cycles(roles.factor_levels),
        repeated if len(repeated) else None,
    )


def _loadings(importance: Floats, traits: Traits, rng: np.random.Generator) -> Floats:
    strength, sign = even_normals(2, len(importance), rng)
    blocks = np.exp(0.6 * traits.blocks)
    # With alignment, the columns that matter are those of the first factor.
    lead = importance - importance.sum() / len(importance)
    matters = math.tanh(math.exp(traits.alignment)) * lead / (math.sqrt(lead @ lead / len(lead)) + 1e-9)
    affinity = 2 * rng.standard_normal((len(importance), _FACTORS)) - np.arange(_FACTORS) / blocks**2
    affinity[:, 0] += matters
    sizes = np.exp(1.1 * traits.correlation + 0.2 + 0.6 * blocks * (strength + 0.4 * matters)) * np.sign(sign + 0.8)
    return np.asarray(softmax(blocks * affinity) * sizes[:, None])


def _groups(
    importance: Floats, loadings: Floats, groups: int, classes: int, traits: Traits, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Each column's mean and sd in each group."""
    columns = len(importance)
    weights = (importance[:, None] * columns**0.5) ** 0.7
    own, scatter = rng.standard_normal((2, columns, groups))
    # Many classes need more room than two.
    separation = np.exp(0.9 * traits.separation) * max(classes / 2, 1) ** 0.3
    means = separation * (0.8 * own * weights + loadings @ rng.standard_normal((_FACTORS, groups)))
    widths = 2 * np.arange(classes) / max(classes - 1, 1) - 1 + 0.4 * rng.standard_normal((columns, classes))
    widening = 0.3 * excess(traits.spread) * np.minimum(weights, 1.2) * widths[:, np.arange(groups) % classes]
    noise = np.exp(0.25 * scatter * (weights > 0) + widening)
    others = _neighbours(classes)
    means[:, -classes:], noise[:, -classes:] = means[:, others], noise[:, others]
    return means, noise


def _neighbours(classes: int) -> Ints:
    """For each class, the one among whose rows its mislabelled rows lie."""
    return np.arange(-1, classes - 1) % classes


def _tie_blocks(
    queue: Ints, parts: tuple[Floats, Floats, Floats], noise: Floats, traits: Traits, rng: np.random.Generator
) -> None:
    """Make some columns near copies of a block's first, in place. That column's own noise becomes their factor."""
    closeness, count = rng.random(len(noise)), min(affected(traits.collinearity, len(queue) - 1) + 1, len(queue))
    if count == 1:
        return
    tied, loadings = queue[:count], parts[1]
    block = np.arange(count) * min(max(count // 3, 1), _COLLINEAR_BLOCKS) // count
    loadings[tied, _FACTORS + block] = 1
    for part in parts:
        part[tied] = part[tied[block.searchsorted(block)]]
    left = np.exp(-0.6 - 0.6 * excess(traits.collinearity) - 1.5 * closeness[tied])
    noise[tied] *= (left * np.linalg.norm(loadings[tied], axis=1))[:, None]
