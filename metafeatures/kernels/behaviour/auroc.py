"""The AUROC of several learners' predictions, each class against the rest."""

import numpy as np

from metafeatures.arrays import Floats, Indices
from metafeatures.jit import kernel, lean_kernel
from metafeatures.kernels.sorting import rough_order


def aurocs(predictions: Floats, mass: Floats, weight: Floats) -> tuple[Floats, Floats]:
    """Each learner's mean AUROC over the classes of `mass`. `predictions` is (learners, classes, points).

    Also each prediction's standing, in the same shape: the share of all weight that is ranked below it.
    """
    # Away from 0, float32 has a fixed resolution, which turns differences of rounding into ties.
    shifted = predictions.reshape(-1, len(weight)) + 16
    shifted.setflags(write=False)
    areas, standings = _areas(shifted, rough_order(shifted), mass, weight)
    return areas, standings.reshape(predictions.shape)


@kernel
def _areas(predictions: Floats, order: Indices, mass: Floats, weight: Floats) -> tuple[Floats, Floats]:
    classes, count = mass.shape
    areas, standings = np.zeros(len(predictions) // classes), np.zeros(predictions.shape)
    for index in range(len(predictions)):
        _fill_standings(predictions[index], order[index], weight, standings[index])
        members = rank_sum = 0.0
        for point in range(count):
            members += mass[index % classes, point]
            rank_sum += mass[index % classes, point] * standings[index, point]
        # The Mann-Whitney statistic. The points weigh `count` in all. A sample can lack a class.
        area = (rank_sum * count / members - members / 2) / (count - members) if 0 < members < count else 0.5
        areas[index // classes] += min(max(area, 0.0), 1.0) / classes
    return areas, standings


@lean_kernel
def _fill_standings(predictions: Floats, order: Indices, weight: Floats, standings: Floats) -> None:
    start, below, tied = 0, 0.0, 0.0
    for end in range(1, len(order) + 1):
        tied += weight[order[end - 1]]
        if end == len(order) or np.float32(predictions[order[end]]) != np.float32(predictions[order[start]]):
            for position in range(start, end):
                standings[order[position]] = (below + tied / 2) / len(order)
            start, below, tied = end, below + tied, 0.0
