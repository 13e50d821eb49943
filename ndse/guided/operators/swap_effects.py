"""How pymfe's features respond, to first order, when two rows swap their values in one column.

Each function yields features' names with their change for every pair of rows.
"""

from collections.abc import Iterator

import numpy as np

from metafeatures.groups.pymfe.information import dependence, discrete
from metafeatures.groups.pymfe.separation import canonical, centre_gap, class_indicators, extreme_classes
from ndse.core.dataset import Floats, Ints
from ndse.guided.candidate import Parent

Effects = Iterator[tuple[str, Floats]]

_TINY = 1e-12
# The count of strong correlations is a step at 0.5, which is smoothed over this width.
_BLUR = 0.1


def _along(slopes: Floats, unit: Floats, pairs: Ints) -> Floats:
    """`slopes` are derivatives by the entries of the `unit` columns, (..., columns, rows)."""
    one, other = pairs
    return ((slopes[..., one] - slopes[..., other]) * (unit[:, other] - unit[:, one])).sum(axis=-2)


def _sd_slopes(values: Floats, among: Floats) -> Floats:
    return (values - among.mean()) / (max(len(among) - 1, 1) * among.std() + _TINY)


def on_covariances(table: Parent, chosen: Ints, pairs: Ints) -> Effects:
    """`table` is the encoded one, in which the `chosen` columns swap."""
    if table.width <= len(chosen):
        return
    sd, lower = table.columns.std(axis=1, ddof=1), np.tri(table.width, k=-1, dtype=bool)
    sizes, scales, count = np.abs(table.correlation), sd * sd[:, None], lower.sum()
    covariances, own, scale = (sizes * scales)[lower], sizes[chosen], scales[chosen]
    eigenvalue_squares = np.square(sd**2 - (sd**2).mean()).sum() + 2 * covariances @ covariances
    by_size = {
        "cor.mean": np.full(own.shape, 1 / count),
        "cor.sd": _sd_slopes(own, sizes[lower]),
        "nr_cor_attr": np.exp(-np.abs(own - 0.5) / _BLUR) / (2 * _BLUR * count),
        "cov.mean": scale / count,
        "cov.sd": scale * _sd_slopes(own * scale, covariances),
        "eigenvalues.sd": 2 * own * scale**2 / (np.sqrt(eigenvalue_squares * (table.width - 1)) + _TINY),
    }
    slopes = np.array(list(by_size.values())) * np.sign(table.correlation[chosen])
    slopes[:, :, chosen] = 0
    yield from zip(by_size, _along(slopes @ table.unit, table.unit[chosen], pairs), strict=True)


def on_separation(table: Parent, chosen: Ints, pairs: Ints) -> Effects:
    """Canonical correlations and the distance between class centres, likewise."""
    context, unit = table.context, table.unit[chosen]
    (largest, smallest), gap = context[extreme_classes], context[centre_gap]
    pull = (table.y == largest) / table.class_counts[largest] - (table.y == smallest) / table.class_counts[smallest]
    lengths = table.columns[chosen].std(axis=1) * np.sqrt(table.rows)
    yield "gravity", _along(np.outer(gap[chosen] * lengths / (np.linalg.norm(gap) + _TINY), pull), unit, pairs)
    if "canonical" not in table.found:
        return
    basis, triangle = np.linalg.qr(context[class_indicators].T)
    weights = np.linalg.solve(triangle.T, context[canonical].weights.T).T
    fits = table.unit.T @ weights
    explained, directions = np.linalg.eigh(basis.T @ fits)
    explained, directions = explained[-table.width :].clip(1e-6, 1 - 1e-6), directions[:, -table.width :]
    slopes = 2 * (weights[chosen] @ directions).T[:, :, None] * ((basis - fits) @ directions).T[:, None]
    changes, sizes, left = _along(slopes, unit, pairs), np.sqrt(explained), 1 - explained
    yield "p_trace", changes.sum(axis=0)
    yield "can_cor.mean", 1 / (2 * sizes * len(sizes)) @ changes
    yield "can_cor.sd", _sd_slopes(sizes, sizes) / (2 * sizes) @ changes
    yield "w_lambda", -left.prod() / left @ changes
    yield "lh_trace", left**-2 @ changes
    yield "roy_root", changes[-1] / left[-1] ** 2


def on_information(parent: Parent, column: int, pairs: Ints) -> Effects:
    """What the column's levels or bins tell of the class."""
    found, codes = parent.context[dependence], parent.context[discrete].codes[column].astype(np.int64)
    classes = len(parent.class_counts)
    counts = np.bincount(codes * classes + parent.y, minlength=(codes.max() + 1) * classes).reshape(-1, classes)
    level, label = codes[pairs], parent.y[pairs]
    moves = (level[0] != level[1]) & (label[0] != label[1])
    gained, lost = counts[level[::-1], label] + 0.5, counts[level, label] - 0.5
    information = moves * np.log2(gained / lost).sum(axis=0) / parent.rows
    impurity = max(1 - np.square(counts.sum(axis=1) / parent.rows).sum(), 1 / parent.rows)
    concentration = moves * (2 * (gained - lost) / parent.class_counts[label]).sum(axis=0) / (parent.rows * impurity)
    for name, values, change in (
        ("mut_inf", found.information, information),
        ("joint_ent", found.joint_entropy, -information),
        ("class_conc", found.concentration, concentration),
    ):
        yield f"{name}.mean", change / parent.width
        yield f"{name}.sd", change * _sd_slopes(values[column], values)
    total = max(found.information.sum(), 1e-4)
    yield "eq_num_attr", -information * parent.width * parent.found["class_entropy"] / total**2
    yield "ns_ratio", -information * found.entropy.sum() / total**2
