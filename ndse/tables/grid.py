"""The values that a column of numbers can take: cents, multiples of 500, whole days, prices that end in 99."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ndse.core.dataset import Flags, Floats

_DIGITS, _SINGLE_DIGITS = 15, 7
_NEARLY_ALL = 0.9
_ROUND_STRIDES, _VALUES_FOR_ROUND_STRIDE = (1000, 500, 250, 100, 50, 25, 10, 5), 20
# A stride is believed if chance would give it to fewer than one column in this many.
_ODDS = 1000
_PLACEHOLDER = re.compile(r"-?99+[6789]?(\.9+)?|-9|-1")


@dataclass(frozen=True)
class NumberGrid:
    """Every `stride`-th number of so many `decimals`, from `origin`. Both count in units of the last decimal."""

    decimals: int
    stride: int = 1
    origin: int = 0

    @classmethod
    def of(cls, known: Floats) -> "NumberGrid":
        """The coarsest grid that nearly all the different values keep to."""
        values = np.unique(known)
        plain = cls(decimals_of(values, _NEARLY_ALL))
        ticks = np.rint(values[plain.holds(values) & ~are_placeholders(values)] * plain.scale)
        if len(ticks) < 2 or np.abs(ticks).max() >= 2**53:
            return plain
        whole = ticks.astype(np.int64)
        stride = int(np.gcd.reduce(np.diff(whole))) or 1
        if (len(whole) - 1) * math.log(stride) < math.log(_ODDS):
            stride = 1
        if len(whole) >= _VALUES_FOR_ROUND_STRIDE:
            strides = (math.lcm(stride, one) for one in _ROUND_STRIDES)
            if coarser := next((one for one in strides if np.mean(whole % one == 0) >= _NEARLY_ALL), None):
                return cls(plain.decimals, coarser)
        return cls(plain.decimals, stride, int(whole[0] % stride))

    @property
    def scale(self) -> float:
        return float(10.0**self.decimals)

    def snap(self, values: Floats, rounding: Callable[[Floats], Floats] = np.rint) -> Floats:
        """The nearest values on the grid, or with `np.floor` or `np.ceil` the next ones. Huge values stay."""
        with np.errstate(over="ignore", invalid="ignore"):
            ticks = values * self.scale
            strides = rounding(np.round((ticks - self.origin) / self.stride, 6))
            return np.where(np.abs(ticks) < 2.0**53, (strides * self.stride + self.origin) / self.scale + 0.0, values)

    def holds(self, values: Floats) -> Flags:
        """Whether each value is on the grid, but for the error of its precision."""
        return np.abs(self.snap(values) - values) <= max(10.0 ** -_digits(values), 1e-14) * np.abs(values)

    def includes(self, other: "NumberGrid") -> bool:
        """Whether every value of the other grid is on this one."""
        return bool(self.holds((other.origin + other.stride * np.arange(2.0)) / other.scale).all())


def decimals_of(known: Floats, share: float = 1.0) -> int:
    """The fewest decimal places that so many of the different values keep to."""
    values = np.unique(known)
    digits = _digits(values)
    most = min(max(int(digits - np.log10(np.sort(np.abs(values))[len(values) // 2] or 1)), 0), 300)
    fitting = (
        places for places in range(max(most - digits - 1, 0), most) if NumberGrid(places).holds(values).mean() >= share
    )
    return next(fitting, most)


def are_placeholders(values: Floats) -> Flags:
    """Which of some different, rising values stand for "unknown", as -9999 or 999 does far from the others."""
    ends = {*range(min(len(values), 3)), *range(max(len(values) - 3, 0), len(values))}
    flags = np.zeros(len(values), np.bool_)
    flags[[at for at in ends if _PLACEHOLDER.fullmatch(f"{values[at]:.12g}")]] = True
    if len(others := values[~flags]) < 2:
        return np.zeros(len(values), np.bool_)
    reach = np.diff(others).max()
    return flags & ((values < others[0] - reach) | (values > others[-1] + reach) | (values < 0) & (others[0] >= 0))


def _digits(values: Floats) -> int:
    """Single precision has turned 0.2 into 0.200000003. Whole numbers may just happen to fit it."""
    with np.errstate(over="ignore"):
        is_single = (values.astype(np.float32) == values).all() and (values % 1).any()
    return _SINGLE_DIGITS if is_single else _DIGITS
