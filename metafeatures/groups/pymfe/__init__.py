"""The measures of a default ``MFE()``, with pymfe's values and any of its summaries.

Each comes in two conventions. Under pymfe's default one, nominal columns are dummy-coded for the numeric measures,
and keep their levels for the information measures. Under the other, every column is read as numbers.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial

import numpy as np

from metafeatures.context import Context
from metafeatures.groups.pymfe import general, information, landmarking, separation, statistical, tree
from metafeatures.groups.pymfe.encoding import all_numeric, encoded
from metafeatures.groups.pymfe.measure import Measure
from metafeatures.pymfe_names import KINDS, SUMMARISED, default_names, pymfe_names, table_of
from metafeatures.spec import ANY, FeatureSpec, Range
from metafeatures.summaries import rank_among, summarise

_ON_ENCODED = statistical.MEASURES | separation.MEASURES | tree.MEASURES | landmarking.MEASURES
MEASURES = general.MEASURES | information.MEASURES | _ON_ENCODED
_CENTRAL, _SPREADS = ("", "mean", "median", "min", "max"), ("sd", "range", "iq_range")


@cache
def default_set() -> tuple[FeatureSpec, ...]:
    """What a default ``MFE()`` returns, under its default treatment of nominal columns."""
    return tuple(own_spec(name, nominal=True) for name in default_names())


def own_spec(name: str, *, nominal: bool) -> FeatureSpec:
    """The feature of a pymfe name whose measure is among the `MEASURES`."""
    stem, _, summary = name.removesuffix(".relative").partition(".")
    measure, is_relative = MEASURES[stem], name.endswith(".relative")
    is_central = summary.removeprefix("nan") in _CENTRAL and not is_relative
    return FeatureSpec(
        name,
        partial(_rank if is_relative else _value, stem, summary, nominal),
        group=pymfe_names()[name],
        range=(1, len(landmarking.LEARNERS)) if is_relative else _range_of(measure, summary.removeprefix("nan")),
        tasks=measure.tasks,
        at_most=measure.at_most if is_central else (),
        grows_with_rows=measure.grows_with_rows,
        seeded=measure.seeded or is_relative,
        reference=table_of(name, nominal=nominal),
    )


def on_encoded(spec: FeatureSpec) -> FeatureSpec:
    """A compiled feature of pymfe's other groups, under the default treatment of nominal columns."""
    return replace(spec, compute=partial(_of_encoded, spec.compute), needs=(), operators=())


def _of_encoded(compute: Callable[[Context], float], context: Context) -> float:
    return compute(encoded(context))


def _range_of(measure: Measure, summary: str) -> Range:
    lowest, highest = measure.range
    if summary in _SPREADS:
        return 0, highest - lowest
    return measure.range if summary in _CENTRAL else (0, math.inf) if summary == "var" else ANY


def view_for(stem: str, context: Context, *, nominal: bool) -> Context:
    """The table on which a measure is taken."""
    if not nominal and stem not in KINDS:
        return all_numeric(context)
    return encoded(context) if stem in _ON_ENCODED else context


@np.errstate(all="ignore")
def _value(stem: str, summary: str, nominal: bool, context: Context) -> float:
    measure, view = MEASURES[stem], view_for(stem, context, nominal=nominal)
    if measure.shortcuts and summary in measure.shortcuts:
        return measure.shortcuts[summary](view)
    return summarise(view[measure.compute], summary) if stem in SUMMARISED else view[measure.compute]


def _rank(stem: str, summary: str, nominal: bool, context: Context) -> float:
    values = {learner: _value(learner, summary, nominal, context) for learner in landmarking.LEARNERS}
    return rank_among(values[stem], np.array(list(values.values())))
