"""The one value type that methods make and fitness plugins score."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    import pandas as pd

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]


@dataclass(frozen=True)
class Column:
    """An attribute's name, and for a nominal one the levels that its codes 0, 1, ... stand for."""

    name: str
    levels: tuple[str, ...] | None = None


@dataclass(frozen=True)
class Schema:
    """The user's words for a dataset: its columns, the class column's name, and each class's label."""

    columns: tuple[Column, ...]
    label: str
    classes: tuple[Any, ...]


@dataclass(frozen=True, eq=False)
class Dataset:
    """A classification dataset with read-only arrays. It unpacks as ``X, y``.

    Parameters
    ----------
    X : ndarray of float64, shape (rows, columns)
        Attribute values without gaps. Nominal values are codes.
    y : ndarray of int64, shape (rows,)
        Class codes 0, 1, ...
    schema : Schema, optional
        Without one, the columns are ``x1``, ``x2``, ... and ``class``, and all hold numbers.

    Examples
    --------
    >>> Dataset([[0.5], [1.5]], [0, 1]).to_frame()
        x1  class
    0  0.5      0
    1  1.5      1
    """

    X: Floats
    y: Ints
    schema: Schema | None = None

    def __post_init__(self) -> None:
        X, y = _read_only(self.X, np.float64), _read_only(self.y, np.int64)
        if X.ndim != 2 or y.shape != X.shape[:1]:
            raise ValueError(f"X must be (rows, columns) and y (rows,), not {X.shape} and {y.shape}.")
        object.__setattr__(self, "X", X)
        object.__setattr__(self, "y", y)

    def __iter__(self) -> Iterator[NDArray[Any]]:
        return iter((self.X, self.y))

    @property
    def class_counts(self) -> Ints:
        """The number of rows in each class."""
        return np.bincount(self.y)

    def to_frame(self) -> "pd.DataFrame":
        """The table in the schema's names, levels and labels, with the class last."""
        import pandas as pd

        schema = self.schema or self._default_schema()
        frame = pd.DataFrame(
            {
                column.name: values if column.levels is None else _decode(values, column.levels)
                for column, values in zip(schema.columns, self.X.T, strict=True)
            }
        )
        frame[schema.label] = _decode(self.y, schema.classes)
        return frame

    def _default_schema(self) -> Schema:
        columns = tuple(Column(f"x{number}") for number in range(1, self.X.shape[1] + 1))
        return Schema(columns, "class", tuple(range(len(self.class_counts))))


def _read_only(values: Any, dtype: type) -> NDArray[Any]:
    # A view, so that the caller's own array stays writable and the search loop copies nothing.
    view: NDArray[Any] = np.asarray(values, dtype=dtype).view()
    view.setflags(write=False)
    return view


def _decode(codes: NDArray[Any], words: tuple[Any, ...]) -> list[Any]:
    return [words[code] for code in codes.astype(int)]
