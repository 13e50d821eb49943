"""Text with commas, semicolons, tabs, bars or spaces between its cells."""

import csv
import logging
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from ndse.core.errors import InputError
from ndse.io.layout import SAMPLE_ROWS, Numbered, from_rows, number_like
from ndse.io.limits import check_shape
from ndse.io.raw import RawTable
from ndse.io.text import TextFile

logger = logging.getLogger(__name__)

_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", " ": "spaces"}
# A spreadsheet may save this many cells on a line, nearly all of them empty.
_SPREADSHEET_COLUMNS = 16_384
_QUOTED = re.compile(r'"[^"]*"')
_COMMA_NUMBER = re.compile(r"[^\w,;|]{0,2}\d[\d.\s]*,\d[\d.]*([eE][-+]?\d+)?\s?[^\w,;|]?")


def read_delimited(file: TextFile) -> RawTable:
    """Read a table whose separator and layout are told from its first lines."""
    head = file.head()
    separator = _separator(head, file.source)
    if separator != ",":
        logger.info("%s is separated by %s.", file.source, _SEPARATORS[separator])
    with file.open() as text:
        return from_rows(file.source, _rows(text, separator, file.source), unit="line", expected=file.lines)


def _reader(lines: Iterable[str], separator: str) -> Any:
    if separator == " ":
        lines = (line.replace("\t", " ").replace("\u00a0", " ").strip() + "\n" for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _rows(lines: Iterable[str], separator: str, source: str) -> Iterator[Numbered]:
    reader = _reader(lines, separator)
    number = 1
    try:
        for row in reader:
            if reader.line_num > number and _swallowed_rows(row, separator):
                raise csv.Error
            if len(row) > _SPREADSHEET_COLUMNS:
                check_shape(source, 0, len(row))
            # Old Windows tools end a file with Ctrl-Z.
            if row != ["\x1a"]:
                yield number, row
            number = reader.line_num + 1
    except csv.Error:
        raise InputError(
            f"{source}, line {number}: a quote is not closed, or a cell is longer than "
            f"{csv.field_size_limit():,} characters. Close the quote, or shorten the cell."
        ) from None


def _swallowed_rows(row: Sequence[str], separator: str) -> bool:
    """Whether the further lines of a cell all have the form of rows, as they do after a stray quote."""
    further = [line for cell in row for line in cell.split("\n")[1:] if line]
    counts = {line.count(separator) for line in further}
    if separator == " " or len(counts) != 1 or min(counts) < max(1, len(row) - 1):
        return False
    return len(further) > 1 or any(map(number_like, further[0].split(separator)))


def _separator(head: Sequence[str], source: str) -> str:
    scores = {separator: _score(head, separator) for separator in _SEPARATORS}
    # Spaces occur in ordinary words, so they lose every tie.
    best, second = sorted(scores, key=scores.__getitem__, reverse=True)[:2]
    if scores[best] == 0:
        raise InputError(
            f"{source} has only one column, or a separator other than a comma, semicolon, tab, bar or space. "
            "Give a table with attributes and a class column."
        )
    if scores[best] == scores[second] and second != " ":
        raise InputError(
            f"{source}, line 1: the separator is ambiguous, as {_SEPARATORS[best]} and {_SEPARATORS[second]} "
            "divide the rows equally well. Use one of them, and quote the values that hold the other."
        )
    return best


def _score(head: Sequence[str], separator: str) -> float:
    """The share of rows of the usual length, weighted by the share of cells that are whole."""
    # What stands in quotes says nothing about the separator.
    lines = _QUOTED.sub("q", "".join(head)).replace('"', "").split("\n")
    lines = [line for line in lines if line.strip()][:SAMPLE_ROWS]
    rows = [line.split(None if separator == " " else separator) for line in lines]
    lengths = Counter(len(row) for row in rows if len(row) > 1)
    if not lengths:
        return 0
    length, count = lengths.most_common(1)[0]
    cells = [cell.strip() for row in rows if len(row) == length for cell in row[:50]]
    whole = sum(_wholeness(cell) for cell in cells)
    return count / len(rows) * (1 + whole / len(cells))


def _wholeness(cell: str) -> float:
    """1 for a number or a word. Less if it reads as several cells."""
    if _COMMA_NUMBER.fullmatch(cell):
        return 1
    parts = re.split("[,;\t|]", cell)
    if len(parts) > 1:
        # A comma and a space is how prose is written.
        return 0.5 if ", " in cell and not any(map(number_like, parts)) else 0
    return 0 if " " in cell and all(map(number_like, cell.split())) else 1
