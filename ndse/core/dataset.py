"""The one value type that methods make and fitness plugins score."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Protocol, Self, get_args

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
_TASKS = get_args(Task)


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
    declared : tuple of str, optional
        The levels as the source lists them, in its order and with unused ones. Frames and files repeat this list.
    numbered_levels : tuple of (str, float)
        For a nominal column that is held as the numbers that its levels spell, each level and its number.
    """

    name: str
    levels: tuple[str, ...] | None = None
    whole: bool = False
    declared: tuple[str, ...] | None = field(default=None, compare=False, repr=False)
    numbered_levels: tuple[tuple[str, float], ...] = field(default=(), compare=False, repr=False)

    @property
    def kind(self) -> Kind:
        return "nominal" if self.levels is not None else "whole" if self.whole else "continuous"

    @property
    def categories(self) -> tuple[str, ...]:
        """The `declared` levels, and any other of the `levels`."""
        return tuple(dict.fromkeys([*(self.declared or ()), *(self.levels or ())]))


class TextColumn(NamedTuple):
    """A column as a text file holds it. `cells` has None for a gap, which CSV spells as `gap`."""

    name: str
    kind: Kind | Literal["text"]
    categories: Sequence[str]
    cells: Sequence[str | None]
    gap: str = ""


class TableForm(Protocol):
    """How the rows of a twin take the types and the spellings of its real table."""

    @property
    def has_label(self) -> bool: ...

    @property
    def blanks(self) -> tuple[int, ...]: ...

    def frame(self, dataset: "Dataset") -> "pd.DataFrame": ...

    def text_columns(self, dataset: "Dataset", *, units: bool) -> Iterator[TextColumn]: ...

    def arrow_types(self) -> list[Any]: ...

    def read(self, columns: list[Any], schema: "Schema", task: Task) -> "Dataset": ...

    def numbered(self, seed: int, start: int, total: int) -> Self: ...


@dataclass(frozen=True)
class Schema:
    """The user's words for a dataset: its columns, the label column's name, and each class's label, if any."""

    columns: tuple[Column, ...]
    label: str
    classes: tuple[Any, ...]
    declared_classes: tuple[str, ...] | None = field(default=None, compare=False, repr=False)
    whole_label: bool = False
    form: TableForm | None = field(default=None, compare=False, repr=False)

    @property
    def has_label(self) -> bool:
        """In a twin of a table without one, all rows have one nameless class, which is never written."""
        return self.form is None or self.form.has_label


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

    @property
    def label_column(self) -> Column:
        """The label as one more column, whose levels are the classes."""
        schema = self.full_schema
        levels = tuple(map(str, schema.classes)) or None
        return Column(schema.label, levels, schema.whole_label and is_whole(self.y), schema.declared_classes)

    def take(self, rows: Ints | Flags) -> Self:
        """The same table with these rows only."""
        return replace(self, X=self.X[rows], y=self.y[rows], gaps=None if self.gaps is None else self.gaps[rows])

    def measurable(self) -> "Dataset":
        """A twin or its real table without the columns in which a learner finds nothing, such as ids."""
        schema = self.schema
        if schema is None or schema.form is None or not schema.form.blanks:
            return self
        kept = np.delete(np.arange(self.X.shape[1]), schema.form.blanks)
        schema = replace(schema, columns=tuple(schema.columns[at] for at in kept), form=None)
        gaps = None if self.gaps is None else self.gaps.take(kept, axis=1)
        return Dataset(self.X.take(kept, axis=1), self.y, schema, gaps, self.task)

    def with_gaps(self, gaps: Flags) -> "Dataset":
        """The table with just these cells missing, and filled as they are when its file is read."""
        return replace(self, X=fill_gaps(np.where(gaps, np.nan, self.X), self.full_schema.columns), gaps=gaps)

    def attributes(self) -> Iterator[tuple[Column, Floats]]:
        """Each column and its values, with NaN for gaps. A column in which a method put fractions is not whole."""
        for position, column in enumerate(self.full_schema.columns):
            values = self.X[:, position]
            if self.gaps is not None:
                values = np.where(self.gaps[:, position], np.nan, values)
            yield replace(column, whole=False) if column.whole and not is_whole(values) else column, values

    def to_frame(self) -> "pd.DataFrame":
        """The table in the schema's names, kinds and labels, with its gaps, and with the label last.

        Words are categoricals, and ``False`` and ``True`` booleans. Whole numbers are int64, or Int64 with gaps.
        A twin's columns have the types of its real table.
        """
        import pandas as pd

        schema = self.full_schema
        if schema.form is not None:
            return schema.form.frame(self)
        columns = {column.name: decoded(column, values) for column, values in self.attributes()}
        if all(isinstance(label, str) for label in schema.classes):
            return pd.DataFrame(columns | {schema.label: decoded(self.label_column, self.y)})
        labels = pd.Series(schema.classes, dtype="category" if schema.declared_classes else None)
        return pd.DataFrame(columns | {schema.label: labels.array.take(self.y)})


