"""Splitting the real datasets by family, and keeping all that derives from a held-out one out of training."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ndse.core.dataset import Dataset
from ndse.store.digests import derived_seed
from ndse.store.layout import Record
from ndse.studies.families import find_families
from ndse.studies.real import Real, effective_rows
from ndse.studies.scoring import Scores
from ndse.studies.similarity import copies, sketch_of


@dataclass(eq=False)
class Synthetic:
    """A synthetic dataset and the real ones behind it.

    Attributes
    ----------
    sources : list of Real
        A twin's target, the collection in whose gaps it was put, or the dataset to which its prior was fitted.
    parents : list of Real or None
        Those from which its search started. None is one that cannot be examined, and so may be any.
    copied : list of Real
        Those whose content it has in part, whatever its record says.
    """

    name: str
    values: dict[str, float]
    class_counts: Sequence[int]
    sources: Sequence[Real] = ()
    parents: Sequence[Real | None] = ()
    copied: Sequence[Real] = ()
    scores: Scores = field(default_factory=Scores)

    @classmethod
    def of(cls, entry: Record, sources: Sequence[Real], parents: Sequence[Real | None]) -> "Synthetic":
        """The dataset of a manifest's entry."""
        return cls(entry["name"], entry["achieved"], entry["class_counts"], sources, parents)

    @property
    def size(self) -> float:
        return effective_rows(self.class_counts)

    def examine(self, dataset: Dataset, real: Iterable[Real]) -> None:
        sketch = sketch_of(dataset.X)
        self.copied = [one for one in real if one.profile.sketch is not None and copies(sketch, one.profile.sketch)]


@dataclass(frozen=True, eq=False)
class MetaSplit:
    """Real datasets to train on and to test. `size` is the number asked for, or None for all that are not tested."""

    number: int
    size: int | None
    training: list[Real]
    tested: list[Real]
    unused: frozenset[Real]

    @cached_property
    def held_out(self) -> set[str]:
        return {real.family for real in self.tested}

    def exclusion(self, made: Synthetic) -> str | None:
        """Why a synthetic dataset may not be trained on, if there is a reason."""
        if reason := self.source_exclusion(made.sources):
            return reason
        if any(real is None or real.family in self.held_out for real in made.parents):
            return "started from a dataset that may be held out"
        if any(real.family in self.held_out for real in made.copied):
            return "shares content with a held-out dataset"
        return None

    def source_exclusion(self, sources: Sequence[Real]) -> str | None:
        """Why nothing that was made for these real datasets may be trained on, if there is a reason."""
        if any(real.family in self.held_out for real in sources):
            return "made for a held-out dataset"
        # Not a leak, but the study would no longer be of this many real datasets.
        return None if self.unused.isdisjoint(sources) else "made for a dataset outside the training set"


def assign_families(real: Sequence[Real]) -> list[Record]:
    """Name each dataset's family after its first member, and return the evidence."""
    real = sorted(real, key=lambda one: one.name)
    families, links = find_families([one.profile for one in real])
    for one, family in zip(real, families, strict=True):
        one.family = real[family].name
    return [
        {"family": real[first].family, "datasets": [real[first].name, real[second].name], "evidence": evidence}
        for first, second, evidence in links
    ]


def make_splits(
    real: Sequence[Real], count: int, sizes: Sequence[int], seed: int, reserved: Collection[str] = ()
) -> Iterator[MetaSplit]:
    """Each family that is not `reserved` is tested once. A split's smaller training sets are part of its larger ones.

    The sizes that some split cannot supply become one of all its training datasets.
    """
    real = sorted(real, key=lambda one: one.name)
    rng = np.random.default_rng(derived_seed(seed, "splits"))
    families = rng.permutation(sorted({one.family for one in real} - set(reserved))).tolist()
    folds = [set(families[number::count]) for number in range(min(count, len(families)))]
    most = min(sum(one.family not in fold for one in real) for fold in folds)
    possible: list[int | None] = [size for size in sorted(set(sizes)) if size <= most]
    for number, fold in enumerate(folds, 1):
        others = [one for one in real if one.family not in fold]
        pool = [others[index] for index in rng.permutation(len(others))]
        tested = [one for one in real if one.family in fold]
        for size in [*possible, None] if len(possible) < max(len(set(sizes)), 1) else possible:
            yield MetaSplit(number, size, pool[:size], tested, frozenset(pool[size:] if size else ()))
