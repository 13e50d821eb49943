"""Reading `manifest.json` and the files that it lists, and deriving `metadata.csv` from it."""

import csv
import hashlib
import io
import itertools
import json
import math
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ndse.core.errors import InputError
from ndse.io.cells import spreadsheet_text
from ndse.suites.shards import SHARDS, Shards

FORMAT = 1
MANIFEST, METADATA, REPORT = "manifest.json", "metadata.csv", "report.html"
DATASETS, FOLDS, MODELS = "datasets", "folds", "models"
HASH_KEYS = {"file": "sha256", "folds": "folds_sha256", "model": "model_sha256"}
STUDY = "study"
STUDY_RECORD = f"{STUDY}/study.json"
STUDY_FILES = (STUDY_RECORD, *(f"{STUDY}/{name}.csv" for name in ("scores", "twins", "predictions", "summary")))

Record = dict[str, Any]
Columns = Mapping[str, Mapping[str, Any]]
"""By heading, each dataset's cell."""

_TOLERANCE = 1e-6
_HEAD = {"command": str, "status": str, "settings": dict, "failures": list}
_OUTLINE = {**_HEAD, "datasets": list}
_STREAM_OUTLINE = {**_HEAD, "count": int, SHARDS: list, "collection": list}
_ENTRY: dict[str, type] = {
    **dict.fromkeys(("name", "file", "sha256", "folds", "folds_sha256"), str),
    **dict.fromkeys(("source", "target", "achieved"), dict),
}
_OWN_FILE = re.compile(rf"(({DATASETS}|{FOLDS}|{MODELS}|{SHARDS})/(\d+/)?)?\w[\w-]*\.\w+", re.ASCII)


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
    """A suite's manifest, with its outline checked. A stream's ``datasets`` are read as they are asked for."""
    manifest = read_document(folder / MANIFEST)
    if has_keys(manifest, _STREAM_OUTLINE) and has_keys(manifest["settings"], {"file_format": str}):
        count = manifest["count"] if manifest["status"] == "done" else 0
        return {**manifest, "datasets": Shards(folder, manifest[SHARDS], count)}
    if not has_keys(manifest, _OUTLINE) or not all(has_keys(entry, _ENTRY) for entry in manifest["datasets"]):
        raise InputError(f"{folder / MANIFEST} lacks part of a suite's manifest. Restore it from a copy.")
    return manifest


def has_keys(value: Any, kinds: Mapping[str, type]) -> bool:
    """Whether a JSON value is an object with these keys, each of its kind."""
    return isinstance(value, dict) and all(isinstance(value.get(key), kind) for key, kind in kinds.items())


def listed_files(entry: Mapping[str, Any]) -> dict[str, str]:
    """The files of one dataset, with their hashes."""
    return {entry[name]: entry[sha256] for name, sha256 in HASH_KEYS.items() if name in entry}


def is_inside(file: str) -> bool:
    """Whether a listed name is one that ndse gives. Any other could lead anywhere, and is left alone."""
    return _OWN_FILE.fullmatch(file) is not None


def damage(folder: Path, entry: Mapping[str, Any]) -> dict[str, str]:
    """What is wrong with each of a dataset's files that is not as it was written."""
    found = {file: _damage(folder, file, sha256) for file, sha256 in listed_files(entry).items()}
    return {file: fault for file, fault in found.items() if fault is not None}


def _damage(folder: Path, file: str, sha256: str) -> str | None:
    if not is_inside(file):
        return "is not a name inside the folder"
    if not (folder / file).is_file():
        return "is missing"
    try:
        with (folder / file).open("rb") as content:
            same = hashlib.file_digest(content, "sha256").hexdigest() == sha256
    except OSError as error:
        return f"cannot be read: {error.strerror}"
    return None if same else "differs from its recorded SHA-256"


def read_study(folder: Path) -> Record | None:
    """The record of a suite's study, if it has one that this version can read."""
    try:
        return read_document(folder / STUDY_RECORD)
    except InputError:
        return None


def study_files(folder: Path) -> tuple[str, ...]:
    """The files that a suite's study has written."""
    return STUDY_FILES if (folder / STUDY_RECORD).exists() else ()


def metadata_file(manifest: Mapping[str, Any], added: Columns) -> bytes:
    """One row a dataset, with the columns that Instance Space Analysis tools expect, and then the `added` ones."""
    entries = manifest["datasets"]
    features = list(dict.fromkeys(name for entry in entries for name in entry["achieved"]))
    rows = (
        [
            entry["name"],
            spreadsheet_text(entry["source"]["name"]),
            *map(entry["achieved"].get, features),
            *(cells.get(entry["name"]) for cells in added.values()),
        ]
        for entry in entries
    )
    headings = ["instances", "source", *(f"feature_{name}" for name in features), *added]
    return csv_bytes(itertools.chain([headings], rows))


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


def csv_bytes(rows: Iterable[Iterable[Any]]) -> bytes:
    """A CSV file, in which None is an empty cell."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue().encode(errors="backslashreplace")
