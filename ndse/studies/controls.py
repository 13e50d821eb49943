"""scikit-learn's own generators, as the control for synthetic datasets. They take nothing from real data."""

from collections.abc import Callable, Iterator

import numpy as np

from ndse.core.dataset import Dataset, Task


def _classification(rng: np.random.Generator, rows: int, columns: int, informative: int) -> Dataset:
    from sklearn.datasets import make_classification

    X, y = make_classification(
        rows,
        columns,
        n_informative=informative,
        n_redundant=rng.integers(columns - informative + 1),
        n_clusters_per_class=rng.integers(1, min(4, 2 ** min(informative - 1, 2)) + 1),
        weights=[rng.uniform(0.5, 0.85)],
        flip_y=rng.uniform(0, 0.3),
        class_sep=rng.uniform(0.1, 2),
        random_state=int(rng.integers(2**31)),
    )
    return Dataset(X, y)


def _regression(rng: np.random.Generator, rows: int, columns: int, informative: int) -> Dataset:
    from sklearn.datasets import make_regression

    rank, seed = rng.integers(1, columns + 1), int(rng.integers(2**31))
    X, y = make_regression(rows, columns, n_informative=informative, effective_rank=rank, random_state=seed)
    explained = rng.uniform()
    return Dataset(X, explained**0.5 * y / y.std() + rng.normal(0, (1 - explained) ** 0.5, rows), task="regression")


GENERATORS: dict[Task, tuple[str, Callable[..., Dataset]]] = {
    "classification": ("make_classification", _classification),
    "regression": ("make_regression", _regression),
}


def control_tables(seed: int, count: int, task: Task = "classification") -> Iterator[Dataset]:
    """Tables whose size and every parameter are drawn at random."""
    rng = np.random.default_rng(seed)
    for _ in range(count):
        rows, columns = np.exp(rng.uniform(np.log([40, 2]), np.log([1000, 50]))).round().astype(int)
        yield GENERATORS[task][1](rng, rows, columns, rng.integers(1, columns + 1))
