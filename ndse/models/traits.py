"""What sets one kind of table apart from another."""

from typing import NamedTuple


class Traits(NamedTuple):
    """The prior's hyperparameters. Each is standard normal until it is fitted, and higher means more of it."""

    imbalance: float

    binary: float
    nominal: float
    resolution: float
    """How many different values a column takes."""
    variety: float
    """How much the columns differ in resolution and skew."""
    uniform: float
    """The share of columns that are spread evenly, as indices and designed factors are."""
    skew: float
    tails: float
    dominance: float
    """The share of a column's commonest value."""
    magnitude: float
    offset: float
    gaps: float

    correlation: float
    blocks: float
    """Whether correlation is strong within a few sets of columns, or the same throughout."""
    separation: float
    """The distance between the hidden groups."""
    clusters: float
    """The number of hidden groups in a class."""

    noise: float
    flips: float
    """The share of rows whose class is random."""
    sparsity: float
    """How much of the label follows from the first few columns."""
    alignment: float
    """How closely the label follows what the columns have in common."""
    lines: float
    waves: float
    steps: float
    grouping: float
    """The label's share from the hidden group. `lines`, `waves` and `steps` have the rest."""
    label_skew: float
    label_tails: float
