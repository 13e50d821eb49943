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
# Stands for a moment before each value that was in single quotes. No text has a zero byte of its own.
_MARK = "\0"
_ESCAPE = re.compile(rb"""(?:\\|'(?='))(['"\\%])""")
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
    if b"'" not in file.content:
        return file
    marked = replace(file, content=_quoted_cell(separator).sub(_marked, file.content))
    if marked == file:
        return file
    requoted = replace(file, content=marked.content.replace(_MARK.encode(), b""))
    # Apostrophes may only look like quotes, as in '90s,5' or in what a spreadsheet must not run.
    gain = _even_rows(requoted, separator) - _even_rows(file, separator)
    if gain < 0:
        return file
    start = first_data_line(_head_rows(requoted, separator))
    if gain == 0 and (
        _has_double_quotes(_from_line(file, start), separator) or _quotes_at_whim(_from_line(marked, start), separator)
    ):
        logger.info("%s does not quote with apostrophes throughout, so they are part of its values.", file.source)
        return file
    logger.info("%s has values in single quotes.", file.source)
    return requoted


def _marked(cell: re.Match[bytes]) -> bytes:
    """A value in single quotes, put in double ones with the mark before it."""
    if cell[1] is None:
        return cell[0]
    return b'"%b%b"' % (_MARK.encode(), _ESCAPE.sub(rb"\1", cell[1]).replace(b'"', b'""'))


def _quoted_cell(separator: str) -> re.Pattern[bytes]:
    """A cell in either kind of quotes. The group holds the value if they are single."""
    edge = re.escape(separator).encode() + rb"\r\n"
    return re.compile(rb"""(?<![^%b]) *(?:"(?:[^"]|"")*+"|'((?:[^'\\\r\n]|\\.|'')*+)' *(?![^%b]))""" % (edge, edge))


def _from_line(file: TextFile, line: int) -> TextFile:
    return replace(file, content=re.split(rb"\r\n?|\n", b"\n" + file.content, maxsplit=line)[-1])


def _has_double_quotes(file: TextFile, separator: str) -> bool:
    return b'"' in file.content and any(cell[1] is None for cell in _quoted_cell(separator).finditer(file.content))


def _quotes_at_whim(marked: TextFile, separator: str) -> bool:
    """Whether a column has a value with and without quotes, or needless quotes on only some of its words."""
    quoted: dict[int, set[str]] = defaultdict(set)
    for _, row in _rows(marked.open(), separator, marked.source):
        for position in [position for position, cell in enumerate(row) if _MARK in cell]:
            quoted[position].add(row[position].removeprefix(_MARK))
    needless = {position for position, values in quoted.items() if any(map(_PLAIN_WORD.fullmatch, values))}
    bare = {
        (position, row[position].strip())
        for _, row in _rows(marked.open(), separator, marked.source)
        for position in quoted
        if position < len(row) and _MARK not in row[position]
    }
    return any(
        word in quoted[position] or (position in needless and _PLAIN_WORD.fullmatch(word))
        for position, word in bare
        if fold(word) not in GAPS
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
