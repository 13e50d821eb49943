"""Datasets as files. The same dataset gives the same bytes, and they read back to the same values."""

import io
import math
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import IO

from ndse.core.dataset import Column, Dataset, Floats
from ndse.core.errors import InputError
from ndse.io.cells import spell, spreadsheet_text

FORMATS = ("csv", "arff", "parquet")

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
    chunks = iter(chunks)
    first = next(chunks)
    {"csv": _csv, "arff": _arff, "parquet": _parquet}[format](first, chain([first], chunks), file)


def _columns(dataset: Dataset) -> Iterator[tuple[Column, Floats]]:
    """The attributes, and then the label as one more column."""
    yield from dataset.attributes()
    yield dataset.label_column, dataset.y


def _rows(dataset: Dataset, protect: Callable[[str], str], gap: str) -> bytes:
    texts = []
    for column, values in _columns(dataset):
        words = [protect(level) for level in column.levels or ()]
        texts.append([gap if math.isnan(v) else words[int(v)] if words else _number(v) for v in values.tolist()])
    return "".join(",".join(row) + "\n" for row in zip(*texts, strict=True)).encode()


def _number(value: float) -> str:
    # Readers take "-0" for an integer, which has no sign.
    return "-0.0" if (text := spell(value)) == "-0" else text


def _csv(first: Dataset, chunks: Iterable[Dataset], file: IO[bytes]) -> None:
    file.write(",".join(_csv_word(column.name) for column, _ in _columns(first)).encode() + b"\n")
    file.writelines(_rows(chunk, _csv_word, "") for chunk in chunks)


def _csv_word(word: str) -> str:
    """Also quoted for a semicolon or tab, at which a spreadsheet in another locale would start a cell."""
    word = spreadsheet_text(word)
    return '"' + word.replace('"', '""') + '"' if re.search(r'[,;|"\t\r\n]', word) else word


def _arff(first: Dataset, chunks: Iterable[Dataset], file: IO[bytes]) -> None:
    lines = ["@relation ndse", ""]
    for column, _ in _columns(first):
        levels = ",".join(map(arff_word, column.categories))
        kind = {"continuous": "numeric", "whole": "integer", "nominal": f"{{{levels}}}"}[column.kind]
        # SciPy knows only single quotes around a name. It and liac-arff read up to the last quote that a space follows.
        quote = '"' if "' " in kind else "'"
        lines.append(f"@attribute {arff_word(column.name, quote)} {kind}")
    file.write("\n".join([*lines, "", "@data", ""]).encode())
    file.writelines(_rows(chunk, arff_word, "?") for chunk in chunks)


def arff_word(word: str, quote: str = '"') -> str:
    """Double quotes are what SciPy expects around a level when the first row has none."""
    if re.fullmatch(r"[\w.+-]+", word, re.ASCII):
        return word
    return quote + word.translate(_ARFF_ESCAPES).replace(quote, f"\\{quote}") + quote


def _parquet(first: Dataset, chunks: Iterable[Dataset], file: IO[bytes]) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    # Types that can hold gaps, even if only a later chunk has some.
    frame = first.to_frame()
    frame = frame.astype({column.name: "Int64" for column, _ in first.attributes() if column.whole})
    types = pa.Schema.from_pandas(frame, preserve_index=False)
    types = types.with_metadata(types.metadata | {b"ndse.label": first.full_schema.label.encode()})
    with pq.ParquetWriter(file, types) as writer:
        for chunk in chunks:
            writer.write_table(pa.Table.from_pandas(chunk.to_frame(), types, preserve_index=False, nthreads=1))
