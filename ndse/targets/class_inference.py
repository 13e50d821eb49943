"""The number of classes, and the rows in each, that a target vector implies."""

import math
from collections.abc import Callable, Mapping

import numpy as np

from ndse.core.dataset import Floats, Ints
from ndse.core.shape import apportion

# Enough for five-fold cross-validation.
ROWS_A_CLASS = 5

# Two classes give each of these a single value, which has no spread.
_ONE_FOR_TWO_CLASSES = ("can_cor", "f1v", "f2", "f3", "f4", "l1", "l2", "l3")
_SPREADS = ("sd", "var", "skewness", "kurtosis")
# Each is a function of the classes' shares, which lie along the last axis.
_BALANCES: dict[str, Callable[[Floats], Floats]] = {
    "freq_class.sd": lambda shares: shares.std(axis=-1, ddof=1),
    "freq_class.var": lambda shares: shares.var(axis=-1, ddof=1),
    "freq_class.max": lambda shares: shares.max(axis=-1),
    "freq_class.min": lambda shares: shares.min(axis=-1),
    "freq_class.median": lambda shares: np.median(shares, axis=-1),
    "freq_class.range": lambda shares: np.ptp(shares, axis=-1),
    "c2": lambda shares: 1 - 1 / ((shares.shape[-1] - 1) * (shares / (1 - shares)).mean(axis=-1)),
}
_POWERS, _RATES = np.geomspace(0.1, 10, 21), np.append(0, np.geomspace(0.01, 14, 400))


def implied_classes(wanted: Mapping[str, float]) -> int:
    """For a target without ``nr_class``: the number that its features state, or else the least that they allow."""
    for name in ("freq_class.mean", "leaves_per_class.mean"):
        if wanted.get(name, 0) > 1e-6:
            return max(round(1 / wanted[name]), 2)
    if wanted.get("c1", 0) > 0.05 and "class_ent" in wanted:
        return max(round(2 ** min(wanted["class_ent"] / wanted["c1"], 20)), 2)
    has_spread = any(f"{name}.{spread}" in wanted for name in _ONE_FOR_TWO_CLASSES for spread in _SPREADS)
    largest = max(wanted.get("freq_class.max", 1), 1e-6)
    least = (
        3 if has_spread else 2,
        wanted.get("freq_class.count", 0),
        1 + max(wanted.get("nr_disc", 0), wanted.get("p_trace", 0)),
        # pymfe's information group has no nr_class. Elsewhere, too much entropy is more likely a slip, and is refused.
        2 ** min(wanted.get("class_ent", 0), 20) if "joint_ent.mean" in wanted else 0,
        1 + (1 - wanted.get("freq_class.min", largest)) / largest,
    )
    return math.ceil(max(least) - 0.01)


def implied_counts(wanted: Mapping[str, float], rows: int, classes: int) -> Ints:
    """Class counts, largest first, with the target's balance, and five rows a class if that costs none of it."""
    if classes == 1:
        return np.array([rows])
    entropy = wanted.get("class_ent", wanted.get("class_entropy", math.inf) * math.log2(rows))
    if math.isinf(entropy):
        entropy = wanted.get("c1", math.inf) * math.log2(classes)
    steps = np.arange(classes, dtype=float)
    if wanted.keys() & _BALANCES.keys():
        steps, entropy = _best_balance(wanted, entropy, classes)
    elif math.isinf(entropy):
        entropy = _least_entropy_needed(wanted, classes)
    floors = range(min(ROWS_A_CLASS, rows // classes), 0, -1)
    floor = next((floor for floor in floors if _entropy(_one_dominant(rows, classes, floor)) <= entropy + 1e-9), 1)
    counts = _counts_with_entropy(steps, entropy, rows, floor)
    # The largest leaf holds rows of one class. At a given entropy, that class is largest when the others are equal.
    if counts[0] < wanted.get("leaves_corrob.max", 0) * rows:
        counts = _counts_with_entropy(np.minimum(np.arange(classes, dtype=float), 1), entropy, rows, floor)
    return counts


def _best_balance(wanted: Mapping[str, float], entropy: float, classes: int) -> tuple[Floats, float]:
    """The steps, from one large class to one small one, that best meet the `_BALANCES`, and the entropy to go with."""
    steps = np.linspace(0, 1, classes) ** _POWERS[:, None]
    shares = np.exp(-_RATES[:, None, None] * steps)
    shares /= shares.sum(axis=-1, keepdims=True)
    entropies = _entropy_terms(shares, 1).sum(axis=-1)
    # Where the target leaves room, the classes shrink evenly.
    misses = 1e-4 * np.log(_POWERS) ** 2 + (0 if math.isinf(entropy) else np.square(entropies - entropy))
    for name, balance in _BALANCES.items():
        misses = misses + (np.square(balance(shares) - wanted[name]) if name in wanted else 0)
    rate, power = np.unravel_index(misses.argmin(), misses.shape)
    return steps[power], float(entropies[rate, power]) if math.isinf(entropy) else entropy


def _least_entropy_needed(wanted: Mapping[str, float], classes: int) -> float:
    """Balanced classes, unless the largest leaf needs a larger one."""
    share = min(1 - 0.9 * (1 - wanted.get("leaves_corrob.max", 0)), 0.999)
    if share <= 1 / classes:
        return math.log2(classes)
    return _entropy(np.array([share, *[(1 - share) / (classes - 1)] * (classes - 1)]))


def _one_dominant(rows: int, classes: int, floor: int) -> Ints:
    return np.array([rows - floor * (classes - 1), *[floor] * (classes - 1)])


def _counts_with_entropy(steps: Floats, entropy: float, rows: int, floor: int) -> Ints:
    """Counts that fall as exp(-rate * steps), with the rate found by bisection, then single rows moved."""
    low, high = 0.0, 20.0
    for _ in range(40):
        rate = (low + high) / 2
        shares = np.exp(-rate * steps)
        sizes = floor + shares / shares.sum() * (rows - floor * len(steps))
        low, high = (rate, high) if _entropy(sizes) > entropy else (low, rate)
    counts = apportion(sizes, rows, minimum=floor)
    while True:
        giving = _entropy_terms(np.maximum(counts - 1, 1), rows) - _entropy_terms(counts, rows)
        taking = _entropy_terms(counts + 1, rows) - _entropy_terms(counts, rows)
        miss = _entropy(counts) - entropy
        misses = np.abs(miss + giving[:, None] + taking)
        misses[counts <= floor] = np.inf
        np.fill_diagonal(misses, np.inf)
        giver, taker = np.unravel_index(np.argmin(misses), misses.shape)
        if misses[giver, taker] >= abs(miss) - 1e-12:
            return np.sort(counts)[::-1]
        counts[giver] -= 1
        counts[taker] += 1


def _entropy_terms(counts: Floats | Ints, total: float) -> Floats:
    return -counts / total * np.log2(counts / total)


def _entropy(counts: Floats | Ints) -> float:
    return float(_entropy_terms(counts, float(counts.sum())).sum())
