"""Instance Optimization: a few artificial rows that train a classifier as well as the real ones."""

from typing import Any

from ndse.generation.generate import generate


def distill(data: Any, *, classifier: Any = "nb", **settings: Any) -> Any:
    """Evolve a small table on which `classifier` learns to rank the real rows.

    This is ``generate(data, fitness="auroc")``.

    Parameters
    ----------
    data : str, path, DataFrame or (X, y)
        As for `load`.
    classifier : str or estimator
        "nb" and "svm" are fast. Also "tree", "knn", "logistic", "lda", "rbf", "forest", "boosting", or any
        scikit-learn classifier that gives scores.
    **settings
        Those of `generate`, where `rows` is 10, `budget` 4,000 and `optimizer` "de" unless given, and:

        - ``holdout=0.25``, the share of the rows that the search never sees;
        - ``validation=1.0``, the share of the other rows on which candidates are scored;
        - ``whole_numbers=True``, whether columns of whole numbers keep to them;
        - ``start="uniform"``, or "real" to begin from real rows;
        - ``amplification=0.5``, ``crossover_rate=0.1`` and ``population_size=20``: F, CR and NP.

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
    return generate(data, fitness="auroc", classifier=classifier, **settings)
