"""Frozen dataclasses of arrays as plain JSON values, and back."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from functools import cache
from types import UnionType
from typing import Any, Literal, get_args, get_origin, get_type_hints

import numpy as np

from ndse.core.dataset import Column, Floats, Ints, Schema

FORMAT = 1

_hints = cache(get_type_hints)


def document_bytes(model: Any) -> bytes:
    """The content of a model's file: the format, a checksum and the parameters."""
    content = _plain(model)
    return (_dumps({"format": FORMAT, "sha256": checksum(content), "model": content}) + "\n").encode()


def checksum(content: Any) -> str:
    """Of the values, so that it does not depend on how a file lays them out."""
    return hashlib.sha256(_dumps(content).encode()).hexdigest()


def decoded(kind: Any, content: Any) -> Any:
    """The value of an annotated type that was written as `content`."""
    if kind in (Floats, Ints):
        return np.array(content["values"], np.float64 if kind == Floats else np.int64).reshape(content["shape"])
    if kind is Schema:
        return Schema(**_with_tuples(content) | {"columns": decoded(tuple[Column, ...], content["columns"])})
    if kind is Column:
        return Column(**_with_tuples(content))
    if get_origin(kind) is tuple:
        return tuple(decoded(get_args(kind)[0], item) for item in content)
    if get_origin(kind) is UnionType:
        return decoded(get_args(kind)[0], content)
    if get_origin(kind) is Literal:
        return str(content)
    if kind in (int, float, str):
        return kind(content)
    # Only a part that can be None may be absent.
    hints = {name: hint for name, hint in _hints(kind).items() if name in content or get_origin(hint) is not UnionType}
    return kind(**{name: decoded(hint, content[name]) for name, hint in hints.items()})


def _plain(value: Any) -> Any:
    if is_dataclass(value):
        parts = {field.name: _plain(getattr(value, field.name)) for field in fields(value)}
        return {name: part for name, part in parts.items() if part is not None or isinstance(value, Column | Schema)}
    if isinstance(value, np.ndarray):
        return {"shape": value.shape, "values": value.ravel().tolist()}
    if isinstance(value, tuple):
        return [_plain(item) for item in value]
    return value.item() if isinstance(value, np.generic) else value


def _dumps(content: Any) -> str:
    return json.dumps(content, separators=(",", ":"), sort_keys=True, allow_nan=False, default=str)


def _with_tuples(content: Mapping[str, Any]) -> dict[str, Any]:
    return {name: tuple(value) if isinstance(value, list) else value for name, value in dict(content).items()}
