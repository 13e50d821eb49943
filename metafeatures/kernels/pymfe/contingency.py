"""What pymfe reads from the contingency table of two columns of codes."""

import numpy as np

from metafeatures.arrays import Floats, Indices, Ints
from metafeatures.jit import kernel, lean_kernel, subkernel

# pymfe adds this to every joint probability.
_OFFSET = 1e-8


@kernel
def code_by_edges(values: Floats, rows: Indices, edges: Floats, codes: Indices) -> int:
    """Number the occupied bins, which are closed on the right, and return their count. `rows` sorts `values`."""
    edge, count = 0, 0
    for position in range(len(rows)):
        is_new = position == 0
        while edge < len(edges) and values[rows[position]] > edges[edge]:
            edge, is_new = edge + 1, True
        count += is_new
        codes[rows[position]] = count - 1
    return count


@kernel
def against_class(codes: Indices, levels: Ints, y: Indices, classes: int) -> Floats:
    """Each column's entropy, its joint entropy with the class, and its concentration given the class."""
    found = np.zeros((3, len(codes)))
    for column in range(len(codes)):
        table = _shares(codes[column], levels[column], y, classes)
        for level in range(levels[column]):
            total = 0.0
            for share in table[level]:
                total += share
                found[1, column] -= (share + _OFFSET) * np.log2(share + _OFFSET)
            found[0, column] -= total * np.log2(total)
        found[2, column] = _concentration(table)
    return found


@kernel
def pair_concentrations(codes: Indices, levels: Ints, chosen: Ints) -> Floats:
    """The concentration of each chosen column given each other one."""
    found, count = np.empty(len(chosen) * (len(chosen) - 1)), 0
    for place in range(len(chosen)):
        for other in chosen[:place]:
            table = _shares(codes[chosen[place]], levels[chosen[place]], codes[other], levels[other])
            found[count], found[count + 1] = _concentration(table), _concentration(table.T)
            count += 2
    return found


@subkernel
def _shares(first: Indices, first_levels: int, second: Indices, second_levels: int) -> Floats:
    table = np.zeros((first_levels, second_levels))
    for row in range(len(first)):
        table[first[row], second[row]] += 1
    for level in range(first_levels):
        for other in range(second_levels):
            table[level, other] /= len(first)
    return table


@lean_kernel
def _concentration(table: Floats) -> float:
    """Goodman and Kruskal's tau: the share of the first axis's Gini impurity that the second explains."""
    alone = given = 0.0
    for level in range(table.shape[0]):
        total = 0.0
        for other in range(table.shape[1]):
            total += table[level, other] + _OFFSET
        alone += total * total
    for other in range(table.shape[1]):
        total = squares = 0.0
        for level in range(table.shape[0]):
            share = table[level, other] + _OFFSET
            total, squares = total + share, squares + share * share
        given += squares / total
    return (given - alone) / (1 - alone)
