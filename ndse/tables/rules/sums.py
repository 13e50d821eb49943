"""Finding linear identities: totals, shares of a whole, and one quantity in two units."""

from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from ndse.core.dataset import Floats
from ndse.tables.grid import decimals_of
from ndse.tables.rules.equation import ROUNDING_ERROR, Equation, half_unit
from ndse.tables.rules.evidence import Evidence, rows_off_the_mode
from ndse.tables.rules.formula import Formula, Term

_LEAST_TESTS, _ROWS_A_COLUMN, _MOST_PATTERNS = 12, 2, 12
# A column is tried as a formula if others explain all but this share of its sd.
_UNEXPLAINED = 0.05
_LEAST_T = 5.0
# Rounding may hide a formula only if it is this small beside the spread. If it is far smaller, any error passes.
_COARSEST_ROUNDING, _NEGLIGIBLE_ROUNDING = 0.04, 1e-4
_MOST_DIGITS, _LARGEST_DENOMINATOR = 9, 100


def find_sums(evidence: Evidence) -> Iterator[Equation]:
    """Each column is tried against those before it, so that no identity follows from the others."""
    explained: set[int] = set()
    for columns in _column_sets(evidence):
        columns = [at for at in columns if at not in explained]
        values, basis = evidence.known(*columns), list[int]()
        units = _standardised(values)
        for place in np.flatnonzero(units.any(axis=1)).tolist():
            terms = _explaining(units, basis, place)
            basis.append(place)
            if terms and (equation := _equation([columns[at] for at in (*terms, place)], evidence)):
                yield equation
                if _is_exact(equation, evidence):
                    explained.add(equation.column)
                    basis.remove(columns.index(equation.column))


def slack_of(equation: Equation, evidence: Evidence) -> float:
    """How far the rounding of a sum's terms can move it."""
    terms = (term for term in equation.formula.terms if len(term.columns) == 1 and not term.divisors)
    return sum(abs(term.factor) * half_unit(decimals_of(evidence.known(*term.columns)[0])) for term in terms)


def _column_sets(evidence: Evidence) -> Iterator[list[int]]:
    """Columns that enough rows have together: first those without gaps, then those that go with each that has some."""
    known = {at: evidence.have(at) for at in evidence.numbers}
    patterns = sorted({rows.tobytes(): rows for rows in known.values()}.values(), key=np.count_nonzero, reverse=True)
    for pattern in patterns[:_MOST_PATTERNS]:
        rows, columns = pattern, list[int]()
        for at in sorted(known, key=lambda at: -np.count_nonzero(known[at][pattern])):
            if np.count_nonzero(rows & known[at]) >= _LEAST_TESTS + _ROWS_A_COLUMN * len(columns):
                rows, columns = rows & known[at], [*columns, at]
        if len(columns) > 1:
            yield [at for at in known if at in columns]


def _standardised(values: Floats) -> Floats:
    scaled = values / np.maximum(np.abs(values).max(axis=1, keepdims=True), 1e-300)
    centred = scaled - scaled.mean(axis=1, keepdims=True)
    return centred / np.where(np.ptp(scaled, axis=1) > 0, np.linalg.norm(centred, axis=1), np.inf)[:, None]


def _explaining(units: Floats, basis: list[int], place: int) -> list[int]:
    """Those of the `basis` that are needed to give a column nearly exactly. None, if they cannot."""
    terms = list(basis)
    while terms:
        inverse = np.linalg.pinv(units[terms] @ units[terms].T, hermitian=True)
        weights = inverse @ (units[terms] @ units[place])
        error = np.linalg.norm(units[place] - weights @ units[terms])
        if error > _UNEXPLAINED:
            return []
        t = np.abs(weights) / np.sqrt(np.abs(inverse.diagonal()) / units.shape[1] + 1e-300) / max(error, 1e-9)
        if t.min() >= _LEAST_T:
            break
        weakest = t < 1 if (t < 1).any() and error < 1e-6 else t == t.min()
        terms = [at for at, is_weak in zip(terms, weakest, strict=True) if not is_weak]
    return terms


