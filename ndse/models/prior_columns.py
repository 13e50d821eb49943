"""Columns drawn from nothing: their kinds, levels and distributions.

How many random numbers are used does not depend on the traits, so one seed gives similar columns at similar traits.
"""

from functools import cache
from string import ascii_lowercase

import numpy as np
from scipy.special import ndtr, ndtri

from ndse.core.dataset import Column, Flags, Floats, Ints
from ndse.models.marginals import FARTHEST_SCORE, Marginals, normal_scores
from ndse.models.traits import Traits

_MOST_LEVELS, _MOST_DECIMALS = 14, 6
_NOMINAL_START, _NOMINAL_SLOPE = -1.3, 1.1
_KNOTS = 2 * _MOST_LEVELS
# Closer together in the middle, where the rows are.
_GRID = np.sinh(np.linspace(-1.3, 1.3, _KNOTS)) / np.sinh(1.3) * FARTHEST_SCORE
_MIDDLES = (_GRID[1:] + _GRID[:-1]) / 2
_BULK = np.searchsorted(_GRID, [-1.8, 1.5])


def even_normals(count: int, length: int, rng: np.random.Generator) -> Floats:
    """`count` shuffled rows of normal quantiles. A share or a mean over such a row varies little between draws."""
    return ndtri((rng.random((count, length)).argsort() + rng.uniform(0.02, 0.98, (count, length))) / length)


