"""DataFrames, arrays and Parquet files, whose columns come with types."""

import datetime
import logging
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ndse.core.dataset import Dataset
from ndse.core.errors import InputError
from ndse.io.cells import spell
from ndse.io.dtypes import Dtype
from ndse.io.limits import check_bytes, check_shape
from ndse.io.raw import RawColumn, RawTable, listing

logger = logging.getLogger(__name__)

# pandas leaves these in what it reads from a CSV file, so a column that has one is still untyped text.
_GAP_MARKS = ("?", "", "-", ".")


def from_frame(frame: pd.DataFrame, source: str, labels: tuple[str, ...] = ()) -> RawTable:
    """A categorical's categories count as declared levels. The index is no column."""
    check_shape(source, *frame.shape)
    columns = [_column(source, str(name), values) for name, values in frame.items()]
    if indexes := [column.name for column in columns if is_saved_index(column) and column.name]:
        logger.info("Dropped %s, an index that pandas once saved.", listing(indexes))
    return RawTable(source, [column for column in columns if column.name not in indexes], labels=labels)


def from_dataset(dataset: Dataset) -> RawTable:
    """A dataset's own columns, levels and gaps."""
    frame = dataset.to_frame()
    for column, values in dataset.attributes():
        words = {number: level for level, number in column.numbered_levels}
        if words and np.isin(values[~np.isnan(values)], list(words)).all():
            frame[column.name] = pd.Series(values).map(words).astype("category")
    columns = [_column("the dataset", name, values) for name, values in frame.items()]
    if columns[-1].levels is None:
        # Classes that are numbers are declared too, however many there are.
        columns[-1] = replace(columns[-1], levels=dataset.label_column.levels)
    return RawTable("the dataset", columns, labels=(columns[-1].name,))


def from_arrays(X: Any, y: Any) -> RawTable:
    """Attributes as an array, a sparse matrix, nested lists or a DataFrame, and one label for each row."""
    source = "(X, y)"
    if getattr(X, "ndim", None) == 2:
        check_shape(source, *X.shape)
    if not (is_frame := isinstance(X, pd.DataFrame)):
        X = _array(X.toarray() if hasattr(X, "toarray") else X)
        if X.ndim != 2:
            raise InputError(f"X must have rows of equal length, but its shape is {X.shape}. Give a 2-D array.")
        X = pd.DataFrame(X, columns=[f"x{number}" for number in range(1, X.shape[1] + 1)], copy=False)
    if isinstance(y, pd.DataFrame) and y.shape[1] == 1:
        y = y.iloc[:, 0]
    if not isinstance(y, pd.Series | pd.Categorical):
        y = _array(y)
        y = y[:, 0] if y.shape[1:] == (1,) else y
    if y.shape != (len(X),):
        raise InputError(f"y has the shape {y.shape}, but X has {len(X)} rows. Give one label for each row.")
    table = from_frame(X, source)
    # One word in an array makes text of all its numbers.
    columns = [replace(column, typed=column.typed and is_frame) for column in table.columns]
    label = str(getattr(y, "name", None) or "class")
    while label in (column.name for column in table.columns):
        label += "_"
    target = _column(source, label, pd.Series(y).infer_objects())
    return RawTable(source, [*columns, target], labels=(label,))


