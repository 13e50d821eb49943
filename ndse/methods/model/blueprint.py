"""Models for a target that is only a vector. Each is a smooth function of knobs whose prior is standard normal."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, ndtr, ndtri

from ndse.core.dataset import Column, Floats, Schema
from ndse.core.shape import Shape
from ndse.core.target import Target
from ndse.methods.calibration import Pace
from ndse.models.copula import Copula
from ndse.models.inputs import Inputs
from ndse.models.label import Label
from ndse.models.marginals import Knots, Marginals, point_masses
from ndse.models.model import Model
from ndse.models.trees import Trees

_KNOTS, _DECIMALS, _FINEST_STEP = 21, 4, 0.15
_CLUSTERS, _WAVES, _WAVY_COLUMNS = 2, 4, 3
_STIFFNESS, _FARTHEST = 2e-3, 6


class _Setting(NamedTuple):
    binary_share: float
    rarity: float
    rarity_spread: float
    rare_side: float
    coarse_share: float
    coarseness: float
    floor: float
    skew: float
    skew_spread: float
    tails: float
    loading: float
    linked_share: float
    lead_loading: float
    second_loading: float
    lead_shift: float
    shift: float
    decay: float
    class_spread: float
    clustering: float
    group_weight: float
    lines: float
    waves: float
    frequency: float
    pure_top: float
    pure_bottom: float
    label_skew: float
    label_tails: float


class Blueprint:
    """The models of one shape. What the knobs leave open, such as which columns matter, is drawn once."""

    pace = Pace(0.5, 0.15, 6.0)
    explored_share = 0.1
    stiffness = np.full(len(_Setting._fields), _STIFFNESS)

    def __init__(self, shape: Shape, target: Target | None, rng: np.random.Generator) -> None:
        self._shape, self._wanted = shape, {} if target is None else target.values
        width, classes = shape.columns, shape.classes
        self._ranks = rng.permutation(width)
        self._is_lead = self._ranks == 0
        # The leading column is the last to become binary.
        self._binary_queue = (rng.random(width) + self._is_lead).argsort().argsort()
        evenly = ndtri((np.arange(width) + 0.5) / width)
        self._coarse, self._skewed, self._linked, self._second = (rng.permutation(evenly) for _ in range(4))
        effects = rng.standard_normal((width, classes))
        effects[self._is_lead] = np.arange(classes)
        self._effects = np.ones((width, 1)) if classes == 1 else _standardised(effects)
        if classes <= 2:
            self._effects = self._effects * np.sign(self._effects[:, -1:])
        self._clusters = _standardised(rng.standard_normal((width, classes, _CLUSTERS))).reshape(width, -1)
        self._frequencies = rng.standard_normal((width, _WAVES)) * (self._ranks < _WAVY_COLUMNS)[:, None]
        self._phases, self._amplitudes = rng.uniform(0, 2 * np.pi, _WAVES), rng.standard_normal((_WAVES, classes))

    def __call__(self, setting: Floats) -> Model:
        knobs, shape = _Setting(*np.clip(setting, -_FARTHEST, _FARTHEST).tolist()), self._shape
        columns, knots = map(list, zip(*self._columns(knobs), strict=True))
        shares = np.array(shape.class_counts) / shape.rows
        schema = Schema(tuple(columns), "class", tuple(range(shape.classes)))
        if shape.task == "regression":
            schema = Schema(schema.columns, "target", ())
            knots.append((self._grid, _curve(self._grid, 0.3 * knobs.label_skew, 0.4 * knobs.label_tails)))
        importance = np.exp(-np.exp(knobs.decay) * 3 * self._ranks / shape.columns)
        return Model(
            schema,
            shape.rows,
            np.repeat(shares, _CLUSTERS) / _CLUSTERS,
            np.zeros(shape.columns),
            Marginals.of(knots, [_DECIMALS] * len(knots)),
            self._copula(knobs, importance),
            self._label(knobs, importance),
            shares[: len(schema.classes)],
        )

    @property
    def _grid(self) -> Floats:
        """It ends at the last stratum, so that a draw's extremes, and with them its kurtosis, hardly vary."""
        reach = max(ndtri(1 - 1 / self._shape.rows), 1.5)
        return np.linspace(-reach, reach, _KNOTS)

    def _columns(self, knobs: _Setting) -> list[tuple[Column, Knots]]:
        width, grid = self._shape.columns, self._grid
        binary = round(self._wanted.get("nr_bin", width * ndtr(knobs.binary_share - 1.5)))
        nominal = round(self._wanted.get("nr_cat", 0))
        skews = np.clip(0.15 + 0.3 * knobs.skew + 0.15 * np.exp(0.6 * knobs.skew_spread) * self._skewed, -2.5, 2.5)
        steps = np.exp(0.4 * knobs.coarseness) * expit(4 * (knobs.coarse_share - 0.5 - self._coarse))
        floors = np.minimum(knobs.floor - 2.5 - 0.5 * self._coarse, grid[-4])
        rarities = expit(-0.7 - knobs.rarity - 0.7 * np.exp(0.5 * knobs.rarity_spread) * self._skewed)
        rarities = np.clip(rarities, min(2 / self._shape.rows, 0.5), 0.5)
        described = []
        for index, place in enumerate(self._binary_queue.tolist()):
            if place < binary:
                shares = np.array([1 - rarities[index], rarities[index]])
                knots = point_masses(np.arange(2.0), shares if self._coarse[index] < knobs.rare_side else shares[::-1])
            elif place < nominal:
                knots = _stepped(max(steps[index], 0.8), floors[index], grid[-2], None)
            elif steps[index] > _FINEST_STEP:
                knots = _stepped(steps[index], floors[index], grid[-1], (skews[index], 0.4 * knobs.tails - 0.2))
            else:
                scores = np.append(-4, np.linspace(max(floors[index], grid[0]), grid[-1], _KNOTS))
                heights = _curve(np.maximum(scores, scores[1]), skews[index], 0.4 * knobs.tails - 0.2)
                knots = scores, heights.round(_DECIMALS)
            levels = tuple(f"v{code}" for code in range(len(knots[0]) // 2)) if place < nominal else None
            described.append((Column(f"x{index + 1}", levels, whole=nominal <= place < binary), knots))
        return described

    def _copula(self, knobs: _Setting, importance: Floats) -> Copula:
        strengths = np.where(self._is_lead, np.exp(0.8 * knobs.lead_shift - 0.7), np.exp(knobs.shift - 1) * importance)
        effects = np.repeat(self._effects, _CLUSTERS, axis=1)
        first = 0.6 * np.exp(0.8 * knobs.loading) * expit(3 * (knobs.linked_share + 0.5 - self._linked))
        first[self._is_lead] = 0.3 * np.exp(knobs.lead_loading)
        return Copula(
            strengths[:, None] * effects + np.exp(knobs.clustering - 1.5) * importance[:, None] * self._clusters,
            np.column_stack([first, 0.15 * np.exp(knobs.second_loading) * self._second]),
            np.exp(0.3 * knobs.class_spread * importance[:, None] * np.clip(effects, -1.5, 1.5)),
        )

    def _label(self, knobs: _Setting, importance: Floats) -> Label:
        classes = self._shape.classes
        # Beyond a threshold of the leading column there is only one class, as in many real tables.
        ends = np.zeros((2, 2, classes))
        if classes > 1:
            ends[0, 1, -1] = ends[1, 0, 0] = 30
        thresholds = np.array([[2.2 - knobs.pure_top], [knobs.pure_bottom - 2.2]])
        return Label(
            Inputs.scores(np.arange(self._shape.columns)),
            np.exp(knobs.lines - 1) * importance[:, None] * self._effects,
            np.exp(0.4 * knobs.frequency - 0.2) * self._frequencies,
            self._phases,
            np.exp(knobs.waves - 1) * self._amplitudes,
            Trees.complete(np.full((2, 1), self._is_lead.argmax()), thresholds, ends),
            np.exp(knobs.group_weight + 1) * np.repeat(np.eye(classes), _CLUSTERS, axis=0),
            1.0,
        )


def _curve(scores: Floats, skew: float, tails: float) -> Floats:
    """Values with a long right tail for positive `skew`, and with short tails for negative `tails`."""
    bend = min(abs(tails), 1.2) + 1e-6
    bent = (np.sinh(bend * scores) if tails > 0 else np.tanh(bend * scores)) / bend
    return np.expm1(np.clip(skew * bent, -12, 12)) / skew if skew else bent


def _stepped(step: float, floor: float, reach: float, curve: tuple[float, float] | None) -> Knots:
    """At least three values, `step` apart in score. Without a `curve`, they are the codes 0, 1, ..."""
    high = max(reach - 0.6 * step, 0.45)
    low = min(max(floor, -high), high - 0.4)
    edges = np.linspace(low, high, max(round((high - low) / step) + 1, 2))
    shares = np.diff(ndtr(edges), prepend=0, append=1)
    middles = np.append(edges, 2 * edges[-1] - edges[-2]) - (edges[1] - edges[0]) / 2
    return point_masses(np.arange(len(shares)) if curve is None else _curve(middles, *curve).round(_DECIMALS), shares)


def _standardised(values: Floats) -> Floats:
    return (values - values.mean(axis=-1, keepdims=True)) / values.std(axis=-1, keepdims=True)