def draw_columns(
    count: int, rows: int, traits: Traits, rng: np.random.Generator, *, with_label: bool
) -> tuple[tuple[Column, ...], Marginals]:
    """The attributes, and their marginals with, if asked for, that of a numeric label."""
    binary, nominal, uniform, fineness, lean, tails, dominance = even_normals(7, count, rng)
    variety = np.exp(0.45 * traits.variety - 0.3)
    is_nominal, is_uniform = (
        nominal < _NOMINAL_SLOPE * traits.nominal + _NOMINAL_START,
        uniform < 1.3 * traits.uniform - 1.5,
    )
    values = 2.5 + np.exp(np.minimum(3.8 + 1.6 * traits.resolution + 1.5 * variety * fineness, 14))
    levels = np.where(is_nominal, 2.5 + np.sqrt(values - 2.5).clip(0, 3) * np.exp(0.5 * fineness), values)
    levels = np.where(binary < 1.2 * traits.binary - 1.8, 2, levels)
    is_discrete = is_nominal | (levels < _MOST_LEVELS + 1)
    levels = np.minimum(levels, min(_MOST_LEVELS, max(rows // 4, 2))).astype(np.int64)

    shaped = ~is_uniform
    skew = shaped * (0.25 + 0.27 * traits.skew + 0.28 * variety * lean)
    tails = np.where(shaped, np.clip(-0.06 + 0.1 * traits.tails + 0.12 * variety * tails, -0.5, 0.5), -0.5)
    dominance = traits.dominance + variety * dominance
    curves = _curves(skew, tails, shaped * 0.35, np.where(shaped, np.minimum(1.1 * dominance - 3, 0.8), -np.inf), rng)
    curves, decimals = _in_units(curves, values, traits, rng)
    edges, codes = _levels(levels, is_nominal, skew, shaped * np.exp(0.45 * dominance), rows, rng)

    decimals[is_discrete] = 0
    scores, heights = np.where(is_discrete[:, None], edges, _GRID), np.where(is_discrete[:, None], codes, curves)
    lengths = np.where(is_discrete, 2 * levels, _KNOTS)
    columns = tuple(map(_column, range(1, count + 1), (levels * is_nominal).tolist(), (decimals == 0).tolist()))
    if with_label:
        curve, places = _label_curve(traits, rng)
        scores, heights = np.vstack([scores, _GRID]), np.vstack([heights, curve])
        lengths, decimals = np.append(lengths, _KNOTS), np.append(decimals, places)
    used = np.arange(_KNOTS) < lengths[:, None]
    return columns, Marginals(np.append(0, lengths.cumsum()), scores[used], heights[used], decimals)


def _column(number: int, levels: int, whole: bool) -> Column:
    return Column(f"x{number}", _words(levels)) if levels else Column(f"x{number}", whole=whole)


@cache
def _words(count: int) -> tuple[str, ...]:
    return tuple(ascii_lowercase[:count])


def _curves(skew: Floats, tails: Floats, roughness: Floats, floor: Floats, rng: np.random.Generator) -> Floats:
    """Quantile functions on the grid, (columns, knots), whose bulk spans 1 from about 0.

    The logarithm of the slope is a parabola: flat for a normal distribution, tilted for a lognormal one, and with
    `tails` of -0.5 uniform. Noise on it makes humps and outliers. All scores below `floor` share the lowest value.
    """
    bumps = roughness[:, None] * rng.standard_normal((len(skew), _KNOTS - 1)) * (1 + 0.15 * _MIDDLES**2)
    slopes = np.exp(skew.clip(-3, 3)[:, None] * _MIDDLES + tails[:, None] * _MIDDLES**2 + bumps)
    curves = np.zeros((len(skew), _KNOTS))
    curves[:, 1:] = (slopes * np.diff(_GRID) * (floor[:, None] < _MIDDLES)).cumsum(axis=1)
    low, high = curves[:, _BULK].T[:, :, None]
    return np.asarray((curves - low) / (high - low))


def _in_units(curves: Floats, values: Floats, traits: Traits, rng: np.random.Generator) -> tuple[Floats, Ints]:
    """The curves stretched and shifted, and the decimals that leave each with about this many `values`."""
    size, shift, sign = rng.standard_normal((3, len(curves)))
    span = 10 ** np.clip(1.3 + 0.7 * traits.magnitude + 0.7 * size, -3, 9)
    decimals = np.rint(np.log10(values / span)).clip(0, _MOST_DECIMALS)
    start = np.where(
        sign > traits.offset + 2,
        -np.exp(-0.3 * traits.offset - 1.3),
        np.exp(np.minimum(0.8 * traits.offset + 1.5 * shift - 2, 6)) - curves[:, 0],
    )
    # A point mass is not rounded when it is drawn, so it must be round already.
    scale = 10 ** decimals[:, None]
    lowest = np.ceil((curves[:, :1] + start[:, None]) * span[:, None] * scale) / scale + 0.0
    return lowest + (curves - curves[:, :1]) * span[:, None], decimals.astype(np.int64)


def _levels(
    counts: Ints, is_nominal: Flags, skew: Floats, unevenness: Floats, rows: int, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """The knots of columns with `counts` levels, each padded to (columns, knots). Every level has two rows or more."""
    level, (bumps, order) = np.arange(_MOST_LEVELS), rng.standard_normal((2, len(counts), _MOST_LEVELS))
    used, along = level < counts[:, None], level / (counts[:, None] - 1)
    hump = -1.5 * (unevenness[:, None] > 0) * (2 * along - 1) ** 2
    logits = np.where(used, unevenness[:, None] * (0.6 * bumps - 2.5 * skew[:, None] * along) + hump, -np.inf)
    shares = np.exp(logits - logits.max(axis=1, keepdims=True))
    shares = (rows - 2 * counts[:, None]) * shares / shares.sum(axis=1, keepdims=True) + 2 * used
    edges = normal_scores(np.hstack([np.zeros((len(counts), 1)), shares.cumsum(axis=1) / rows]))
    shuffled = np.where(used, order, np.inf).argsort()
    codes = np.where((is_nominal & (counts > 2))[:, None], shuffled, level)
    return edges.repeat(2, axis=1)[:, 1:-1], codes.repeat(2, axis=1).astype(np.float64)


def _label_curve(traits: Traits, rng: np.random.Generator) -> tuple[Floats, Ints]:
    skew, tails = 0.25 + 0.35 * traits.label_skew, np.clip(-0.05 + 0.12 * traits.label_tails, -0.5, 0.5)
    curve = _curves(np.full(1, skew), np.full(1, tails), np.full(1, 0.2), np.full(1, -np.inf), rng)
    # Whole decimal places can leave a third of these values, and a label must not look like classes.
    return _in_units(curve, 100 + np.exp(rng.normal(5, 2, 1)), traits, rng)


def draw_gap_shares(count: int, traits: Traits, rng: np.random.Generator) -> Floats:
    chosen, extent = even_normals(2, count, rng)
    return _gap_shares(traits.gaps, chosen, extent)


def _gap_shares(gaps: float | Floats, chosen: Floats, extent: Floats) -> Floats:
    """Most tables have none. The others have them in some of their columns."""
    return np.asarray((gaps > 0.5) * (chosen < 1.5 * gaps - 1.8) * 0.7 * ndtr(0.5 * gaps + 0.6 * extent - 2))


def nominal_trait(share: float) -> float:
    """The trait that makes this share of the columns nominal."""
    return float((np.clip(ndtri(share), -3, 3) - _NOMINAL_START) / _NOMINAL_SLOPE)


def gaps_trait(share: float) -> float:
    """The trait that leaves this share of the cells empty."""
    traits = np.linspace(0.8, 5, 50)
    usual = _gap_shares(traits[:, None], *even_normals(2, 200, np.random.default_rng(0))).mean(axis=1)
    return float(np.interp(share, usual, traits)) if share else -1.0
