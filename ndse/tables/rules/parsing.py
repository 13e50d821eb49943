"""Rules as a user writes them. Python's parser reads the arithmetic, and nothing is ever evaluated."""

import ast
import logging
import re
import warnings
from collections.abc import Sequence

from ndse.core.dataset import Dataset, Flags
from ndse.core.errors import InputError, nearest_names
from ndse.core.words import counted
from ndse.io.raw import listing
from ndse.tables.grid import decimals_of
from ndse.tables.holders import Holders
from ndse.tables.rules import Check, Equation, Inequality, Lookup
from ndse.tables.rules.evidence import LABEL, Evidence
from ndse.tables.rules.formula import Formula, Term
from ndse.tables.rules.sums import slack_of

_log = logging.getLogger(__name__)

_LONGEST_RULE, _MOST_TERMS = 1000, 200
_MOST_BREAKING = 0.1
_EXAMPLES = "Write it like 'end >= start', 'total = quantity * price' or 'town determines region'."


class _Unreadable(Exception):
    """Says what is wrong with a rule."""


def given_rules(texts: Sequence[str], data: Dataset, holders: Holders) -> tuple[Check, ...]:
    """The rules that the texts state. A few real rows may break each."""
    if not texts:
        return ()
    evidence, rules = Evidence.of(data, holders), []
    for text in texts:
        try:
            rule = _parse(text, evidence)
        except _Unreadable as error:
            raise InputError(f"The rule {listing([text])} {error}") from None
        tested, breaking = evidence.known(*rule.columns).shape[1], int(breaking_rows(rule, evidence).sum())
        if breaking > _MOST_BREAKING * tested or not tested:
            raise InputError(
                f"The rule {listing([text])} is broken by {breaking:,} of the {tested:,} real rows that have its "
                f"columns, and at most {_MOST_BREAKING:.0%} may break it. Correct it, or leave it out of `rules=`."
            )
        if breaking:
            _log.warning("%s of the real table break %s. The twin keeps it.", counted(breaking, "row"), listing([text]))
        rules.append(rule)
    return tuple(rules)


def breaking_rows(rule: Check, evidence: Evidence) -> Flags:
    """The real rows that break a rule by more than the rounding of its columns."""
    values = evidence.values
    broken = rule.broken(values, slack_of(rule, evidence)) if isinstance(rule, Equation) else rule.broken(values)
    return broken & evidence.have(*rule.columns)


