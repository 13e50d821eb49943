"""Finding products and ratios, such as ``total = quantity * price``."""

from collections.abc import Iterator

import numpy as np

from ndse.core.dataset import Floats
from ndse.tables.grid import decimals_of
from ndse.tables.rules.equation import ROUNDING_ERROR, Equation, half_unit
from ndse.tables.rules.evidence import Evidence, rows_off_the_mode
from ndse.tables.rules.formula import Formula, Term

_PRODUCT = Term(1.0, (0, 1))
# The simpler first. Percentages bring the factors of 100.
_SHAPES = [
    *(Formula((Term(factor, (0, 1)),)) for factor in (1.0, 0.01)),
    *(Formula((Term(factor, (0,), (1,)),)) for factor in (1.0, 100.0)),
    *(Formula((Term(1.0, (0,)), Term(factor, (0, 1)))) for factor in (1.0, -1.0, 0.01, -0.01)),
    *(Formula((_PRODUCT, Term(sign, (2,)))) for sign in (1.0, -1.0)),
    *(Formula((_PRODUCT, Term(factor, (0, 1, 2)))) for factor in (1.0, -1.0, 0.01, -0.01)),
    Formula((Term(1.0, (0, 1, 2)),)),
]
_MOST_COLUMNS = {2: 60, 3: 16}
_PROBES, _LEAST_TESTS, _LEAST_VALUES = 24, 12, 8
_COARSEST_ROUNDING = 0.05


def find_products(evidence: Evidence, known: list[Equation]) -> Iterator[Equation]:
    """Those that say more than the `known` equations. Every choice of columns is first tried on a few rows."""
    explained = [set(equation.columns) for equation in known]
    decimals = {at: decimals_of(evidence.known(at)[0]) for at in evidence.numbers[: max(_MOST_COLUMNS.values())]}
    fullest = np.argsort(np.isnan(evidence.values[list(decimals)]).sum(axis=0), kind="stable")
    fullest = fullest[: max(len(fullest) // 4, _PROBES)]
    probes = evidence.values[:, fullest[:: len(fullest) // _PROBES or 1]]
    for shape in _SHAPES:
        columns = list(decimals)[: _MOST_COLUMNS[len(shape.columns)]]
        results = shape([_along(probes[columns], axis, len(shape.columns)) for axis in range(len(shape.columns))])
        for target in (at for at in reversed(columns) if evidence.distinct[at] >= _LEAST_VALUES):
            for places in _agreeing(results, probes[target], decimals[target]):
                equation = Equation(target, shape.renumbered([columns[at] for at in places]), decimals[target])
                involved = set(equation.columns)
                is_new = len(involved) == len(places) + 1 and not any(one <= involved for one in explained)
                if is_new and _holds(equation, evidence):
                    explained.append(involved)
                    yield equation


def _along(values: Floats, axis: int, count: int) -> Floats:
    """(columns, rows) as one of `count` arrays that broadcast to every choice of a column from each."""
    return np.expand_dims(values, [other for other in range(count) if other != axis])


def _agreeing(results: Floats, target: Floats, decimals: int) -> list[list[int]]:
    with np.errstate(invalid="ignore", over="ignore"):
        misses = np.abs(results - target) > half_unit(decimals) + ROUNDING_ERROR * np.abs(target)
    return list(np.argwhere(~misses.any(axis=-1)).tolist())


def _holds(equation: Equation, evidence: Evidence) -> bool:
    """In every row, and with enough rows in which each column matters to the result."""
    table = evidence.values[:, evidence.have(*equation.columns)]
    if table.shape[1] < _LEAST_TESTS or equation.broken(table).any():
        return False
    target = table[equation.column]
    is_rounded = np.abs(equation.formula(table) - target).max() > 1e-9 * np.abs(target).max()
    if is_rounded and half_unit(equation.decimals) > _COARSEST_ROUNDING * np.abs(target - np.median(target)).mean():
        return False
    return rows_off_the_mode(target) >= _LEAST_TESTS and all(
        np.count_nonzero(equation.broken(_shifted(table, at))) >= _LEAST_TESTS for at in equation.formula.columns
    )


def _shifted(table: Floats, column: int) -> Floats:
    shifted = table.copy()
    shifted[column] = np.roll(table[column], table.shape[1] // 3)
    return shifted
