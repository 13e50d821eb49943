"""Entropies and concentrations, on the levels of nominal columns and the equal-frequency bins of the others."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from metafeatures.arrays import Floats, Indices, Ints
from metafeatures.context import Context, classes, intermediate
from metafeatures.groups.pymfe.encoding import levels, numeric_columns
from metafeatures.groups.pymfe.general import sorted_columns
from metafeatures.groups.pymfe.measure import Measure
from metafeatures.groups.pymfe.statistical import quantiles
from metafeatures.kernels.information import bin_count
from metafeatures.kernels.pymfe.contingency import against_class, code_by_edges, pair_concentrations
from metafeatures.spec import ANY, CLASSIFICATION

_EDGE_TOLERANCE = 1e-8
_MOST_PAIRED = 12


class Discrete(NamedTuple):
    """Each cell's level or bin, numbered from 0, and how many each column has."""

    codes: Indices
    levels: Ints


class Dependence(NamedTuple):
    """How each discrete column goes with the class."""

    entropy: Floats
    joint_entropy: Floats
    concentration: Floats
    information: Floats


@intermediate("values")
def discrete(context: Context) -> Discrete:
    if (earlier := context.earlier(discrete)) is None:
        stale = np.arange(context.width)
        codes, counts = np.empty(context.columns.shape, np.uint32), np.empty_like(stale)
    else:
        stale, codes, counts = context.changed, earlier.codes.copy(), earlier.levels.copy()
    ends = quantiles(sorted_columns(context, stale), np.linspace(0, 1, bin_count(context.rows) + 1)[1:])
    apart = np.diff(ends, prepend=-np.inf) > _EDGE_TOLERANCE
    for place, column in enumerate(stale.tolist()):
        edges = np.sort(context[levels][column]) if column in context[levels] else ends[place, apart[place]]
        counts[column] = code_by_edges(context.columns[column], context.order[column], edges, codes[column])
    return Discrete(codes, counts)


@intermediate("labels")
def class_entropy(context: Context) -> float:
    shares = context[classes].counts / context.rows
    return float(-shares @ np.log2(shares))


def dependence(context: Context) -> Dependence:
    y, counts = context[classes]
    entropy, joint, concentration = against_class(*context[discrete], y, len(counts))
    return Dependence(entropy, joint, concentration, entropy + context[class_entropy] - joint)


@intermediate("values")
def concentrations(context: Context) -> Floats:
    """Of more than twelve columns pymfe draws twelve, from a list that has the nominal ones first."""
    listed = np.concatenate([np.array(context.nominal, np.int64), context[numeric_columns]])
    if context.width > _MOST_PAIRED:
        listed = listed[_drawn(context.width, context.seed)]
    return pair_concentrations(*context[discrete], listed)


@lru_cache(maxsize=16)
def _drawn(width: int, seed: int) -> Ints:
    return np.random.RandomState(seed).choice(width, _MOST_PAIRED, replace=False)


def _columns_needed(context: Context) -> float:
    return context[class_entropy] / context[dependence].information.mean()


def _noise_ratio(context: Context) -> float:
    return context[dependence].entropy.sum() / context[dependence].information.sum() - 1


# A column that falls into one bin has a concentration of 0 over 0, which pymfe's offsets make any number.
MEASURES = {
    name: measure._replace(tasks=CLASSIFICATION)
    for name, measure in {
        "class_ent": Measure(class_entropy),
        "attr_ent": Measure(lambda context: context[dependence].entropy),
        "joint_ent": Measure(lambda context: context[dependence].joint_entropy),
        "mut_inf": Measure(lambda context: context[dependence].information, at_most=("class_ent",)),
        "eq_num_attr": Measure(_columns_needed, range=ANY),
        "ns_ratio": Measure(_noise_ratio, range=ANY),
        "class_conc": Measure(lambda context: context[dependence].concentration, range=ANY),
        "attr_conc": Measure(concentrations, range=ANY, seeded=True),
    }.items()
}
