"""A mutation, with what the guided method must know to choose it."""

from collections.abc import Callable, Collection
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import numpy as np

    from ndse.guided.candidate import Candidate, Parent


@dataclass(frozen=True)
class Operator:
    """A mutation for the ``guided`` method. It is chosen by the share of the error that it can move.

    Parameters
    ----------
    apply : callable
        ``apply(parent, rng)`` gives a mutant, or None when it has nothing to offer. ``docs/plugins.md`` lists
        what the parent offers.
    moves : collection of str
        The groups and features that it can move. One in a `FeatureSpec`'s ``operators`` also moves that feature.
    reads : collection of str
        Intermediates of the measurement without which it cannot work, such as ``"tree"``.
    tasks : collection of str
        The tasks that it serves.

    Examples
    --------
    >>> import ndse
    >>> def shift(parent, rng):
    ...     return parent.with_columns(parent.columns + parent.wanted("level"))
    >>> operator = ndse.Operator(shift, moves=["level"])
    >>> level = ndse.FeatureSpec("level", lambda context: context.X.mean(), sigmas=1, operators=(operator,))
    >>> ndse.generate({"level": 40}, features=level, budget=50).error < 1e-9
    True
    """

    apply: Callable[["Parent", "np.random.Generator"], "Candidate | None"]
    _: KW_ONLY
    moves: Collection[str | int] = ()
    reads: Collection[str] = ()
    tasks: Collection[str] = ("classification", "regression")

    @property
    def name(self) -> str:
        """What ``without=`` calls it."""
        return getattr(self.apply, "__name__", type(self.apply).__name__)
