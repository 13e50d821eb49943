"""What an earlier run left in a folder, and so which of the folder's files are ndse's to replace."""

import json
import re
from contextlib import suppress
from pathlib import Path

from ndse.core.errors import InputError
from ndse.generation.output import RESULT, is_cut_short
from ndse.io.folder import Folder
from ndse.store import shards
from ndse.store.layout import (
    DATASETS,
    FOLDS,
    MANIFEST,
    METADATA,
    MODELS,
    NOTES,
    REPORT,
    Record,
    is_inside,
    listed_files,
    study_files,
)
from ndse.store.manifest import read_manifest

_DESCRIPTIONS = (METADATA, REPORT, MANIFEST)
_KEYS_OF_RECORDS = ("datasets", "discarded", "notes")


def survey(folder: Folder, *, force: bool) -> tuple[Record | None, dict[str, Record]]:
    """A folder's manifest and its records by name. The files that they list become the folder's own."""
    path = folder.path
    if not (path / MANIFEST).exists():
        _require_room(folder)
        return None, {}
    manifest = _manifest(path, force=force)
    records: list[Record] = []
    if manifest is None:
        files = [*shards.indexed_files(path), *_files_named(path, _names_with_folds(path))]
    elif shards.SHARDS in manifest:
        is_miscounted = manifest["status"] == "done" and manifest["datasets"].miscount()
        files = [*shards.planned_files(path, manifest), *manifest.get("files", ())]
        files += shards.indexed_files(path) if is_miscounted else ()
    else:
        records = [record for key in _KEYS_OF_RECORDS for record in manifest.get(key, ())]
        files = [*_files_named(path, _planned_names(manifest)), *manifest.get("files", ())]
    notes = sorted((path / NOTES).glob("*.json"))
    for note in notes:
        with suppress(ValueError):
            records.append(json.loads(note.read_bytes()))
    files += [file for record in records for file in listed_files(record)]
    folder.owned.update(_DESCRIPTIONS, filter(is_inside, files), study_files(path))
    folder.owned.update(f"{NOTES}/{note.name}" for note in notes)
    return manifest, {record["name"]: record for record in records}


def _require_room(folder: Folder) -> None:
    folder.require_replaceable(_DESCRIPTIONS)
    for path in (folder.path / name for name in (RESULT, DATASETS, FOLDS, NOTES)):
        if path.exists() and not (path.is_dir() and not any(path.iterdir())):
            raise InputError(f"{path} exists, and is not part of a suite. Choose another `out=`.")


def _manifest(path: Path, *, force: bool) -> Record | None:
    """None if it is cut short, which only `force` allows."""
    if is_cut_short(path / MANIFEST, "command"):
        if not force:
            raise InputError(f"{path / MANIFEST} is cut short. Restore it, or start over with `force=True`.")
        return None
    try:
        return read_manifest(path)
    except InputError as error:
        raise InputError(f"{error} Or choose another `out=`.") from error


def _files_named(path: Path, names: str) -> list[str]:
    """The files of the datasets whose names match a pattern."""
    found = [f"{part}/{file.name}" for part in (DATASETS, FOLDS, MODELS) for file in (path / part).glob("*")]
    return list(filter(re.compile(rf"\w+/({names})\.(csv|arff|parquet|json)").fullmatch, found))


def _names_with_folds(path: Path) -> str:
    """A pattern for the datasets of a lost manifest: those with a file of folds, which no one else would write."""
    names = [one.stem for one in (path / FOLDS).glob("*.csv") if one.read_bytes().startswith(b"fold\n")]
    return "|".join(map(re.escape, names))


def _planned_names(manifest: Record) -> str:
    """A pattern for the names of an unfinished run, since ndse 0.1 wrote a dataset before its note."""
    settings = manifest["settings"]
    if manifest["status"] == "done" or manifest["command"] not in ("suite", "fill"):
        return ""
    if "targets" not in settings:
        return r"fill-\d{4,}"
    return f"(?:{'|'.join(map(re.escape, settings['targets']))})" + (r"_\d+" if settings["per_target"] > 1 else "")
