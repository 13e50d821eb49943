"""What every reader returns: cells as the source holds them, and where each row came from."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
import pyarrow as pa

from ndse.core.dataset import Floats, Ints, Task
from ndse.io.dtypes import Dtype
from ndse.io.limits import check_shape

SILENT = logging.Logger("silent", logging.CRITICAL)
"""Given in place of a module's logger when the data is ndse's own."""

_CELLS_PER_BATCH = 200_000


@dataclass(frozen=True)
class RawColumn:
    """One column of text, numbers or booleans.

    `levels` are the values that the source declares for a nominal column. They are never taken for gaps.
    `typed` marks text from a source that has other types too, and so means it as text.
    `dtype` is the column's type in a DataFrame or a Parquet file.
    """

    name: str
    cells: pa.Array
    levels: tuple[str, ...] | None = None
    typed: bool = False
    date_format: str | None = None
    dtype: Dtype | None = None

    @property
    def is_exact(self) -> bool:
        """Whether words are to be taken as they are spelt."""
        return self.typed or self.levels is not None

    def as_text(self) -> "RawColumn":
        return replace(self, cells=self.cells.cast(pa.string()))


@dataclass(frozen=True)
class RawTable:
    """Columns of equal length.

    Parameters
    ----------
    source : str
        What messages call the table.
    columns : list of RawColumn
    lines : ndarray, optional
        Each row's number in the source, counted in `unit`. By default 1, 2, ...
    labels, ignored : tuple of str
        The columns that the source declares to be classes, and to be no attributes.
    hinted_label : str, optional
        The column that a comment calls the class.
    task : str, optional
        What the source declares the label to be for.
    separator : str, optional
        What stands between the cells of a text file.
    texts : tuple of Array
        The cells of all of that file's columns. One that is the label, or is dropped, still shows the notation.
    """

    source: str
    columns: list[RawColumn]
    lines: Ints | None = None
    unit: str = "row"
    labels: tuple[str, ...] = ()
    ignored: tuple[str, ...] = ()
    hinted_label: str | None = None
    task: Task | None = None
    separator: str | None = None
    texts: tuple[pa.Array, ...] = ()

    def non_attributes(self, label: str) -> tuple[str, ...]:
        """The ignored columns and, where the label is one of several targets, the others, which would give it away."""
        names = (*self.ignored, *(self.labels if label in self.labels else ()))
        return tuple(name for name in dict.fromkeys(names) if name != label)

    def place(self, row: int) -> str:
        """The start of a message about one row."""
        return f"{self.source}, {self.unit} {row + 1 if self.lines is None else self.lines[row]}"


def floats(cells: pa.Array) -> Floats:
    """Numbers, booleans or plainly spelt numbers, with NaN for each null."""
    return cells.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)


def transpose(source: str, rows: Iterable[tuple[int, Sequence[str | None]]], width: int) -> tuple[list[pa.Array], Ints]:
    """Numbered rows of `width` cells as text columns, and the numbers. Python holds one batch at a time."""
    rows = iter(rows)
    batch_rows = max(1, _CELLS_PER_BATCH // width)
    pieces: list[list[pa.Array]] = [[] for _ in range(width)]
    numbers = [np.empty(0, np.int64)]
    count = 0
    while True:
        # One flat list, as lists of rows would keep the garbage collector busy.
        cells: list[str | None] = []
        lines = []
        for line, row in islice(rows, batch_rows):
            if len(row) != width:
                raise ValueError(f"line {line} has {len(row)} cells and not {width}")
            lines.append(line)
            cells += row
        if not lines:
            break
        count += len(lines)
        check_shape(source, count, width)
        numbers.append(np.array(lines))
        by_column = np.arange(len(cells)).reshape(-1, width).T.ravel()
        batch = pa.array(cells, pa.string()).take(by_column)
        for index, piece in enumerate(pieces):
            piece.append(batch.slice(index * len(lines), len(lines)))
    columns = []
    for piece in pieces:
        columns.append(pa.concat_arrays(piece) if piece else pa.array([], pa.string()))
        piece.clear()
    return columns, np.concatenate(numbers)


def listing(names: Iterable[object], limit: int = 8) -> str:
    """Users' words for a message: quoted, with control characters escaped, and not too many or too long."""
    words = [str(name) for name in names]
    shown = ", ".join(repr(word if len(word) <= 60 else word[:57] + "...") for word in words[:limit])
    return shown if len(words) <= limit else f"{shown} and {len(words) - limit:,} more"
