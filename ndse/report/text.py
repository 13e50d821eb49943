"""How values read, in reports and in the terminal alike."""

import math
import re
from collections.abc import Iterator, Mapping
from numbers import Integral, Real
from typing import Any

from ndse.core.words import counted


def printable(text: object) -> str:
    r"""Text with its control characters spelt out, so that a name cannot act on what displays it.

    >>> print(printable("größe\x1b[2J"))
    größe\x1b[2J
    """
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in str(text))


def number(value: float | None) -> str:
    """Four significant digits, and every digit before the point.

    >>> [number(value) for value in (435.0, 0.123456, 12345.6, 2e-9, math.nan)]
    ['435', '0.1235', '12,346', '2e-09', 'undefined']
    """
    if value is None or not math.isfinite(value):
        return "undefined"
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e9 else f"{value + 0.0:.4g}"


def signed(value: float | None) -> str:
    """A residual, to three decimals and with its sign."""
    if value is None or not abs(value) < 1000:
        return number(value)
    return f"{value:+.3f}" if round(value, 3) else "0.000"


def percent(share: float) -> str:
    """A share, which reads as 0% only if it is 0.

    >>> [percent(share) for share in (0, 0.0001, 0.256)]
    ['0%', 'under 0.1%', '25.6%']
    """
    return "under 0.1%" if 0 < share < 0.001 else f"{round(share * 100, 1):g}%"


def wanted(value: float | list[float]) -> str:
    """A target's value, or its range."""
    return " to ".join(map(number, value)) if isinstance(value, list) else number(value)


def size(record: Mapping[str, Any]) -> str:
    """The rows, columns and classes of a result's record."""
    rows, columns = counted(record["rows"], "row"), counted(record["columns"], "column")
    label = "a numeric label" if record.get("task") == "regression" else counted(record["classes"], "class")
    has_label = (record.get("schema") or {}).get("form", {}).get("has_label", True)
    return f"{rows}, {columns}, {label if has_label else 'no label'}"


def exposure(measured: Mapping[str, float] | None) -> str:
    """What a twin's model gives away, in a sentence."""
    if measured is None:
        return "not measured, as the search was cut short or the table is too small to halve."
    nearer, margin = measured["nearer"], measured["margin"]
    verdict = "more than" if nearer - 0.5 > margin else "within"
    copies = " and ".join(percent(measured[f"copies_of_{half}"]) for half in ("seen", "unseen"))
    return (
        f"a model of half the real rows puts {nearer:.0%} of its own nearer to that half than to the other, which is "
        f"{verdict} what chance gives (50% ± {margin:.0%}). It copies {copies} of its rows from the two halves."
    )


def effort(record: Mapping[str, Any]) -> str:
    """The evaluations of a result's record, and whether time ended them."""
    ending = ", at the time limit" if record["status"] == "time limit" else ""
    return counted(record["evaluations"], "evaluation") + ending


def facts(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    """Nested JSON facts as names and texts, without the empty ones.

    >>> list(facts({"auroc": {"nb": 0.91234}, "order": ["nb", "knn"], "label": None}))
    [('auroc nb', '0.9123'), ('order', 'nb, knn')]
    """
    for name, value in values.items():
        if isinstance(value, Mapping):
            yield from facts(value, f"{prefix}{name} ")
        elif value is not None and (shown := _fact(value)):
            yield f"{prefix}{name}", shown


def summary(record: Mapping[str, Any]) -> dict[str, Any]:
    """A fitness's facts about a dataset, less the bulky `details` that it keeps for a report of its own."""
    found = {name: value for name, value in (record.get("summary") or {}).items() if name != "details"}
    if "fresh_folds" not in found:
        return found
    # A ranking of one table has no fresh rows, whatever its record's keys have always been called.
    renamed = {"order_confirmed": "order_holds_on_these_rows", "fresh_folds": "new_folds"}
    return {renamed.get(name) or re.sub("^fresh_", "new_folds_", name): value for name, value in found.items()}


def _fact(value: Any) -> str:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list | tuple):
        return ", ".join(map(_fact, value))
    return number(float(value)) if isinstance(value, Real) and not isinstance(value, Integral) else str(value)


def lost_leads(record: Mapping[str, Any]) -> str:
    """The leads of a ranking that new folds or draws did not confirm. Empty if there are none.

    >>> lost_leads({"summary": {"fresh_gap": {"nb over knn": 0.1, "knn over tree": -0.02}}})
    'knn over tree by -0.020'
    """
    found = record["summary"] if isinstance(record.get("summary"), Mapping) else {}
    gaps = found.get("fresh_gap", {})
    lost = [pair for pair, least in found.get("fresh_gap_low", gaps).items() if not (least or 0) > 0]
    return ", ".join(f"{pair} by {math.nan if gaps[pair] is None else gaps[pair]:+z.3f}" for pair in lost)
