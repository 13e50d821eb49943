"""How a model's rows become the user's table again."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ndse.core.dataset import Column, Dataset, Floats, Schema, Task, TextColumn, assemble, decoded
from ndse.io.dtypes import Dtype
from ndse.io.raw import RawColumn
from ndse.tables.kinds import Kind, Levels, MadeUp, Number
from ndse.tables.kinds.pattern import Serials
from ndse.tables.numbering import Numbering


@dataclass(frozen=True)
class Field:
    """A column's `kind`, its `dtype` if the source has types, and its word for a `gap` in CSV."""

    kind: Kind
    dtype: Dtype | None = None
    gap: str = ""

    def words(self, values: Floats, numbering: Numbering) -> list[str | None]:
        """Each cell as the source would spell it, and None for a gap."""
        known, words = ~np.isnan(values), np.full(len(values), None, object)
        if isinstance(self.kind, MadeUp):
            words[known] = np.array(self.kind.spell_rows(values, numbering), object)[known]
        else:
            words[known] = self.kind.spell(values[known])
        return list(words)

    def series(self, column: Column, values: Floats, numbering: Numbering) -> pd.Series:
        """In the source's type. Where that has none, numbers are numbers, levels categories and the rest text."""
        kind, dtype = self.kind, self.dtype
        if dtype is None:
            if isinstance(kind, Number | Levels):
                return pd.Series(decoded(column, values))
            return pd.Series(self.words(values, numbering))
        if isinstance(kind, Number) and not kind.origin and dtype.ordered is None and dtype.holds in ("whole", "real"):
            return dtype.from_numbers(values)
        if isinstance(kind, MadeUp) and dtype.holds == "whole" and _runs_out(kind, numbering):
            dtype = replace(dtype, name="int64" if dtype.name.islower() else "Int64", arrow=None)
        return dtype.from_words(self.words(values, numbering), column.categories if isinstance(kind, Levels) else None)


@dataclass(frozen=True)
class Form:
    """A field for each attribute and then, if the table has one, for the label.

    Attributes
    ----------
    blanks : tuple of int
        The attributes that never vary in a model, and would leave many meta-features undefined.
    numbering : Numbering
        Of the rows that are being written.
    """

    fields: tuple[Field, ...]
    has_label: bool
    blanks: tuple[int, ...] = ()
    numbering: Numbering = Numbering()  # noqa: RUF009

    def numbered(self, seed: int, start: int, total: int) -> "Form":
        return replace(self, numbering=Numbering(seed, start, total))

    def frame(self, dataset: Dataset) -> pd.DataFrame:
        parts = self._parts(dataset)
        return pd.DataFrame({one.name: field.series(one, values, numbering) for field, one, values, numbering in parts})

    def text_columns(self, dataset: Dataset, *, units: bool) -> Iterator[TextColumn]:
        for field, column, values, numbering in self._parts(dataset):
            if isinstance(field.kind, Number) and not units:
                field = replace(field, kind=field.kind.without_unit())
            kind = column.kind if isinstance(field.kind, Number | Levels) else "text"
            yield TextColumn(column.name, kind, column.categories, field.words(values, numbering), field.gap)

    def arrow_types(self) -> list[pa.DataType | None]:
        """For each column, the type that it has in Parquet, or None where its type in a frame decides that."""
        return [_arrow_type(field) for field in self.fields]

    def read(self, columns: list[RawColumn], schema: Schema, task: Task) -> Dataset:
        """The dataset whose file has these cells."""
        values = [_read(field, column) for field, column in zip(self.fields, columns, strict=True)]
        y = values.pop() if self.has_label else np.zeros(len(values[0]))
        return assemble(values, y, schema, task)

    def _parts(self, dataset: Dataset) -> Iterator[tuple[Field, Column, Floats, Numbering]]:
        attributes = *dataset.attributes(), (dataset.label_column, 1.0 * dataset.y)
        for number, (field, (column, values)) in enumerate(zip(self.fields, attributes, strict=False)):
            seed = int(np.random.SeedSequence([self.numbering.seed, number]).generate_state(1, np.uint64)[0])
            yield field, column, values, Numbering(seed, self.numbering.start, self.numbering.total or len(values))


def _runs_out(kind: MadeUp, numbering: Numbering) -> bool:
    return isinstance(kind.source, Serials) and numbering.total > kind.source.count


def _arrow_type(field: Field) -> pa.DataType | None:
    if field.dtype is None:
        return None if isinstance(field.kind, Number | Levels) else pa.string()
    if field.dtype.ordered is not None and field.dtype.holds == "text" and not isinstance(field.kind, Levels):
        return pa.dictionary(pa.int32(), pa.string(), field.dtype.ordered)
    return None if field.dtype.ordered is not None else field.dtype.arrow_type()


def _read(field: Field, column: RawColumn) -> Floats:
    if column.dtype is None and field.gap and pa.types.is_string(column.cells.type):
        column = replace(column, cells=pc.if_else(pc.equal(column.cells, field.gap), None, column.cells))
    return field.kind.read(column)
