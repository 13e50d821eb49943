"""How well a hyperplane parts each pair of classes."""

from itertools import combinations
from typing import NamedTuple

from metafeatures.arrays import Floats, Ints
from metafeatures.context import Context, finite_columns
from metafeatures.groups.complexity.columnwise import rival_classes
from metafeatures.kernels.complexity.svm import fit_hyperplane, twister_state

MOST_ROWS = 20_000


class Hyperplane(NamedTuple):
    """`weights` are for standardised columns, and point to the class `positive`. A negative margin is an error."""

    positive: int
    weights: Floats
    rows: Ints
    margins: Floats
    error: float


def hyperplanes(context: Context) -> list[Hyperplane]:
    """A linear support vector machine for each pair of classes."""
    codes, counts = rival_classes(context)
    found = []
    for positive, negative in combinations(range(len(counts)), 2):
        fit = fit_hyperplane(context[finite_columns], codes, negative, positive, twister_state(context.seed))
        found.append(Hyperplane(positive, *fit))
    return found


def linear_error(context: Context) -> float:
    return sum(plane.error for plane in context[hyperplanes]) / len(context[hyperplanes])