def assemble(columns: Sequence[Floats], y: NDArray[Any], schema: Schema, task: Task = "classification") -> Dataset:
    """The dataset of columns that have NaN for their gaps."""
    X = np.column_stack([*columns, np.empty((len(y), 0))])
    gaps = np.isnan(X)
    return (
        Dataset(fill_gaps(X, schema.columns), y, schema, gaps, task) if gaps.any() else Dataset(X, y, schema, task=task)
    )


def is_whole(values: Floats) -> bool:
    """Whether all values but NaN are whole, and small enough for that to say something."""
    return not ((np.floor(values) < values) | (np.abs(values) > 2**53)).any()


def fill_gaps(X: Floats, columns: Sequence[Column]) -> Floats:
    """A copy of `X` in which NaN is the column's median, its commonest code if it is nominal, or 0 if it is empty."""
    filled = np.array(X, np.float64, order="C")
    for position in np.flatnonzero(np.isnan(X).any(axis=0)).tolist():
        gaps = np.isnan(X[:, position])
        known = X[~gaps, position] if not gaps.all() else np.zeros(1)
        if columns[position].levels is None:
            known.sort()
            # Halving first keeps the mean of the two middle values finite.
            filled[gaps, position] = known[len(known) // 2] / 2 + known[(len(known) - 1) // 2] / 2
        else:
            filled[gaps, position] = np.bincount(known.astype(np.int64)).argmax()
    return filled


def require_task(task: Any) -> Task:
    """Refuse a task that ndse does not know."""
    if task not in _TASKS:
        raise InputError(f"There is no task {task!r}. The choices are: {', '.join(_TASKS)}.")
    return task


def _labels(values: Any, task: Task) -> NDArray[Any]:
    if require_task(task) == "regression":
        return _read_only(values, np.float64)
    values = np.asarray(values)
    if values.dtype.kind in "fO":
        numbers = values.astype(np.float64)
        if len(fractions := numbers[~np.isfinite(numbers) | (numbers != np.floor(numbers))]):
            raise InputError(
                f"y holds {fractions[0]}, which is not a class code. Give whole numbers, or `task='regression'`."
            )
    return _read_only(values, np.int64)


def _read_only(values: Any, dtype: type) -> NDArray[Any]:
    # A view, so that the caller's own array stays writable and the search loop copies nothing.
    view: NDArray[Any] = np.asarray(values, dtype=dtype).view()
    view.setflags(write=False)
    return view


def decoded(column: Column, values: NDArray[Any]) -> Any:
    """A column's values as a frame holds them."""
    import pandas as pd

    has_gaps = np.isnan(values).any()
    if column.levels is None:
        return pd.array(values, "Int64" if has_gaps else "int64") if column.whole else values
    words = pd.Categorical.from_codes(np.nan_to_num(values, nan=-1).astype(np.int64), list(column.levels))
    if column.declared is None and set(column.levels) <= {"False", "True"}:
        return pd.Series(words == "True", dtype="boolean" if has_gaps else bool).mask(words.isna())
    return words.set_categories(list(column.categories))
