"""The operator that changes how a column goes with the class and with the others, and keeps its values."""

import numpy as np

from metafeatures.spec import CLASSIFICATION
from ndse.core.dataset import Floats, Ints
from ndse.guided.candidate import Candidate, Parent
from ndse.guided.draws import pick, pick_weighted, some
from ndse.guided.operator import Operator
from ndse.guided.operators import swap_effects
from ndse.guided.operators.cell_moves import keep_inside_leaves

# A column with more levels is steered by its information alone, which is cheaper.
_MOST_DUMMIES = 30
_LEAST_OFFERS = 200


def swap_cells(parent: Parent, rng: np.random.Generator) -> Candidate | None:
    """In one column, swap the values of those pairs of rows whose first-order effects best meet the needs."""
    table, column = parent.encoded, _column(parent, rng)
    chosen = np.flatnonzero(parent.sources == column)
    pairs = _pairs(parent, chosen if len(chosen) <= _MOST_DUMMIES else chosen[:0], rng)
    effects: dict[str, Floats] = {}
    if len(chosen) <= _MOST_DUMMIES:
        effects.update(swap_effects.on_covariances(table, chosen, pairs))
        effects.update(swap_effects.on_separation(table, chosen, pairs) if "membership" in table.found else ())
    effects.update(swap_effects.on_information(parent, column, pairs) if "dependence" in parent.found else ())
    names = [name for name in effects if name in parent.goals.places]
    if not names:
        return None
    wanted, stiffness = parent.steps_and_stiffness(names)
    changes = np.array([effects[name] for name in names]).T
    best = np.argsort(changes * (changes - 2 * wanted) @ stiffness)
    best = _without_repeated_rows(pairs, best[: some(rng, parent.rows / 3)])
    costs = np.square(changes[best].cumsum(axis=0) - wanted) @ stiffness
    if not costs.min() < wanted**2 @ stiffness:
        return None
    values, swapped = parent.columns[column].copy(), pairs[:, best[: costs.argmin() + 1]]
    values[swapped] = values[swapped[::-1]]
    return parent.with_column(column, values)


def _column(parent: Parent, rng: np.random.Generator) -> int:
    """Any column, or one of the widest, which alone decide the covariances."""
    if rng.random() < 0.7:
        return pick(rng, parent.width)
    return int(parent.sources[pick_weighted(rng, parent.encoded.columns.std(axis=1))])


def _pairs(parent: Parent, chosen: Ints, rng: np.random.Generator) -> Ints:
    """Mostly such that every row stays in its leaf, which gives the tree a good chance to stand."""
    table, rounds = parent.encoded, 2 + _LEAST_OFFERS // parent.rows
    pairs = np.array([np.concatenate([rng.permutation(parent.rows) for _ in range(rounds)]) for _ in range(2)])
    if table.tree is not None and rng.random() < 0.7:
        for column in chosen:
            keep_inside_leaves(pairs, True, table.columns[column].copy(), column, table.tree.nodes, table.tree.rows)
    return pairs


def _without_repeated_rows(pairs: Ints, ranked: Ints) -> Ints:
    rows = pairs[:, ranked].T
    is_first = np.zeros(rows.size, bool)
    is_first[np.unique(rows, return_index=True)[1]] = True
    kept = is_first.reshape(-1, 2).all(axis=1)
    return ranked[kept] if kept.any() else ranked[:1]


_SUMMARISED = ("cor", "cov", "can_cor", "mut_inf", "joint_ent", "class_conc")
_MOVED = (
    *(f"{name}.{summary}" for name in _SUMMARISED for summary in ("mean", "sd")),
    *("nr_cor_attr", "eigenvalues.sd", "gravity", "p_trace", "w_lambda", "lh_trace", "roy_root"),
    *("eq_num_attr", "ns_ratio"),
)

OPERATORS = (Operator(swap_cells, moves=_MOVED, tasks=CLASSIFICATION),)
