"""Any data file, read by what it holds and not by its suffix."""

import csv
import logging
from pathlib import Path

import numpy as np
import pyarrow as pa

from ndse.core.dataset import Column, Dataset, Floats, Schema
from ndse.core.errors import InputError
from ndse.datasets.cleaning import classes_of, words_of
from ndse.datasets.preprocessing import Attribute, encode
from ndse.io.arff import is_arff, read_arff
from ndse.io.cells import plain_text
from ndse.io.delimited import read_delimited
from ndse.io.frames import read_parquet
from ndse.io.numerals import plain_numbers
from ndse.io.raw import RawColumn, RawTable, transpose
from ndse.io.text import scan

logger = logging.getLogger(__name__)

_UNSUPPORTED = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Excel workbook. Save it as plain xlsx or CSV",
    b"BZh91AY": "compressed with bzip2. Unpack it, or use gzip",
    b"\xfd7zXZ": "compressed with xz. Unpack it, or use gzip",
}


def read_file(path: Path, source: str) -> RawTable:
    """The cells of a CSV, ARFF, KEEL, Parquet or xlsx file. Messages call it `source`."""
    try:
        with path.open("rb") as file:
            start = file.read(8)
        for magic, advice in _UNSUPPORTED.items():
            if start.startswith(magic):
                raise InputError(f"{source} is {advice}.")
        if start.startswith(b"PAR1\x15"):
            return read_parquet(path, source)
        if start.startswith(b"PK\x03\x04"):
            from ndse.io.workbook import read_workbook

            return read_workbook(path, source)
        text = scan(path, source)
        if text.encoding in ("cp1252", "latin-1"):
            logger.info("%s is not UTF-8, so it is read as Western European text (%s).", source, text.encoding)
        return read_arff(text) if is_arff(text.head()) else read_delimited(text)
    except OSError as error:
        raise InputError(f"{source} cannot be read: {error.strerror or error}. Check the path.") from error


def read_written(path: Path) -> Dataset:
    """Read a file that `serialise` wrote, exactly: no notices, no guesses, nothing dropped or rescaled.

    Words are coded in sorted order, as they are for any other file.
    """
    try:
        raw = _read_own_csv(path) if path.suffix == ".csv" else read_file(path, str(path))
        *attributes, target = raw.columns
        columns, values = zip(*map(_own_column, attributes), strict=True)
        X, (y, classes) = np.column_stack(values), classes_of(raw, target)
        if not np.isfinite(X).all() or y.min() < 0:
            raise ValueError("it has gaps")
    except InputError:
        raise
    except (OSError, ValueError, csv.Error) as error:
        raise InputError(f"{path} is not a dataset as ndse writes them ({error}). Make it again.") from error
    return Dataset(X, y, Schema(columns, target.name, classes))


def _read_own_csv(path: Path) -> RawTable:
    with path.open(encoding="utf-8", newline="") as file:
        rows = csv.reader(file, strict=True)
        names = next(rows, [""])
        texts, lines = transpose(str(path), enumerate(rows, 2), max(1, len(names)))
    columns = []
    for name, cells in zip(map(plain_text, names), texts, strict=True):
        numbers = None if cells is texts[-1] else plain_numbers(cells)
        if numbers is not None and np.isfinite(numbers).all():
            columns.append(RawColumn(name, pa.array(numbers)))
            continue
        encoded = cells.dictionary_encode()
        words = [plain_text(word) for word in encoded.dictionary.to_pylist()]
        columns.append(RawColumn(name, pa.array(words, pa.string()).take(encoded.indices), tuple(words)))
    return RawTable(str(path), columns, lines, "line")


def _own_column(column: RawColumn) -> tuple[Column, Floats]:
    if column.levels is None:
        return Column(column.name), column.cells.cast(pa.float64()).to_numpy(zero_copy_only=False)
    values, levels = encode(Attribute(column.name, *words_of(column)))
    return Column(column.name, levels), values
