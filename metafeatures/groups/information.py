"""Entropies, and what the columns tell about the class."""

from metafeatures.context import Context, bins, classes
from metafeatures.kernels.information import information_features
from metafeatures.spec import CLASSIFICATION, NON_NEGATIVE, specs_from


def information_summaries(context: Context) -> tuple[float, ...]:
    entropy, information, _ = context[bins]
    return information_features(context[classes].counts, context.rows, entropy, information)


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
