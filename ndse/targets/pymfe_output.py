"""pymfe's own output as a target: the forms that it comes in, and the entries that nothing can match."""

import logging
import math
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from metafeatures.pymfe_names import SUMMARISED, default_names, pymfe_names
from metafeatures.summaries import summarise
from ndse.core.errors import InputError

_log = logging.getLogger(__name__)

_LARGEST_FILE = 1_000_000
ROOTS, ROUNDED_ROOT = ("lh_trace", "roy_root"), 1e10
"""These divide by 1 less a squared canonical correlation. Past this size they are rounding errors."""


def as_mapping(output: Any) -> dict[str, Any] | None:
    """Names and values, if this is what ``MFE.extract`` returns with any `out_type`, or a CSV file of it."""
    if isinstance(output, Mapping) and {"mtf_names", "mtf_vals"} <= output.keys():
        return _paired(output["mtf_names"], output["mtf_vals"])
    if isinstance(output, tuple | list) and len(output) in (2, 3) and _are_names(output[0]):
        return _paired(output[0], output[1])
    if isinstance(output, list) and all(isinstance(pair, tuple) and len(pair) == 2 for pair in output):
        return _from_pairs(output)
    if isinstance(output, pd.DataFrame) and (len(output) == 1 or list(output.index[:3]) == ["values", "time"]):
        return _from_row(list(output.columns), list(output.iloc[0]))
    if isinstance(output, pd.DataFrame) and output.shape[1] == 2 and len(output) <= len(pymfe_names()):
        return _from_pairs(output.itertuples(index=False, name=None))
    if isinstance(output, str | PathLike) and _may_be_output(Path(output).expanduser()):
        return _from_file(Path(output).expanduser())
    return None


def _are_names(names: Any) -> bool:
    """Most must be pymfe's, so that a misspelt one is reported as such."""
    if not isinstance(names, list | tuple | np.ndarray | pd.Index | pd.Series) or getattr(names, "ndim", 1) != 1:
        return False
    return 2 * sum(map(_is_name, names)) >= max(len(names), 1)


def _is_name(name: Any) -> bool:
    return isinstance(name, str) and (name.strip() in pymfe_names() or name in SUMMARISED)


def _paired(names: Sequence[str], values: Any) -> dict[str, Any]:
    if not isinstance(values, Collection) or len(names) != len(values):
        raise InputError(f"The target has {len(names)} names, but not as many values. Give what `MFE.extract` returns.")
    found: dict[str, Any] = {}
    for name, value in zip(names, values, strict=True):
        if name in found:
            raise InputError(f"The target names {name!r} twice. Keep one of them.")
        found[name] = value
    return _summarised(found)


@np.errstate(all="ignore")
def _summarised(found: dict[str, Any]) -> dict[str, Any]:
    """With ``summary=None`` pymfe gives an array for each such measure. It gets the default summaries."""
    arrays = {name: found.pop(name) for name in sorted(SUMMARISED) if isinstance(found.get(name), np.ndarray)}
    if arrays:
        _log.info("The target takes the mean and sd of: %s.", ", ".join(arrays))
    return found | {
        f"{name}.{summary}": summarise(values.ravel().astype(float), summary)
        for name, values in arrays.items()
        for summary in ("mean", "sd")
    }


def _from_row(names: list[Any], values: list[Any]) -> dict[str, Any] | None:
    """An index, or a cell of text such as the dataset's name, is no feature."""
    labels = [
        name
        for name, value in zip(names, values, strict=True)
        if name not in pymfe_names() and (isinstance(value, str) or not name or str(name).startswith("Unnamed: "))
    ]
    kept = [place for place, name in enumerate(names) if name not in labels]
    if not _are_names([names[place] for place in kept]):
        return None
    if named := [str(name) for name in labels if name]:
        _log.info("Left out of the target, as it is no feature: %s.", ", ".join(named))
    return _paired([names[place] for place in kept], [values[place] for place in kept])


def _from_pairs(pairs: Iterable[tuple[Any, Any]]) -> dict[str, Any] | None:
    """A row without a name is the header of a saved Series. Where names repeat, they are a nominal column's levels."""
    named = [(name, value) for name, value in pairs if isinstance(name, str) and name]
    names, values = [name for name, _ in named], [value for _, value in named]
    return _paired(names, values) if _are_names(names) and 2 * len(set(names)) > len(names) else None


def _may_be_output(path: Path) -> bool:
    """A glance at the words of a file, which spares datasets from being read twice."""
    try:
        if path.suffix.lower() not in (".csv", ".tsv", ".txt") or path.stat().st_size > _LARGEST_FILE:
            return False
        words = set(re.findall(r"\b[a-z][\w.]+", path.read_bytes().replace(b"\0", b"").decode("latin-1").lower()))
    except (OSError, ValueError):
        return False
    return 4 * len(words & pymfe_names().keys()) >= max(len(words), 1)


def _from_file(path: Path) -> dict[str, Any] | None:
    from ndse.io.files import read_file
    from ndse.io.numerals import NumberReader

    table = read_file(path, str(path))
    reader, columns = NumberReader(table, _log), []
    for column in table.columns:
        numbers = reader.read(column)
        columns.append(column.cells.to_pylist() if numbers is None else numbers.tolist())
    names, rows = [column.name.lower() for column in table.columns], list(zip(*columns, strict=True))
    found = _from_row(names, list(rows[0])) if len(rows) == 1 else None
    found = _from_pairs(rows) if found is None and len(names) == 2 else found
    if found is not None:
        reader.report()
    elif set(default_names()) <= set(names):
        _log.info("%s is read as a dataset. A target of pymfe's features has just one row.", path)
    return found


def asks_for_nominal(values: Mapping[str, float]) -> bool:
    """Whether a table with these features has a nominal column."""
    fewer_numeric = values.get("nr_num", math.inf) < values.get("nr_attr", 0)
    return values.get("nr_cat", 0) > 0 or values.get("cat_to_num", 0) > 0 or "num_to_cat" in values or fewer_numeric


def rounding_errors(values: Mapping[str, float]) -> Iterable[str]:
    """The features whose values come from dividing by 0, or from the determinant of a singular matrix."""
    yield from (name for name in ROOTS if abs(values.get(name, 0)) > ROUNDED_ROOT)
    if "sd_ratio" in values and (asks_for_nominal(values) or _has_singular_class(values)):
        yield "sd_ratio"


def _has_singular_class(values: Mapping[str, float]) -> bool:
    """With 2, 3, 6, 7, ... columns only a singular covariance can have given ``sd_ratio`` a value."""
    if "nr_attr" not in values:
        return False
    smallest = values.get("freq_class.mean", 1) - values.get("freq_class.sd", 0) / math.sqrt(2)
    return values["nr_attr"] % 4 >= 2 or smallest * values.get("nr_inst", math.inf) < values["nr_attr"] + 0.5