def _parse(text: str, evidence: Evidence) -> Check:
    if len(text) > _LONGEST_RULE:
        raise _Unreadable(f"is longer than {_LONGEST_RULE:,} characters. Split it.")
    marked = _with_marked_columns(text, evidence)
    if pair := re.fullmatch(r"\s*_(\d+)_\s+determines\s+_(\d+)_\s*", marked):
        return _lookup(_place(int(pair[1]), evidence), _place(int(pair[2]), evidence), evidence)
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(re.sub(r"(?<![<>=!])=(?!=)", "==", marked.strip()), mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise _Unreadable(f"cannot be read. {_EXAMPLES}") from None
    if not isinstance(tree, ast.Compare) or len(tree.ops) != 1:
        raise _Unreadable(f"needs exactly one of =, <, <=, > and >=. {_EXAMPLES}")
    left, right, sign = _formula(tree.left, evidence), _formula(tree.comparators[0], evidence), tree.ops[0]
    if not (left + right).columns:
        raise _Unreadable(f"names no column. {_EXAMPLES}")
    if isinstance(sign, ast.Gt | ast.GtE):
        return Inequality(left, right, isinstance(sign, ast.Gt))
    if isinstance(sign, ast.Lt | ast.LtE):
        return Inequality(right, left, isinstance(sign, ast.Lt))
    if not isinstance(sign, ast.Eq):
        raise _Unreadable(f"needs exactly one of =, <, <=, > and >=. {_EXAMPLES}")
    return _equation(left, right, evidence)


def _with_marked_columns(text: str, evidence: Evidence) -> str:
    """With ``_3_`` for the name of column 3, which may be in quotes or in another case."""
    names = {column.name: place for place, column in enumerate(evidence.columns) if column.name}
    numbers = {name.casefold(): place for name, place in names.items()} | names
    either = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    bare = "|".join(re.escape(name) for name in sorted(names, key=len, reverse=True) if not name.isdigit()) or "$^"

    def mark(found: re.Match[str]) -> str:
        name = found[2] or found[3]
        return f"_{numbers.get(name, numbers.get(name.casefold()))}_"

    return re.sub(rf"""(?i)(["'`])({either})\1|(?<![\w.])({bare})(?![\w.])""", mark, text)


def _place(number: int, evidence: Evidence) -> int:
    if number >= len(evidence.columns):
        raise _Unreadable(f"names no column of the table. {_EXAMPLES}")
    return LABEL if number == len(evidence.columns) - 1 else number


def _formula(node: ast.expr, evidence: Evidence) -> Formula:
    match node:
        case ast.Constant(value=int() | float() as number) if abs(number) < 1e300:
            return Formula((Term(float(number)),))
        case ast.Name(id=name):
            return Formula.sum_of(_numeric_column(name, evidence))
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return -_formula(operand, evidence)
        case ast.BinOp(left=left, op=ast.Add() | ast.Sub() | ast.Mult() | ast.Div() as sign, right=right):
            return _combined(_formula(left, evidence), sign, _formula(right, evidence))
    raise _Unreadable(f"may hold only columns, numbers, brackets and + - * /. {_EXAMPLES}")


def _combined(left: Formula, sign: ast.operator, right: Formula) -> Formula:
    if len(left.terms) * len(right.terms) > _MOST_TERMS:
        raise _Unreadable(f"has more than {_MOST_TERMS} terms when it is multiplied out. Split it.")
    if isinstance(sign, ast.Add | ast.Sub):
        return left + (right if isinstance(sign, ast.Add) else -right)
    if isinstance(sign, ast.Mult):
        return left * right
    if len(right.terms) > 1 or not (divisor := right.terms[0]).factor:
        raise _Unreadable("divides by a sum or by zero. Multiply both sides by the divisor.")
    return left * Formula((Term(1 / divisor.factor, divisor.divisors, divisor.columns),))


def _numeric_column(name: str, evidence: Evidence) -> int:
    if (marked := re.fullmatch(r"_(\d+)_", name)) is None:
        nearest = nearest_names(name, [column.name for column in evidence.columns if column.name])
        raise _Unreadable(f"names {name!r}, which is no column. The nearest are {listing(nearest)}.")
    place = _place(int(marked[1]), evidence)
    if (column := evidence.columns[place]).levels is not None:
        raise _Unreadable(
            f"computes with {column.name!r}, which holds words. Make it a number or a date with `kinds=`."
        )
    if not evidence.distinct[place]:
        raise _Unreadable(f"computes with {column.name!r}, which has only gaps. Leave it out of `rules=`.")
    return place


def _equation(left: Formula, right: Formula, evidence: Evidence) -> Equation:
    """For the column that stands alone on one side, or else for the last that is a mere term."""
    alone = [side.columns[0] for side in (left, right) if len(side.terms) == len(side.columns) == 1]
    for column in (*alone, *reversed((left + right).columns)):
        if (formula := (right + -left).solved_for(column)) is not None:
            return Equation(column, formula, decimals_of(evidence.known(column)[0]))
    raise _Unreadable("gives no column from the others. Put one alone on its left.")


def _lookup(key: int, column: int, evidence: Evidence) -> Lookup:
    if LABEL in (key, column) and evidence.columns[LABEL].levels is not None:
        raise _Unreadable("names the class, whose rules are found from the rows. Leave it out of `rules=`.")
    if key == column or (lookup := Lookup.of(evidence, key, column)) is None:
        raise _Unreadable("would write values that only a few real rows have. Leave it out of `rules=`.")
    return lookup
