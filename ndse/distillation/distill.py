"""Instance Optimization: a few artificial rows that train a classifier as well as the real ones."""

from collections.abc import Sequence
from os import PathLike
from typing import Any, Literal, overload

from ndse.core.errors import InputError
from ndse.core.loop import Callback
from ndse.generation.generate import generate
from ndse.generation.result import Result


# fmt: off
@overload
def distill(
    data: Any, y: Any = None, *, classifier: Any = "nb", holdout: float = 0.25, validation: float = 1.0,
    rows: int | None = 10, columns: int | None = None, class_weights: Sequence[float] | None = None,
    method: Any = None, optimizer: Any = None, budget: int | None = 4_000, time: float | None = None, seed: int = 0,
    init: Any = None, label: str | None = None, drop: Sequence[str] = (), count: Literal[1] = 1, jobs: int = 1,
    out: str | PathLike[str] | None = None, format: str = "csv", force: bool = False,
    callbacks: Sequence[Callback] = (), **options: Any,
) -> Result: ...
@overload
def distill(
    data: Any, y: Any = None, *, classifier: Any = "nb", holdout: float = 0.25, validation: float = 1.0,
    rows: int | None = 10, columns: int | None = None, class_weights: Sequence[float] | None = None,
    method: Any = None, optimizer: Any = None, budget: int | None = 4_000, time: float | None = None, seed: int = 0,
    init: Any = None, label: str | None = None, drop: Sequence[str] = (), count: int, jobs: int = 1,
    out: str | PathLike[str] | None = None, format: str = "csv", force: bool = False,
    callbacks: Sequence[Callback] = (), **options: Any,
) -> list[Result]: ...
def distill(
    data: Any, y: Any = None, *, classifier: Any = "nb", holdout: float = 0.25, validation: float = 1.0,
    rows: int | None = 10, columns: int | None = None, class_weights: Sequence[float] | None = None,
    method: Any = None, optimizer: Any = None, budget: int | None = 4_000, time: float | None = None, seed: int = 0,
    init: Any = None, label: str | None = None, drop: Sequence[str] = (), count: int = 1, jobs: int = 1,
    out: str | PathLike[str] | None = None, format: str = "csv", force: bool = False,
    callbacks: Sequence[Callback] = (), **options: Any,
) -> Result | list[Result]:
    """Evolve a small table on which `classifier` learns to rank the real rows.

    This is ``generate(data, fitness="auroc")``, where the other options are described.

    Parameters
    ----------
    data : str, path, DataFrame or (X, y)
        As for `load`.
    classifier : str or estimator
        "nb" and "svm" are fast. Also "tree", "knn", "logistic", "lda", "rbf", "forest", "boosting", or any
        scikit-learn classifier that gives scores.
    holdout : float
        The share of the rows that the search never sees.
    validation : float
        The share of the other rows on which candidates are scored.
    **options
        Those of the ``table`` method: ``whole_numbers=True`` keeps columns of whole numbers so, and
        ``start="real"`` begins from real rows. Those of the ``de`` optimizer: ``amplification=0.5``,
        ``crossover_rate=0.1`` and ``population_size=20``, which are F, CR and NP.

    Returns
    -------
    Result
        Its `error` is one minus the AUROC on the validation rows, and ``record["summary"]`` has the
        held-out figures.

    Examples
    --------
    >>> import ndse
    >>> result = ndse.distill("vote", budget=1000)
    >>> result.to_frame().shape
    (10, 17)
    >>> result.record["summary"]["held_out_auroc"]["evolved_rows"] > 0.95
    True
    """
    if options.get("task") == "regression":
        raise InputError("Distilling needs classes, and the task is regression. Give a table with classes.")
    keywords = {name: value for name, value in locals().items() if name not in ("data", "y", "options")}
    return generate(data, y, fitness="auroc", **keywords, **options)
# fmt: on
