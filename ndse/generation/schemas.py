"""A dataset's schema in the record of its result or suite, and the dataset again from the two."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ndse.core.dataset import Column, Dataset, Schema
from ndse.datasets.sources import read_written
from ndse.models.encoding import decoded, encoded
from ndse.tables.form import Form


def schema_record(schema: Schema) -> dict[str, Any]:
    """What a file alone may not tell: each column's kind, and the order of levels and classes that gives the codes."""
    columns = {one.name: one.kind if one.levels is None else list(one.levels) for one in schema.columns}
    record = {"columns": columns, "label": schema.label, "classes": list(schema.classes)}
    return record if schema.form is None else record | {"form": encoded(schema.form)}


def read_dataset(folder: Path, entry: Mapping[str, Any]) -> Dataset:
    """The dataset that a result's or a suite's entry describes, as it was before it was written."""
    schema = None
    if stated := entry.get("schema"):
        columns = (
            Column(name, tuple(kind) if isinstance(kind, list) else None, kind == "whole")
            for name, kind in stated["columns"].items()
        )
        form = decoded(Form, stated["form"]) if "form" in stated else None
        schema = Schema(tuple(columns), stated["label"], tuple(stated["classes"]), form=form)
    return read_written(folder / entry["file"], schema, entry.get("task", "classification"))
