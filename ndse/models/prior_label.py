"""Labels drawn from nothing."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from ndse.core.dataset import Floats, Ints
from ndse.models.copula import Copula
from ndse.models.inputs import Inputs
from ndse.models.label import Label
from ndse.models.prior_columns import even_normals
from ndse.models.traits import Traits, excess
from ndse.models.trees import Trees

_WAVES, _TREES, _TREE_DEPTH, _RULE_DEPTH = 6, 3, 3, 4
_TREE_SIZES = 1.05 * 0.5 ** np.arange(_TREES)
_DECISIVE = 10
# So slow a cosine of a normal score is nearly a parabola. It has this mean and sd.
_SHELL_FREQUENCY, _SHELL_MEAN, _SHELL_SD, _MOST_SHELL_COLUMNS = 0.6, 0.835, 0.214, 6


class LabelTerms(NamedTuple):
    """A number for each term of the label."""

    lines: float
    waves: float
    steps: float
    grouping: float
    shells: float
    rules: float
    parity: float


@lru_cache(maxsize=1)
def term_shares(traits: Traits, outputs: int) -> LabelTerms:
    """Each term's share of the label's variance. A rare term takes over from the others as its trait rises."""
    # The more classes a real table has, the more they are clusters. A numeric label seldom follows clusters.
    grouping = traits.grouping + 0.7 * math.log(outputs / 2) + 1.2 * excess(traits.spread)
    usual = [math.exp(2.2 * trait) for trait in (traits.lines + 1.0, traits.waves - 0.3, traits.steps - 0.2, grouping)]
    rare = [sum(usual) * (excess(trait) / 0.6) ** 4 for trait in (traits.shells, traits.rules, traits.parity)]
    return LabelTerms._make(odds / sum(usual + rare) for odds in usual + rare)


def draw_label(
    importance: Floats,
    copula: Copula,
    group_shares: Floats,
    class_shares: Floats,
    traits: Traits,
    rng: np.random.Generator,
) -> Label:
    """The terms' variances sum to about 1, beside which the noise has its scale."""
    outputs, leading = len(class_shares), (-importance).argsort()[: np.count_nonzero(importance)]
    scale = LabelTerms._make(map(math.sqrt, term_shares(traits, outputs)))
    if outputs == 1:
        effects = scale.grouping * _contrasts(len(group_shares), outputs, rng)
    else:
        effects = np.eye(outputs)[np.arange(len(group_shares)) % outputs]
        effects[:-outputs] *= scale.grouping * (2 + np.log(outputs / 2))
        effects[-outputs:] *= _DECISIVE
    lines = scale.lines * _lines(importance, copula, group_shares, outputs, traits, rng)
    frequencies, phases = _frequencies(importance, rng), rng.uniform(0, 2 * np.pi, _WAVES)
    amplitudes = scale.waves * (2.5 / _WAVES) ** 0.5 * _contrasts(_WAVES, outputs, rng)
    trees = [_steps(importance, scale.steps, outputs, rng)]
    # The rare terms take their random numbers whether or not they are there.
    size, draws = rng.random(), rng.random((3, 2**_RULE_DEPTH))
    if scale.shells:
        round_columns = leading[: 2 + int(size**2 * (_MOST_SHELL_COLUMNS - 1))]
        slopes = scale.shells * np.linspace(1, -1, outputs) / (_SHELL_SD * len(round_columns) ** 0.5)
        frequencies = np.hstack([frequencies, _SHELL_FREQUENCY * np.equal.outer(range(len(lines)), round_columns)])
        phases = np.append(phases, np.zeros(len(round_columns)))
        amplitudes = np.vstack([amplitudes, np.tile(slopes, (len(round_columns), 1))])
        effects -= _SHELL_MEAN * len(round_columns) * slopes
    if scale.rules:
        trees.append(_rules(leading, scale.rules, class_shares, draws))
    if scale.parity:
        trees.append(_parity(leading[: 2 + int(3 * size**2)], scale.parity, outputs))
    noise = float(np.exp(min(max(1.3 * traits.noise - 2.1, -8), 4)))
    forest = Trees.joined(trees) if len(trees) > 1 else trees[0]
    return Label(Inputs.scores(np.arange(len(lines))), lines, frequencies, phases, amplitudes, forest, effects, noise)


