"""What these operators share: which way to go, and how a moved value stays in keeping with its column."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ndse.core.dataset import Floats, Ints
from ndse.guided.candidate import Candidate, Parent, decimals, few_levels
from ndse.guided.draws import sign


def measured(parent: Parent, name: str) -> Any:
    """An intermediate of the measurement, which may have been taken on dummy columns."""
    return parent.found[name] if name in parent.found else parent.encoded.found[name]


def _pressure(parent: Parent, name: str) -> float:
    """How fast the cost falls as a feature rises. 0 if the target does not have it."""
    goals, step = parent.goals, parent.wanted(name)
    return float(parent.needs.costs[goals.places[name] - len(goals.specs)]) / step if step else 0.0


def direction(parent: Parent, effects: Mapping[str, float], rng: np.random.Generator) -> int:
    """1 to make a move that has roughly these `effects`, and -1 to reverse it. The clearer the gain, the surer."""
    gains = [effect * _pressure(parent, name) for name, effect in effects.items()]
    return sign(rng, 0.5 + 0.45 * sum(gains) / (sum(map(abs, gains)) + 1e-300))


def tidied(values: Floats) -> Floats:
    """Columns rounded to as many significant digits of their span as keep the rows apart."""
    spans = np.ptp(values, axis=-1, keepdims=True)
    return _rounded(values, spans, values.shape[-1])


def _rounded(values: Floats, spans: Floats, rows: int) -> Floats:
    places = (decimals(rows) - np.floor(np.log10(np.maximum(spans, 1e-200) / 2.5))).clip(0, 250)
    return np.rint(values * 10**places) / 10**places


def displaced(parent: Parent, rows: Ints, shifts: Floats, rng: np.random.Generator) -> Candidate:
    """The table with `rows` moved by `shifts`, (columns, rows). Each column keeps its range, or its few levels."""
    ordered = np.take_along_axis(parent.columns, parent.order, axis=1)
    low, high, before = ordered[:, :1], ordered[:, -1:], parent.columns[:, rows]
    # A value goes at most halfway to the end of its column, where values would otherwise pile up.
    values = _rounded((before + shifts).clip((before + low) / 2, (before + high) / 2), high - low, parent.rows)
    values = np.where((before == low) | (before == high), before, values)
    rises = ordered[:, 1:] > ordered[:, :-1]
    is_coarse = np.count_nonzero(rises, axis=1) < min(few_levels(parent.rows), parent.rows / 4)
    is_coarse[parent.numeric :] = True
    for column in np.flatnonzero(is_coarse).tolist():
        levels = np.append(low[column], ordered[column, 1:][rises[column]])
        places = np.interp(before[column] + shifts[column], levels, np.arange(len(levels)))
        values[column] = levels[(places + rng.random(len(rows))).astype(int)]
    columns = parent.columns.copy()
    columns[:, rows] = values
    return parent.with_columns(columns)


def favoured(rng: np.random.Generator, merits: Floats, count: int) -> Ints:
    """`count` indices of high merit, chosen more or less strictly."""
    keys = merits + merits.std() * (rng.random() + 0.05) * rng.standard_normal(len(merits))
    return np.argsort(-keys, kind="stable")[:count]
