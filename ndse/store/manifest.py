"""Reading `manifest.json`, and ndse's other records."""

import json
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ndse.core.errors import InputError
from ndse.store.layout import MANIFEST, STUDY_RECORD, Record
from ndse.store.shards import SHARDS, Shards

FORMAT = 1

_HEAD = {"command": str, "status": str, "settings": dict, "failures": list}
_ENTRY: dict[str, type] = {
    **dict.fromkeys(("name", "file", "sha256", "folds", "folds_sha256"), str),
    **dict.fromkeys(("source", "achieved"), dict),
}


def read_document(path: Path) -> Record:
    """A `manifest.json` or `result.json` in a format that this version knows."""
    try:
        document = json.loads(path.read_bytes())
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Give a folder that ndse wrote.") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON ({error}). Restore it from a copy.") from error
    if not isinstance(document, dict) or not isinstance(document.get("format"), int):
        raise InputError(f"{path} was not written by ndse. Give a folder that ndse wrote.")
    if document["format"] != FORMAT:
        raise InputError(f"{path} has format {document['format']}, and this ndse reads {FORMAT}. Upgrade ndse.")
    return document


def read_manifest(folder: Path) -> Record:
    """A folder's manifest, as `with_entries` gives it."""
    return with_entries(read_document(folder / MANIFEST), folder)


def with_entries(stored: Record, folder: Path) -> Record:
    """A manifest whose outline is checked. Where it has shards, its ``datasets`` are read as they are asked for."""
    if has_keys(stored, _HEAD) and isinstance(stored.get("files", {}), dict):
        if has_keys(stored, {"count": int, SHARDS: list}) and has_keys(stored["settings"], {"file_format": str}):
            count = min(max(stored["count"], 0), sys.maxsize) if stored["status"] == "done" else 0
            return {**stored, "datasets": Shards(folder, stored[SHARDS], count)}
        if has_keys(stored, {"datasets": list}) and all(has_keys(entry, _ENTRY) for entry in stored["datasets"]):
            return stored
    raise InputError(f"{folder / MANIFEST} lacks part of a suite's manifest. Restore it from a copy.")


def has_keys(value: Any, kinds: Mapping[str, type]) -> bool:
    """Whether a JSON value is an object with these keys, each of its kind."""
    return isinstance(value, dict) and all(isinstance(value.get(key), kind) for key, kind in kinds.items())


def read_study(folder: Path) -> Record | None:
    """The record of a suite's study, if it has one that this version can read."""
    try:
        return read_document(folder / STUDY_RECORD)
    except InputError:
        return None
