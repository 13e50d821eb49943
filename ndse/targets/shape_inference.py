"""The rows, columns and class counts that a target vector and the user's constraints imply."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ndse.core.checks import require_whole
from ndse.core.dataset import Dataset, Floats, Ints
from ndse.core.errors import InputError
from ndse.core.shape import MAX_CELLS, MAX_CLASSES, MAX_COLUMNS, MAX_ROWS, Shape, apportion

LIMITS = MAX_ROWS, MAX_COLUMNS, MAX_CELLS
# About the median of the reference datasets, for targets that do not say.
_USUAL_ROWS, _USUAL_COLUMNS, _USUAL_ROWS_PER_LEAF = 250, 10, 8
# Enough for five-fold cross-validation.
_ROWS_A_CLASS = 5


@dataclass(frozen=True)
class Constraints:
    """What the user demands exactly."""

    rows: int | None = None
    columns: int | None = None
    class_weights: Sequence[float] | None = None

    def __post_init__(self) -> None:
        for name, value in (("rows", self.rows), ("columns", self.columns)):
            if value is not None:
                require_whole(name, value, minimum=1)
        weights = self.class_weights
        if weights is not None and (len(weights) < 2 or not all(0 < weight < math.inf for weight in weights)):
            raise InputError(f"Class weights must be two or more positive numbers, such as 0.3,0.7, not {weights}.")

    @property
    def classes(self) -> int | None:
        return None if self.class_weights is None else len(self.class_weights)


def plan_shape(wanted: dict[str, float], classes: int, constraints: Constraints) -> Shape:
    """The shape to start from. `wanted` maps feature names to values, and may be empty.

    Regression has one class.
    """
    _refuse_classes(classes, constraints)
    rows = int(constraints.rows or _implied_rows(wanted, classes))
    columns = int(constraints.columns or _implied_columns(wanted, rows))
    _refuse_size(rows, columns, classes, LIMITS)
    return _constrained(lambda: _implied_counts(wanted, rows, classes), rows, columns, constraints)


def shape_like(data: Dataset, constraints: Constraints, limits: tuple[int, int, int]) -> Shape:
    """A real table's own shape, with its classes in their order, as far as the constraints leave it open."""
    counts = data.class_counts
    rows, columns = int(constraints.rows or len(data.y)), int(constraints.columns or data.X.shape[1])
    _refuse_classes(len(counts), constraints)
    _refuse_size(rows, columns, len(counts), limits)
    return _constrained(lambda: apportion(counts.astype(float), rows), rows, columns, constraints)


def _refuse_classes(classes: int, constraints: Constraints) -> None:
    if constraints.classes not in (None, classes):
        raise InputError(
            f"There are {constraints.classes} class weights, but the target has {classes} classes. "
            "Give one weight a class, or set nr_class in a JSON target."
        )
    if classes > MAX_CLASSES:
        raise InputError(f"{classes:,} classes is past the limit of {MAX_CLASSES:,}. Ask for fewer.")


def _refuse_size(rows: int, columns: int, classes: int, limits: tuple[int, int, int]) -> None:
    if rows > limits[0] or columns > limits[1] or rows * columns > limits[2]:
        allowed = "{:,} rows, {:,} columns and {:,} cells".format(*limits)
        raise InputError(
            f"{rows:,} rows by {columns:,} columns is past the limit of {allowed}. "
            "Ask for less with `rows=` or `columns=`."
        )
    if rows < classes:
        raise InputError(f"Too few rows: {rows} cannot hold {classes} classes. Ask for at least {classes}.")


def _constrained(usual_counts: Callable[[], Ints], rows: int, columns: int, constraints: Constraints) -> Shape:
    weights = constraints.class_weights
    counts = usual_counts() if weights is None else apportion(np.array(weights, dtype=float), rows)
    return Shape(
        tuple(counts.tolist()),
        columns,
        fixed_rows=constraints.rows is not None or constraints.class_weights is not None,
        fixed_columns=constraints.columns is not None,
        fixed_class_counts=constraints.class_weights is not None,
        task="regression" if len(counts) == 1 else "classification",
    )


def _implied_rows(wanted: dict[str, float], classes: int) -> int:
    if stated := wanted.get("nr_inst", wanted.get("instances")):
        return round(stated)
    leaves = wanted.get("leaves", 0)
    if leaves > 1 and wanted.get("nodes_per_inst", 0) > 0:
        return max(round((leaves - 1) / wanted["nodes_per_inst"]), 2 * classes)
    return round(max(_USUAL_ROWS, 4 * _ROWS_A_CLASS * classes, min(_USUAL_ROWS_PER_LEAF * leaves, MAX_ROWS)))


def _implied_columns(wanted: dict[str, float], rows: int) -> int:
    stated = wanted.get("nr_attr", wanted.get("features", wanted.get("attr_to_inst", 0) * rows))
    if not stated and wanted.get("inst_to_attr", 0) > 0:
        stated = rows / wanted["inst_to_attr"]
    return max(round(stated or max(_USUAL_COLUMNS, wanted.get("nr_bin", 0))), 1)


def _implied_counts(wanted: dict[str, float], rows: int, classes: int) -> Ints:
    """Class counts, largest first, with the target's entropy, and five rows a class if that costs none of it."""
    if classes == 1:
        return np.array([rows])
    entropy = wanted.get("class_ent", wanted.get("class_entropy", math.inf) * math.log2(rows))
    if math.isinf(entropy):
        entropy = wanted.get("c1", math.inf) * math.log2(classes)
    if math.isinf(entropy):
        entropy = _least_entropy_needed(wanted, classes)
    floors = range(min(_ROWS_A_CLASS, rows // classes), 0, -1)
    floor = next((floor for floor in floors if _entropy(_one_dominant(rows, classes, floor)) <= entropy + 1e-9), 1)
    steps = np.arange(classes, dtype=float)
    counts = _counts_with_entropy(steps, entropy, rows, floor)
    # The largest leaf holds rows of one class. At a given entropy, that class is largest when the others are equal.
    if counts[0] < wanted.get("leaves_corrob.max", 0) * rows:
        counts = _counts_with_entropy(np.minimum(steps, 1), entropy, rows, floor)
    return counts


def _least_entropy_needed(wanted: dict[str, float], classes: int) -> float:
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
