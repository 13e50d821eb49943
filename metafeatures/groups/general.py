"""The size of a table."""

import math

import numpy as np

from metafeatures.context import Context, bins
from metafeatures.spec import NON_NEGATIVE, FeatureSpec


def rows(context: Context) -> float:
    return context.rows


def columns(context: Context) -> float:
    return context.width


def binary_columns(context: Context) -> float:
    return float(np.count_nonzero(context[bins].binary))


ROWS = FeatureSpec("nr_inst", rows, group="general", range=(2, math.inf), reference="core")
COLUMNS = FeatureSpec("nr_attr", columns, group="general", range=(1, math.inf), reference="core")
CORE = (
    ROWS,
    COLUMNS,
    FeatureSpec("nr_bin", binary_columns, group="general", range=NON_NEGATIVE, at_most=("nr_attr",), reference="core"),
)
