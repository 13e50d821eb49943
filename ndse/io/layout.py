"""Finding the table among rows of text: its titles, header, empty columns and saved index."""

import logging
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np
import pyarrow.compute as pc

from ndse.core.errors import InputError
from ndse.core.words import counted
from ndse.io.cells import CLASS_NAMES, GAPS_AMONG_NUMBERS, fold, number_of, plain_text
from ndse.io.frames import is_saved_index
from ndse.io.limits import check_shape
from ndse.io.raw import RawColumn, RawTable, listing, transpose

logger = logging.getLogger(__name__)

Row = list[str]
Numbered = tuple[int, Row]

SAMPLE_ROWS = 200
_MAX_TITLES = 50
_NUMBER_LIKE = re.compile(r"[-+\u2212$€£¥ ]*[.,]?\d[\d.,'\s]*([eE][-+]?\d+)?[%$€£¥]?")


@dataclass(frozen=True)
class _Grid:
    """The form of most rows: their `length`, the `width` that holds values, and whether they fill its end."""

    length: int
    width: int
    closed: bool

    def fits(self, row: Row) -> bool:
        """Spare separators at the end pass only where they cannot be a sign of shifted cells."""
        if len(row) == self.length:
            return self.width == self.length or _reach(row) <= self.width
        return self.closed and _reach(row) == self.width


def number_like(cell: str) -> bool:
    """Whether a cell looks like a number in any notation."""
    return _NUMBER_LIKE.fullmatch(cell.strip()) is not None


def from_rows(source: str, rows: Iterable[Numbered], *, unit: str, expected: int = 0) -> RawTable:
    """The table in numbered rows. `expected` is their count, if known, so that too many are refused early."""
    rows = _not_empty(rows)
    sample = list(islice(rows, SAMPLE_ROWS))
    if not sample:
        raise InputError(f"{source} has only empty cells. Give a table with one row for each instance.")
    grid = _grid([row for _, row in sample])
    check_shape(source, expected - 1, grid.width)
    start, header = _find_start(sample, grid)
    if start:
        titles = listing((" ".join(row).strip() for _, row in sample[:start]), 3)
        logger.info("Skipped %s above the table in %s: %s.", counted(start, unit), source, titles)
    if header is None:
        logger.warning("%s seems to have no header, so its first row is data and its columns x1, x2, ...", source)
    body = _body(chain(sample[start + (header is not None) :], rows), grid, header, f"{source}, {unit}")
    texts, lines = transpose(source, body, grid.width)
    names = [plain_text(name.strip()) for name in header] if header else [""] * grid.width
    columns = [RawColumn(name, cells) for name, cells in zip(names, texts, strict=True)]
    return RawTable(source, _without_filler(columns, named=header is not None), lines, unit)


def first_data_line(rows: Iterable[Numbered]) -> int:
    """The number of the first row below the titles and the header."""
    sample = list(islice(_not_empty(rows), SAMPLE_ROWS))
    if not sample:
        return 1
    start, header = _find_start(sample, _grid([row for _, row in sample]))
    return sample[min(start + (header is not None), len(sample) - 1)][0]


def _not_empty(rows: Iterable[Numbered]) -> Iterator[Numbered]:
    return (numbered for numbered in rows if "".join(numbered[1]).strip())


def _reach(row: Row) -> int:
    return next((end for end in range(len(row), 0, -1) if row[end - 1].strip()), 0)


def _filled(row: Row) -> list[str]:
    return [cell for cell in row if cell.strip()]


