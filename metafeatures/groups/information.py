"""Entropies, and what the columns tell about the class."""

import math

from metafeatures.context import Context, bins, classes, intermediate
from metafeatures.spec import CLASSIFICATION, NON_NEGATIVE, specs_from


@intermediate("labels")
def class_entropy(context: Context) -> float:
    return sum([count * math.log2(context.rows / count) for count in context[classes].counts.tolist()]) / context.rows


def information_summaries(context: Context) -> tuple[float, ...]:
    # On a few numbers, Python's sums are quicker than NumPy's.
    entropies, informations = context[bins].entropy.tolist(), context[bins].information.tolist()
    entropy, information = sum(entropies) / context.width, sum(informations) / context.width
    of_class, divisor = context[class_entropy], information or math.nan
    return of_class, entropy, information, max(informations), of_class / divisor, (entropy - information) / divisor


CORE = specs_from(
    information_summaries,
    {
        "class_ent": {"range": NON_NEGATIVE},
        "attr_ent.mean": {"range": NON_NEGATIVE},
        "mut_inf.mean": {"range": NON_NEGATIVE, "at_most": ("class_ent",)},
        "mut_inf.max": {"range": NON_NEGATIVE, "at_most": ("class_ent",)},
        "eq_num_attr": {},
        "ns_ratio": {},
    },
    group="information",
    tasks=CLASSIFICATION,
    reference="core",
)
