"""The generator of starting points, which assigns each column's values to the rows.

Every cell gets a hidden score that mixes the class, a shared factor and noise. A column's values are
assigned in the order of its scores, so the parameters set the dependence and leave the marginals alone.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from metafeatures.arrays import Indices
from metafeatures.jit import kernel, lean_kernel, subkernel
from metafeatures.kernels.sorting import rough_order
from ndse.core.dataset import Floats, Ints
from ndse.core.shape import Shape
from ndse.guided.draws import pick
from ndse.guided.parameters import DIRECTION, DISORDER, GROUPING, QUEUE, RANK, ROLES, SIDE, Parameters, Style

_SPARE_NOISE = 100_000


class TableGenerator:
    """Makes tables of one shape out of the sorted columns in the marginal library."""

    def __init__(self, library: Floats, shape: Shape, labels: NDArray[Any], rng: np.random.Generator) -> None:
        self._library, self._labels = library, labels
        self._shares = np.array(shape.class_counts) / shape.rows
        self._noise_shape = shape.columns + 2, shape.rows
        # Drawing is slow, so each table takes its noise from a random place in one long draw.
        length = (shape.columns + 2) * shape.rows + _SPARE_NOISE
        self._normal, self._bounded = rng.standard_normal(length), rng.uniform(-(3**0.5), 3**0.5, length)

    def generate(self, parameters: Parameters, rng: np.random.Generator) -> tuple[Floats, Ints]:
        """The columns and the labels, in random row order."""
        style, noise = parameters.style, self._noise(parameters.style, rng)
        strength = _strengths(parameters.layout, parameters.lead, parameters.signal, style.decay)
        queue = (
            parameters.layout[RANK] * (2 * style.redundancy - 1) + parameters.layout[QUEUE] * (len(strength) / 2)
        ).argsort()
        scores = _background(noise, parameters.layout, queue, parameters.loading, parameters.linked, style.redundancy)
        grouped, leader = self._groups(parameters, rng)
        if len(grouped) > 0:
            scores[grouped] = scores[grouped].take(leader, axis=1)
        if style.boundary < 0.5 and len(grouped) == 0 and len(self._shares) > 1:
            y = rng.permutation(self._labels)
            seeming = _with_label_noise(y, style, rng)
            _shift_by_class(scores, strength, parameters.layout, seeming, self._shares, style.spread, style.interaction)
        else:
            y = np.empty_like(self._labels)
            y[_response(scores, strength, parameters.layout, noise[-1], style).argsort()] = self._labels
            y = _with_label_noise(y, style, rng)
        scores.setflags(write=False)
        order = rough_order(scores)
        columns = _assign_by_rank(self._library, parameters.shapes, order, parameters.layout, style.agreement)
        if style.shared_tails > 0.7:
            extreme = rng.permutation(len(y))[: int(len(y) ** (2 * (style.shared_tails - 0.7)))]
            _gather_tails(columns, order, queue[: round(parameters.linked * len(queue))], extreme)
        if len(grouped) > 0:
            shared = columns[grouped].take(leader, axis=1)
            varying = shared.min(axis=1) < shared.max(axis=1)
            columns[grouped[varying]] = shared[varying]
        return columns, y

    def _noise(self, style: Style, rng: np.random.Generator) -> Floats:
        """One row for each column, then the shared factor, then the boundary's noise."""
        # Bounded noise leaves pure regions at the ends of a column, and so shallow leaves.
        source, first = self._bounded if style.bounded > 0.6 else self._normal, pick(rng, _SPARE_NOISE)
        return source[first : first + len(source) - _SPARE_NOISE].reshape(self._noise_shape)

    def _groups(self, parameters: Parameters, rng: np.random.Generator) -> tuple[Ints, Ints]:
        """The columns that are constant within groups, and for each row the row that leads its group."""
        style, rows = parameters.style, len(self._labels)
        if style.grouped <= 0.75:
            return np.arange(0), np.arange(0)
        ungrouped = 1 + int(style.ungrouped_columns**2 * (len(parameters.shapes) - 1))
        order, leader = rng.permutation(rows), np.empty(rows, np.int64)
        leader[order] = order[np.arange(rows) % max(int(rows ** (0.4 + 0.45 * style.groups)), 2)]
        return np.flatnonzero(parameters.layout[GROUPING] >= ungrouped), leader


@kernel
def _strengths(layout: Floats, lead: float, signal: float, decay: float) -> Floats:
    """The class's effect on each column. The most telling one has rank 0."""
    width = layout.shape[1]
    strength, squares = np.zeros(width), 1e-18
    for column in range(width):
        if layout[RANK, column] > 0:
            strength[column] = np.exp(-12 * decay * decay * (layout[RANK, column] - 1) / width)
            squares += strength[column] ** 2 / (width - 1)
    for column in range(width):
        strength[column] = min(strength[column] * signal / np.sqrt(squares), lead) if layout[RANK, column] else lead
    return strength


