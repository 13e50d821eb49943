"""Frozen dataclasses of arrays as plain JSON values, and back."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

import numpy as np

from ndse.core.dataset import Column, Floats, Ints, Schema
from ndse.tables.form import Form

FORMATS = (1, 2)
"""Format 2 adds the form of a real table, and its rules. A model that has neither is written in format 1."""

_UNIONS = (UnionType, Union)
_hints = cache(get_type_hints)


def document_bytes(model: Any) -> bytes:
    """The content of a model's file: the format, a checksum and the parameters."""
    content, format = encoded(model), FORMATS[model.schema.form is not None or model.marginals.strides is not None]
    return (_dumps({"format": format, "sha256": checksum(content), "model": content}) + "\n").encode()


def checksum(content: Any) -> str:
    """Of the values, so that it does not depend on how a file lays them out."""
    return hashlib.sha256(_dumps(content).encode()).hexdigest()


def decoded(kind: Any, content: Any) -> Any:
    """The value of an annotated type that was written as `content`."""
    if kind in (Floats, Ints):
        return np.array(content["values"], np.float64 if kind == Floats else np.int64).reshape(content["shape"])
    if kind is Schema:
        form = content.get("form") and decoded(Form, content["form"])
        return Schema(
            **_with_tuples(content) | {"columns": decoded(tuple[Column, ...], content["columns"]), "form": form}
        )
    if kind is Column:
        return Column(**_with_tuples(content))
    if get_origin(kind) is tuple:
        return tuple(decoded(get_args(kind)[0], item) for item in content)
    if get_origin(kind) in _UNIONS:
        tagged = {one.tag: one for one in get_args(kind) if hasattr(one, "tag")}
        return decoded(tagged[content["is"]] if tagged else get_args(kind)[0], content)
    if get_origin(kind) is Literal:
        return str(content)
    if kind in (int, float, str, bool):
        return kind(content)
    hints = {field.name: _hints(kind)[field.name] for field in fields(kind)}
    # Only a part that can be None may be absent.
    return kind(
        **{
            name: decoded(hint, content[name])
            for name, hint in hints.items()
            if name in content or NoneType not in get_args(hint)
        }
    )


def encoded(value: Any) -> Any:
    """Plain values for JSON. Where a part can be of several classes, it names its own by that class's `tag`."""
    if is_dataclass(value):
        parts = {field.name: encoded(getattr(value, field.name)) for field in fields(value)}
        stated = ("levels", "declared", "declared_classes") if isinstance(value, Column | Schema) else ()
        parts |= {"is": getattr(value, "tag", None)}
        return {name: part for name, part in parts.items() if part is not None or name in stated}
    if isinstance(value, np.ndarray):
        return {"shape": value.shape, "values": value.ravel().tolist()}
    if isinstance(value, tuple):
        return [encoded(item) for item in value]
    return value.item() if isinstance(value, np.generic) else value


def _dumps(content: Any) -> str:
    return json.dumps(content, separators=(",", ":"), sort_keys=True, allow_nan=False, default=str)


def _with_tuples(content: Mapping[str, Any]) -> dict[str, Any]:
    return {name: tuple(value) if isinstance(value, list) else value for name, value in dict(content).items()}
