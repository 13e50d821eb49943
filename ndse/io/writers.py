"""Datasets as files. The same dataset gives the same bytes, and they read back to the same values."""

import io
import math
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import IO

from ndse.core.dataset import Dataset, TextColumn
from ndse.core.errors import InputError
from ndse.io.cells import spell, spreadsheet_text

FORMATS = ("csv", "arff", "parquet")

_WORDS = ("nominal", "text")
_ARFF_ESCAPES = str.maketrans({"\\": r"\\", "\n": r"\n", "\r": r"\r", "\t": r"\t"})


def require_format(format: str) -> None:
    """Refuse a format that ndse cannot write."""
    if format not in FORMATS:
        raise InputError(f"There is no format {format!r}. The choices are: {', '.join(FORMATS)}.")


def serialise(dataset: Dataset, format: str) -> bytes:
    """The content of a file in one of `FORMATS`, with a header and the label last.

    Examples
    --------
    >>> serialise(Dataset([[0.1, 2.0], [1e-9, -3.0]], [0, 1]), "csv")
    b'x1,x2,class\\n0.1,2,0\\n1e-09,-3,1\\n'
    """
    content = io.BytesIO()
    write_chunks([dataset], content, format)
    return content.getvalue()


def write_chunks(chunks: Iterable[Dataset], file: IO[bytes], format: str) -> None:
    """Write one or more datasets of the same schema as one table, holding one of them at a time."""
    require_format(format)
    {"csv": _csv, "arff": _arff, "parquet": _parquet}[format](iter(chunks), file)


def _columns(dataset: Dataset, *, units: bool) -> Iterator[TextColumn]:
    """The attributes, and then the label as one more column. With `units`, a twin's numbers have their source's."""
    if (form := dataset.full_schema.form) is not None:
        yield from form.text_columns(dataset, units=units)
        return
    for column, values in (*dataset.attributes(), (dataset.label_column, dataset.y)):
        levels = column.levels
        cells = [None if math.isnan(v) else levels[int(v)] if levels else _number(v) for v in values.tolist()]
        yield TextColumn(column.name, column.kind, column.categories, cells)


def _rows(columns: Iterable[TextColumn], protect: Callable[[str], str], gap: str | None = None) -> bytes:
    texts = []
    for column in columns:
        words = {word: protect(word) for word in set(column.cells) if word} if column.kind in _WORDS else {}
        texts.append([gap or column.gap if cell is None else words.get(cell, cell) for cell in column.cells])
    return "".join(",".join(row) + "\n" for row in zip(*texts, strict=True)).encode()


def _number(value: float) -> str:
    # Readers take "-0" for an integer, which has no sign.
    return "-0.0" if (text := spell(value)) == "-0" else text


def _csv(chunks: Iterator[Dataset], file: IO[bytes]) -> None:
    first = list(_columns(next(chunks), units=True))
    file.write(",".join(_csv_word(column.name) for column in first).encode() + b"\n")
    file.write(_rows(first, _csv_word))
    file.writelines(_rows(_columns(chunk, units=True), _csv_word) for chunk in chunks)


def _csv_word(word: str) -> str:
    """Also quoted for a semicolon or tab, at which a spreadsheet in another locale would start a cell."""
    word = spreadsheet_text(word)
    return '"' + word.replace('"', '""') + '"' if re.search(r'[,;|"\t\r\n]', word) else word


def _arff(chunks: Iterator[Dataset], file: IO[bytes]) -> None:
    lines, first = ["@relation ndse", ""], list(_columns(next(chunks), units=False))
    for column in first:
        levels = ",".join(map(arff_word, column.categories))
        kind = {"continuous": "numeric", "whole": "integer", "nominal": f"{{{levels}}}", "text": "string"}[column.kind]
        # SciPy knows only single quotes around a name. It and liac-arff read up to the last quote that a space follows.
        quote = '"' if "' " in kind else "'"
        lines.append(f"@attribute {arff_word(column.name, quote)} {kind}")
    file.write("\n".join([*lines, "", "@data", ""]).encode())
    file.write(_rows(first, arff_word, "?"))
    file.writelines(_rows(_columns(chunk, units=False), arff_word, "?") for chunk in chunks)


def arff_word(word: str, quote: str = '"') -> str:
    """Double quotes are what SciPy expects around a level when the first row has none."""
    if re.fullmatch(r"[\w.+-]+", word, re.ASCII):
        return word
    return quote + word.translate(_ARFF_ESCAPES).replace(quote, f"\\{quote}") + quote


def _parquet(chunks: Iterator[Dataset], file: IO[bytes]) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    first = next(chunks)
    frame, schema = first.to_frame(), first.full_schema
    if schema.form is None:
        # Types that can hold gaps, even if only a later chunk has some.
        frame = frame.astype({column.name: "Int64" for column, _ in first.attributes() if column.whole})
    types = pa.Schema.from_pandas(frame, preserve_index=False)
    for place, own in enumerate(schema.form.arrow_types() if schema.form else ()):
        types = types if own is None else types.set(place, types.field(place).with_type(own))
    if schema.has_label:
        types = types.with_metadata(types.metadata | {b"ndse.label": schema.label.encode()})
    with pq.ParquetWriter(file, types) as writer:
        for part in chain([frame], (chunk.to_frame() for chunk in chunks)):
            writer.write_table(pa.Table.from_pandas(part, types, preserve_index=False, nthreads=1))
