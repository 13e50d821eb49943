"""The tables that pymfe makes of one with nominal columns, each as a context of its own."""

from typing import NamedTuple

import numpy as np

from metafeatures.arrays import Floats, Ints
from metafeatures.context import Context, TooLargeError, finite_columns, intermediate
from metafeatures.kernels.changes import changed_columns

MOST_DUMMIES = 2000


class Dummies(NamedTuple):
    """For each encoded column, the table's column that it comes from, and the level that it marks or else NaN."""

    source: Ints
    level: Floats


def numeric_columns(context: Context) -> Ints:
    return np.delete(np.arange(context.width), context.nominal)


@intermediate("values")
def levels(context: Context) -> dict[int, Floats]:
    """The values in each nominal column, in the order in which their words sort as text."""
    found = dict(context.earlier(levels) or {})
    stale = set(context.changed.tolist() if found else context.nominal)
    for place, column in enumerate(context.nominal):
        if column in stale:
            found[column] = used = np.unique(context[finite_columns][column])
            if context.level_order:
                listed = np.array(context.level_order[place], float)
                found[column] = np.concatenate([listed[np.isin(listed, used)], np.setdiff1d(used, listed, True)])
    return found


@intermediate("values")
def dummies(context: Context) -> Dummies:
    """pymfe's "gray" encoding: the numeric columns, then a 0/1 column for each level.

    Every nominal column but the first leaves out its first level.
    """
    numeric = context[numeric_columns]
    marked = [context[levels][column][place > 0 :] for place, column in enumerate(context.nominal)]
    if (count := sum(map(len, marked))) > MOST_DUMMIES:
        raise TooLargeError(
            f"The nominal columns make {count:,} dummy columns, which is past the limit of {MOST_DUMMIES:,} for the "
            "pymfe set. Leave out those with the most levels, such as identifiers, with `drop=`."
        )
    source = np.concatenate([numeric, np.repeat(np.array(context.nominal, np.int64), list(map(len, marked)))])
    return Dummies(source, np.concatenate([np.full(len(numeric), np.nan), *marked]))


def dummy_coded(context: Context) -> Context:
    source, level = context[dummies]
    columns, first = context.columns[source], len(context[numeric_columns])
    columns[first:] = columns[first:] == level[first:, None]
    return _view(context, columns, context.earlier(dummy_coded))


def codes_as_numbers(context: Context) -> Context:
    return _view(context, context.columns, context.earlier(codes_as_numbers))


def _view(context: Context, columns: Floats, earlier: Context | None) -> Context:
    view = Context(columns.T, context.y, seed=context.seed)
    if earlier is not None and view.is_comparable(earlier):
        view.follow(earlier, changed_columns(view.columns, earlier.columns), relabelled=context.relabelled)
    return view


def encoded(context: Context) -> Context:
    """The table on which pymfe takes its numeric measures."""
    return context[dummy_coded] if context.nominal else context


def all_numeric(context: Context) -> Context:
    """The table with no column counted as nominal."""
    return context[codes_as_numbers] if context.nominal else context