def _contrasts(count: int, outputs: int, rng: np.random.Generator) -> Floats:
    """(count, outputs) of variance 1. Two classes get opposite signs, since only their difference matters."""
    return even_normals(1, count, rng).T * [1, -1] if outputs == 2 else even_normals(outputs, count, rng).T


def _lines(
    importance: Floats, copula: Copula, group_shares: Floats, outputs: int, traits: Traits, rng: np.random.Generator
) -> Floats:
    """Weights that give each output variance 1."""
    common = np.sign(copula.loadings[:, :1]) * _contrasts(1, outputs, rng)
    own = _contrasts(len(importance), outputs, rng)
    weights = importance[:, None] * (np.exp(traits.alignment) * np.sign(common) + own + 0.5 * np.sign(own))
    by_group = (copula.means.T @ weights) ** 2 + copula.noise.T**2 @ weights**2
    shared = (
        copula.loadings if copula.bends is None else np.concatenate([copula.loadings, 0.7 * copula.bends.arcs], axis=1)
    )
    return np.asarray(weights / np.sqrt(group_shares @ by_group + ((shared.T @ weights) ** 2).sum(axis=0)))


def _frequencies(importance: Floats, rng: np.random.Generator) -> Floats:
    """Each wave reads two columns, or one twice."""
    frequencies = np.zeros((len(importance), _WAVES))
    for columns in _choose(importance, (2, _WAVES), rng):
        frequencies[columns, np.arange(_WAVES)] += rng.normal(0, 1.2, _WAVES)
    return frequencies


def _steps(importance: Floats, scale: float, outputs: int, rng: np.random.Generator) -> Trees:
    tests, leaves = (_TREES, 2**_TREE_DEPTH - 1), _contrasts(_TREES * 2**_TREE_DEPTH, outputs, rng)
    leaves = leaves.reshape(_TREES, -1, outputs) * (scale * _TREE_SIZES)[:, None, None]
    return Trees.complete(_choose(importance, tests, rng), rng.normal(0, 0.6, tests), leaves)


def _rules(leading: Ints, scale: float, class_shares: Floats, draws: Floats) -> Trees:
    """One tree whose leaves are dealt to the classes by their shares. No path tests a column twice."""
    depth = min(_RULE_DEPTH, len(leading))
    levels, (turns, cuts, order) = _node_levels(depth), draws[:, : 2**depth]
    spares = (len(leading[: 2 * depth]) - 1 - levels) // depth
    splits = leading[levels + depth * (turns[1:] < 0.4 * spares)]
    thresholds, shares = 0.8 * cuts[1:] - 0.4, np.ones(1)
    for level in range(depth):
        left = ndtr(thresholds[levels == level])
        shares = np.column_stack([shares * left, shares * (1 - left)]).ravel()
    places = (order[:, None] > order) @ shares + shares / 2
    return _deciding(splits, thresholds, places, scale, class_shares)


def _parity(columns: Ints, scale: float, outputs: int) -> Trees:
    """The label is how many of the columns are in their upper half, modulo the number of classes."""
    highs, period = np.array([leaf.bit_count() for leaf in range(2 ** len(columns))]), max(outputs, 2)
    splits, places = columns[_node_levels(len(columns))], (highs % period + 0.5) / period
    return _deciding(splits, np.zeros(len(splits)), places, scale, np.full(outputs, 1 / outputs))


def _node_levels(depth: int) -> Ints:
    return np.repeat(np.arange(depth), 2 ** np.arange(depth))


def _deciding(splits: Ints, thresholds: Floats, places: Floats, scale: float, class_shares: Floats) -> Trees:
    """A full tree. Each leaf's place from 0 to 1 is its number or, among the classes' shares, gives its class."""
    leaves = 12**0.5 * (places[:, None] - 0.5)
    if len(class_shares) > 1:
        leaves = 2.5 * np.equal.outer(np.searchsorted(class_shares.cumsum()[:-1], places), range(len(class_shares)))
    return Trees.complete(splits[None], thresholds[None], scale * leaves[None])


def _choose(importance: Floats, size: tuple[int, int], rng: np.random.Generator) -> Ints:
    order = (-importance).argsort()
    odds = (importance[order] ** 1.5).cumsum()
    return order[odds.searchsorted(odds[-1] * rng.random(size))]
