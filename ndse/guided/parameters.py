"""The settings of the generator that makes starting points, and how they are guessed and corrected."""

import math
from typing import NamedTuple

import numpy as np

from ndse.core.dataset import Floats, Ints
from ndse.guided import quantities as q
from ndse.guided.candidate import Parent

RANK, DIRECTION, QUEUE, SIDE, GROUPING, DISORDER, ROLES = range(7)
_STRONGEST = 20.0


class Style(NamedTuple):
    """Settings from 0 to 1 that shape the tree. No formula gives them, so they are found by trial."""

    decay: float
    """How quickly the class's effect falls from one column to the next."""
    label_noise: float
    redundancy: float
    """High where the telling columns share their noise, and low where one can cancel another's."""
    bounded: float
    spread: float
    """How the noise differs between the classes, or how the boundary bends."""
    interaction: float
    agreement: float
    """How many of the columns point the same way."""
    boundary: float
    """Low where the class shifts the columns, and high where the columns decide the class."""
    grouped: float
    """High where rows come in groups that share most of their values, as in panels and designed experiments."""
    groups: float
    ungrouped_columns: float
    shared_tails: float
    """High where the same rows are extreme in every column that the shared factor reaches."""


class Parameters(NamedTuple):
    """Everything but the noise.

    Attributes
    ----------
    shapes : ndarray
        Each column's place in the marginal library.
    lead, signal : float
        The class's effect on the most telling column, and its root mean square on the others, in noise sds.
    loading, linked : float
        The correlation that a shared factor gives two columns, and the share of the columns that it reaches.
    style : Style
    layout : ndarray
        Random numbers, (ROLES + classes, columns), that give each column its role.
        The rows `RANK` and `GROUPING` are permutations, and the others uniform.
    """

    shapes: Ints
    lead: float
    signal: float
    loading: float
    linked: float
    style: Style
    layout: Floats


class Correction(NamedTuple):
    """The factors by which the strengths seem to be off."""

    lead: float = 1.0
    signal: float = 1.0
    loading: float = 1.0
    linked: float = 1.0


def first_parameters(goals: q.Goals, shapes: Ints, class_counts: Ints, rng: np.random.Generator) -> Parameters:
    """Strengths that would meet the goal if all columns were normal, in a random style."""
    shares = class_counts / class_counts.sum()
    # A label that is a number counts as one class, and as one bit.
    class_entropy = float(-shares @ np.log2(shares)) or 1.0
    information = goals.goal_or(q.INFORMATION, min(0.1 * class_entropy, goals.goal_or(q.TOP_INFORMATION, 1) / 2))
    top = goals.goal_or(q.TOP_INFORMATION, min(2.5 * information, (information + class_entropy) / 2))
    mean = goals.goal_or(q.COR_MEAN, abs(goals.goal_or(q.SIGNED_COR, 0.15)) + 0.05)
    loading, linked = _factor_for(mean, goals.goal_or(q.COR_SD, 0.1))
    style = Style(*rng.random(len(Style._fields)).tolist())
    lead, signal = _strength_for(top, class_entropy), _strength_for(information, class_entropy)
    layout = _layout((ROLES + len(class_counts), len(shapes)), rng)
    return _bounded(shapes, lead, signal, loading, linked, style, layout)


def _strength_for(information: float, class_entropy: float) -> float:
    """Near 0 a shift of s sds carries s**2 / 1.4 bits, and it saturates at the class's entropy."""
    return float(np.sqrt(-1.4 * class_entropy * np.log1p(-min(max(information / class_entropy, 1e-4), 0.995))))


def _factor_for(mean: float, sd: float) -> tuple[float, float]:
    """The loading and linked share at which correlations of either `loading` or 0 have this mean and sd."""
    mean = max(mean, 1e-3)
    loading = mean + max(sd, 0) ** 2 / mean
    return loading, (mean / loading) ** 0.5


def correction_for(table: Parent) -> Correction:
    """What the residuals of a generated table say about its parameters."""
    change, correction = table.needs.change, Correction()
    if table.information is not None:
        top = table.information.max()
        rest, rest_change = (
            table.information.sum() - top,
            change[q.INFORMATION] * table.width - change[q.TOP_INFORMATION],
        )
        correction = Correction(
            _ratio(top + change[q.TOP_INFORMATION], top) ** 0.7, _ratio(rest + rest_change, rest) ** 0.7
        )
    if table.width == 1 or not change[: q.SKEWNESS].any():
        return correction
    pairs, sizes = table.width * (table.width - 1), np.abs(table.correlation)
    mean = (sizes.sum() - table.width) / pairs
    sd = max((np.vdot(sizes, sizes) - table.width) / pairs - mean**2, 0) ** 0.5
    now = _factor_for(mean, sd)
    wanted = _factor_for(mean + change[q.COR_MEAN] + change[q.SIGNED_COR], sd + change[q.COR_SD])
    return correction._replace(loading=_ratio(wanted[0], now[0]), linked=_ratio(wanted[1], now[1]))


def _ratio(wanted: float, now: float) -> float:
    return float(min(max(wanted / max(now, 1e-6), 0.3), 3))


def corrected(parameters: Parameters, correction: Correction, rng: np.random.Generator) -> Parameters:
    """The parameters with a random part of the correction applied, and a little jitter."""
    boldness, *draws = rng.random(5).tolist()
    lead, signal, loading, linked = (
        strength * factor**boldness * (math.exp(draw - 0.15) if draw < 0.3 else 1)
        for strength, factor, draw in zip(parameters[1:5], correction, draws, strict=True)
    )
    return _bounded(parameters.shapes, lead, signal, loading, linked, parameters.style, parameters.layout)


def restyled(parameters: Parameters, rng: np.random.Generator) -> Parameters:
    """The parameters with a few of its style's settings changed, and sometimes with new roles for the columns."""
    draws = rng.random(len(parameters.style)).tolist()
    # A quarter of the settings move, by up to a half either way.
    style = Style._make(
        min(max(setting + 4 * draw - 0.5, 0.0), 1.0) if draw < 0.25 else setting
        for setting, draw in zip(parameters.style, draws, strict=True)
    )
    return parameters._replace(
        style=style, layout=_layout(parameters.layout.shape, rng) if rng.random() < 0.3 else parameters.layout
    )


def _layout(shape: tuple[int, ...], rng: np.random.Generator) -> Floats:
    layout = rng.random(shape)
    layout[[RANK, GROUPING]] = layout[[RANK, GROUPING]].argsort()
    return layout


def _bounded(
    shapes: Ints, lead: float, signal: float, loading: float, linked: float, style: Style, layout: Floats
) -> Parameters:
    strengths = min(lead, _STRONGEST), min(signal, _STRONGEST), min(loading, 0.998), min(linked, 1.0)
    return Parameters(shapes, *strengths, style, layout)
