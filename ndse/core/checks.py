"""Checks of the numbers that users give as options."""

import math
from numbers import Integral, Real

from ndse.core.errors import InputError


def require_whole(name: str, value: object, *, minimum: int) -> None:
    """Refuse a value of the keyword `name` that is not a whole number, or is too small."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < minimum:
        raise InputError(f"`{name}=` must be a whole number, {minimum} or more, not {value!r}.")


def require_seconds(time: object) -> None:
    """Refuse a time limit that is neither None nor a positive number."""
    if time is not None and not (isinstance(time, Real) and 0 < float(time) < math.inf):
        raise InputError(f"`time=` must be a positive number of seconds, not {time!r}.")