def _grid(rows: Sequence[Row]) -> _Grid:
    rows = [row for row in rows if len(_filled(row)) > 1] or rows
    length = Counter(map(len, rows)).most_common(1)[0][0]
    reaches = [_reach(row) for row in rows if len(row) == length]
    return _Grid(length, max(reaches), min(reaches[len(reaches) // 4 :]) == max(reaches))


def _find_start(sample: Sequence[Numbered], grid: _Grid) -> tuple[int, Row | None]:
    """How many titles stand above the table, and its header if it has one."""
    rows = [row for _, row in sample]
    body = [row for row in rows[len(rows) // 2 :] if grid.fits(row)]
    used = sum(any(cell.strip() for cell in column) for column in zip(*body, strict=False))
    for start, row in enumerate(rows[:_MAX_TITLES]):
        below = [other[: grid.width] for other in rows[start + 1 :] if grid.fits(other)]
        names = _as_names(row, below, grid)
        filled = len(_filled(row))
        if names is None or (filled < used and filled <= max(1, used // 2)):
            continue
        if not _is_header(names, below):
            break
        # A title can have as many commas as a header. Then a gap or a comment sign sets it apart.
        apart = row[0].startswith("#") or (len(below) > 1 and sample[start + 1][0] > sample[start][0] + 1)
        if not (apart and len(below) > 1 and _is_header(below[0], below[1:])):
            return start, names
    return next((start for start, row in enumerate(rows) if not _is_remark(row)), 0), None


def _as_names(row: Row, below: Sequence[Row], grid: _Grid) -> Row | None:
    """The row at the table's width, if it could be the header."""
    if len(row) >= grid.width >= _reach(row):
        return row[: grid.width]
    if _reach(row) != grid.width - 1 or len(below) < 2:
        return None
    # R writes no name above its row names.
    firsts = [other[0].strip() for other in below]
    counting = firsts == [str(number) for number in range(1, len(firsts) + 1)]
    worded = len(set(firsts)) == len(firsts) and not any(map(number_like, firsts))
    return ["", *row[: grid.width - 1]] if counting or worded else None


def _is_remark(row: Row) -> bool:
    filled = _filled(row)
    return row[0].startswith("#") or (len(filled) == 1 and not number_like(filled[0]) and len(filled[0]) > 3)


def _is_header(row: Row, below: Sequence[Row]) -> bool:
    """Whether a row's cells differ in kind from those below them, more often than not."""
    if not below:
        return not any(map(number_like, row))
    # The two ends of a wide table tell enough, and one of them holds the class.
    ends = [index for index in range(len(row)) if index < 50 or index >= len(row) - 50]
    pairs = [(fold(row[index]), _known(other[index] for other in below)) for index in ends]
    pairs = [(cell, column) for cell, column in pairs if column and cell not in GAPS_AMONG_NUMBERS]
    votes = Counter(_compare(cell, column) for cell, column in pairs)
    words = votes["word above numbers"] + votes["new word"]
    if any(cell in CLASS_NAMES and cell not in column for cell, column in pairs):
        return True
    # Years, wavelengths and pandas' 0, 1, 2 name columns too.
    numbers = [number for cell, _ in pairs if (number := number_of(cell)) is not None]
    steps = set(np.diff(numbers[:50]).tolist())
    if steps == {1} and numbers[0] == 0 and len(numbers) == len(pairs):
        return len(numbers) > 4 or pairs[-1][0] not in pairs[-1][1]
    if not words:
        return not votes["alike"] and not votes["far number"]
    if len(steps) == 1 and min(steps) > 0 and (len(numbers) > 2 or (steps == {1} and numbers[0] > 1000)):
        return True
    unlike = words + votes["far number"]
    return unlike > votes["alike"] or (unlike == votes["alike"] and votes["word above numbers"] > 0)


def _known(cells: Iterable[str]) -> list[str]:
    return [word for word in map(fold, cells) if word not in GAPS_AMONG_NUMBERS]


def _compare(cell: str, column: list[str]) -> str:
    if sum(map(number_like, column)) <= len(column) / 2:
        return "alike" if cell in column else "new word" if len(set(column)) <= len(column) / 2 else "no telling"
    if not number_like(cell):
        return "alike" if column.count(cell) > 2 else "word above numbers"
    number, others = number_of(cell), [n for word in column if (n := number_of(word)) is not None]
    if number is None or len(others) < 3:
        return "alike"
    span = max(others) - min(others)
    return "alike" if min(others) - span <= number <= max(others) + span else "far number"


def _body(rows: Iterable[Numbered], grid: _Grid, header: Row | None, place: str) -> Iterator[Numbered]:
    """Rows at the table's width, without comments, repeats of the header, and remarks below the table."""
    skipped: list[int] = []
    remarks: list[Numbered] = []
    for number, row in rows:
        fits = grid.fits(row)
        if row == header or (not fits and row[0].startswith("#")):
            skipped.append(number)
        elif not (fits and row[0] and row[grid.width - 1]) and _is_footnote(row) and len(remarks) < _MAX_TITLES:
            remarks.append((number, row))
        elif fits and not remarks:
            yield number, row if len(row) == grid.width else row[: grid.width]
        else:
            # What looked like remarks lay inside the table, so they are rows.
            for line, cells in [*remarks, (number, row)]:
                if not grid.fits(cells):
                    raise InputError(
                        f"{place} {line}: the row has {counted(len(cells), 'cell')}, but the other rows have "
                        f"{grid.width}. Give each row one cell for each column, and quote values that hold "
                        "the separator."
                    )
                yield line, cells[: grid.width]
            remarks.clear()
    if skipped := skipped + [number for number, _ in remarks]:
        logger.warning(
            "Skipped %s (a remark or the header again), starting at %s %d.",
            counted(len(skipped), "row"),
            place,
            skipped[0],
        )


def _is_footnote(row: Row) -> bool:
    return len(row[0].split()) > 1 and _reach(row) == 1 and not number_like(row[0])


def _without_filler(columns: list[RawColumn], *, named: bool) -> list[RawColumn]:
    """Drop unnamed empty columns and a saved index. Name the rest if there was no header."""
    kept = [c for c in columns if c.name or pc.any(pc.not_equal(pc.utf8_trim_whitespace(c.cells), "")).as_py()]
    if not named:
        return [RawColumn(f"x{number}", column.cells) for number, column in enumerate(kept, 1)]
    while len(kept) > 1 and is_saved_index(kept[0]):
        logger.info("Dropped the unnamed first column, a saved index.")
        del kept[0]
    return kept