def _equation(columns: list[int], evidence: Evidence) -> Equation | None:
    """The identity among these columns, as a formula for their total if they have one, or else for the last."""
    values = evidence.known(*columns)
    if min(map(rows_off_the_mode, values)) < _LEAST_TESTS + len(columns):
        return None
    weights = _weights(values, len(columns) - 1)
    signs = np.sign(np.append(weights, -1))
    totals = [place for place, sign in enumerate(signs) if np.count_nonzero(signs == sign) == 1 and len(signs) > 2]
    places = [*totals, *reversed(range(len(columns)))]
    found = (_rounded_equation(columns, values, place, evidence) for place in dict.fromkeys(places[:4]))
    return min(filter(None, found), key=_digits, default=None)


def _digits(equation: Equation) -> int:
    """Where both ways fit within rounding, ``1.8 * celsius + 32`` is the true one, and not its inverse."""
    return sum(len(f"{abs(term.factor):.12g}".strip("0.")) for term in equation.formula.terms)


def _weights(values: Floats, place: int) -> Floats:
    centred = values - values.mean(axis=1, keepdims=True)
    others = np.delete(centred, place, axis=0)
    spreads = np.abs(others).max(axis=1)
    return np.asarray(np.linalg.lstsq((others / spreads[:, None]).T, centred[place], rcond=None)[0] / spreads)


def _rounded_equation(columns: list[int], values: Floats, place: int, evidence: Evidence) -> Equation | None:
    """With the plainest factors that every row keeps to."""
    target, sources = values[place], columns[:place] + columns[place + 1 :]
    decimals, weights = decimals_of(evidence.known(columns[place])[0]), _weights(values, place)
    for factors in _plain_numbers(weights):
        terms = tuple(Term(factor, (at,)) for factor, at in zip(factors, sources, strict=True))
        rest = target - np.array(factors) @ np.delete(values, place, axis=0)
        tolerance = _tolerance(Equation(columns[place], Formula(terms), decimals), target, evidence)
        for (constant,) in ([0.0], *_plain_numbers(np.array([np.median(rest)]))):
            if (np.abs(rest - constant) <= tolerance).all():
                return Equation(columns[place], Formula(terms + (Term(constant),) * (constant != 0)), decimals)
    return None


def _plain_numbers(numbers: Floats) -> Iterator[list[float]]:
    for digits in range(1, _MOST_DIGITS + 1):
        yield [float(f"{number:.{digits}g}") for number in numbers]
        if digits == 3 and all(abs(number) > 1 / _LARGEST_DENOMINATOR for number in numbers):
            yield [float(Fraction(number).limit_denominator(_LARGEST_DENOMINATOR)) for number in numbers.tolist()]


def _tolerance(equation: Equation, target: Floats, evidence: Evidence) -> float:
    """Only the result may be rounded, unless all are rounded shares, or are known to many digits."""
    own, spread = half_unit(equation.decimals), _spread(target)
    all_rounded = own + slack_of(equation, evidence)
    are_shares = len(equation.formula.terms) > 1 and all(term.factor == -1 for term in equation.formula.terms)
    exact = ROUNDING_ERROR * float(np.abs(target).max())
    if all_rounded <= spread * (_COARSEST_ROUNDING * 3 if are_shares else _NEGLIGIBLE_ROUNDING):
        return all_rounded + exact
    return own + exact if own <= spread * _COARSEST_ROUNDING else exact * 1000


def _spread(values: Floats) -> float:
    return float(np.abs(values - np.median(values)).mean())


def _is_exact(equation: Equation, evidence: Evidence) -> bool:
    """A rounded column is no mere combination of the others, and can be needed in a further identity."""
    errors = np.abs(equation.formula(evidence.values) - evidence.values[equation.column])
    return bool(np.nanmax(errors) <= 1e-7 * np.nanstd(evidence.values[equation.column]))