@kernel
def _background(noise: Floats, layout: Floats, queue: Ints, loading: float, linked: float, redundancy: float) -> Floats:
    """Scores of unit spread: each column's own noise, and the shared factor for those early in the `queue`."""
    width, rows = len(queue), noise.shape[1]
    scores = np.zeros((width, rows))
    for place in range(width):
        column = queue[place]
        shared = np.sqrt(loading) * min(max(linked * width - place, 0.0), 1.0)
        own, side = np.sqrt(1 - shared * shared), 1.0 if layout[SIDE, column] < redundancy + 0.3 else -1.0
        for row in range(rows):
            scores[column, row] = own * noise[column, row] + side * shared * noise[width, row]
    return scores


@kernel
def _shift_by_class(
    scores: Floats,
    strength: Floats,
    layout: Floats,
    y: Ints,
    shares: Floats,
    spread: float,
    interaction: float,
) -> None:
    """Add each class's effect. It can also widen the noise, and flip in one column with the lead column's sign."""
    widening = 3 * (spread - min(max(spread, 0.35), 0.65))
    flipping = 16 * max(interaction - 0.5, 0.0) ** 2
    lead, widths = _with_rank(layout, 0.0), np.zeros(len(shares))
    for offset in range(len(scores)):
        column = (lead + offset) % len(scores)
        effects = _class_effects(layout, column, shares)
        for label in range(len(shares)):
            widths[label] = np.exp(widening * min(strength[column], 1.0) * min(max(effects[label], -1.5), 1.5))
        flip = flipping if layout[RANK, column] == 1 else 0.0
        for row in range(len(y)):
            shift = strength[column] + (flip if scores[lead, row] > 0 else -flip)
            scores[column, row] = scores[column, row] * widths[y[row]] + shift * effects[y[row]]


@lean_kernel
def _with_rank(layout: Floats, rank: float) -> int:
    column = 0
    while layout[RANK, column] != rank:
        column += 1
    return column


@subkernel
def _class_effects(layout: Floats, column: int, shares: Floats) -> Floats:
    """How far each class shifts a column, with mean 0 and sd 1 over the rows.

    Many classes may line up alike in every column, as ordered ones do, or differently in each.
    """
    effects, disorder = np.zeros(len(shares)), 3.5 * (len(shares) - 2) * layout[DISORDER, 0]
    mean = squares = 0.0
    for label in range(len(shares)):
        effects[label] = label + disorder * layout[ROLES + label, column]
        mean, squares = mean + shares[label] * effects[label], squares + shares[label] * effects[label] ** 2
    for label in range(len(shares)):
        effects[label] = (effects[label] - mean) / np.sqrt(squares - mean * mean)
    return effects


def _response(scores: Floats, strength: Floats, layout: Floats, noise: Floats, style: Style) -> Floats:
    """A noisy number to cut into classes, as many real classification tasks were made from regressions."""
    leading = layout[RANK].argsort()[:5]
    response = np.einsum("i,ij->j", strength, scores)
    if style.spread > 0.7:
        waves = np.sin(scores[leading] * (1 + 10 * (style.spread - 0.7))) - scores[leading]
        response += np.einsum("i,ij->j", strength[leading], waves)
    if style.interaction > 0.5 and len(scores) > 1:
        response += 40 * (style.interaction - 0.5) ** 2 * np.tanh(2 * scores[leading[:2]]).prod(axis=0)
    return response + (noise * np.exp(4 * (style.spread - 0.3) * scores[leading[0]]) if style.spread < 0.3 else noise)


def _with_label_noise(y: Ints, style: Style, rng: np.random.Generator) -> Ints:
    """The labels with a share of them shuffled."""
    noisy = int(len(y) * max(style.label_noise - 0.4, 0) ** 2)
    if noisy < 2:
        return y
    rows, shuffled = rng.permutation(len(y))[:noisy], y.copy()
    shuffled[rows] = y[rows[::-1]]
    return shuffled


@kernel
def _assign_by_rank(library: Floats, shapes: Ints, order: Indices, layout: Floats, agreement: float) -> Floats:
    """Give each column's values to the rows in the order of their scores, or in the reverse order."""
    width, rows = order.shape
    columns = np.zeros((width, rows))
    for column in range(width):
        rising = layout[DIRECTION, column] < 0.5 + agreement / 2
        for place in range(rows):
            columns[column, order[column, place]] = library[shapes[column], place if rising else rows - 1 - place]
    return columns


@kernel
def _gather_tails(columns: Floats, order: Indices, chosen: Ints, extreme: Ints) -> None:
    """In the chosen columns, swap the far end of the longer tail into the `extreme` rows."""
    rows = order.shape[1]
    for column in chosen:
        values, ranked = columns[column], order[column]
        middle = values[ranked[rows // 2]]
        at_start = abs(values[ranked[0]] - middle) > abs(values[ranked[rows - 1]] - middle)
        for place in range(len(extreme)):
            one, other = extreme[place], ranked[place if at_start else rows - 1 - place]
            values[one], values[other] = values[other], values[one]
