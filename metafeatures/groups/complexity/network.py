"""The measures of the graph that joins each row to the friends among its nearest 15% of the rows."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from metafeatures.arrays import Floats, Ints, Singles
from metafeatures.context import Context, UndefinedError, classes, intermediate
from metafeatures.groups.complexity.gower import distances, nearest
from metafeatures.kernels.complexity.graph import (
    count_triangles,
    leading_scores,
    link_chosen,
    link_within,
    within_classes,
)
from metafeatures.kernels.complexity.neighbours import radii_holding

MOST_ROWS = 10_000
"""Triangles take time by the cube of the rows, and the graph takes a bit for each pair."""

_NEAR_SHARE = 0.15


class Links(NamedTuple):
    """A bit for each pair of rows of which either is among the other's nearest, and a radius that holds those."""

    bits: NDArray[np.uint64]
    radii: Singles


class Graph(NamedTuple):
    """The links between friends, and each row's number of them."""

    edges: NDArray[np.uint64]
    degrees: Ints


@intermediate("values")
def links(context: Context) -> Links:
    if context.rows < 2:
        raise UndefinedError
    between, earlier = context[distances], context.earlier(links)
    held = max(round(context.rows * _NEAR_SHARE), 1) + 1
    # The earlier radii mostly still hold, which takes one count each to confirm.
    radii = np.zeros(context.rows, np.float32) if earlier is None else earlier.radii.copy()
    tied, bits = np.empty(context.rows, bool), np.zeros((context.rows, -(-context.rows // 64) * 8), np.uint8)
    for rows, block in between.blocks():
        radii_holding(block.view(np.int32), held, radii[rows].view(np.int32), tied[rows])
    for rows, block in between.blocks():
        link_within(block.view(np.int32), rows.start, radii.view(np.int32), bits)
    for batch in between.batches(tied.nonzero()[0]):
        block = between.of(batch)
        link_chosen(block, batch, nearest(block, held), bits)
    return Links(bits.view(np.uint64), np.fmax(radii, 0))


def class_graph(context: Context) -> Graph:
    codes, counts = context[classes]
    return Graph(*within_classes(context[links].bits, codes, len(counts)))


def sparseness(context: Context) -> float:
    return 1 - int(context[class_graph].degrees.sum()) / (context.rows * (context.rows - 1))


def open_triple_share(context: Context) -> float:
    edges, degrees = context[class_graph]
    return 1 - 6 * count_triangles(edges) / max(int(degrees.dot(degrees - 1)), 1)


def hub_scores(context: Context) -> Floats:
    return leading_scores(*context[class_graph], *context[classes])


def hub_shortfall(context: Context) -> float:
    return 1 - context[hub_scores].sum() / context.rows
