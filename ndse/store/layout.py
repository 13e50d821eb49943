"""The names of a folder's files, and whether a file is still the one that its record lists."""

import hashlib
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

MANIFEST, METADATA, REPORT = "manifest.json", "metadata.csv", "report.html"
DATASETS, FOLDS, MODELS = "datasets", "folds", "models"
NOTES, SUCCESSOR = ".progress", ".ndse-next"
HASH_KEYS = {"file": "sha256", "folds": "folds_sha256", "model": "model_sha256"}
STUDY = "study"
STUDY_RECORD = f"{STUDY}/study.json"
_OF_A_STUDY = ("scores.csv", "twins.csv", "predictions.csv", "summary.csv", "space.svg", "ranks.svg")
STUDY_FILES = (STUDY_RECORD, *(f"{STUDY}/{name}" for name in _OF_A_STUDY))

Record = dict[str, Any]

_OWN_FILE = re.compile(r"(\w+/(\d+/)?)?\w[\w.-]*\.\w+", re.ASCII)


def listed_files(entry: Mapping[str, Any]) -> dict[str, str]:
    """The files of one dataset, with their hashes."""
    return {entry[name]: entry[sha256] for name, sha256 in HASH_KEYS.items() if name in entry}


def study_files(folder: Path) -> tuple[str, ...]:
    """The files that a suite's study has written."""
    return STUDY_FILES if (folder / STUDY_RECORD).exists() else ()


def is_inside(file: str) -> bool:
    """Whether a listed name is one that ndse gives. Any other could lead anywhere, and is left alone."""
    return _OWN_FILE.fullmatch(file) is not None


def damage(folder: Path, hashes: Mapping[str, str]) -> dict[str, str]:
    """What is wrong with each of these files that is not as it was written."""
    found = {file: _damage(folder, file, sha256) for file, sha256 in hashes.items()}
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
