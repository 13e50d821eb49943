"""The rows, columns and class counts that a target vector and the user's constraints imply."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from ndse.core.checks import require_whole
from ndse.core.dataset import Dataset, Ints
from ndse.core.errors import InputError
from ndse.core.shape import MAX_CELLS, MAX_CLASSES, MAX_COLUMNS, MAX_ROWS, Shape, apportion
from ndse.targets.class_inference import ROWS_A_CLASS, implied_counts

LIMITS = MAX_ROWS, MAX_COLUMNS, MAX_CELLS
# About the median of the reference datasets, for targets that do not say.
_USUAL_ROWS, _USUAL_COLUMNS, _USUAL_ROWS_PER_LEAF = 250, 10, 8
_COUNTS_OF_COLUMNS = ("nr_bin", "nr_cat", "nr_norm", "nr_outliers", "nr_disc")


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
    columns, aspect = int(constraints.columns or _stated_columns(wanted)), _rows_a_column(wanted)
    rows = int(constraints.rows or _stated_rows(wanted, classes))
    if not columns:
        columns = max(round((rows or _usual_rows(wanted, classes)) / aspect), 1) if aspect else _usual_columns(wanted)
    rows = rows or (max(round(columns * aspect), classes) if aspect else _usual_rows(wanted, classes))
    _refuse_size(rows, columns, classes, LIMITS)
    return _constrained(lambda: implied_counts(wanted, rows, classes), rows, columns, constraints)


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


def _stated_rows(wanted: dict[str, float], classes: int) -> int:
    """0 if the target does not tell."""
    if stated := wanted.get("nr_inst", wanted.get("instances")):
        return round(stated)
    if _splits(wanted) > 0 and wanted.get("nodes_per_inst", 0) > 0:
        return max(round(_splits(wanted) / wanted["nodes_per_inst"]), 2 * classes)
    return 0


def _usual_rows(wanted: dict[str, float], classes: int) -> int:
    for_leaves = min(_USUAL_ROWS_PER_LEAF * (_splits(wanted) + 1), MAX_ROWS)
    return round(max(_USUAL_ROWS, 4 * ROWS_A_CLASS * classes, for_leaves))


def _splits(wanted: dict[str, float]) -> float:
    return wanted["leaves"] - 1 if "leaves" in wanted else wanted.get("nodes", 0)


def _rows_a_column(wanted: dict[str, float]) -> float:
    """0 if the target does not tell."""
    return _inverse(wanted.get("attr_to_inst", 0)) or max(wanted.get("inst_to_attr", 0), 0)


def _stated_columns(wanted: dict[str, float]) -> int:
    """0 if the target does not tell."""
    if stated := wanted.get("nr_attr", wanted.get("features")):
        return max(round(stated), 1)
    nominal, numeric = wanted.get("nr_cat"), wanted.get("nr_num")
    if nominal is not None and numeric is not None:
        return round(nominal + numeric)
    if nominal and (share := _nominal_share(wanted)):
        return round(nominal / share)
    if numeric and not (_rows_a_column(wanted) and "nr_inst" in wanted):
        return round(numeric / max(1 - _nominal_share(wanted), 1e-9))
    # With nominal columns, the tree's features would count their dummy columns.
    if nominal or _nominal_share(wanted):
        return 0
    by_splits = _splits(wanted) * _inverse(wanted.get("nodes_per_attr", 0))
    return round(_inverse(wanted.get("var_importance.mean", 0)) or by_splits)


def _usual_columns(wanted: dict[str, float]) -> int:
    """Enough for every count of columns, and a number that the share of nominal ones divides."""
    least = max(_USUAL_COLUMNS, *(wanted.get(name, 0) for name in _COUNTS_OF_COLUMNS))
    step = Fraction(_nominal_share(wanted)).limit_denominator(4 * _USUAL_COLUMNS).denominator
    # pymfe's sd_ratio is undefined for 2, 3, 6, 7, ... columns.
    step = 4 if "sd_ratio" in wanted else step
    return math.ceil(round(least) / step) * step


def _nominal_share(wanted: dict[str, float]) -> float:
    if "num_to_cat" in wanted:
        return 1 / (1 + wanted["num_to_cat"])
    return 1 - 1 / (1 + wanted.get("cat_to_num", 0))


def _inverse(value: float) -> float:
    """0 for a value whose inverse no table could have."""
    return 1 / value if value > 1e-12 else 0.0
