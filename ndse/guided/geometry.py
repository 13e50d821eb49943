"""A generator of starting points for targets that describe how the classes lie among each other.

Its noise is drawn once, so that a table follows its settings smoothly, and slopes can be learnt from a few tables.
"""

from typing import NamedTuple

import numpy as np

from ndse.core.dataset import Floats, Ints
from ndse.core.shape import Shape
from ndse.guided.candidate import decimals
from ndse.guided.draws import pick

_MOST_FACTORS = 6


class Geometry(NamedTuple):
    """Settings from 0 to 1. The defaults give a plain table."""

    lead_gap: float = 0.2
    """How far the class shifts the first column."""
    gap: float = 0.2
    """How far it shifts the others."""
    slope: float = 0.3
    """How strongly the columns' own noise decides the class, through a hyperplane."""
    factor_slope: float = 0.3
    """Likewise for the first shared factor, which many columns then repeat."""
    focus: float = 0.4
    """How few of the columns have those effects."""
    curve: float = 0.2
    """How strongly a wavy function of the first columns decides the class."""
    waves: float = 0.3
    flips: float = 0.1
    """The share of rows that lie among another class."""
    shared: float = 0.3
    """The part of the columns that comes from a few shared factors."""
    dominance: float = 0.4
    """How far the first factor outweighs the others."""
    clusters: float = 0.2
    """How tight a few large clusters are."""
    cluster_class: float = 0.2
    """How strongly a row's cluster decides its class."""
    groups: float = 0.2
    """How tight many small groups are, as with repeated measurements."""
    group_class: float = 0.3
    spread: float = 0.5
    """Low where the first class is the tightest, and high where it is the widest."""
    halo: float = 0.2
    """How much rows differ in their distance from the centre."""
    bounded: float = 0.3
    """From normal columns through uniform ones to those with two modes."""
    skew: float = 0.2
    capped: float = 0.1
    """The share of values at each column's floor and ceiling."""
    coarse: float = 0.15
    """The share of the columns that have only a few levels."""
    levels: float = 0.3
    units: float = 0.3
    """How much the columns differ in scale."""


