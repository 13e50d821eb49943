"""One of pymfe's measures, before any summary."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from metafeatures.context import Context
from metafeatures.spec import CLASSIFICATION, NON_NEGATIVE, REGRESSION, Range


class Measure(NamedTuple):
    """`compute` gives a number, or an array to summarise.

    `shortcuts` give some summaries more cheaply. The other fields are as in `FeatureSpec`.
    """

    compute: Callable[[Context], Any]
    range: Range = NON_NEGATIVE
    tasks: tuple[str, ...] = CLASSIFICATION + REGRESSION
    at_most: tuple[str, ...] = ()
    grows_with_rows: bool = False
    seeded: bool = False
    shortcuts: Mapping[str, Callable[[Context], float]] | None = None
