"""The measures of each row's surroundings. A friend is a row of the same class, and an enemy one of another."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from metafeatures.arrays import Flags, Ints, Singles
from metafeatures.context import Context, classes, intermediate
from metafeatures.groups.complexity.columnwise import rival_classes
from metafeatures.groups.complexity.gower import distances, nearest
from metafeatures.kernels.complexity.distances import minimum_spanning_tree, unabsorbed
from metafeatures.kernels.complexity.neighbours import (
    between_classes,
    counts_within,
    mean_squashed_ratio,
    nearest_by_class,
    sphere_radii,
)


class Neighbours(NamedTuple):
    """Each row's nearest friend and enemy, and how many rows are nearer than that enemy, itself included.

    The only row of a class is its own friend, at an infinite distance.
    """

    friend: NDArray[np.int32]
    enemy: NDArray[np.int32]
    to_friend: Singles
    to_enemy: Singles
    local_set: NDArray[np.int32]


def neighbours(context: Context) -> Neighbours:
    codes, found = rival_classes(context).codes, np.empty((5, context.rows), np.int32)
    for rows, block in context[distances].blocks():
        nearest_by_class(block.view(np.int32), rows.start, codes, found)
    return Neighbours(found[0], found[1], found[2].view(np.float32), found[3].view(np.float32), found[4])


@intermediate("values")
def spanning_tree(context: Context) -> Ints:
    """The edges of the minimum spanning tree, (edges, 2)."""
    return minimum_spanning_tree(context[distances].matrix, context[distances].scaled)


def borderline(context: Context) -> Flags:
    """The rows that the spanning tree joins to an enemy."""
    return between_classes(context[spanning_tree], context[classes].codes)


def borderline_share(context: Context) -> float:
    return int(np.count_nonzero(context[borderline])) / context.rows


def distance_ratio(context: Context) -> float:
    """Undefined where a row has copies both in its own class and in another."""
    return mean_squashed_ratio(context[neighbours].to_friend, context[neighbours].to_enemy)


def misled(context: Context) -> Flags:
    """The rows whose nearest neighbour is an enemy."""
    found, codes = context[neighbours], context[classes].codes
    is_misled = found.to_enemy < found.to_friend
    for rows in context[distances].batches((found.to_enemy == found.to_friend).nonzero()[0]):
        block = context[distances].of(rows)
        pair = nearest(block, 2)
        places = np.arange(len(rows))[:, None]
        first, second = pair[places, block[places, pair].argsort()].T
        is_misled[rows] = codes[np.where(second == rows, first, second)] != codes[rows]
    return is_misled


def neighbour_error(context: Context) -> float:
    return int(np.count_nonzero(context[misled])) / context.rows


def local_set_shortfall(context: Context) -> float:
    return 1 - int(context[neighbours].local_set.sum(dtype=np.int64)) / context.rows**2


def spheres(context: Context) -> Flags:
    """The rows whose spheres are left when those that hold more rows have absorbed the others."""
    found, between = context[neighbours], context[distances]
    radii = sphere_radii(found.enemy, found.to_enemy)
    held = [counts_within(block.view(np.int32), radii[rows].view(np.int32)) for rows, block in between.blocks()]
    # The sort is not stable, and the order of equal spheres matters, so this must be pymfe's very call.
    return unabsorbed(between.matrix, between.scaled, radii, (-np.concatenate(held)).argsort())


def sphere_share(context: Context) -> float:
    return int(np.count_nonzero(context[spheres])) / context.rows
