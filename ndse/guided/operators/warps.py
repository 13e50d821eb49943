"""Monotone warps. They move moments and correlations, and leave the tree and the entropies alone."""

from functools import lru_cache

import numpy as np
from scipy.special import ndtri

from ndse.core.dataset import Floats, Ints
from ndse.guided.candidate import Candidate, Parent, decimals
from ndse.guided.draws import some
from ndse.guided.operator import Operator
from ndse.guided.operators.slopes import SMOOTH, slopes

_MOST_COLUMNS = 8
# No gap shrinks below this share of an even spacing, so that values never pile up in one place.
_LEAST_GAP = 0.02
_IDENTITY = np.eye(SMOOTH)


def warp(parent: Parent, rng: np.random.Generator) -> Candidate | None:
    """One damped Gauss-Newton step on a smooth curve for each of a few columns."""
    offered = rng.permutation(parent.width)[: some(rng, _MOST_COLUMNS)].tolist()
    chosen = np.array([column for column in offered if parent.is_fine(column) and not parent.is_even(column)])
    if len(chosen) == 0:
        return None
    places, curves = parent.order[chosen] + chosen[:, None] * parent.rows, _curves(parent.rows)
    unit, stiffness = parent.unit.take(places), np.sqrt(parent.needs.weight[:SMOOTH])
    # Widening a gap lifts every row above it. Slopes sum to 0 over the rows, so that is minus the sum below.
    below = np.array([slopes(parent.unit, parent.correlation, c).take(parent.order[c, :-1], axis=1) for c in chosen])
    effect = -np.hstack(below.cumsum(axis=2) * np.diff(unit)[:, None] @ curves.T) * stiffness[:, None]
    normal = effect @ effect.T
    damping = normal.trace() * 10 ** rng.uniform(-4, -1) + 1e-300
    step = np.linalg.solve(normal + damping * _IDENTITY, parent.needs.change[:SMOOTH] * stiffness) @ effect
    logs = step.reshape(len(chosen), -1) @ curves
    logs *= min(1, 10 ** rng.uniform(-1, 0) / (np.abs(logs).max() + 1e-300))
    return warped(parent, chosen, np.exp(logs), rng)


def warped(parent: Parent, chosen: Ints, factors: Floats, rng: np.random.Generator) -> Candidate:
    """The table with the `chosen` columns `stretched`."""
    places, columns = (chosen[:, None], parent.order[chosen]), parent.columns.copy()
    columns[places] = stretched(columns[places], factors, rng)
    return parent.with_columns(columns)


@lru_cache(maxsize=4)
def _curves(rows: int) -> Floats:
    """The prior's two ways to shape a column, skew and tails, as the logarithms of factors for `stretched`."""
    scores = ndtri(np.arange(1, rows) / rows)
    return np.array([scores, (scores**2 - 1) / 3])


def random_curve(rows: int, rng: np.random.Generator) -> Floats:
    """Factors for `stretched` that widen one end or both ends of a column, or narrow them."""
    return np.exp(rng.normal(0, 10 ** rng.uniform(-1.5, -0.1), 2) @ _curves(rows))[None]


def stretched(values: Floats, factors: Floats, rng: np.random.Generator) -> Floats:
    """Sorted columns with each gap times its factor, rounded tidily. No gap closes, and none opens."""
    rows = values.shape[1]
    gaps = values[:, 1:] - values[:, :-1]
    is_open = gaps > 0
    moved = _running(gaps * factors)
    centred = moved - moved.sum(axis=1, keepdims=True) / rows
    spread = np.sqrt(np.square(centred).sum(axis=1, keepdims=True) / rows)
    # Units change only when they have drifted, since that rounds every value anew.
    ticks = 10.0 ** decimals(rows)
    scale = np.where((spread > 0.5) & (spread < 4), ticks, ticks / spread)
    # A random offset before rounding lets a step smaller than one tick still count, on average.
    moved = np.floor(moved * scale + rng.random() * 0.98 + 0.01)
    least = np.ceil(_LEAST_GAP * spread * scale / is_open.sum(axis=1, keepdims=True))
    moved = _running(np.maximum(moved[:, 1:] - moved[:, :-1], least) * is_open)
    return (moved + np.rint(values[:, :1] * scale)) / ticks


def _running(gaps: Floats) -> Floats:
    values = np.zeros((len(gaps), gaps.shape[1] + 1))
    gaps.cumsum(axis=1, out=values[:, 1:])
    return values


OPERATORS = (Operator(warp, moves=range(SMOOTH), reads=["no_units"]),)
