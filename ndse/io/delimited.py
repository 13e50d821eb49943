"""Text with commas, semicolons, tabs, bars or spaces between its cells."""

import csv
import logging
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from ndse.core.errors import InputError
from ndse.io.cells import GAPS, fold
from ndse.io.layout import SAMPLE_ROWS, Numbered, first_data_line, from_rows, number_like
from ndse.io.limits import check_shape
from ndse.io.raw import RawTable
from ndse.io.text import TextFile

logger = logging.getLogger(__name__)

_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", " ": "spaces"}
# A spreadsheet may save this many cells on a line, nearly all of them empty.
_SPREADSHEET_COLUMNS = 16_384
# No text has a zero byte.
_QUOTED = "\0"
_PLAIN_WORD = re.compile(r"[\w.+-]+", re.ASCII)


def read_delimited(file: TextFile) -> RawTable:
    """Read a table whose separator and layout are told from its first lines."""
    separator = _separator(file)
    if separator != ",":
        logger.info("%s is separated by %s.", file.source, _SEPARATORS[separator])
    file = _with_double_quotes(file, separator)
    table = from_rows(file.source, _rows(file.open(), separator, file.source), unit="line", expected=file.lines)
    return replace(table, separator=separator, texts=tuple(column.cells for column in table.columns))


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
    if b"'" not in file.content or (requoted := _requoted(file, separator)) == file:
        return file
    # Apostrophes may only look like quotes, as in '90s,5' or in what a spreadsheet must not run.
    gain = _even_rows(requoted, separator) - _even_rows(file, separator)
    if gain < 0:
        return file
    if gain == 0 and not _quotes_throughout(file, separator, first_data_line(_head_rows(requoted, separator))):
        logger.info("%s does not quote with apostrophes throughout, so they are part of its values.", file.source)
        return file
    logger.info("%s has values in single quotes.", file.source)
    return requoted


def _requoted(file: TextFile, separator: str, mark: str = "") -> TextFile:
    """The file with double quotes for its single ones, and with `mark` at the start of each such value."""

    def double_quoted(cell: re.Match[bytes]) -> bytes:
        if cell[1] is None:
            return cell[0]
        value = re.sub(rb"""(?:\\|'(?='))(['"\\%])""", rb"\1", cell[1])
        return b'"%b%b"' % (mark.encode(), value.replace(b'"', b'""'))

    return replace(file, content=_quoted_cell(separator).sub(double_quoted, file.content))


def _quoted_cell(separator: str) -> re.Pattern[bytes]:
    """A cell in either kind of quotes. The group holds the value if they are single."""
    edge = re.escape(separator).encode() + rb"\r\n"
    return re.compile(rb"""(?<![^%b]) *(?:"(?:[^"]|"")*+"|'((?:[^'\\\r\n]|\\.|'')*+)' *(?![^%b]))""" % (edge, edge))


def _quotes_throughout(file: TextFile, separator: str, start: int) -> bool:
    """Whether the rows from line `start` on have no double quotes, and each column keeps to one rule.

    A writer quotes all of a column's values, or else those that need it, and always the same ones.
    """
    body = replace(file, content=b"".join(file.content.splitlines(keepends=True)[start - 1 :]))
    if any(cell[1] is None for cell in _quoted_cell(separator).finditer(body.content)):
        return False
    marked = _requoted(body, separator, _QUOTED)
    quoted = defaultdict(set)
    for _, row in _rows(marked.open(), separator, file.source):
        for position, cell in enumerate(row):
            if cell.startswith(_QUOTED):
                quoted[position].add(cell.removeprefix(_QUOTED))
    all_quoted = {position for position, values in quoted.items() if any(map(_PLAIN_WORD.fullmatch, values))}
    return not any(
        cell in quoted[position] or (position in all_quoted and _PLAIN_WORD.fullmatch(cell))
        for _, row in _rows(marked.open(), separator, file.source)
        for position in quoted
        if position < len(row) and fold(cell := row[position].strip()) not in GAPS
    )


def _head_rows(file: TextFile, separator: str) -> list[Numbered]:
    """The first rows, up to any that cannot be read."""
    rows: list[Numbered] = []
    with suppress(InputError):
        rows += _rows(file.head(), separator, file.source)
    return rows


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
