"""A fitted prior: a mixture with one component for each real dataset."""

import gzip
import json
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ndse.core.dataset import Floats, Task
from ndse.core.shape import MAX_CELLS
from ndse.models.traits import KINDS, of_kind
from ndse.store.digests import digest
from ndse.store.layout import Record
from ndse.streams.drawing import TRAITS, Size, least_rows

FEATURES: dict[Task, str] = {"classification": "behaviour", "regression": "regression"}
"""The sets to which the bundled priors are fitted."""


class Variation(NamedTuple):
    """How far draws stray from their components.

    Attributes
    ----------
    sizes, traits : float
        The sd that is added to the logarithms of the rows and columns, and to each trait.
    rare_share : float
        The chance that one of the rare `KINDS` of table overrules some traits.
    """

    sizes: float
    traits: float
    rare_share: float


NEAR = Variation(0.15, 0.15, 0.0)
"""For tables like the given ones."""
WIDE = Variation(0.35, 0.45, 0.12)
"""For tables like any real ones. A few hundred leave gaps between them, and have too few of the rare kinds."""


@dataclass(frozen=True, eq=False)
class Component:
    """Tables like one real dataset.

    Attributes
    ----------
    record : dict
        The dataset's ``name``, ``source``, ``classes`` and feature ``values``, and how it was ``given``.
    size : Size
    traits : ndarray, (draws, traits)
        Draws from the posterior.
    weight : float
    spread : float
        How much more its sizes vary, as the sd of their logarithms, if it stands for many kinds of table.
    """

    record: Record
    size: Size
    traits: Floats
    weight: float = 1.0
    spread: float = 0.0

    @property
    def name(self) -> str:
        return str(self.record["name"])

    def draw(self, variation: Variation, rng: np.random.Generator) -> tuple[Size, Floats]:
        """A size and traits near its own."""
        jitter = np.hypot(self.spread, [variation.sizes, variation.sizes, 0])
        rows, columns, classes = np.rint(self.size * np.exp(jitter * rng.standard_normal(3))).astype(int).tolist()
        columns = max(columns, min(self.size.columns, 2))
        classes = max(classes, 3) if self.size.classes > 2 else self.size.classes
        rows = max(min(rows, MAX_CELLS // columns), least_rows(classes))
        traits = self.traits[rng.integers(len(self.traits))] + variation.traits * rng.standard_normal(TRAITS)
        if rng.random() < variation.rare_share:
            traits = of_kind(traits, list(KINDS)[rng.integers(len(KINDS))], rng)
        return Size(rows, columns, classes), traits


@dataclass(frozen=True, eq=False)
class Mixture:
    """Components, and how far their draws stray from them."""

    components: tuple[Component, ...]
    variation: Variation = NEAR

    @property
    def name(self) -> str:
        """A digest, which any new fit changes."""
        return digest([[one.name, one.traits] for one in self.components])[:16]

    @cached_property
    def _totals(self) -> Floats:
        return np.cumsum([component.weight for component in self.components])

    def choose(self, count: int, rng: np.random.Generator) -> list[Component]:
        """Components at random, by weight."""
        return [self.components[at] for at in np.searchsorted(self._totals, self._totals[-1] * rng.random(count))]


def bundled_file(task: Task) -> Path:
    """What ``scripts/stream_prior.py`` writes."""
    return Path(__file__).with_name("priors") / f"{task}.json.gz"


@cache
def bundled_mixture(task: Task) -> Mixture:
    return Mixture(
        tuple(
            Component(one["record"], Size(*one["size"]), np.array(one["traits"]), one["weight"], one["spread"])
            for one in json.loads(gzip.decompress(bundled_file(task).read_bytes()))
        ),
        WIDE,
    )
