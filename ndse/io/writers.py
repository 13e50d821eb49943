"""Datasets as files. The same dataset gives the same bytes, and they read back to the same values."""

import io
import re
from collections.abc import Callable, Iterator

from ndse.core.dataset import Dataset, Schema
from ndse.core.errors import InputError
from ndse.io.cells import spell, spreadsheet_text

FORMATS = ("csv", "arff", "parquet")

_ARFF_ESCAPES = str.maketrans({"\\": r"\\", "\n": r"\n", "\r": r"\r", "\t": r"\t"})


def require_format(format: str) -> None:
    """Refuse a format that ndse cannot write."""
    if format not in FORMATS:
        raise InputError(f"There is no format {format!r}. The choices are: {', '.join(FORMATS)}.")


def serialise(dataset: Dataset, format: str) -> bytes:
    """The content of a file in one of `FORMATS`, with a header and the class last.

    Examples
    --------
    >>> serialise(Dataset([[0.1, 2.0], [1e-9, -3.0]], [0, 1]), "csv")
    b'x1,x2,class\\n0.1,2,0\\n1e-09,-3,1\\n'
    """
    require_format(format)
    write = {"csv": _csv, "arff": _arff, "parquet": _parquet}[format]
    return write(dataset, dataset.full_schema)


def _rows(dataset: Dataset, schema: Schema, protect: Callable[[str], str]) -> Iterator[list[str]]:
    levels = [column.levels and [protect(level) for level in column.levels] for column in schema.columns]
    classes = [protect(str(label)) for label in schema.classes]
    for row, code in zip(dataset.X, dataset.y.tolist(), strict=True):
        cells = zip(row.tolist(), levels, strict=True)
        yield [*(words[int(value)] if words else _number(value) for value, words in cells), classes[code]]


def _number(value: float) -> str:
    # Readers take "-0" for an integer, which has no sign.
    return "-0.0" if (text := spell(value)) == "-0" else text


def _csv(dataset: Dataset, schema: Schema) -> bytes:
    names = [*(column.name for column in schema.columns), schema.label]
    lines = (",".join(row) + "\n" for row in _rows(dataset, schema, _csv_word))
    return (",".join(map(_csv_word, names)) + "\n" + "".join(lines)).encode()


def _csv_word(word: str) -> str:
    """Also quoted for a semicolon or tab, at which a spreadsheet in another locale would start a cell."""
    word = spreadsheet_text(word)
    return '"' + word.replace('"', '""') + '"' if re.search(r'[,;|"\t\r\n]', word) else word


def _arff(dataset: Dataset, schema: Schema) -> bytes:
    columns = [(column.name, column.levels) for column in schema.columns]
    lines = ["@relation ndse", ""]
    for name, levels in [*columns, (schema.label, tuple(map(str, schema.classes)))]:
        kind = "numeric" if levels is None else "{" + ",".join(map(arff_word, levels)) + "}"
        # liac-arff undoes no escapes in a name, and reads it up to the last quote of its kind on the line.
        quote = "'" if '"' in name else '"'
        lines.append(f"@attribute {arff_word(name, quote)} {kind}")
    lines += ["", "@data", *map(",".join, _rows(dataset, schema, arff_word)), ""]
    return "\n".join(lines).encode()


def arff_word(word: str, quote: str = "'") -> str:
    """A name or level as ARFF holds it."""
    if re.fullmatch(r"[\w.+-]+", word, re.ASCII):
        return word
    return quote + word.translate(_ARFF_ESCAPES).replace(quote, f"\\{quote}") + quote


def _parquet(dataset: Dataset, schema: Schema) -> bytes:
    import pyarrow as pa
    import pyarrow.parquet as pq

    arrays = [
        pa.array(values)
        if column.levels is None
        else pa.DictionaryArray.from_arrays(values.astype("int32"), pa.array(column.levels, pa.string()))
        for column, values in zip(schema.columns, dataset.X.T, strict=True)
    ]
    if all(isinstance(label, int | float) for label in schema.classes):
        arrays.append(pa.array(schema.classes).take(dataset.y))
    else:
        labels = pa.array([str(label) for label in schema.classes])
        arrays.append(pa.DictionaryArray.from_arrays(dataset.y.astype("int32"), labels))
    names = [*(column.name for column in schema.columns), schema.label]
    content = io.BytesIO()
    pq.write_table(pa.table(arrays, names=names, metadata={"ndse.label": schema.label}), content)
    return content.getvalue()
