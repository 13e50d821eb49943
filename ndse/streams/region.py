"""The ranges that `where` asks for, checked."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from metafeatures.feature_set import specs_of
from metafeatures.spec import FeatureSpec
from ndse.core.dataset import Task
from ndse.core.errors import InputError
from ndse.core.protocols import Extractor
from ndse.core.shape import MAX_CELLS, MAX_CLASSES, MAX_COLUMNS, MAX_ROWS
from ndse.streams.drawing import CLASS_ROWS, SIZE_FEATURES, Size, least_rows
from ndse.targets.features import select
from ndse.targets.spec import TargetRange, refuse_impossible

Range = tuple[float, float]

# Over a range with ends further apart than this factor, even steps would leave hardly any small values.
_LOGARITHMIC_FROM = 20


def parse_where(where: Any) -> dict[str, Range]:
    """Each name's lowest and highest value, which are infinite at an open end."""
    if where is None:
        return {}
    if not hasattr(where, "items"):
        raise InputError(f'`where=` must map features to ranges, as {{"cor.mean": [0.3, 0.5]}} does, not {where!r}.')
    # Sorted, since the order of the features decides which random numbers each gets.
    return dict(sorted((str(name).strip(), _range(name, written)) for name, written in where.items()))


def _range(name: object, written: Any) -> Range:
    is_pair = isinstance(written, list | tuple) or np.ndim(written) == 1
    ends = list(written) if is_pair else [written, written]
    if is_pair and len(ends) == 2:
        ends = [limit if end is None else end for end, limit in zip(ends, (-math.inf, math.inf), strict=True)]
    are_numbers = len(ends) == 2 and all(isinstance(end, Real) and not isinstance(end, bool) for end in ends)
    if not (are_numbers and ends[0] < 1e100 and ends[1] > -1e100):
        raise InputError(f"`where=` gives {name} as {written!r}. Give a number, or the two ends of a range.")
    if ends[0] > ends[1]:
        raise InputError(f"The range of {name} runs from {ends[0]:g} down to {ends[1]:g}. Swap its ends.")
    return (float(ends[0]) if ends[0] > -1e100 else -math.inf), (float(ends[1]) if ends[1] < 1e100 else math.inf)


def shown(name: str, low: float, high: float) -> str:
    """A range in words."""
    if math.isinf(low) or math.isinf(high):
        return f"{name} of at least {low:g}" if math.isinf(high) else f"{name} of at most {high:g}"
    return f"{name} of {low:g}" if low == high else f"{name} from {low:g} to {high:g}"


def along(low: float, high: float, share: float) -> float:
    """The point that lies a share of the way through a range."""
    return low * (high / low) ** share if 0 < _LOGARITHMIC_FROM * low < high else low + (high - low) * share


@dataclass(frozen=True, eq=False)
class Region:
    """Where datasets must lie.

    Attributes
    ----------
    smallest, largest : Size
    spread : tuple of bool
        Which of rows, columns and classes have a closed range, over which they are spread.
    specs : tuple of FeatureSpec
        The other features, which must be measured.
    ranges : tuple of (float, float)
        Theirs.
    description : str
    """

    smallest: Size
    largest: Size
    spread: tuple[bool, ...]
    specs: tuple[FeatureSpec, ...]
    ranges: tuple[Range, ...]
    description: str

    @classmethod
    def of(cls, wanted: Mapping[str, Range], features: Extractor, task: Task) -> "Region":
        """A name that `features` has is that set's. Tables stay short enough for all of those."""
        names = [name for name in wanted if name not in SIZE_FEATURES]
        specs = specs_of(select(names, features)) if names else ()
        sizes = {name: ends for name, ends in wanted.items() if name in SIZE_FEATURES}
        sizes |= {one.quantity: wanted[one.name] for one in specs if one.quantity in SIZE_FEATURES}
        if unfit := [one.name for one in specs if task not in one.tasks] + ["nr_class"] * (
            task == "regression" and "nr_class" in sizes
        ):
            raise InputError(f"A {task} table has no {', '.join(unfit)}. Change `where=` or `task=`.")
        strictest = min((*specs, *specs_of(features)), key=lambda one: one.max_rows)
        smallest, largest = _size_limits(sizes, strictest, task)

        limits = smallest._asdict().values(), largest._asdict().values()
        stated = {name: TargetRange(low, high) for name, low, high in zip(SIZE_FEATURES, *limits, strict=True)}
        refuse_impossible(stated | {name: TargetRange(*wanted[name]) for name in names}, largest.classes, specs)
        measured = tuple(one for one in specs if one.quantity not in SIZE_FEATURES)
        return cls(
            smallest,
            largest,
            tuple(math.isfinite(sum(sizes.get(name, [math.inf]))) for name in SIZE_FEATURES),
            measured,
            tuple(wanted[one.name] for one in measured),
            " and ".join(shown(name, *ends) for name, ends in wanted.items()),
        )

    def draw_size(self, rng: np.random.Generator) -> dict[str, int]:
        """A value for each part of the size that is `spread`."""
        return {
            part: int(along(low, high + 1, rng.random()))
            for part, low, high, is_spread in zip(Size._fields, self.smallest, self.largest, self.spread, strict=True)
            if is_spread
        }

    def confined(self, size: Sequence[float]) -> Size:
        """The nearest size that is allowed, and that has enough rows for its classes."""
        rows, columns, classes = (
            min(max(round(value), low), high)
            for value, low, high in zip(size, self.smallest, self.largest, strict=True)
        )
        rows = max(min(rows, MAX_CELLS // columns), self.smallest.rows, least_rows(classes))
        return Size(rows, min(columns, MAX_CELLS // rows), classes)


def _size_limits(sizes: Mapping[str, Range], strictest: FeatureSpec, task: Task) -> tuple[Size, Size]:
    def limits(name: str, least: int, most: float, reason: str = "") -> tuple[int, int]:
        low, high = sizes.get(name, (least, most))
        first, last = math.ceil(max(low, least)), math.floor(min(high, most))
        if first > last:
            raise InputError(
                f"No streamed dataset has {shown(name, low, high)}. "
                f"It is a whole number from {least:,} to {most:,.0f}{reason}."
            )
        return first, last

    classes = (1, 1) if task == "regression" else limits("nr_class", 2, MAX_CLASSES)
    columns = limits("nr_attr", 1, MAX_COLUMNS)
    most_rows = min(MAX_ROWS, MAX_CELLS // columns[0])
    limit = f", and {strictest.name} takes no more" if strictest.max_rows < most_rows else f", in {MAX_CELLS:,} cells"
    reason = f", for {CLASS_ROWS} rows a class{limit}"
    rows = limits("nr_inst", least_rows(classes[0]), min(most_rows, strictest.max_rows), reason)
    largest = Size(rows[1], min(columns[1], MAX_CELLS // rows[0]), min(classes[1], rows[1] // CLASS_ROWS))
    return Size(rows[0], columns[0], classes[0]), largest
