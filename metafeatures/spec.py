"""What is known about one meta-feature."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from metafeatures.context import Context

Range = tuple[float, float]
ANY, NON_NEGATIVE, SHARE = (-math.inf, math.inf), (0, math.inf), (0, 1)
CLASSIFICATION, REGRESSION = ("classification",), ("regression",)


@dataclass(frozen=True, eq=False)
class FeatureSpec:
    """One meta-feature: how to measure it, and what target checks, reports and operators may know of it.

    Parameters
    ----------
    name : str
    compute : callable
        From the measurement's context to the value, which is NaN where it is undefined.
        ``docs/plugins.md`` lists what the context offers.
    group : str
    range : (float, float)
        The values that a dataset can have. A target outside them is refused.
    sigmas : float or mapping, optional
        The spread over real datasets, or one for each scale. By default it is measured on the bundled datasets.
    tasks : tuple of str
        The tasks on which it is defined.
    needs : tuple of str or callable
        The intermediates that it reads, which operators can then count on.
    operators : tuple of callable or Operator
        Mutations that move it, for the ``guided`` method.
    quantity : str
        What it measures, where another feature's name says that better. By default its own name.
    at_most : tuple of str
        Features that it never exceeds.
    grows_with_rows : bool
        Whether a larger sample of the same source has more of it, as with a count of leaves.
    max_rows : float
        Longer tables are refused, since they would take too long.
    seeded : bool
        Whether it depends on the seed that breaks ties.
    reference : str, optional
        The bundled table that has its values on real datasets, and its sigmas.

    Examples
    --------
    >>> import ndse
    >>> zeros = ndse.FeatureSpec("zeros", lambda context: (context.X == 0).mean(), range=(0, 1), sigmas=0.2)
    >>> ndse.extractor([zeros, "nr_inst"])([[0, 1], [2, 3]], [0, 1])
    array([0.25, 2.  ])
    """

    name: str
    compute: Callable[["Context"], float]
    _: KW_ONLY
    group: str = "other"
    range: Range = ANY
    sigmas: float | Mapping[str, float] | None = None
    tasks: tuple[str, ...] = CLASSIFICATION + REGRESSION
    needs: tuple[str | Callable[["Context"], Any], ...] = ()
    operators: tuple[Any, ...] = ()
    quantity: str = ""
    at_most: tuple[str, ...] = ()
    grows_with_rows: bool = False
    max_rows: float = math.inf
    seeded: bool = False
    reference: str | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "quantity", self.quantity or self.name)

    def reads(self, intermediate: str) -> bool:
        """Whether the intermediate of this name is among its `needs`."""
        return any(getattr(need, "__name__", need) == intermediate for need in self.needs)


def specs_from(
    vector: Callable[["Context"], Sequence[float] | Any], features: Mapping[str, Mapping[str, Any]], **shared: Any
) -> tuple[FeatureSpec, ...]:
    """Features that are computed together, as the entries of one intermediate `vector`.

    `features` has each one's own fields, in the vector's order, and `shared` those of them all.
    """
    return tuple(
        FeatureSpec(name, VectorEntry(vector, index), **{"needs": (vector,), **shared, **own})
        for index, (name, own) in enumerate(features.items())
    )


@dataclass(frozen=True)
class VectorEntry:
    """The `compute` of a feature that stands at `index` of an intermediate `vector`."""

    vector: Callable[["Context"], Sequence[float]]
    index: int

    def __call__(self, context: "Context") -> float:
        return context[self.vector][self.index]