def read_parquet(path: Path, source: str) -> RawTable:
    """Read a Parquet file once its footer shows that it is within the limits."""
    import pyarrow.parquet as pq

    try:
        with path.open("rb") as stream:
            facts = pq.read_metadata(stream)
            check_shape(source, facts.num_rows, facts.num_columns)
            groups = [facts.row_group(group) for group in range(facts.num_row_groups)]
            check_bytes(source, sum(group.total_byte_size for group in groups))
            schema = facts.schema.to_arrow_schema()
            if nested := [field.name for field in schema if pa.types.is_nested(field.type)]:
                raise _nested(source, nested[0])
            # As dictionaries, so that one long word on every row is not unpacked for each of them.
            words = [field.name for field in schema if field.type in (pa.string(), pa.large_string())]
            content = pq.ParquetFile(stream, read_dictionary=words).read(use_threads=False)
            # With gaps, whole numbers would otherwise become floats, and lose digits.
            frame = content.to_pandas(types_mapper={pa.int64(): pd.Int64Dtype(), pa.uint64(): pd.UInt64Dtype()}.get)
    except (InputError, MemoryError):
        raise
    except (pa.ArrowException, OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{source} is a damaged Parquet file ({error}). Copy or save it again.") from error
    table = from_frame(frame, source, _declared_label(schema))
    usual = schema.empty_table().to_pandas().dtypes
    columns = [_in_parquet(one, schema, usual) if one.name in schema.names else one for one in table.columns]
    columns = [replace(c, levels=None) if c.name in words else c for c in columns]
    return RawTable(source, columns, labels=table.labels)


def _in_parquet(column: RawColumn, schema: pa.Schema, usual: pd.Series) -> RawColumn:
    """With the type that it has in the file, and not the one in which it was read."""
    if column.dtype is None or column.name not in usual or schema.names.count(column.name) > 1:
        return column
    arrow, has_gaps = schema.field(column.name).type, column.cells.is_null(nan_is_null=True).true_count > 0
    return replace(column, dtype=column.dtype.in_parquet(arrow, usual[column.name], has_gaps=has_gaps))


def _declared_label(schema: pa.Schema) -> tuple[str, ...]:
    label = (schema.metadata or {}).get(b"ndse.label", b"").decode(errors="replace")
    return (label,) if label in schema.names else ()


def is_saved_index(column: RawColumn) -> bool:
    """Whether a column has no name, or pandas' stand-in for none, and another value on every row."""
    if re.fullmatch(r"(Unnamed: 0(\.\d+)*)?", column.name) is None:
        return False
    distinct = column.cells.unique()
    return len(distinct) == len(column.cells) and not any(
        re.fullmatch(r"-?\d*[.,]\d+", str(value)) for value in distinct[:100].to_pylist()
    )


def text_of(value: Any) -> str:
    """A typed value as a CSV file would hold it."""
    if isinstance(value, float | np.floating):
        return spell(float(value))
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return str(value).encode(errors="backslashreplace").decode()


def _array(values: Any) -> Any:
    if isinstance(values, np.ma.MaskedArray):
        values = values.tolist()
    return np.asarray(values, dtype=None if hasattr(values, "dtype") else object)


def _column(source: str, name: str, values: pd.Series) -> RawColumn:
    if isinstance(values.dtype, pd.SparseDtype):
        values = values.sparse.to_dense()
    return replace(_cells(source, name, values), dtype=Dtype.of(values))


def _cells(source: str, name: str, values: pd.Series) -> RawColumn:
    if values.dtype == object and pd.api.types.infer_dtype(values) == "boolean":
        values = values.astype("boolean")
    if values.dtype.kind == "c":
        raise InputError(f"{source}: column {name!r} holds complex numbers. Give their parts as two columns.")
    if values.dtype.kind == "b":
        return RawColumn(name, pa.array(values.astype("boolean"), pa.bool_()))
    if values.dtype.kind in "iu":
        return RawColumn(
            name, pa.array(values.to_numpy(f"{values.dtype.kind}8", na_value=0), mask=values.isna().to_numpy())
        )
    if values.dtype.kind == "f":
        return RawColumn(name, pa.array(values.to_numpy(np.float64, na_value=np.nan)))
    if values.dtype.kind == "m":
        return _cells(source, name, values.dt.total_seconds())
    declared = isinstance(values.dtype, pd.CategoricalDtype)
    try:
        codes, distinct = (values.cat.codes.to_numpy(), values.cat.categories) if declared else values.factorize()
    except TypeError:
        raise _nested(source, name) from None
    words = [text_of(value) for value in distinct]
    check_bytes(source, int(np.array([*map(len, words), 0])[codes].sum()))
    cells = pa.array(words, pa.string()).take(pa.array(codes, mask=codes < 0))
    is_raw = not declared and any(word.strip() in _GAP_MARKS for word in words)
    typed = not is_raw and all(isinstance(value, str | bytes) for value in distinct)
    return RawColumn(name, cells, tuple(words) if declared else None, typed)


def _nested(source: str, name: str) -> InputError:
    return InputError(f"{source}: column {name!r} holds lists or records. Give one value in each cell.")
