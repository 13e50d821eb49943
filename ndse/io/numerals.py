"""Columns of text as numbers, in the notations that people and spreadsheets write."""

import logging
import re
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ndse.core.dataset import Floats
from ndse.core.errors import InputError
from ndse.io.cells import GAPS, GAPS_AMONG_NUMBERS, NUMBER
from ndse.io.raw import RawColumn, RawTable, listing

EXACT_LIMIT = 2**53
"""From here on, float64 skips whole numbers."""

_SPACERS = " '\u00a0\u202f\u2009\u2019"
_SIGNS = "%$€£¥"
_UNIT = re.compile(rf"[{_SIGNS}]|(?<=[\d\s])(?:[^\W\d]|°)[^\d\s]{{0,7}}$")


def _notation(decimal: str, grouper: str) -> str:
    plain = NUMBER.replace(r"\.", f"[{decimal}]")
    grouped = f"[+-]?[1-9][0-9]{{0,2}}(?:[{grouper}{_SPACERS}][0-9]{{3}})+(?:[{decimal}][0-9]*)?"
    return f"^(?:{plain}|{grouped}|(?i:[+-]?inf(?:inity)?))$"


_NOTATIONS = {".": _notation(".", ","), ",": _notation(",", ".")}
_GAPS = pa.array(sorted(GAPS_AMONG_NUMBERS))
_WITHOUT_SURE_DECIMALS = r"^\s*([+-]?[1-9][0-9]{0,2}\.[0-9]{3}|[^.]*|\.)\s*$"
_HUNDREDS = r"^\s*[+-]?[1-9][0-9]{2,3}\s*$"
_ROUND_GROUP = r"\.[0-9]{2}0\s*$"


def plain_numbers(cells: pa.Array) -> Floats | None:
    """The column as floats with NaN for gaps, if it holds only gaps and numbers with a decimal point."""
    numbers = _cast(cells)
    return _cast(pc.utf8_ltrim(_without_gaps(cells), "+")) if numbers is None else numbers


