"""Whatever a user may give as data, turned into a prepared `Dataset`."""

import hashlib
import logging
import os
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ndse.core.dataset import Dataset, Schema, Task, require_task
from ndse.core.errors import InputError, NdseError, nearest_names
from ndse.datasets import reference
from ndse.datasets.bundled import bundled_name, bundled_path, canonical, catalogue

if TYPE_CHECKING:
    from ndse.io.raw import RawTable

logger = logging.getLogger(__name__)

_DATA_SUFFIX = re.compile(r"(?i)\.(csv|tsv|tab|txt|data|arff|dat|parquet|pq|xlsx|xlsm)(\.gz)?$|\.gz$")
_PATH_LIKE = re.compile(r"(?i)[/\\]|^[.~]|\.(json|xls|ods|zip|bz2|xz|pkl|npy|npz|html)$")
_OPENML_TASK = re.compile(r"(?i)(openml:[0-9]{1,15})@([0-9]{1,15})")
_RESULT_FILES = ("result.json", "manifest.json")

Found = tuple["RawTable", str, dict[str, Any]]


@dataclass(frozen=True)
class Loaded:
    """A prepared dataset, what to call it, and facts for JSON on where it came from."""

    dataset: Dataset
    name: str
    origin: dict[str, Any]


def load_data(
    source: Any,
    *,
    label: Any = None,
    drop: Iterable[Any] = (),
    task: str | None = None,
    other_names: Iterable[str] = (),
    verbatim: bool = False,
    reader: Callable[..., Dataset] | None = None,
) -> Loaded:
    """Read and prepare a table, and log each choice made on the way.

    Parameters
    ----------
    source : str, path, DataFrame, (X, y) or Dataset
        A string is ``openml:ID``, ``openml:NAME[:VERSION]``, or else the first that exists of a file,
        a bundled dataset and a name on OpenML.
    label : str, optional
        The label column. By default the declared one, else one named class, target or label, else the last.
    drop : iterable of str
        Columns to leave out.
    task : {"classification", "regression"}, optional
        By default a `Dataset`'s own or an OpenML task's, else classification.
    other_names : iterable of str
        Further names to suggest in place of an unknown one.
    verbatim : bool
        Keep the user's own columns, units and declared levels, and only fill gaps.
    reader : callable, optional
        Makes the verbatim dataset from the raw table, `label`, `drop` and `task`, in place of the usual cleaning.
    """
    from ndse.datasets.cleaning import clean
    from ndse.datasets.preprocessing import prepare

    own_task = source.task if isinstance(source, Dataset) else "classification"
    asked = None if task is None else require_task(task)
    try:
        if isinstance(source, str | os.PathLike):
            raw, name, origin = _named(source, other_names)
        else:
            raw, name, origin = _in_memory(source)
        task, title = _task_for(raw, label, asked) or own_task, raw.source
        read = reader or partial(clean, verbatim=verbatim)
        table = read(raw, label=label, drop=[drop] if isinstance(drop, str) else drop or (), task=task)
        del raw
        origin |= {"label": table.full_schema.label if table.full_schema.has_label else False}
        return Loaded(prepare(table, title, verbatim=verbatim), name, origin)
    except MemoryError:
        raise NdseError("The data does not fit in memory. Use a sample of its rows or columns.") from None


def read_written(path: str | os.PathLike[str], schema: Schema | None = None, task: Task = "classification") -> Dataset:
    """Read a dataset that ndse wrote, bit for bit and without notices. Constant columns stay.

    Without the `schema` that it was written with, a column's levels are those that occur, in sorted order,
    a column of numbers in a CSV file is numeric, and `task` says what the label is.
    """
    from ndse.datasets import written

    return written.read_written(Path(path), schema, task)


def is_local(name: str) -> bool:
    """Whether a name is an existing file or a bundled dataset."""
    return _is_file(name) or (not _looks_like_path(name) and bundled_name(name) is not None)


def expand(sources: Iterable[Any]) -> list[Any]:
    """Replace each folder with its data files, and each ``openml-suite:ID`` with ``openml:ID@TASK`` strings."""
    expanded: list[Any] = []
    for source in [sources] if isinstance(sources, str | os.PathLike) else sources:
        if isinstance(source, str) and source.lower().startswith("openml-suite:"):
            from ndse.datasets.openml import suite_members

            expanded += [f"openml:{member}" for member in suite_members(source.partition(":")[2])]
        elif isinstance(source, str | os.PathLike) and os.path.isdir(_path(source)):  # noqa: PTH112
            expanded += _data_files(_path(source))
        else:
            expanded.append(source)
    return expanded


def without_task(name: str) -> str:
    """``openml:ID`` for ``openml:ID@TASK``, and any other name as it is."""
    return match[1] if (match := _OPENML_TASK.fullmatch(name)) else name


def posed_task(sources: Iterable[Any]) -> Task | None:
    """What the OpenML tasks among the sources are for, if there are any. Where they differ, classification."""
    matches = [match for name in sources if isinstance(name, str) and (match := _OPENML_TASK.fullmatch(name))]
    if not matches:
        return None
    from ndse.datasets.openml import find_task

    kinds = {find_task(int(match[2])).kind for match in matches} - {None}
    return "regression" if kinds == {"regression"} else "classification"


def _task_for(raw: "RawTable", label: Any, asked: Task | None) -> Task | None:
    """The task that a source declares holds for its own target, and is not overruled in silence."""
    if raw.task is None or (label is not None and str(label) not in raw.labels):
        return asked
    if asked not in (None, raw.task):
        raise InputError(
            f'The OpenML task on {raw.source} is {raw.task}, not {asked}. Give `task="{raw.task}"`, '
            f"or name the dataset alone, as {raw.source}."
        )
    return raw.task


