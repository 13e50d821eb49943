"""`metadata.csv`, which derives from the manifest, and to which studies and users add columns."""

import codecs
import csv
import math
from collections.abc import Mapping
from pathlib import Path
from typing import IO, Any

from ndse.io.cells import spreadsheet_text

Columns = Mapping[str, Mapping[str, Any]]
"""By heading, each dataset's cell."""

_TOLERANCE = 1e-6


def write_metadata(manifest: Mapping[str, Any], added: Columns, file: IO[bytes]) -> None:
    """One row a dataset, with the columns that Instance Space Analysis tools expect, and then the `added` ones."""
    entries = manifest["datasets"]
    features = list(dict.fromkeys(name for entry in entries for name in entry["achieved"]))
    table = csv.writer(codecs.getwriter("utf-8")(file, "backslashreplace"), lineterminator="\n")
    table.writerow(["instances", "source", *(f"feature_{name}" for name in features), *added])
    for entry in entries:
        name, source = entry["name"], spreadsheet_text(entry["source"]["name"])
        others = (cells.get(name) for cells in added.values())
        table.writerow([name, source, *map(entry["achieved"].get, features), *others])


def read_metadata(metadata: Path) -> dict[str, dict[str, str]]:
    """The whole rows of a `metadata.csv` by name. One that is missing or unreadable has none."""
    try:
        with metadata.open(encoding="utf-8-sig", errors="surrogateescape", newline="") as file:
            return {row["instances"]: row for row in csv.DictReader(file) if None not in row.values()}
    except (OSError, KeyError, csv.Error):
        return {}


def lacks_rows(metadata: Path, manifest: Mapping[str, Any]) -> bool:
    """Whether `metadata.csv` is missing, cut short or out of date. A user's table of another kind is none of these."""
    content, start = metadata.read_bytes() if metadata.exists() else b"", b"instances,source"
    if not start.startswith(content[: len(start)]):
        return False
    rows = read_metadata(metadata)
    is_current = all(describes(rows.get(entry["name"], {}), entry) for entry in manifest["datasets"])
    return not content.endswith(b"\n") or not is_current


def added_columns(metadata: Path, manifest: Mapping[str, Any], *, all_rows: bool = False) -> Columns:
    """The columns of an earlier `metadata.csv` that the manifest does not give, for the datasets that are unchanged."""
    rows, entries = read_metadata(metadata), manifest["datasets"]
    own = {None, "instances", "source", *(f"feature_{name}" for entry in entries for name in entry["achieved"])}
    names = rows if all_rows else [entry["name"] for entry in entries if describes(rows.get(entry["name"], {}), entry)]
    headings = next(iter(rows.values()), {})
    return {heading: {name: rows[name][heading] for name in names} for heading in headings if heading not in own}


def describes(row: Mapping[str, Any], entry: Mapping[str, Any]) -> bool:
    """Whether a row of `metadata.csv` has an entry's features."""
    return bool(row) and all(agree(row.get(f"feature_{name}"), value) for name, value in entry["achieved"].items())


def agree(stated: Any, value: Any) -> bool:
    """Whether two numbers are equal but for rounding. An undefined one is null in JSON and empty in CSV."""
    try:
        first, second = (math.nan if one is None or one == "" else float(one) for one in (stated, value))
    except (TypeError, ValueError):
        return False
    if not (math.isfinite(first) or math.isfinite(second)):
        return True
    return math.isclose(first, second, rel_tol=_TOLERANCE, abs_tol=_TOLERANCE)
