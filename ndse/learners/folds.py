"""Cross-validation folds, none of which tests a row that it trains on a copy of."""

from collections.abc import Iterator

import numpy as np

from ndse.core.dataset import Dataset, Flags, Ints
from ndse.learners.tasks import LEARNING

FOLDS = 5


def assign_folds(dataset: Dataset, seed: int = 0) -> Ints:
    """Each row's fold. Rows with equal attributes share one, and the task's strata spread as evenly as that allows.

    Examples
    --------
    >>> folds = assign_folds(Dataset([[row // 2] for row in range(10)], [0, 1] * 5), seed=0)
    >>> sorted(folds[::2].tolist()), bool((folds[::2] == folds[1::2]).all())
    ([0, 1, 2, 3, 4], True)
    """
    return _dealt(LEARNING[dataset.task].strata(dataset), _equal_rows(dataset), np.random.default_rng(seed))


def steady_folds(dataset: Dataset, orders: Ints) -> Iterator[Ints]:
    """Folds for a search, a round for each shuffle of the rows in `orders`. Equal rows share one here too.

    `assign_folds` deals anew when one label changes, and a search would keep the lucky deals. These hardly move.
    """
    strata, groups = LEARNING[dataset.task].strata(dataset), _equal_rows(dataset)
    first_equal = np.unique(groups, return_index=True)[1][groups]
    for order in orders:
        folds = np.empty(len(strata), np.int64)
        folds[order[np.argsort(strata[order], kind="stable")]] = np.arange(len(strata)) % FOLDS
        yield folds[first_equal]


def scorable_tests(y: np.ndarray, folds: Ints) -> list[Flags]:
    """The test rows of each fold that has two different labels both to train on and to test."""
    tests = (tested for tested in folds == np.unique(folds)[:, None] if not tested.all())
    return [tested for tested in tests if np.ptp(y[tested]) > 0 and np.ptp(y[~tested]) > 0]


def _equal_rows(dataset: Dataset) -> Ints:
    """A number for each row, which equal rows share."""
    # Adding zero turns -0.0 into 0.0.
    return np.unique(dataset.X + 0.0, axis=0, return_inverse=True)[1].ravel()


def _dealt(strata: Ints, groups: Ints, rng: np.random.Generator) -> Ints:
    """The groups of equal rows go first, largest first, and single rows even out what they leave."""
    totals, sizes = np.maximum(np.bincount(strata), 1), np.bincount(groups)
    members = np.zeros((len(sizes), len(totals)), dtype=np.int64)
    np.add.at(members, (groups, strata), 1)

    held = np.zeros((FOLDS, len(totals)), dtype=np.int64)
    fold_of_group = np.zeros(len(sizes), dtype=np.int64)
    repeated = rng.permutation(np.flatnonzero(sizes > 1))
    for group in repeated[np.argsort(-sizes[repeated], kind="stable")]:
        crowding = (held * (members[group] / totals)).sum(axis=1)
        fold = np.lexsort((held.sum(axis=1), crowding))[0]
        fold_of_group[group] = fold
        held[fold] += members[group]

    folds = fold_of_group[groups]
    for code in range(len(totals)):
        single = rng.permutation(np.flatnonzero((strata == code) & (sizes[groups] == 1)))
        folds[single] = _top_up(held[:, code], held.sum(axis=1), len(single))
        held[:, code] += np.bincount(folds[single], minlength=FOLDS)
    return folds


def _top_up(held: Ints, fold_sizes: Ints, rows: int) -> Ints:
    """Folds for more rows of a class: each goes where the class is rarest, and then to the smallest fold."""
    places = (held + np.arange(rows)[:, None]).ravel()
    return np.lexsort((np.tile(fold_sizes - held, rows), places))[:rows] % FOLDS
