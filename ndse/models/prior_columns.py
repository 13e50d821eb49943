"""Columns drawn from nothing: their kinds, levels and distributions."""

from functools import cache, lru_cache
from string import ascii_lowercase
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from ndse.core.dataset import Column, Flags, Floats, Ints
from ndse.models.marginals import FARTHEST_SCORE, Marginals, normal_scores
from ndse.models.traits import ONSET, Traits, affected, excess

_MOST_LEVELS, _MOST_DECIMALS = 14, 6
# The normal quantile of the share of such columns at an ordinary trait, and its rise with the trait.
_KIND_SHARES = {"binary": (-1.8, 1.2), "nominal": (-1.3, 1.1), "uniform": (-1.7, 1.3)}
_KNOTS = 2 * _MOST_LEVELS
_BULK = [_KNOTS // 7, -_KNOTS // 5]


class Roles(NamedTuple):
    """What the dependence between columns must know of their distributions.

    Attributes
    ----------
    factor_levels : ndarray, (columns,)
        The number of levels of a factor of a grid, and 0 for any other column.
    queue : ndarray, (columns,)
        The columns in the order in which they become collinear. Neighbours in it are shaped alike.
    finest : int
        The column with the most different values.
    """

    factor_levels: Ints
    queue: Ints
    finest: int


def even_normals(count: int, length: int, rng: np.random.Generator) -> Floats:
    """`count` shuffled rows of normal quantiles. A share or a mean over such a row varies little between draws."""
    order, within = rng.random((2, count, length))
    return ndtri((order.argsort() + 0.02 + 0.96 * within) / length)


def softmax(logits: Floats) -> Floats:
    """Along the last axis. SciPy's spends most of its time on checks, at these sizes."""
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=-1, keepdims=True))


