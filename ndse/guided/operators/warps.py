"""Monotone warps. They move moments and correlations, and leave the tree and the entropies alone."""

import numpy as np

from ndse.core.dataset import Floats
from ndse.guided.candidate import Candidate, Parent, decimals
from ndse.guided.draws import some
from ndse.guided.operator import Operator
from ndse.guided.operators.slopes import SMOOTH, slopes

_MOST_COLUMNS = 8
# No gap shrinks below this share of an even spacing, so that levels never turn into noise around one value.
_LEAST_GAP = 0.02
_IDENTITY = np.eye(SMOOTH)


def warp(parent: Parent, rng: np.random.Generator) -> Candidate | None:
    """One damped Gauss-Newton step on the logarithms of the gaps between neighbouring values."""
    offered = rng.permutation(parent.width)[: some(rng, _MOST_COLUMNS)].tolist()
    chosen = np.array([column for column in offered if parent.levels(column) > 2])
    if len(chosen) == 0:
        return None
    places = parent.order[chosen] + chosen[:, None] * parent.rows
    unit, values = parent.unit.take(places), parent.columns.take(places)
    gaps = (unit[:, 1:] - unit[:, :-1]).ravel()
    # Widening a gap lifts every row above it. Slopes sum to 0 over the rows, so that is minus the sum below.
    below = [
        slopes(parent.unit, parent.correlation, c).take(parent.order[c, :-1], axis=1).cumsum(axis=1) for c in chosen
    ]
    stiffness = np.sqrt(parent.needs.weight[:SMOOTH])
    effect = np.concatenate(below, axis=1) * -stiffness[:, None]
    normal = (effect * gaps) @ effect.T
    damping = normal.trace() * 10 ** rng.uniform(-5, -1) + 1e-300
    step = np.linalg.solve(normal + damping * _IDENTITY, parent.needs.change[:SMOOTH] * stiffness) @ effect * (gaps > 0)
    step *= min(1, 10 ** rng.uniform(-0.7, 0.3) / (np.abs(step).max() + 1e-300))
    columns = parent.columns.copy()
    columns.put(places, stretched(values, np.exp(step).reshape(len(chosen), -1), rng))
    return parent.with_columns(columns)


def random_curve(rows: int, rng: np.random.Generator) -> Floats:
    """Factors for `stretched` that widen one end or both ends of a column, or narrow them."""
    position = np.linspace(-1, 1, rows - 1)
    return np.exp(rng.normal(0, 10 ** rng.uniform(-1.3, 0.3), 3) @ [position, position**2, np.abs(position) ** 8])[None]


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
