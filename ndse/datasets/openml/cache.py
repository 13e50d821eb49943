"""What OpenML has sent, kept for use offline. Entries appear whole or not at all."""

import hashlib
import json
import logging
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import platformdirs

from ndse.datasets.openml.connection import host
from ndse.io.atomic import write_atomically

logger = logging.getLogger(__name__)


def folder() -> Path:
    """One folder for each server, as their ids differ."""
    root = Path(os.environ.get("NDSE_CACHE_DIR") or platformdirs.user_cache_dir("ndse")).expanduser()
    return root / "openml" / re.sub(r"[^\w.-]", "_", host())


def digest(path: Path, algorithm: str) -> str:
    """A file's checksum."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: hashlib.new(algorithm, usedforsecurity=False)).hexdigest()


def recall(question: str) -> Any:
    """The remembered answer to a look-up, or None."""
    return _read(_answer_path(question))


def remember(question: str, answer: Any) -> None:
    """Keep the answer to a look-up."""
    _write({_answer_path(question): json.dumps(answer).encode()})


def dataset(number: int) -> tuple[dict[str, Any], Path] | None:
    """A dataset's description and file, if both are there and the file is still as it was fetched."""
    description, path = _read(folder() / f"{number}.json"), folder() / f"{number}.arff"
    if description is None:
        return None
    with suppress(OSError):
        if digest(path, "sha256") == description["sha256"]:
            return description, path
    logger.warning("The cached copy of OpenML dataset %d is truncated or damaged, so it is not used.", number)
    return None


def store(description: dict[str, Any], download: Path) -> None:
    """Keep a dataset that has passed its checks. The description goes last, and makes the entry count."""
    number = description["id"]
    _write(
        {
            folder() / f"{number}.arff": download.read_bytes(),
            folder() / f"{number}.json": json.dumps(description).encode(),
        }
    )


def descriptions() -> Iterator[dict[str, Any]]:
    """Those of all cached datasets."""
    return filter(None, map(_read, folder().glob("*.json")))


def _answer_path(question: str) -> Path:
    return folder() / "lookups" / f"{hashlib.sha256(ascii(question).encode()).hexdigest()[:32]}.json"


def _read(path: Path) -> Any:
    with suppress(OSError, ValueError):
        return json.loads(path.read_bytes())
    return None


def _write(files: dict[Path, bytes]) -> None:
    try:
        for path, content in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(path, content)
    except OSError as error:
        logger.warning("Cannot write the cache in %s (%s). NDSE_CACHE_DIR moves it.", folder(), error.strerror)
