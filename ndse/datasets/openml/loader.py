"""From an id, a name or a suite to checked tables."""

import logging
import os
import re
import tempfile
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from ndse.core.errors import InputError, nearest_names
from ndse.datasets.bundled import canonical
from ndse.datasets.openml import cache, worker
from ndse.datasets.openml.connection import NotOnOpenML, Transient, Unreachable, ask, ask_once, host, persisting
from ndse.datasets.openml.tasks import OpenMLTask, find_task
from ndse.io.arff import is_arff, read_arff
from ndse.io.limits import MAX_BYTES, check_bytes
from ndse.io.raw import RawTable, listing
from ndse.io.text import read_text

logger = logging.getLogger(__name__)

Description = dict[str, Any]


def fetch(spec: str) -> tuple[RawTable, str, dict[str, Any]]:
    """The table, name and origin of ``ID``, ``ID@TASK``, ``NAME`` or ``NAME:VERSION``, cached or fetched."""
    posed = re.fullmatch(r"([0-9]{1,15})@([0-9]{1,15})", spec.strip())
    number = _resolve(posed[1] if posed else spec.strip())
    task = find_task(int(posed[2])) if posed else None
    if task and task.dataset != number:
        raise InputError(f"OpenML's task {task.id} is on another dataset. Write openml:{task.dataset}@{task.id}.")
    source = f"openml:{number}"
    if cached := cache.dataset(number):
        description, table = cached[0], read_arff(read_text(cached[1], source))
    else:
        description, table = _download(number, source)
    name, version = description["name"], description["version"]
    logger.info("Using OpenML dataset %d, %r version %d%s.", number, name, version, ", cached" if cached else "")
    if (status := description.get("status")) not in (None, "active"):
        logger.warning(
            "OpenML dataset %d has the status %r, so it may be faulty. Look for an active version.", number, status
        )
    names = [column.name for column in table.columns]
    ignored = [description["row_id_attribute"], *(description["ignore_attribute"] or [])]
    labels = _columns([description["default_target_attribute"]], names)
    table = replace(table, labels=labels, ignored=tuple(n for n in _columns(ignored, names) if n in names))
    origin = {"kind": "openml", "server": host(), "id": number, "name": name, "version": version}
    if task:
        table, origin = _posed(table, task), origin | {"task_id": task.id}
    return table, name, origin | {key: description[key] for key in ("checksum", "sha256", "licence")}


def _posed(table: RawTable, task: OpenMLTask) -> RawTable:
    """The table with the task's target in the place of its own."""
    labels = _columns([task.target], [column.name for column in table.columns]) or table.labels
    others = [name for label in labels for name in table.non_attributes(label) if name not in labels]
    return replace(table, labels=labels, ignored=tuple(others) or table.ignored, task=task.kind)


def _resolve(spec: str) -> int:
    if re.fullmatch(r"[0-9]{1,15}", spec):
        return int(spec)
    name, version = spec, None
    if match := re.fullmatch(r"(.+):([0-9]{1,9})", spec):
        name, version = match[1], int(match[2])
    if not canonical(name) or name.isdecimal() or version == 0:
        raise InputError(f"{spec!r} names no OpenML dataset. Write openml:ID, openml:NAME or openml:NAME:VERSION.")
    question = f"dataset named {name!r}" + (f" with version {version}" if version else "")
    matches = cache.recall(question) or _look_up(name, version, question)
    chosen, *others = sorted(matches, key=lambda match: match["id"])
    if others:
        logger.warning(
            "OpenML has %d datasets named %r. Chose the lowest id, %d (version %d). The others are %s.",
            len(matches),
            name,
            chosen["id"],
            chosen["version"],
            ", ".join(f"openml:{other['id']} (version {other['version']})" for other in others[:8]),
        )
    return chosen["id"]


def _look_up(name: str, version: int | None, question: str) -> list[Description]:
    # A version names one dataset, whatever has become of it.
    status = "all" if version else "active"
    try:
        matches = ask(partial(worker.search, name, version, status), f"a {question}")
    except Unreachable:
        if matches := _matching(cache.descriptions(), name, version):
            logger.warning("OpenML cannot be asked, so %r was looked up among the cached datasets.", name)
            return matches
        raise
    everything = []
    if not matches:
        # The server matches punctuation exactly. Its whole listing is slow, but it has just answered.
        everything = ask(partial(worker.search, None, None, status), "its datasets", patience=4)
        matches = _matching(everything, name, version)
    if not matches:
        nearest = nearest_names(name, {entry["name"] for entry in everything}, cutoff=0.6)
        hint = f"It has {listing(nearest)}." if nearest else "Check the name, or give openml:ID."
        raise NotOnOpenML(f"OpenML has no {question}. {hint}")
    cache.remember(question, matches)
    return matches


def _matching(entries: Iterable[Description], name: str, version: int | None) -> list[Description]:
    return [
        entry
        for entry in entries
        if canonical(entry["name"]) == canonical(name) and version in (None, entry["version"])
    ]


def _download(number: int, source: str) -> tuple[Description, RawTable]:
    description = ask(partial(worker.describe, number), f"dataset {number}")
    return persisting(partial(_download_once, number, source, description.pop("url"), description))


def _download_once(number: int, source: str, url: str, description: Description) -> tuple[Description, RawTable]:
    with tempfile.TemporaryDirectory(prefix="ndse-") as folder:
        path = Path(folder, "download")
        path.touch()
        size = partial(os.path.getsize, path)
        ask_once(partial(worker.download, url, path, MAX_BYTES), f"dataset {number}", progress=size)
        check_bytes(source, size(), MAX_BYTES)
        description |= {"id": number, "checksum": cache.digest(path, "md5"), "sha256": cache.digest(path, "sha256")}
        table = _checked(path, source, description)
        cache.store(description, path)
    return description, table


def _checked(path: Path, source: str, description: Description) -> RawTable:
    def damaged(sign: str) -> Transient:
        return Transient(f"The download of {source} is truncated or damaged: {sign}. Try again later.")

    if expected := description["md5_checksum"]:
        if expected.lower() != description["checksum"]:
            raise damaged(f"its MD5 checksum is {description['checksum']}, and OpenML states {expected!r}")
        return read_arff(read_text(path, source))
    try:
        text = read_text(path, source)
        if not is_arff(text.head()):
            raise damaged("it is no ARFF file")
        table = read_arff(text)
    except InputError as error:
        raise damaged(str(error).partition(". ")[0]) from error
    rows = len(table.columns[0].cells)
    if description["rows"] is None:
        logger.warning("OpenML states no checksum or row count for %s, so a truncated copy could pass.", source)
    elif rows != description["rows"]:
        raise damaged(f"it has {rows:,} rows, and OpenML states {description['rows']:,}")
    return table


def _columns(declarations: Iterable[str | None], names: list[str]) -> tuple[str, ...]:
    """OpenML may write several columns as one string, ``a,b`` or ``"a","b"``."""
    columns = []
    for declared in filter(None, declarations):
        columns += [declared] if declared in names else [part.strip(" \"'") for part in declared.split(",")]
    return tuple(columns)
