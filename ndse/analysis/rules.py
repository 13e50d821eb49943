"""Short rules on features under which something usually happens, by beam search."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ndse.core.dataset import Flags, Floats

_MOST_CONDITIONS = 3
_CUTS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
_BEAM = 8
# A rule holds at least this share of the datasets, and this many.
_LEAST_SHARE, _LEAST_COUNT = 0.07, 8
# A rule's mean is shrunk to the usual one, as if it had this many ordinary datasets more.
_SHRINKAGE = 8
# One more condition must raise that mean by this much.
_LEAST_GAIN = 0.01


class Condition(NamedTuple):
    """A feature, by its column, is at least or at most `cut`. An undefined value is neither."""

    feature: int
    is_floor: bool
    cut: float

    def holds(self, vectors: Floats) -> Flags:
        values = vectors[:, self.feature]
        return np.asarray(values >= self.cut if self.is_floor else values <= self.cut)


Rule = tuple[Condition, ...]


def covered(rule: Rule, vectors: Floats) -> Flags:
    """The datasets that meet every condition."""
    return np.asarray(np.all([condition.holds(vectors) for condition in rule], axis=0))


def as_ranges(rule: Rule, names: Sequence[str]) -> dict[str, list[float | None]]:
    """Each feature's lowest and highest value, with None at an open end."""
    ranges: dict[str, list[float | None]] = {}
    for condition in sorted(rule, key=lambda one: one.cut if one.is_floor else -one.cut):
        ranges.setdefault(names[condition.feature], [None, None])[not condition.is_floor] = condition.cut
    return dict(sorted(ranges.items()))


def find_rules(vectors: Floats, outcomes: Floats, count: int) -> list[Rule]:
    """Up to `count` rules with a high mean of `outcomes`, which run from 0 to 1.

    Each later rule is found among the datasets that the earlier ones leave.

    >>> vectors = np.column_stack([np.arange(100.0), np.arange(100) % 2])
    >>> as_ranges(find_rules(vectors, 1.0 * (vectors[:, 0] < 21), 1)[0], ["first", "second"])
    {'first': [None, 20.0]}
    """
    conditions = list(_conditions(vectors))
    if not conditions:
        return []
    masks = np.array([condition.holds(vectors) for condition in conditions], np.float64)
    least, usual = max(_LEAST_SHARE * len(vectors), _LEAST_COUNT), float(outcomes.mean())
    rules: list[Rule] = []
    left = np.ones(len(vectors))
    while len(rules) < count and (chosen := _best_rule(masks, left, outcomes - usual, least)):
        rules.append(tuple(conditions[at] for at in chosen))
        left = left * (1 - masks[list(chosen)].prod(axis=0))
    return rules


def share_interval(hits: int, count: int) -> tuple[float, float]:
    """Wilson's 95% interval of a share."""
    from scipy.stats import binomtest

    low, high = binomtest(hits, count).proportion_ci(method="wilson")
    return float(low), float(high)


def _conditions(vectors: Floats) -> Iterator[Condition]:
    for feature, values in enumerate(vectors.T):
        if len(known := values[np.isfinite(values)]):
            for cut in sorted({float(f"{one:.3g}") for one in np.quantile(known, _CUTS, method="nearest")}):
                yield from (Condition(feature, is_floor, cut) for is_floor in (True, False))


def _best_rule(masks: Floats, left: Floats, gains: Floats, least: float) -> tuple[int, ...]:
    """The rows of `masks`, (conditions, datasets), that together hold the highest shrunk mean of `gains`."""
    best: tuple[int, ...] = ()
    beam, best_quality = [best], 0.0
    for _ in range(_MOST_CONDITIONS):
        inside = np.array([left * masks[list(rule)].prod(axis=0) for rule in beam])
        sizes = inside @ masks.T
        qualities = np.where(sizes >= least, (inside * gains) @ masks.T / (sizes + _SHRINKAGE), -np.inf).round(9)
        beam = _varied_beam(beam, qualities, sizes)
        if qualities.max() < best_quality + _LEAST_GAIN:
            break
        best, best_quality = beam[0], qualities.max()
    return best


def _varied_beam(beam: list[tuple[int, ...]], qualities: Floats, sizes: Floats) -> list[tuple[int, ...]]:
    """The best extensions. Those of equal size and quality are taken for the same rule."""
    kept: dict[tuple[float, float], tuple[int, ...]] = {}
    for flat in np.argsort(-qualities, axis=None, kind="stable")[: 8 * _BEAM].tolist():
        rule, condition = divmod(flat, qualities.shape[1])
        kept.setdefault((qualities[rule, condition], sizes[rule, condition]), (*beam[rule], condition))
    return list(kept.values())[:_BEAM]
