"""pymfe's own output as a target: the forms that it comes in, and the entries that nothing can match."""

import logging
import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from metafeatures.pymfe_names import pymfe_names
from ndse.core.errors import InputError

_log = logging.getLogger(__name__)

_LARGEST_FILE = 1_000_000
ROOTS, ROUNDED_ROOT = ("lh_trace", "roy_root"), 1e10
"""These divide by 1 less a squared canonical correlation. Past this size they are rounding errors."""


def as_mapping(output: Any) -> dict[str, Any] | None:
    """Names and values, if this is what ``MFE.extract`` returns with any `out_type`, or a one-row CSV file of it."""
    if isinstance(output, Mapping) and {"mtf_names", "mtf_vals"} <= output.keys():
        return _paired(output["mtf_names"], output["mtf_vals"])
    if isinstance(output, tuple | list) and len(output) in (2, 3) and _are_names(output[0]):
        return _paired(output[0], output[1])
    if isinstance(output, pd.DataFrame) and (len(output) == 1 or list(output.index[:3]) == ["values", "time"]):
        return _from_row(list(output.columns), list(output.iloc[0]))
    if isinstance(output, str | PathLike) and _is_short_csv(Path(output).expanduser()):
        return _from_file(Path(output).expanduser())
    return None


def _are_names(names: Any) -> bool:
    """Most must be pymfe's, so that a misspelt one is reported as such."""
    if not isinstance(names, list | tuple | np.ndarray | pd.Index | pd.Series) or getattr(names, "ndim", 1) != 1:
        return False
    return 2 * sum(isinstance(name, str) and name.strip() in pymfe_names() for name in names) >= max(len(names), 1)


def _paired(names: Sequence[str], values: Any) -> dict[str, Any]:
    if not isinstance(values, Collection) or len(names) != len(values):
        raise InputError(f"The target has {len(names)} names, but not as many values. Give what `MFE.extract` returns.")
    found: dict[str, Any] = {}
    for name, value in zip(names, values, strict=True):
        if name in found:
            raise InputError(f"The target names {name!r} twice. Keep one of them.")
        found[name] = value
    return found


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


def _is_short_csv(path: Path) -> bool:
    try:
        is_small = path.suffix.lower() in (".csv", ".tsv") and path.stat().st_size < _LARGEST_FILE
        return is_small and sum(bool(line.strip(b"\0 ")) for line in path.read_bytes().splitlines()) <= 3
    except (OSError, ValueError):
        return False


def _from_file(path: Path) -> dict[str, Any] | None:
    from ndse.io.files import read_file
    from ndse.io.numerals import NumberReader

    table = read_file(path, str(path))
    if not table.columns or len(table.columns[0].cells) != 1:
        return None
    reader, values = NumberReader(table, _log), []
    for column in table.columns:
        numbers = reader.read(column)
        values.append(column.cells[0].as_py() if numbers is None else float(numbers[0]))
    return _from_row([column.name for column in table.columns], values)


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