def draw_columns(
    count: int, rows: int, traits: Traits, rng: np.random.Generator, *, with_label: bool = False
) -> tuple[tuple[Column, ...], Marginals, Roles]:
    """The attributes, their marginals with, if asked for, that of a numeric label, and their roles."""
    binary, nominal, uniform, fineness, lean, tails, dominance, designed, outlying = even_normals(9, count, rng)
    variety, grid = np.exp(0.45 * traits.variety - 0.3 * excess(traits.collinearity) - 0.3), _knot_scores(rows)[0]
    is_binary, is_nominal = binary < _bound("binary", traits), nominal < _bound("nominal", traits)
    values = 3 + np.exp(np.minimum(3.7 + 1.6 * traits.resolution + 1.25 * variety * fineness, 14))
    levels = np.where(is_nominal, 3 + 0.7 * np.sqrt(values - 3).clip(0, 3) * np.exp(0.65 * fineness), values)
    is_factor = _lowest(designed, affected(traits.grid, count))
    if is_factor.any():
        # So many levels that the rows about fill the grid.
        levels[is_factor] = np.maximum(rows ** (1 / is_factor.sum()) * np.exp(0.35 * fineness[is_factor]), 3)
    is_discrete = is_binary | is_nominal | is_factor | (levels < _MOST_LEVELS + 1)
    levels = np.where(is_binary, 2, np.minimum(levels, min(_MOST_LEVELS, max(rows // 4, 2)))).astype(np.int64)

    shaped = (uniform >= _bound("uniform", traits)) & ~is_factor
    skew = shaped * (0.25 + 0.27 * traits.skew + 0.3 * variety * lean)
    tails = np.where(shaped, (-0.06 + 0.1 * traits.tails + 0.12 * variety * tails).clip(-0.5, 0.5), -0.5)
    dominance = traits.dominance + variety * dominance
    floor = np.where(shaped, np.minimum(1.2 * dominance - 2.4, 1.3), -np.inf)
    curves = _curves(skew, tails, shaped * (0.12 + 2.5 / rows**0.5), floor, rows, rng)
    is_outlying = _lowest(outlying, affected(traits.outliers, (count + 1) // 2))
    curves[is_outlying, -2:] += 10 ** (0.3 + excess(traits.outliers) * (0.7 - 0.2 * outlying[is_outlying, None]))
    curves, decimals = _in_units(curves, values, traits, rng)
    edges, codes = _levels(
        levels, is_nominal, skew + 0.25 * variety * lean + 0.1, shaped * np.exp(0.5 * dominance + 0.15), rows, rng
    )

    decimals[is_discrete] = 0
    scores, heights = np.where(is_discrete[:, None], edges, grid), np.where(is_discrete[:, None], codes, curves)
    lengths = np.where(is_discrete, 2 * levels, _KNOTS)
    columns = tuple(map(_column, range(1, count + 1), (levels * is_nominal).tolist(), (decimals == 0).tolist()))
    if with_label:
        curve, places = _label_curve(traits, rows, rng)
        scores, heights = np.vstack([scores, grid]), np.vstack([heights, curve])
        lengths, decimals = np.append(lengths, _KNOTS), np.append(decimals, places)
    used = np.arange(_KNOTS) < lengths[:, None]
    marginals = Marginals(np.concatenate([[0], lengths.cumsum()]), scores[used], heights[used], decimals)
    finest = int(np.where(is_discrete, levels, values).argmax())
    return columns, marginals, Roles(levels * is_factor, np.lexsort((-skew, is_discrete)), finest)


def _bound(kind: str, traits: Traits) -> float:
    start, slope = _KIND_SHARES[kind]
    return float(start + slope * getattr(traits, kind))


def share_trait(kind: str, share: float) -> float:
    """The trait that makes this share of the columns "binary" or "nominal"."""
    start, slope = _KIND_SHARES[kind]
    return float((np.clip(ndtri(share), -4.5, 4.5) - start) / slope)


def _lowest(values: Floats, count: int) -> Flags:
    return values.argsort().argsort() < count


@lru_cache(maxsize=4096)
def _column(number: int, levels: int, whole: bool) -> Column:
    return Column(f"x{number}", _words(levels)) if levels else Column(f"x{number}", whole=whole)


@cache
def _words(count: int) -> tuple[str, ...]:
    return tuple(ascii_lowercase[:count])


@lru_cache(maxsize=64)
def _knot_scores(rows: int) -> tuple[Floats, Floats]:
    """The scores of a curve's knots, and how far the curve runs between them.

    One row of the table lies beyond each end of the inner knots. The curve runs only a little further there, so that
    the extremes, and with them the kurtosis, vary little between draws. The last knot but one is where an outlier
    jumps.
    """
    reach = min(max(ndtri(1 - 1 / max(rows, 2)), 1.5), FARTHEST_SCORE - 0.2)
    inner = np.sinh(np.linspace(-1, 1, _KNOTS - 3)) / np.sinh(1) * reach
    scores = np.concatenate([[-FARTHEST_SCORE], inner, [reach + 1e-6, FARTHEST_SCORE]])
    return scores, np.concatenate([[-reach - 0.9], inner, [reach + 0.2, reach + 0.9]])


def _curves(
    skew: Floats, tails: Floats, roughness: Floats, floor: Floats, rows: int, rng: np.random.Generator
) -> Floats:
    """Quantile functions at the knots, (columns, knots), whose bulk spans 1 from about 0.

    The logarithm of the slope is a parabola: flat for a normal distribution, tilted for a lognormal one, and with
    `tails` of -0.5 uniform. Noise on it makes humps. All scores below `floor` share the lowest value.
    """
    places = _knot_scores(rows)[1]
    middles = (places[1:] + places[:-1]) / 2
    bumps = roughness[:, None] * rng.standard_normal((len(skew), _KNOTS - 1)) * (1 + 0.25 * middles**2)
    slopes = np.exp(skew.clip(-3, 3)[:, None] * middles + tails[:, None] * middles**2 + bumps) * (
        places[1:] - places[:-1]
    )
    curves = np.zeros((len(skew), _KNOTS))
    curves[:, 1:] = (slopes * (np.minimum(floor, middles[_BULK[1] - 2])[:, None] < middles)).cumsum(axis=1)
    low, high = curves[:, _BULK].T[:, :, None]
    return np.asarray((curves - low) / (high - low))


def _in_units(curves: Floats, values: Floats, traits: Traits, rng: np.random.Generator) -> tuple[Floats, Ints]:
    """The curves stretched and shifted, and the decimals that leave each with about this many `values`."""
    size, shift, sign = rng.standard_normal((3, len(curves)))
    span = 10 ** (1.3 + 0.7 * traits.magnitude + 0.6 * np.exp(0.5 * traits.units) * size).clip(-3, 9)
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
    """The knots of columns with `counts` levels, each padded to (columns, knots). Every level has two rows or more.

    Shares form a hump or, as the skew grows, fall from one end as those of counts do.
    """
    level, (bumps, order) = np.arange(_MOST_LEVELS), rng.standard_normal((2, len(counts), _MOST_LEVELS))
    used, along = level < counts[:, None], np.minimum(level / (counts[:, None] - 1), 1)
    tilt = (1.3 * unevenness * np.abs(skew) * counts**0.75)[:, None]
    fall = tilt * np.where(skew[:, None] > 0, along, 1 - along) ** 0.6
    hump = 2 * (unevenness[:, None] > 0) * np.exp(-0.2 * tilt) * (2 * along - 1) ** 2
    # Levels that are numbers rise and fall more smoothly than those that are words.
    bumps *= (unevenness * np.where(is_nominal, 1.1, np.where(counts == 2, 0.6, 0.3)))[:, None]
    shares = softmax(np.where(used, bumps - fall - hump, -np.inf))
    edges = np.zeros((len(counts), _MOST_LEVELS + 1))
    edges[:, 1:] = ((rows - 2 * counts[:, None]) * shares + 2 * used).cumsum(axis=1) / rows
    shuffled = np.where(used, order, np.inf).argsort()
    codes = np.where((is_nominal & (counts > 2))[:, None], shuffled, level)
    return normal_scores(edges).repeat(2, axis=1)[:, 1:-1], codes.repeat(2, axis=1).astype(np.float64)


def _label_curve(traits: Traits, rows: int, rng: np.random.Generator) -> tuple[Floats, Ints]:
    skew, tails = 0.25 + 0.35 * traits.label_skew, np.clip(-0.05 + 0.12 * traits.label_tails, -0.5, 0.5)
    curve = _curves(np.full(1, skew), np.full(1, tails), np.full(1, 0.2), np.full(1, -np.inf), rows, rng)
    # Whole decimal places can leave a third of these values, and a label must not look like classes.
    return _in_units(curve, 100 + np.exp(rng.normal(5, 2, 1)), traits, rng)


def draw_gap_shares(count: int, traits: Traits, rng: np.random.Generator) -> Floats:
    chosen, extent = even_normals(2, count, rng)
    return _gap_shares(traits.gaps, chosen, extent)


def _gap_shares(gaps: float | Floats, chosen: Floats, extent: Floats) -> Floats:
    """Most tables have none. The others have them in some of their columns."""
    return np.asarray((gaps > ONSET) * (chosen < 1.5 * gaps - 1.8) * 0.7 * ndtr(0.5 * gaps + 0.6 * extent - 2))


def gaps_trait(share: float) -> float:
    """The trait that leaves this share of the cells empty."""
    traits = np.linspace(0.8, 5, 50)
    usual = _gap_shares(traits[:, None], *even_normals(2, 200, np.random.default_rng(0))).mean(axis=1)
    return float(np.interp(share, usual, traits)) if share else -1.0