class NumberReader:
    """Reads the text columns of one table. What one column leaves open, the others may settle."""

    def __init__(self, table: RawTable, log: logging.Logger) -> None:
        self.table = table
        self.log = log
        self.notes: dict[str, list[str]] = {}
        self._doubted: list[str] = []

    def read(self, column: RawColumn) -> Floats | None:
        """The column's numbers, with NaN for gaps. None if it is a column of words."""
        numbers = plain_numbers(column.cells)
        if numbers is None or (_may_group_by_points(column.cells) and self._settle(column, column.cells) == ","):
            numbers = self._read_notation(column)
        if numbers is None or not (gaps := np.isnan(numbers)).any():
            return numbers
        spelt = {word.strip() for word in column.cells.filter(gaps).unique().drop_null().to_pylist()}
        if words := sorted(word for word in spelt if word.lower() not in GAPS):
            if gaps.all():
                return None
            self._note(f"{listing(words)} as a gap", column)
        return numbers

    def _read_notation(self, column: RawColumn) -> Floats | None:
        if _first(pc.match_substring_regex(column.cells, "[0-9]")) is None:
            return None
        cells, units = _without_units(_without_gaps(column.cells))
        fits = _fits(cells)
        marks = [mark for mark, fit in fits.items() if pc.all(fit).as_py()]
        if not marks:
            self._check_words(column, cells, fits)
            return None
        mark = marks[0] if len(marks) == 1 else self._settle(column, cells, units)
        grouper = "," if mark == "." else "."
        if _contains(cells, grouper):
            self._note(f"{grouper!r} as a thousands separator", column)
        elif mark == ",":
            self._note("',' as the decimal mark", column)
        if units:
            self._note(f"the numbers without their {units!r}", column)
        digits = pc.replace_substring_regex(cells, f"[{grouper}{_SPACERS}]", "")
        return plain_numbers(pc.replace_substring(digits, ",", "."))

    def report(self) -> None:
        """Log each notation that was met, once."""
        for note, names in self.notes.items():
            if names:
                self.log.info("Read %s in %s.", note, listing(names))
        if self._doubted:
            self.log.warning(
                "Read '.' as the decimal mark in %s, though three digits always follow it. "
                "If it marks thousands, save the file without it.",
                listing(self._doubted),
            )

    def forget(self, column: RawColumn) -> None:
        """Report nothing of a column that is taken as words after all."""
        self.notes = {note: [name for name in names if name != column.name] for note, names in self.notes.items()}

    def _note(self, note: str, column: RawColumn) -> None:
        self.notes.setdefault(note, []).append(column.name)

    @cached_property
    def _marks(self) -> set[str]:
        """The decimal marks of the columns that can be read in only one way."""
        texts = self.table.texts or [
            column.cells for column in self.table.columns if column.levels is None and column.cells.type == pa.string()
        ]
        proven, has_thousands = set(), False
        for text in filter(_has_mark, texts):
            if plain_numbers(text) is not None:
                cells, marks = text, [".", ","] if _may_group_by_points(text) else ["."]
            else:
                cells = _without_units(_without_gaps(text))[0]
                marks = [mark for mark, fit in _fits(cells).items() if pc.all(fit).as_py()]
            if len(marks) == 1:
                proven.add(marks[0])
            elif marks and self.table.separator != ",":
                has_thousands |= _shows_thousands(cells)
        return {","} if has_thousands and not proven else proven

    def _settle(self, column: RawColumn, cells: pa.Array, unit: str = "") -> str:
        """The decimal mark of a column that both notations fit."""
        if not _has_mark(cells):
            return "."
        if self._marks == {","}:
            return ","
        if _contains(cells, ","):
            if self._marks == {"."}:
                return "."
            raise self._ambiguous(column, cells, ",")
        # Semicolons stand between cells where commas mark decimals, so there other columns' points are weak evidence.
        if (self._marks != {"."} or self.table.separator == ";") and _shows_thousands(cells):
            raise self._ambiguous(column, cells, ".")
        if self._marks != {"."}:
            if self.table.separator == ";" or unit == "€":
                raise self._ambiguous(column, cells, ".")
            if self.table.separator not in (",", None):
                self._doubted.append(column.name)
        return "."

    def _ambiguous(self, column: RawColumn, cells: pa.Array, mark: str) -> InputError:
        row = _first(pc.match_substring_regex(cells, f"[0-9][{mark}]")) or 0
        number = cells[row].as_py().strip()
        return InputError(
            f"{self.table.place(row)}: the number {number!r} in column {column.name!r} is ambiguous, "
            f"as its {'comma' if mark == ',' else 'point'} may mark decimals or thousands. "
            f"Save the file without thousands separators or, for decimals, write {number + '0'!r} there."
        )

    def _check_words(self, column: RawColumn, cells: pa.Array, fits: dict[str, pa.Array]) -> None:
        """Refuse measurements with stray words, and name any other column that is mostly numbers."""
        numeric = pc.or_(*fits.values())
        row = _first(pc.invert(numeric))
        if row is None:
            rows = [_first(pc.invert(fit)) or 0 for fit in fits.values()]
            raise InputError(
                f"{self.table.place(max(rows))}: the number format of column {column.name!r} is ambiguous, "
                f"as it holds both {' and '.join(repr(cells[row].as_py()) for row in rows)}. "
                "Use one decimal mark throughout."
            )
        numbers, words = cells.filter(numeric), column.cells.filter(pc.invert(numeric))
        if len(numbers) < len(words):
            return
        found = (
            f"{self.table.place(row)}: column {column.name!r} holds numbers, but also "
            f"{listing(pc.unique(words).to_pylist(), 3)}."
        )
        if are_measurements(numbers) and len(words) <= max(2, len(numbers) // 10):
            raise InputError(f"{found} Correct or empty such cells, or leave the column out with `drop=`.")
        self.log.warning("%s It is read as nominal. If these are gaps, empty their cells.", found)


def _may_group_by_points(cells: pa.Array) -> bool:
    """Whether plain numbers have points, and all of them where a thousands separator could stand."""
    parts = (cells[:100], cells)
    return all(pc.all(pc.match_substring_regex(part, _WITHOUT_SURE_DECIMALS)).as_py() for part in parts) and _has_mark(
        cells
    )


def _has_mark(cells: pa.Array) -> bool:
    """Whether a point or a comma stands beside a digit. The first few cells most often tell."""
    parts = (cells[:100], cells)
    return any(_first(pc.match_substring_regex(part, "[0-9][.,]|[.,][0-9]")) is not None for part in parts)


def _shows_thousands(cells: pa.Array) -> bool:
    """Whether ``950`` stands beside ``1.200``. A writer of decimals would give 950.000, or else 1.2."""
    return all(_first(pc.match_substring_regex(cells, form)) is not None for form in (_HUNDREDS, _ROUND_GROUP))


def _cast(cells: pa.Array) -> Floats | None:
    try:
        # A failing cast still reads every cell, so words are turned away on the first few.
        cells[:20].cast(pa.float64())
        return cells.cast(pa.float64()).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        return None


def _without_gaps(cells: pa.Array) -> pa.Array:
    cells = pc.utf8_trim_whitespace(cells)
    return pc.if_else(pc.is_in(pc.ascii_lower(cells), _GAPS), None, cells)


def _without_units(cells: pa.Array) -> tuple[pa.Array, str]:
    """Take off a unit that all cells share, and put the minus of ``(5)`` and ``5-`` in front."""
    known = cells.drop_null()
    match = _UNIT.search(known[0].as_py()) if len(known) else None
    unit = match[0] if match and pc.all(pc.match_substring(known, match[0])).as_py() else ""
    # Words such as "2door" and "4door" are levels.
    if unit and (unit in _SIGNS or are_measurements(known)):
        escaped = "".join(f"\\x{{{ord(character):x}}}" for character in unit)
        prefix = f"^([(+-]?){escaped}[{_SPACERS}]?|" if unit in _SIGNS else "^()$|"
        cells = pc.utf8_trim_whitespace(pc.replace_substring_regex(cells, f"{prefix}{escaped}$", r"\1"))
    else:
        unit = ""
    if are_measurements(known):
        cells = pc.replace_substring_regex(cells, r"^\(([0-9.,]+)\)$|^([0-9.,]+)-$", r"-\1\2")
    return pc.replace_substring(cells, "\u2212", "-"), unit


def are_measurements(cells: pa.Array) -> bool:
    """A few whole numbers may be the levels of a nominal column, as in 2, 3, 4, "5more"."""
    distinct = cells.unique()
    return len(distinct) > 10 or _first(pc.match_substring_regex(distinct, "[0-9][.,][0-9]")) is not None


def _contains(cells: pa.Array, text: str) -> bool:
    return bool(pc.any(pc.match_substring(cells, text)).as_py())


def _fits(cells: pa.Array) -> dict[str, pa.Array]:
    return {mark: pc.match_substring_regex(cells, pattern) for mark, pattern in _NOTATIONS.items()}


def _first(mask: pa.Array) -> int | None:
    row = pc.index(mask, True).as_py()
    return None if row < 0 else row