class GeometryGenerator:
    """Makes tables of one shape from one draw of noise."""

    def __init__(self, shape: Shape, rng: np.random.Generator) -> None:
        width, rows, factors = shape.columns, shape.rows, min(_MOST_FACTORS, shape.columns)
        self._labels = shape.labels()
        # A row of noise for each column, for each factor, and for the class.
        self._own = rng.standard_normal((width + factors + 1, rows))
        self._by_cluster = _shared_by(2 + shape.classes + pick(rng, 8), self._own.shape, rng)
        self._by_group = _shared_by(max(rows // (3 + pick(rng, 5)), 2), self._own.shape, rng)
        self._loadings = rng.standard_normal((width, factors))
        self._loadings[:, 0] = rng.uniform(0.6, 1.4, width)
        self._effects = _class_effects(shape, rng)
        self._skews = rng.uniform(0.3, 1, (width, 1)) * rng.choice([-1, 1], (width, 1))
        self._sides = rng.choice([-1.0, 1.0], (width, 1))
        self._halo, self._flipping = rng.standard_normal(rows), rng.permutation(rows)
        self._coarse_order, self._unit_order = rng.permutation(width), rng.permutation(width)
        self._level_offsets = rng.uniform(-0.5, 0.5, (width, 1))

    def generate(self, geometry: Geometry) -> tuple[Floats, Ints]:
        """The columns and the labels, in random row order."""
        width = len(self._loadings)
        group_noise = self._own[:-1] * _loose(geometry.groups) + self._by_group[:-1] * _tight(geometry.groups)
        noise = group_noise * _loose(geometry.clusters) + self._by_cluster[:-1] * _tight(geometry.clusters)
        loadings = self._loadings * np.exp(-3 * geometry.dominance**2 * np.arange(self._loadings.shape[1]))
        loadings *= _tight(geometry.shared) / np.linalg.norm(loadings, axis=1, keepdims=True)
        scores = noise[:width] * _loose(geometry.shared) + loadings @ noise[width:]
        weights = np.exp(-np.arange(width) * (geometry.focus**2 * 12 / width + geometry.focus**6))
        y = np.empty_like(self._labels)
        y[self._response(geometry, noise, scores, weights).argsort()] = self._labels
        widths = np.exp(-2.5 * (geometry.spread - 0.5) * self._effects[0].clip(-1, 1))
        scores *= widths.take(y) * np.exp(geometry.halo**2 * self._halo)
        gaps = 3 * geometry.gap**2 * weights
        gaps[0] += 5 * geometry.lead_gap**2
        scores += (gaps[:, None] * self._effects).take(y, axis=1)
        flipped = self._flipping[: int(0.5 * geometry.flips**3 * len(y))]
        y[flipped] = y[np.roll(flipped, 1)]
        return self._recorded(geometry, self._shaped(geometry, scores)), y

    def _response(self, geometry: Geometry, noise: Floats, scores: Floats, weights: Floats) -> Floats:
        """A number to cut into classes."""
        waves = np.sin(scores[:2] * (0.5 + 4 * geometry.waves**2) + 0.6).prod(axis=0)
        return (
            self._own[-1] * _loose(geometry.group_class)
            + self._by_group[-1] * _tight(geometry.group_class)
            + _strength(geometry.slope) / np.linalg.norm(weights) * (weights @ noise[: len(weights)])
            + _strength(geometry.factor_slope) * noise[len(weights)]
            + _strength(geometry.curve) * 2 * waves
            + _strength(geometry.cluster_class) * self._by_cluster[-1]
        )

    def _shaped(self, geometry: Geometry, scores: Floats) -> Floats:
        """Scores through rising or falling functions, which give the columns their tails, skew and caps."""
        values = _standardised(np.tanh(_standardised(scores) * (0.05 + 2.5 * geometry.bounded**2)))
        values = _standardised(np.exp(values.clip(-6, 6) * self._skews * (0.01 + 2 * geometry.skew**2)))
        if capped := int(0.3 * max(geometry.capped - 0.2, 0) ** 2 * len(self._labels)):
            ordered = np.sort(values, axis=1)
            values = _standardised(values.clip(ordered[:, capped, None], ordered[:, -1 - capped, None]))
        return values * self._sides

    def _recorded(self, geometry: Geometry, values: Floats) -> Floats:
        """Standardised columns in units of their own, and some of them as a few whole levels."""
        width, rows = values.shape
        decay = 4 / width * (2 * width) ** (2 * geometry.units - 1)
        scales = 1 + 30 * geometry.units * min(2 * geometry.units, 1) ** 3 * np.exp(-decay * self._unit_order)
        columns = np.round(values * scales[:, None], decimals(rows))
        coarse = self._coarse_order[: round(width * min(max(geometry.coarse - 0.3, 0) / 0.6, 1))]
        if len(coarse) > 0:
            # Too few combinations of levels would force rows to repeat.
            least = np.ceil((1.3 * rows) ** (1 / width)) if len(coarse) == width else 2
            counts = np.maximum(np.floor(2 + 5 * geometry.levels**2 + self._level_offsets[coarse]), least)
            shares = (values[coarse] - values[coarse].min(axis=1, keepdims=True)) / np.ptp(values[coarse], 1)[:, None]
            levels = np.minimum(np.floor(shares * counts), counts - 1)
            columns[coarse] = levels * np.ceil(scales[coarse, None] / levels.std(axis=1, keepdims=True) - 0.5).clip(1)
        return columns


def _tight(setting: float) -> float:
    """With `_loose`, the weights of a shared and an own part whose variances sum to 1."""
    return (1 - _loose(setting) ** 2) ** 0.5


def _loose(setting: float) -> float:
    return 0.04 ** (setting**2)


def _strength(setting: float) -> float:
    return 2 * setting**2 + 12 * setting**5


def _standardised(values: Floats) -> Floats:
    centred = values - values.mean(axis=1, keepdims=True)
    return centred / np.sqrt(np.square(centred).mean(axis=1, keepdims=True) + 1e-300)


def _shared_by(groups: int, shape: tuple[int, ...], rng: np.random.Generator) -> Floats:
    """Noise that is the same within each of some groups of rows."""
    return _standardised(rng.standard_normal((shape[0], groups)).take(rng.permutation(shape[1]) % groups, axis=1))


def _class_effects(shape: Shape, rng: np.random.Generator) -> Floats:
    """How far each class shifts each column, (columns, classes). Two classes lie 2 apart, and more in varied orders."""
    effects = np.arange(shape.classes) + (shape.classes - 2) * rng.standard_normal((shape.columns, shape.classes))
    return _standardised(effects)
