"""Text with commas, semicolons, tabs, bars or spaces between its cells."""

import csv
import logging
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from ndse.core.errors import InputError
from ndse.io.layout import SAMPLE_ROWS, Numbered, from_rows, number_like
from ndse.io.limits import check_shape
from ndse.io.raw import RawTable
from ndse.io.text import TextFile

logger = logging.getLogger(__name__)

_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", " ": "spaces"}
# A spreadsheet may save this many cells on a line, nearly all of them empty.
_SPREADSHEET_COLUMNS = 16_384


def read_delimited(file: TextFile) -> RawTable:
    """Read a table whose separator and layout are told from its first lines."""
    separator = _separator(file)
    if separator != ",":
        logger.info("%s is separated by %s.", file.source, _SEPARATORS[separator])
    file = _with_double_quotes(file, separator)
    return from_rows(file.source, _rows(file.open(), separator, file.source), unit="line", expected=file.lines)


def _separator(file: TextFile) -> str:
    # Importing it takes half a second, which other formats are spared.
    from clevercsv import Detector

    sample = "".join([line for line in file.head() if line.strip()][:SAMPLE_ROWS])
    dialect = Detector().detect(sample, delimiters=[separator for separator in _SEPARATORS if separator in sample])
    if dialect is None:
        raise InputError(
            f"{file.source}, line 1: the separator is ambiguous, as several divide the rows equally well. "
            "Use one of them, and quote the values that hold another."
        )
    if dialect.delimiter not in _SEPARATORS:
        raise InputError(
            f"{file.source} has only one column, or a separator other than a comma, semicolon, tab, bar or space. "
            "Give a table with attributes and a label column."
        )
    return dialect.delimiter


def _with_double_quotes(file: TextFile, separator: str) -> TextFile:
    """OpenML and Weka put values in single quotes with backslash escapes, even below a header in double quotes."""
    if b"'" not in file.content:
        return file
    edge = re.escape(separator).encode() + rb"\r\n"
    cell = rb"""(?<![^%b]) *(?:"(?:[^"]|"")*+"|'((?:[^'\\\r\n]|\\.|'')*+)' *(?![^%b]))""" % (edge, edge)
    requoted = replace(file, content=re.sub(cell, _double_quoted, file.content))
    # Apostrophes may only look like quotes, as in '90s,5' or in what a spreadsheet must not run.
    if requoted == file or _even_rows(requoted, separator) < _even_rows(file, separator):
        return file
    logger.info("%s has values in single quotes.", file.source)
    return requoted


def _double_quoted(cell: re.Match[bytes]) -> bytes:
    if cell[1] is None:
        return cell[0]
    return b'"%b"' % re.sub(rb"""(?:\\|'(?='))(['"\\%])""", rb"\1", cell[1]).replace(b'"', b'""')


def _even_rows(file: TextFile, separator: str) -> int:
    """How many of the first rows have the usual length."""
    try:
        lengths = [len(row) for _, row in _rows(file.head(), separator, file.source) if len(row) > 1]
    except InputError:
        return 0
    return max(Counter(lengths).values(), default=0)


def _rows(lines: Iterable[str], separator: str, source: str) -> Iterator[Numbered]:
    if separator == " ":
        lines = (line.replace("\t", " ").replace("\u00a0", " ").strip() + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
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
