"""A sparse line for each hidden group, drawn towards the one that they all share."""

import numpy as np

from ndse.core.dataset import Floats, Ints

_MOST_TERMS, _ROWS_A_TERM = 12, 10
# A group's own slopes count as much as the shared ones once it has this many rows.
_SHRINKAGE = 200
# A term costs more than the BIC asks, since it is the best of many.
_COST = 2.3
# Groups are found in the rows themselves, which spreads their means further than chance would.
_NOISE_FACTOR = 3


def fit_lines(inputs: Floats, target: Floats, groups: Ints, count: int, strictness: float) -> tuple[Ints, Floats]:
    """The inputs that are worth a weight, and the weights and intercept of each of `count` groups."""
    members = groups == np.arange(count)[:, None]
    sizes, table = members.sum(axis=1), np.vstack([inputs, target])
    means = table @ members.T / np.maximum(sizes, 1)
    centred = table - means[:, groups]
    products = centred @ centred.T
    terms = _forward_selection(products, len(target), strictness * _COST)
    used = [*terms, -1]
    shared = products[np.ix_(used, used)] * _SHRINKAGE / len(target)
    blended = np.array([own @ own.T for own in (centred[used][:, rows] for rows in members)]) + shared
    weights = np.linalg.solve(blended[:, :-1, :-1], blended[:, :-1, -1:])[..., 0]
    intercepts = _shrunk_means(products, means, sizes, terms) - (weights * means[terms].T).sum(axis=1)
    return np.array(terms, np.int64), np.column_stack([weights, intercepts]).round(3)


def _shrunk_means(products: Floats, means: Floats, sizes: Ints, terms: list[int]) -> Floats:
    """The groups' means of the last row, drawn towards one line by as much as noise explains of their spread.

    That line is of all rows. Within the groups, which are clusters, it would be too flat.
    """
    apart = means - np.average(means, axis=1, weights=sizes)[:, None]
    total = products + (apart * sizes) @ apart.T
    slopes, within = (np.linalg.solve(one[np.ix_(terms, terms)], one[terms, -1]) for one in (total, products))
    variance = max(products[-1, -1] - within @ products[terms, -1], 0) / sizes.sum()
    noise = _NOISE_FACTOR * variance / np.maximum(sizes, 1)
    offsets = apart[-1] - slopes @ apart[terms]
    signal = max(np.average(offsets**2 - noise, weights=sizes), 0)
    return np.asarray(means[-1] - offsets * noise / (noise + signal + 1e-12))


def _forward_selection(products: Floats, rows: int, cost: float) -> list[int]:
    """Add the input that explains most of the last, while that is worth `cost` times what the BIC asks."""
    left, terms = products.copy(), list[int]()
    while len(terms) < min(_MOST_TERMS, rows // _ROWS_A_TERM):
        gains = left[-1, :-1] ** 2 / (left.diagonal()[:-1] + 1e-6 * rows)
        best = int(gains.argmax())
        if gains[best] <= left[-1, -1] * cost * np.log(rows) / rows + 1e-5 * rows:
            break
        terms.append(best)
        left -= np.outer(left[best], left[best] / left[best, best])
    return terms
