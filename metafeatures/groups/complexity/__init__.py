"""How hard the classes are to tell apart: the measures of Lorena et al. (2019), with pymfe's values.

A plugin's feature can read the intermediates that are exported here, as in ``context[neighbours].to_enemy``.
"""

from collections.abc import Callable
from typing import Any

from metafeatures.context import Context
from metafeatures.groups import general
from metafeatures.groups.complexity import columnwise, linearity, neighbourhood, network
from metafeatures.groups.complexity.gower import MOST_ROWS, distances
from metafeatures.groups.complexity.neighbourhood import neighbours, spanning_tree
from metafeatures.spec import CLASSIFICATION, SHARE, FeatureSpec

__all__ = ["FEATURES", "distances", "neighbours", "spanning_tree"]


def _spec(name: str, compute: Callable[[Context], float], **fields: Any) -> FeatureSpec:
    return FeatureSpec(
        name, compute, group="complexity", range=SHARE, tasks=CLASSIFICATION, reference="complexity", **fields
    )


FEATURES = (
    general.ROWS,
    general.COLUMNS,
    _spec("c1", columnwise.class_balance),
    _spec("f1.mean", columnwise.fisher_overlap),
    _spec("f2.mean", columnwise.overlap_volume),
    _spec("f3.mean", columnwise.overlap_in_best_column),
    _spec("f4.mean", columnwise.overlap_in_all_columns, at_most=("f3.mean",)),
    _spec("l2.mean", linearity.linear_error, max_rows=linearity.MOST_ROWS, seeded=True),
    _spec("n1", neighbourhood.borderline_share, max_rows=MOST_ROWS),
    _spec("n2.mean", neighbourhood.distance_ratio, max_rows=MOST_ROWS),
    _spec("n3.mean", neighbourhood.neighbour_error, max_rows=MOST_ROWS),
    _spec("t1", neighbourhood.sphere_share, max_rows=MOST_ROWS),
    _spec("t4", columnwise.component_share),
    _spec("lsc", neighbourhood.local_set_shortfall, max_rows=MOST_ROWS),
    _spec("density", network.sparseness, max_rows=network.MOST_ROWS),
    _spec("cls_coef", network.open_triple_share, max_rows=network.MOST_ROWS),
    _spec("hubs.mean", network.hub_shortfall, max_rows=network.MOST_ROWS),
)
