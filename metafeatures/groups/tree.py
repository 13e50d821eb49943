"""The shape of the unpruned decision tree: pymfe's model-based group."""

import math

from metafeatures.context import Context, classes, intermediate, tree
from metafeatures.kernels.tree_shape import tree_features
from metafeatures.spec import CLASSIFICATION, NON_NEGATIVE, SHARE, specs_from


@intermediate("ranks", "labels")
def tree_summaries(context: Context) -> tuple[float, ...]:
    nodes, _, gain = context[tree]
    return tree_features(nodes, gain, context.width, len(context[classes].counts))


_COUNT = {"range": NON_NEGATIVE, "grows_with_rows": True}

CORE = specs_from(
    tree_summaries,
    {
        "leaves": _COUNT | {"range": (1, math.inf), "at_most": ("nr_inst",)},
        "nodes_per_inst": {"range": SHARE},
        **{f"leaves_branch.{summary}": _COUNT for summary in ("mean", "sd", "min", "max")},
        **{f"nodes_per_level.{summary}": _COUNT for summary in ("mean", "sd", "max")},
        **{f"nodes_repeated.{summary}": _COUNT for summary in ("mean", "sd", "min", "max")},
        "leaves_per_class.sd": {"range": SHARE},
        "leaves_corrob.max": {"range": SHARE},
        "var_importance.max": {"range": SHARE},
    },
    group="tree",
    tasks=CLASSIFICATION,
    needs=(tree,),
    seeded=True,
    reference="core",
)
