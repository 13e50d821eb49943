"""Excel workbooks."""

import logging
import warnings
import zipfile
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

import openpyxl

from ndse.core.errors import InputError
from ndse.io.frames import text_of
from ndse.io.layout import SAMPLE_ROWS, Numbered, from_rows
from ndse.io.limits import MAX_WORKBOOK_BYTES, check_bytes, check_shape
from ndse.io.raw import RawTable, listing

logger = logging.getLogger(__name__)

_EXCEL_ROWS = 1_048_576


def read_workbook(path: Path, source: str) -> RawTable:
    """Read the values of the fullest visible sheet."""
    try:
        with path.open("rb") as file, warnings.catch_warnings():
            # openpyxl warns of styles and extensions that it skips. None of them holds a value.
            warnings.simplefilter("ignore", UserWarning)
            has_formulas = _inspect(file, source)
            sheet = _fullest_sheet(openpyxl.load_workbook(file, read_only=True, data_only=True), source)
            if has_formulas:
                _check_formulas(sheet, openpyxl.load_workbook(file, read_only=True)[sheet.title], source)
            rows = _rows(sheet)
            sample = list(islice(rows, SAMPLE_ROWS))
            return from_rows(source, _padded(sample, rows, source), unit="row")
    except (InputError, MemoryError):
        raise
    except Exception as error:
        # The errors of zipfile, the XML parser and openpyxl have no base class in common.
        raise InputError(f"{source} is a damaged workbook ({error}). Save it again as xlsx or CSV.") from error


def _inspect(file: IO[bytes], source: str) -> bool:
    """Check that the archive is a workbook within the limit, and tell whether it has formulas."""
    with zipfile.ZipFile(file) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            raise InputError(f"{source} is a zip archive, but no xlsx workbook. Unpack it, or save it as xlsx or CSV.")
        check_bytes(source, sum(member.file_size for member in archive.infolist()), MAX_WORKBOOK_BYTES)
        sheets = (archive.read(name) for name in archive.namelist() if name.startswith("xl/worksheets/"))
        return any(b"</f>" in xml or b":f>" in xml for xml in sheets)


def _fullest_sheet(book: Any, source: str) -> Any:
    sizes = {}
    for sheet in book.worksheets:
        if sheet.sheet_state == "visible":
            # Many programs write a wrong size, and openpyxl would cut the sheet to it.
            sheet.reset_dimensions()
            sizes[sheet.title] = sum(sum(map(bool, row)) for _, row in islice(_rows(sheet), SAMPLE_ROWS))
    used = [title for title, size in sizes.items() if size]
    if not used:
        raise InputError(f"{source} has no visible sheet with values. Put the table on one.")
    chosen = max(used, key=sizes.__getitem__)
    if len(used) > 1:
        logger.warning(
            "Reading the sheet %r of %s. To read %s instead, save that sheet as a file of its own.",
            chosen,
            source,
            listing(title for title in used if title != chosen),
        )
    return book[chosen]


def _check_formulas(values: Any, formulas: Any, source: str) -> None:
    """A formula that no spreadsheet has computed yet would read as a gap."""
    formulas.reset_dimensions()
    for row, formula_row in zip(values.iter_rows(), formulas.iter_rows(), strict=True):
        for cell, formula in zip(row, formula_row, strict=True):
            if formula.data_type == "f" and cell.value is None and cell.data_type == "n":
                raise InputError(
                    f"{source}, cell {formula.coordinate}: the formula has no saved result. "
                    "Open the workbook in a spreadsheet and save it."
                )


def _rows(sheet: Any) -> Iterator[Numbered]:
    for number, values in enumerate(islice(sheet.iter_rows(values_only=True), _EXCEL_ROWS), 1):
        row = ["" if value is None else text_of(value) for value in values]
        while row and not row[-1].strip():
            row.pop()
        if row:
            yield number, row


def _padded(sample: list[Numbered], rest: Iterator[Numbered], source: str) -> Iterator[Numbered]:
    """A sheet leaves out the empty cells at the end of a row."""
    width = max(len(row) for _, row in sample)
    check_shape(source, 0, width)
    for number, row in chain(sample, rest):
        yield number, row + [""] * (width - len(row))
