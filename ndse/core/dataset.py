"""The one value type that methods make and fitness plugins score."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import NDArray

from ndse.core.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]

Kind = Literal["continuous", "whole", "nominal"]
Task = Literal["classification", "regression"]


@dataclass(frozen=True)
class Column:
    """An attribute's name and kind.

    Parameters
    ----------
    name : str
    levels : tuple of str, optional
        For a nominal column, the words that its codes 0, 1, ... stand for.
    whole : bool
        Whether a numeric column holds whole numbers only.
    """

    name: str
    levels: tuple[str, ...] | None = None
    whole: bool = False

    @property
    def kind(self) -> Kind:
        return "nominal" if self.levels is not None else "whole" if self.whole else "continuous"


@dataclass(frozen=True)
class Schema:
    """The user's words for a dataset: its columns, the label column's name, and each class's label, if any."""

    columns: tuple[Column, ...]
    label: str
    classes: tuple[Any, ...]


@dataclass(frozen=True, eq=False)
class Dataset:
    """A labelled table with read-only arrays. It unpacks as ``X, y``.

    Parameters
    ----------
    X : ndarray of float64, shape (rows, columns)
        Attribute values. Nominal values are codes, and gaps are filled.
    y : ndarray, shape (rows,)
        Class codes 0, 1, ..., or for regression any numbers.
    schema : Schema, optional
        Without one, the columns are ``x1``, ``x2``, ... and all are continuous.
    gaps : ndarray of bool, shape (rows, columns), optional
        The cells of `X` that stand for a missing value.
    task : {"classification", "regression"}

    Examples
    --------
    >>> import ndse
    >>> ndse.Dataset([[0.5], [1.5]], [0, 1], gaps=[[False], [True]]).to_frame()
        x1  class
    0  0.5      0
    1  NaN      1
    """

    X: Floats
    y: NDArray[Any]
    schema: Schema | None = None
    gaps: Flags | None = None
    task: Task = "classification"

    def __post_init__(self) -> None:
        X, y = _read_only(self.X, np.float64), _labels(self.y, self.task)
        if X.ndim != 2 or y.shape != X.shape[:1]:
            raise InputError(f"X must be (rows, columns) and y (rows,), not {X.shape} and {y.shape}.")
        object.__setattr__(self, "X", X)
        object.__setattr__(self, "y", y)
        if self.gaps is not None:
            gaps = _read_only(self.gaps, np.bool_)
            if gaps.shape != X.shape:
                raise InputError(f"gaps must have the shape of X, {X.shape}, not {gaps.shape}.")
            object.__setattr__(self, "gaps", gaps)

    def __iter__(self) -> Iterator[NDArray[Any]]:
        return iter((self.X, self.y))

    @property
    def strata(self) -> Ints:
        """Each row's class. A regression table is one stratum."""
        return self.y if self.task == "classification" else np.zeros(len(self.y), np.int64)

    @property
    def class_counts(self) -> Ints:
        """The number of rows in each of the `strata`."""
        return np.bincount(self.strata)

    @property
    def full_schema(self) -> Schema:
        """The `schema`, or the default names where there is none."""
        if self.schema is not None:
            return self.schema
        columns = tuple(Column(f"x{number}") for number in range(1, self.X.shape[1] + 1))
        if self.task == "regression":
            return Schema(columns, "target", ())
        return Schema(columns, "class", tuple(range(len(self.class_counts))))

    def take(self, rows: Ints | Flags) -> "Dataset":
        """The same table with these rows only."""
        return replace(self, X=self.X[rows], y=self.y[rows], gaps=None if self.gaps is None else self.gaps[rows])

    def to_frame(self) -> "pd.DataFrame":
        """The table in the schema's names, levels and labels, with its gaps, and with the label last."""
        import pandas as pd

        schema = self.full_schema
        frame = pd.DataFrame(
            {
                column.name: values if column.levels is None else _decode(values, column.levels)
                for column, values in zip(schema.columns, self.X.T, strict=True)
            }
        )
        if self.gaps is not None:
            frame = frame.mask(self.gaps)
        frame[schema.label] = _decode(self.y, schema.classes) if schema.classes else self.y
        return frame


def _labels(values: Any, task: Task) -> NDArray[Any]:
    if task == "regression":
        return _read_only(values, np.float64)
    if task != "classification":
        raise InputError(f"There is no task {task!r}. The choices are: classification, regression.")
    values = np.asarray(values)
    if values.dtype.kind in "fO":
        numbers = values.astype(np.float64)
        if len(fractions := numbers[~np.isfinite(numbers) | (numbers != np.floor(numbers))]):
            raise InputError(
                f"y holds {fractions[0]}, which is not a class code. Give whole numbers, or task='regression'."
            )
    return _read_only(values, np.int64)


def _read_only(values: Any, dtype: type) -> NDArray[Any]:
    # A view, so that the caller's own array stays writable and the search loop copies nothing.
    view: NDArray[Any] = np.asarray(values, dtype=dtype).view()
    view.setflags(write=False)
    return view


def _decode(codes: NDArray[Any], words: tuple[Any, ...]) -> list[Any]:
    return [words[code] for code in codes.astype(int)]
