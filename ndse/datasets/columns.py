"""One column's cells as numbers or as levels. Only untyped text is open to guesses, and each one is told."""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ndse.core.dataset import Column, Floats, is_whole
from ndse.core.errors import InputError
from ndse.io.cells import GAPS, fold, plain_text, sort_key
from ndse.io.dates import in_time_order
from ndse.io.numerals import EXACT_LIMIT, NumberReader, are_measurements
from ndse.io.raw import RawColumn, RawTable, floats, listing

FLOAT32_MAX = float(np.finfo(np.float32).max)

_WHOLE_NUMBER = r"^\s*[-+]?[0-9]+([,. '][0-9]{3})*\s*$"
_ANSWERS = ({"yes", "no"}, {"true", "false"})


class ColumnReader:
    """Reads the attributes of one table. With `verbatim`, booleans and typed digits stay nominal."""

    def __init__(self, table: RawTable, log: logging.Logger, *, verbatim: bool = False) -> None:
        self._table, self._log, self._verbatim = table, log, verbatim
        self._numerals = NumberReader(table, log)
        self._respelt: dict[str, list[str]] = {}

    def read(self, column: RawColumn) -> tuple[Column, Floats]:
        """The column's kind, and its values or codes with NaN for gaps."""
        if self._verbatim and pa.types.is_boolean(column.cells.type):
            return Column(column.name, ("False", "True")), floats(column.cells)
        values = None if column.levels is not None else self.numbers(column)
        if values is None or (column.typed and self._stays_text(column, values)):
            self._numerals.forget(column)
            coded, codes = nominal(column)
            report_guesses(column, codes, self._log)
            return coded, codes
        check_finite(self._table, column, values)
        values = self.kept_apart(column, values)
        if pa.types.is_string(column.cells.type) and (spellings := _merged(column, values)):
            self._respelt[column.name] = spellings
        return Column(column.name, whole=is_whole(values)), values

    def numbers(self, column: RawColumn) -> Floats | None:
        """The column's numbers in any notation, or None if it holds words."""
        return self._numerals.read(column) if pa.types.is_string(column.cells.type) else floats(column.cells)

    def report(self) -> None:
        """Log what was met in several columns, once."""
        self._numerals.report()
        if self._respelt:
            example = listing(next(iter(self._respelt.values()))[:2])
            self._log.info("Spellings such as %s are read as one number in %s.", example, listing(self._respelt))

    def _stays_text(self, column: RawColumn, values: Floats) -> bool:
        """Typed text is read as numbers only where that loses nothing, or where they are measurements with gaps."""
        if self._verbatim and pc.all(pc.utf8_is_digit(column.cells)).as_py():
            return True
        words = pc.utf8_trim_whitespace(column.cells.filter(np.isnan(values)))
        if pc.any(pc.not_equal(words, "")).as_py() and not are_measurements(column.cells):
            return True
        return bool(_merged(column, values)) and np.nanmax(np.abs(values)) < EXACT_LIMIT

    def kept_apart(self, column: RawColumn, values: Floats, *, may_rank: bool = True) -> Floats:
        """Whole numbers that float64 would merge, as distances from the least of them, or else as ranks."""
        if pa.types.is_floating(column.cells.type) or np.nanmax(np.abs(values), initial=0) < EXACT_LIMIT:
            return values
        known = ~np.isnan(values)
        encoded = column.as_text().cells.filter(known).dictionary_encode()
        if not pc.all(pc.match_substring_regex(encoded.dictionary, _WHOLE_NUMBER)).as_py():
            return values
        digits = [_exactly(word) for word in encoded.dictionary.to_pylist()]
        exact = sorted(set(digits))
        if len(exact) == len(np.unique(values[known])):
            return values
        fault = f"Column {column.name!r} holds numbers too long for float64 to tell apart"
        if self._verbatim:
            self._log.warning("%s, so some of them are merged. Subtract a constant from it to keep them.", fault)
            return values
        steps = [float(number - exact[0]) for number in exact]
        if shifted := len(set(steps)) == len(exact):
            self._log.warning("%s, so %s is subtracted from it.", fault, exact[0])
        elif may_rank:
            self._log.warning("%s, so it is replaced by ranks.", fault)
        else:
            raise InputError(f"{fault}, even as distances from the least. Round them, or choose another `label=`.")
        lookup = dict(zip(exact, steps if shifted else range(len(exact)), strict=True))
        values = values.copy()
        values[known] = np.array([lookup[number] for number in digits])[encoded.indices.to_numpy()]
        return values


