"""What sets one kind of table apart from another."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ndse.core.dataset import Floats

FARTHEST_TRAIT = 6.0
ONSET = 0.7
"""Up to this, a table has none of a trait that most tables lack, such as `parity` or `grid`."""

_MUTATION_SD, _KIND_SD = 1.3, 0.4


class Traits(NamedTuple):
    """The prior's hyperparameters. 0 is ordinary, higher means more of it, and each is standard normal until fitted.

    ``trait_words.py`` says what each one means. With one seed, similar traits give similar models.

    Examples
    --------
    >>> odd = Traits(parity=2.5, skew=-1.0)
    >>> odd.unusual()
    ['parity', 'skew']
    >>> odd.with_ordinary("skew") == Traits(parity=2.5)
    True
    """

    imbalance: float = 0.0

    # Each column on its own.
    binary: float = 0.0
    nominal: float = 0.0
    resolution: float = 0.0
    variety: float = 0.0
    uniform: float = 0.0
    skew: float = 0.0
    tails: float = 0.0
    dominance: float = 0.0
    outliers: float = 0.0
    magnitude: float = 0.0
    units: float = 0.0
    offset: float = 0.0
    gaps: float = 0.0

    # How the columns depend on each other, and on the hidden groups.
    correlation: float = 0.0
    blocks: float = 0.0
    collinearity: float = 0.0
    curvature: float = 0.0
    halo: float = 0.0
    grid: float = 0.0
    separation: float = 0.0
    clusters: float = 0.0
    spread: float = 0.0
    repeats: float = 0.0

    # How the label follows from a row.
    noise: float = 0.0
    flips: float = 0.0
    one_sided: float = 0.0
    sparsity: float = 0.0
    irrelevance: float = 0.0
    alignment: float = 0.0
    lines: float = 0.0
    waves: float = 0.0
    steps: float = 0.0
    grouping: float = 0.0
    shells: float = 0.0
    rules: float = 0.0
    parity: float = 0.0
    label_skew: float = 0.0
    label_tails: float = 0.0

    @classmethod
    def of(cls, values: Floats, names: Sequence[str] | None = None) -> "Traits":
        """From the values of all traits, or of the named ones, which are held within `FARTHEST_TRAIT`."""
        bounded = values.clip(-FARTHEST_TRAIT, FARTHEST_TRAIT).tolist()
        return cls(*bounded) if names is None else cls(**dict(zip(names, bounded, strict=True)))

    @classmethod
    def random(cls, rng: np.random.Generator) -> "Traits":
        return cls.of(rng.standard_normal(len(cls._fields)))

    def mutated(self, rng: np.random.Generator, share: float = 1 / 3) -> "Traits":
        """With about this share of the traits moved, and at least one."""
        turns = rng.random(len(self))
        return self.of(self + _MUTATION_SD * rng.standard_normal(len(self)) * (turns <= max(share, turns.min())))

    def with_ordinary(self, *names: str) -> "Traits":
        """With these traits put back to ordinary."""
        return self._replace(**dict.fromkeys(names, 0.0))

    def unusual(self) -> list[str]:
        """The traits that make a difference from an ordinary table, the farthest first."""
        found = {name: value for name, value in self._asdict().items() if (value > ONSET if name in RARE else value)}
        return sorted(found, key=lambda name: -abs(found[name]))


RARE = frozenset(
    (
        "outliers",
        "gaps",
        "collinearity",
        "grid",
        "spread",
        "repeats",
        "one_sided",
        "irrelevance",
        "shells",
        "rules",
        "parity",
    )
)
"""The traits that an ordinary table has none of."""

KINDS = {
    "exact rules": {"rules": 3.0, "nominal": 4.0, "resolution": -2.0, "flips": -2.0, "noise": -1.0, "gaps": 0.0},
    "parity": {"parity": 2.5, "nominal": 4.0, "resolution": -2.5, "dominance": -2.0, "correlation": -2.0},
    "designed grid": {"grid": 3.5, "grouping": -2.0},
    "unequal spreads": {"spread": 2.5, "separation": -1.0, "clusters": -1.0},
    "nested classes": {"shells": 2.2},
    "curved clusters": {"curvature": 3.0, "grouping": 2.5, "clusters": -1.0, "separation": -0.5},
    "collinear blocks": {"collinearity": 3.0},
    "repeated measurements": {"repeats": 2.5, "collinearity": 0.0},
    "single outliers": {"outliers": 2.5},
}
"""Kinds of real table that take several traits at once, or one far out, and so are seldom drawn by chance."""


def of_kind(traits: Floats, kind: str, rng: np.random.Generator) -> Floats:
    """A vector of traits, with those that make one of the `KINDS` at about their values there."""
    changed = traits.copy()
    for name, value in KINDS[kind].items():
        changed[Traits._fields.index(name)] = rng.normal(value, _KIND_SD)
    return changed


def excess(trait: float) -> float:
    """How much a table has of one of the `RARE` traits."""
    return max(trait - ONSET, 0.0)


def affected(trait: float, columns: int) -> int:
    """How many columns one of the `RARE` traits reaches: none at its onset, and all from 2 above that."""
    return int(np.ceil(columns * min(excess(trait) / 2, 1)))
