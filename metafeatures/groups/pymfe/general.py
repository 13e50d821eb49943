"""Counts of rows, columns, values and classes."""

import math

import numpy as np

from metafeatures.arrays import Floats, Ints
from metafeatures.context import Context, classes, intermediate
from metafeatures.groups.general import columns, rows
from metafeatures.groups.pymfe.measure import Measure
from metafeatures.spec import CLASSIFICATION, SHARE


def sorted_columns(context: Context, chosen: Ints) -> Floats:
    return context.columns.take(context.order[chosen] + chosen[:, None] * context.rows)


@intermediate("values")
def distinct_values(context: Context) -> Ints:
    earlier = context.earlier(distinct_values)
    stale = np.arange(context.width) if earlier is None else context.changed
    counts, values = np.empty_like(stale) if earlier is None else earlier.copy(), sorted_columns(context, stale)
    counts[stale] = 1 + (values[:, 1:] > values[:, :-1]).sum(axis=1)
    return counts


def sparsity(context: Context) -> Floats:
    return (context.rows / context[distinct_values] - 1) / (context.rows - 1)


def _nominal(context: Context) -> int:
    return len(context.nominal)


def _numeric(context: Context) -> int:
    return context.width - len(context.nominal)


def _ratio(above: int, below: int) -> float:
    return above / below if below else math.nan


MEASURES = {
    "nr_inst": Measure(rows, range=(2, math.inf)),
    "nr_attr": Measure(columns, range=(1, math.inf)),
    "nr_bin": Measure(lambda context: np.count_nonzero(context[distinct_values] == 2), at_most=("nr_attr",)),
    "attr_to_inst": Measure(lambda context: context.width / context.rows),
    "inst_to_attr": Measure(lambda context: context.rows / context.width),
    "nr_class": Measure(lambda context: len(context[classes].counts), tasks=CLASSIFICATION),
    "freq_class": Measure(lambda context: context[classes].counts / context.rows, range=SHARE, tasks=CLASSIFICATION),
    "sparsity": Measure(sparsity, range=SHARE),
    "nr_cat": Measure(_nominal, at_most=("nr_attr",)),
    "nr_num": Measure(_numeric, at_most=("nr_attr",)),
    "cat_to_num": Measure(lambda context: _ratio(_nominal(context), _numeric(context))),
    "num_to_cat": Measure(lambda context: _ratio(_numeric(context), _nominal(context))),
}