def nominal(column: RawColumn) -> tuple[Column, Floats]:
    """Codes for the words that occur, in the order of `ordered`."""
    encoded = column.cells.dictionary_encode()
    words = encoded.dictionary.to_pylist()
    level_of = _exact_levels(column.levels or words) if column.is_exact else _guessed_levels(words)
    if column.levels is None:
        level_of = {word: level for word, level in level_of.items() if level.strip()}
    declared = column.levels and tuple(level_of[level] for level in column.levels)
    used = {level_of[word] for word in words if word in level_of}
    levels = ordered(used or (declared or ())[:1], column.date_format)
    codes = {level: code for code, level in enumerate(levels)}
    lookup = pa.array([codes[level_of[word]] if word in level_of else None for word in words], pa.int64())
    return Column(column.name, levels or None, declared=declared), floats(lookup.take(encoded.indices))


def ordered(words: Iterable[str], date_format: str | None = None) -> tuple[str, ...]:
    """Dates in the order of time, and other words in that of the alphabet."""
    alphabetical = sorted(sorted(words), key=sort_key)
    return tuple(in_time_order(alphabetical, date_format) or alphabetical)


def check_finite(raw: RawTable, column: RawColumn, values: Floats) -> None:
    """Refuse an infinity by its line."""
    if len(rows := np.flatnonzero(np.isinf(values))):
        raise InputError(
            f"{raw.place(rows[0])}: column {column.name!r} holds an infinite value. "
            "Replace it with a number or a gap, or leave the column out with `drop=`."
        )


def report_guesses(column: RawColumn, codes: Floats, log: logging.Logger) -> None:
    """Name the spellings that became one level or class, and a word that became a gap among others like it."""
    if not pa.types.is_string(column.cells.type):
        return
    if spellings := _merged(column, codes):
        log.warning(
            "Merged spellings of one value in column %r: %s. To keep them apart, declare them in ARFF or Parquet.",
            column.name,
            listing(spellings),
        )
    for gap in _distinct(column, np.isnan(codes)):
        if gap.isalpha() and (others := _codes_like(gap, _distinct(column, ~np.isnan(codes)))):
            log.warning(
                "%r in column %r is read as a gap, but it may be a value like %s. "
                "If it is one, spell it in another way, or declare it in ARFF or Parquet.",
                *(gap, column.name, listing(others, 3)),
            )


def alike(words: Iterable[str], key: Callable[[str], object]) -> list[str]:
    """The words that share their key with another, group by group."""
    groups = defaultdict(list)
    for word in sorted(words):
        groups[key(word)].append(word)
    return [word for group in groups.values() if len(group) > 1 for word in group]


def _distinct(column: RawColumn, rows: NDArray[np.bool_]) -> list[str]:
    return sorted(pc.utf8_trim_whitespace(column.cells.filter(rows)).unique().drop_null().to_pylist())


def _codes_like(gap: str, words: list[str]) -> list[str]:
    """The words of the gap's own form, as EU and APAC are for NA, or Cl for Na, if they are half of all or more."""
    lengths = range(2, 6) if gap.isupper() else [len(gap)]
    codes = [
        word
        for word in words
        if word.isalpha()
        and len(word) in lengths
        and (word.isupper(), word.islower()) == (gap.isupper(), gap.islower())
    ]
    return codes if 2 * len(codes) >= len(words) and set(map(fold, words)) not in _ANSWERS else []


def _merged(column: RawColumn, values: Floats) -> list[str]:
    known = ~np.isnan(values)
    encoded = column.cells.filter(known).dictionary_encode()
    meanings = np.empty(len(encoded.dictionary))
    meanings[encoded.indices.to_numpy()] = values[known]
    _, groups, sizes = np.unique(meanings, return_inverse=True, return_counts=True)
    shared = sizes[groups] > 1
    group_of = dict(zip(encoded.dictionary.filter(shared).to_pylist(), groups[shared].tolist(), strict=True))
    return alike(group_of, group_of.get)


def _exactly(word: str) -> int:
    """A whole number's digits, without thousands separators."""
    return int(re.sub(r"[^-0-9]", "", word))


def _exact_levels(words: Iterable[str]) -> dict[str, str]:
    """Padding goes, unless it is all that tells two words apart."""
    words = set(words)
    counts = Counter(word.strip() for word in words)
    return {word: word.strip() if counts[word.strip()] == 1 else word for word in words}


def _guessed_levels(words: Iterable[str]) -> dict[str, str]:
    """Words for gaps have no level. Those that differ only in case or padding take their first spelling."""
    spellings: dict[str, str] = {}
    plain = {word: plain_text(word.strip()) for word in words}
    return {word: spellings.setdefault(fold(text), text) for word, text in plain.items() if fold(text) not in GAPS}
