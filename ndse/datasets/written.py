"""Files that ndse wrote, read exactly: no notices, no guesses, nothing dropped or rescaled."""

import csv
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from ndse.core.dataset import Column, Dataset, Floats, Schema, Task, assemble, is_whole
from ndse.core.errors import InputError
from ndse.datasets.columns import ordered
from ndse.datasets.labels import classes_of
from ndse.io.cells import plain_text
from ndse.io.files import read_file
from ndse.io.frames import text_of
from ndse.io.raw import RawColumn, RawTable, floats, transpose


def read_written(path: Path, schema: Schema | None, task: Task) -> Dataset:
    try:
        raw = _read_csv(path) if path.suffix == ".csv" else read_file(path, str(path))
        *attributes, target = raw.columns
        if schema is None:
            schema = _schema(raw, task)
        names = [column.name for column in schema.columns] + [schema.label] * schema.has_label
        if [column.name for column in raw.columns] != names:
            raise ValueError("its columns are not the recorded ones")
        if schema.form is not None:
            return schema.form.read(raw.columns, schema, task)
        pairs = zip(attributes, schema.columns, strict=True)
        columns = [_values(attribute, column.levels) for attribute, column in pairs]
        y = _values(target, schema.classes or None)
        if not len(y) or not np.isfinite(y).all() or any(np.isinf(values).any() for values in columns):
            raise ValueError("it lacks labels, or has infinite values")
    except InputError:
        raise
    except (OSError, ValueError, csv.Error) as error:
        raise InputError(f"{path} is not a dataset as ndse writes them ({error}). Make it again.") from error
    return assemble(columns, y, schema, "classification" if schema.classes else "regression")


def _schema(raw: RawTable, task: Task) -> Schema:
    *attributes, target = raw.columns
    columns = tuple(map(_column, attributes))
    if task == "regression":
        return Schema(columns, target.name, (), whole_label=is_whole(floats(target.cells)))
    return Schema(columns, target.name, classes_of(raw, replace(target, typed=True))[1], target.levels)


def _read_csv(path: Path) -> RawTable:
    with path.open(encoding="utf-8", newline="") as file:
        rows = csv.reader(file, strict=True)
        names = next(rows, [""])
        cells = ([plain_text(cell) or None for cell in row] for row in rows)
        texts, _ = transpose(str(path), enumerate(cells, 2), max(1, len(names)))
    columns = [RawColumn(plain_text(name), cells) for name, cells in zip(names, texts, strict=True)]
    return RawTable(str(path), columns)


def _column(column: RawColumn) -> Column:
    if column.levels is None and not pa.types.is_boolean(column.cells.type):
        try:
            values = floats(column.cells)
            if np.isfinite(values).sum() + column.cells.null_count == len(values) or column.cells.type != pa.string():
                return Column(column.name, whole=is_whole(values))
        except pa.ArrowInvalid:
            pass
    words = map(text_of, column.cells.unique().drop_null().to_pylist())
    return Column(column.name, ordered(words) or column.levels, declared=column.levels)


def _values(column: RawColumn, levels: tuple[object, ...] | None) -> Floats:
    if levels is None:
        return floats(column.cells)
    codes = {spelling(level): code for spelling in (str, text_of) for code, level in enumerate(levels)}
    encoded = column.cells.dictionary_encode()
    words = [text_of(word) for word in encoded.dictionary.to_pylist()]
    if unknown := set(words) - set(codes) - {"nan"}:
        raise ValueError(f"{min(unknown)!r} is no level of {column.name!r}")
    return floats(pa.array([codes.get(word) for word in words], pa.int64()).take(encoded.indices))
