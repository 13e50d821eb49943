"""CSV files."""

import csv

from ndse.data.cells import plain_text
from ndse.data.raw import RawColumn, RawTable, transpose
from ndse.data.text import TextFile


def read_delimited(file: TextFile) -> RawTable:
    with file.open() as text:
        rows = csv.reader(text)
        names = next(rows)
        texts, lines = transpose(file.source, enumerate(rows, 2), len(names))
    columns = [RawColumn(plain_text(name), cells) for name, cells in zip(names, texts, strict=True)]
    return RawTable(file.source, columns, lines, "line")
