"""What a result's or a suite's folder knows of a data file in it."""

import json
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ndse.io.cells import CLASS_NAMES, fold
from ndse.io.raw import RawTable

_NO_RECORD = (OSError, ValueError, LookupError, TypeError, RecursionError)


def with_recorded_label(raw: RawTable, path: Path, sha256: str) -> RawTable:
    """ndse writes the label last, so in a file of its own an attribute named ``class`` is not the label."""
    # A large suite's manifest is too long to read for each of its files.
    is_open = not raw.labels and any(fold(column.name) in CLASS_NAMES for column in raw.columns[:-1])
    if is_open and _is_recorded(path.resolve(), sha256):
        return replace(raw, labels=(raw.columns[-1].name,))
    return raw


def _is_recorded(path: Path, sha256: str) -> bool:
    with suppress(*_NO_RECORD):
        if json.loads((path.parent / "result.json").read_bytes())["files"][path.name] == sha256:
            return True
    with suppress(*_NO_RECORD):
        entries = json.loads((path.parent.parent / "manifest.json").read_bytes())["datasets"]
        return any(entry["sha256"] == sha256 for entry in entries)
    return False
