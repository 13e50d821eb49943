"""Measuring a list of features, on one table or on one after another."""

import math
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from metafeatures.arrays import Floats, Ints
from metafeatures.context import SHARED, Context, TooLargeError, UndefinedError
from metafeatures.kernels.changes import changed_columns
from metafeatures.spec import FeatureSpec, VectorEntry, specs_from

# The commonest mutation changes one column and no label, and no other table is worth finding then.
_ONE_COLUMN = 1, 0


class FeatureSet:
    """An extractor of features that share one context.

    Parameters
    ----------
    specs : iterable of FeatureSpec
    set_name : str, optional
        The named set that they are, or are taken from.
    tree_seed : int
        pymfe's ``random_state``, which breaks ties between columns in the decision tree.
    """

    refusal: type[ValueError] = ValueError
    """What is raised for a table that is too large."""

    def __init__(self, specs: Iterable[FeatureSpec], set_name: str | None = None, *, tree_seed: int = 0) -> None:
        self.specs, self.set_name, self.tree_seed = tuple(specs), set_name, tree_seed
        self.names = tuple(spec.name for spec in self.specs)
        self.groups = tuple(spec.group for spec in self.specs)
        needs = (SHARED[need] if isinstance(need, str) else need for spec in self.specs for need in spec.needs)
        self._needs = tuple(dict.fromkeys(needs))
        self._runs = _runs(self.specs)
        self._strictest = min(self.specs, key=lambda spec: spec.max_rows)

    def __call__(self, X: ArrayLike, y: ArrayLike, **encoding: Any) -> Floats:
        """The vector, in the order of `names`. `encoding` tells the `Context` of nominal columns and gaps."""
        return self.measure(X, y, **encoding).values

    def measure(self, X: ArrayLike, y: ArrayLike, **encoding: Any) -> Context:
        """The vector, with everything that was worked out on the way."""
        return self.complete(Context(X, y, seed=self.tree_seed, **encoding))

    def tracker(self) -> "Tracker":
        """A `measure` for one search, which reuses what a table shares with the ones before it."""
        return Tracker(self)

    def complete(self, context: Context) -> Context:
        """Give a context its `values`."""
        self.check_rows(context.rows)
        try:
            for need in self._needs:
                context[need]
            values = self._read(context)
        except TooLargeError as error:
            raise self.refusal(str(error)) from None
        except UndefinedError:
            values = [_value_or_nan(spec, context) for spec in self.specs]
        context.values = np.array(values, dtype=np.float64)
        context.forget_earlier()
        return context

    def _read(self, context: Context) -> list[float]:
        values: list[float] = []
        for vector, computes in self._runs:
            if vector is None:
                values += [compute(context) for compute in computes]
            else:
                entries = context[vector]
                values += [entries[entry.index] for entry in computes]
        return values

    def check_rows(self, rows: int) -> None:
        """Refuse a table that is too long for one of the features."""
        if rows > self._strictest.max_rows:
            raise self.refusal(
                f"{rows:,} rows is past the limit of {self._strictest.max_rows:,} for "
                f"{', '.join(spec.name for spec in self.specs if rows > spec.max_rows)}, which would take too long. "
                "Use fewer rows, or leave those features out."
            )


def _runs(specs: Iterable[FeatureSpec]) -> list[tuple[Any, list[Any]]]:
    """Neighbouring entries of one vector are read together, since a call for each would slow a search by a tenth."""
    computes = (spec.compute for spec in specs)
    runs = groupby(computes, lambda compute: compute.vector if isinstance(compute, VectorEntry) else None)
    return [(vector, list(run)) for vector, run in runs]


def _value_or_nan(spec: FeatureSpec, context: Context) -> float:
    with suppress(UndefinedError):
        return spec.compute(context)
    return math.nan


class Tracker:
    """Measures only what changed, with the same values as a fresh measurement.

    A local search's next table is a variation of its last one or of that one's parent,
    so those two are kept. Their arrays must not be written to afterwards.
    """

    def __init__(self, features: FeatureSet) -> None:
        self._features = features
        self._recent: tuple[Context, ...] = ()

    def __call__(self, X: ArrayLike, y: ArrayLike, **encoding: Any) -> Context:
        context = Context(X, y, seed=self._features.tree_seed, **encoding)
        nearest: tuple[tuple[int, int], Context, Ints] | None = None
        for earlier in self._recent:
            if context.is_comparable(earlier):
                changed = changed_columns(context.columns, earlier.columns)
                distance = len(changed), _count_differences(context.y, earlier.y)
                if nearest is None or distance < nearest[0]:
                    nearest = distance, earlier, changed
                if distance == _ONE_COLUMN:
                    break
        if nearest is None:
            self._recent = (context,)
        else:
            (_, relabelled), earlier, changed = nearest
            self._recent = earlier, context
            # With every column and the labels changed, it is another table, which is quicker to sort afresh.
            if not (len(changed) == context.width > 2 and relabelled):
                context.follow(earlier, changed, relabelled=relabelled > 0)
        return self._features.complete(context)


def _count_differences(labels: NDArray[Any], others: NDArray[Any]) -> int:
    """Mostly there are none, which comparing bytes shows soonest."""
    return 0 if labels.tobytes() == others.tobytes() else int(np.count_nonzero(labels != others))


@dataclass(frozen=True, eq=False)
class _WholeVector:
    """A plain extractor as an intermediate."""

    extractor: Callable[[Any, Any], ArrayLike]

    def __call__(self, context: Context) -> ArrayLike:
        return self.extractor(context.X, context.y)


def specs_of(extractor: Any) -> tuple[FeatureSpec, ...]:
    """The features of any extractor, also of a plain one that has only ``names``, and perhaps ``groups``."""
    if isinstance(extractor, FeatureSet):
        return extractor.specs
    groups = getattr(extractor, "groups", ["other"] * len(extractor.names))
    features = {name: {"group": group} for name, group in zip(extractor.names, groups, strict=True)}
    return specs_from(_WholeVector(extractor), features, seeded=hasattr(extractor, "tree_seed"))