def _data_files(folder: Path) -> list[str]:
    is_result = any((folder / name).exists() for name in _RESULT_FILES)
    try:
        # The tables beside a suite's datasets describe them, and are no datasets themselves.
        paths = sorted((folder / "datasets" if is_result and (folder / "datasets").is_dir() else folder).iterdir())
    except OSError as error:
        raise InputError(f"The folder {folder} cannot be read: {error.strerror}. Check the path.") from error
    # Names with these starts are hidden files and Excel's lock files.
    paths = [path for path in paths if path.is_file() and not path.name.startswith((".", "~$"))]
    if is_result:
        paths = [path for path in paths if path.name not in (*_RESULT_FILES, "report.html", "metadata.csv")]
    data = [p for p in paths if _DATA_SUFFIX.search(p.name) and _stem(p).lower() not in ("readme", "license")]
    if not data:
        raise InputError(f"The folder {folder} has no data files. Give one with CSV, ARFF, Parquet or xlsx files.")
    if skipped := [path.name for path in paths if path not in data]:
        logger.info("Skipped in %s, as not data: %s.", folder, ", ".join(map(repr, skipped[:8])))
    return [str(path) for path in data]


def _in_memory(source: Any) -> Found:
    import pandas as pd

    from ndse.io.frames import from_arrays, from_dataset, from_frame

    if isinstance(source, Dataset):
        return from_dataset(source), "data", {"kind": "dataset"}
    if isinstance(source, pd.DataFrame):
        return from_frame(source, "the DataFrame"), "data", {"kind": "dataframe"}
    if isinstance(source, tuple | list) and len(source) == 2:
        return from_arrays(*source), "data", {"kind": "arrays"}
    raise InputError(
        f"Data of type {type(source).__name__} cannot be used. Give a path, a name, a DataFrame or (X, y)."
    )


def _named(source: str | os.PathLike[str], other_names: Iterable[str]) -> Found:
    from ndse.datasets.recorded import with_recorded_label
    from ndse.io.files import read_file

    text, path = os.fspath(source), _path(source)
    if text.lower().startswith("openml:"):
        from ndse.datasets.openml import fetch

        return fetch(text.partition(":")[2])
    if text.lower().startswith("openml-suite:"):
        raise InputError(f"{text} is a suite of datasets. Give one of them, as openml:ID.")
    if _is_file(text):
        raw = read_file(path, text)
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
        raw = with_recorded_label(raw, path, digest)
        return raw, _stem(path), {"kind": "file", "file": path.name, "sha256": digest}
    if not isinstance(source, str) or _looks_like_path(text):
        raise _not_a_file(text, path)
    if name := bundled_name(text):
        logger.info("Using the bundled dataset %r.", name)
        return read_file(bundled_path(name), name), name, {"kind": "bundled", "name": name}
    if not canonical(text) or os.path.exists(path):  # noqa: PTH110
        raise _not_a_file(text, path)
    return _from_openml(text, [*_nearby(path), *(entry.name for entry in catalogue(None)), *other_names])


def _from_openml(name: str, local_names: list[str]) -> Found:
    from ndse.datasets.openml import NotOnOpenML, Unreachable, fetch

    unknown = f"{name!r} is not a file or a name that ndse knows."
    nearest = f"The nearest names are {', '.join(map(repr, nearest_names(name, local_names)))}."
    try:
        return fetch(name)
    except NotOnOpenML as error:
        raise InputError(f"{unknown} {error} {nearest}") from error
    except Unreachable as error:
        if reference.matches(name):
            raise NdseError(f"ndse has only the vector of {name!r}, and its rows come from OpenML. {error}") from error
        misspelt = nearest_names(name, local_names, cutoff=0.7)
        raise (InputError if misspelt else NdseError)(f"{unknown} {nearest} {error}") from error


def _not_a_file(text: str, path: Path) -> InputError:
    if text and os.path.isdir(path):  # noqa: PTH112
        return InputError(f"{text} is a folder. Give one data file in it.")
    if text and os.path.exists(path):  # noqa: PTH110
        return InputError(f"{text} is not a regular file. Save the data to a file and give its path.")
    if "://" in text:
        return InputError(f"{text} is an address. Download the file and give its path, or use openml:ID.")
    nearest = _nearby(path)
    if name := bundled_name(_stem(path)):
        nearest.append(name)
    hint = f"Did you mean {' or '.join(map(repr, nearest))}?" if nearest else "Check the path."
    return InputError(f"There is no file {text!r}. {hint}")


def _nearby(path: Path) -> list[str]:
    """The files and folders that a missing path may have meant."""
    try:
        beside = sorted(path.parent.iterdir())
        names = [entry.name for entry in beside if _stem(entry) == _stem(path)]
        names = names or nearest_names(path.name, [entry.name for entry in beside], cutoff=0.7)
        return [str(path.with_name(name)) for name in names]
    except (OSError, ValueError):
        return []


def _path(source: str | os.PathLike[str]) -> Path:
    # Unlike pathlib's, the functions of os.path do not raise on a name that no file can have.
    return Path(os.path.expanduser(source))  # noqa: PTH111


def _is_file(name: str) -> bool:
    return os.path.isfile(_path(name))  # noqa: PTH113


def _looks_like_path(name: str) -> bool:
    return bool(_DATA_SUFFIX.search(name) or _PATH_LIKE.search(name))


def _stem(path: Path) -> str:
    return _DATA_SUFFIX.sub("", path.name) or path.name
