"""`verify`: whether a folder's files are the ones that it describes, and have the features that it states."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from ndse.core import registry
from ndse.core.dataset import Dataset
from ndse.core.errors import InputError
from ndse.execution.executor import Call, Failed, Progress, outcomes, start_workers
from ndse.generation.schemas import read_dataset
from ndse.store.layout import DATASETS, MANIFEST, METADATA, Record, damage, listed_files
from ndse.store.manifest import has_keys, read_document, read_manifest
from ndse.store.metadata import agree, describes, read_metadata
from ndse.store.shards import Shards
from ndse.targets.conventions import measure_again

_MOST_NAMED = 3

Problem = tuple[str, str]


@dataclass(frozen=True)
class Verification:
    """What `verify` found. It is true if there is no problem.

    Attributes
    ----------
    datasets : int
        How many were checked.
    problems : list of (str, str)
        A file's name within the folder, and what is wrong with it.
    measured_by : dict
        For each feature, "pymfe", "ndse" where pymfe lacks it, or None where nothing installed measures it.
    """

    datasets: int
    problems: list[Problem]
    measured_by: dict[str, str | None]

    @property
    def ok(self) -> bool:
        """Whether nothing differs."""
        return not self.problems

    def __bool__(self) -> bool:
        return self.ok


def verify(folder: str | PathLike[str], *, jobs: int = 1, progress: Progress | None = None) -> Verification:
    """Check the hashes of a result or a suite, and measure every dataset again with plain pymfe.

    `jobs` and `progress` are as for `suite`. Nothing is written.

    Examples
    --------
    >>> import ndse, tempfile
    >>> out = ndse.generate("iris", budget=20).save(tempfile.mkdtemp())
    >>> ndse.verify(out).ok
    True
    >>> _ = (out / "dataset.csv").write_text("x1,class")
    >>> ndse.verify(out).problems
    [('dataset.csv', 'differs from its recorded SHA-256')]
    """
    entries, problems = _survey(Path(folder))
    report = progress or (lambda done, total: None)
    report(0, len(entries))
    tasks = (Call(str(at), partial(_check, Path(folder).absolute(), entry)) for at, entry in enumerate(entries))
    found: dict[int, list[Problem]] = {}
    measured_by: dict[str, str | None] = {}
    with start_workers(jobs) as workers:
        for name, outcome in outcomes(workers, tasks):
            if isinstance(outcome, Failed):
                raise outcome.error
            found[int(name)], tools = outcome
            measured_by |= tools
            report(len(found), len(entries))
    problems += [problem for at in sorted(found) for problem in found[at]]
    return Verification(len(entries), problems, measured_by)


def _survey(folder: Path) -> tuple[Sequence[Record], list[Problem]]:
    """A folder's entries, and the problems of the folder as a whole."""
    if (folder / MANIFEST).exists():
        manifest = read_manifest(folder)
        entries = manifest["datasets"]
        if manifest["status"] != "done":
            return entries, [(MANIFEST, "is of an unfinished run. Run its command again to finish it")]
        if isinstance(entries, Shards) and (faults := entries.damage()):
            return [], list(faults.items())
        own_files = damage(folder, manifest.get("files", {})).items()
        return entries, [
            *own_files,
            *_repeated(entries),
            *_unlisted(folder, entries),
            *_metadata_problems(folder, entries),
        ]
    if not (folder / "result.json").exists():
        raise InputError(f"{folder} has no {MANIFEST} or result.json. Give a folder that ndse wrote.")
    result = read_document(folder / "result.json")
    others, files = result.get("others"), result.get("files")
    entries = [result, *others] if isinstance(others, list) else []
    kinds = {"file": str, "sha256": str, "achieved": dict}
    if not entries or not all(has_keys(entry, kinds) for entry in entries):
        raise InputError(f"{folder / 'result.json'} lacks part of a result. Restore it from a copy.")
    agrees = files == {file: sha256 for entry in entries for file, sha256 in listed_files(entry).items()}
    return entries, [] if agrees else [("result.json", "lists other hashes under `files` than beside each dataset")]


def _repeated(entries: Sequence[Record]) -> Iterator[Problem]:
    for name, count in Counter(entry["name"] for entry in entries).items():
        if count > 1:
            yield MANIFEST, f"lists {name} {count} times"


def _unlisted(folder: Path, entries: Sequence[Record]) -> Iterator[Problem]:
    listed = {entry["file"] for entry in entries}
    for path in sorted((folder / DATASETS).rglob("[!.]*")):
        if path.is_file() and (file := path.relative_to(folder).as_posix()) not in listed:
            yield file, "is not in the manifest"


def _metadata_problems(folder: Path, entries: Sequence[Record]) -> Iterator[Problem]:
    """It has no hash, since other columns may be added to it. Its features must still be the manifest's."""
    rows = read_metadata(folder / METADATA)
    if entries and not rows:
        yield METADATA, "is missing or cannot be read"
        return
    for entry in entries:
        if not describes(rows.get(entry["name"], {}), entry):
            yield METADATA, f"differs from the manifest in the row of {entry['name']}"
    for name in sorted(rows.keys() - {entry["name"] for entry in entries}):
        yield MANIFEST, f"lacks {name}, which {METADATA} lists"


def _check(folder: Path, entry: Record) -> tuple[list[Problem], dict[str, str | None]]:
    file, faults = entry["file"], damage(folder, listed_files(entry))
    problems = list(faults.items())
    if file in faults:
        return problems, {}
    try:
        dataset = read_dataset(folder, entry)
        scored = _first_rows(dataset, entry.get("measured_rows"))
    except (ValueError, LookupError, TypeError):
        return [*problems, (file, "cannot be read as a dataset")], {}
    measured, tools = measure_again(scored, list(entry["achieved"]), entry.get("feature_set"))
    facts = {"rows": len(dataset.y), "columns": dataset.X.shape[1]}
    stated = {**{name: entry.get(name) for name in facts}, **entry["achieved"]}
    differences = [
        f"{name} {value:.7g} where {stated[name]} is recorded"
        for name, value in {**facts, **measured}.items()
        if not agree(stated[name], value)
    ]
    if differences:
        more = f", and {len(differences) - _MOST_NAMED} more" if len(differences) > _MOST_NAMED else ""
        problems.append((file, f"has {', '.join(differences[:_MOST_NAMED])}{more}"))
    elif not _errors_follow(entry):
        problems.append((file, "has a recorded error that does not follow from its features and target"))
    return problems, tools


def _first_rows(dataset: Dataset, count: int | None) -> Dataset:
    """The part of a long table that was scored, with its gaps filled from that part alone."""
    if count is None:
        return dataset
    first = dataset.take(np.arange(count))
    return first if first.gaps is None else first.with_gaps(first.gaps)


def _errors_follow(entry: Mapping[str, Any]) -> bool:
    if entry.get("distance") is None:
        return True
    try:
        distance = sum(
            entry["weights"][name]
            * ((value - np.clip(value, *np.broadcast_to(entry["target"][name], 2))) / entry["sigmas"][name]) ** 2
            for name, value in entry["achieved"].items()
        )
        is_error = registry.declared("fitness", entry["settings"]["fitness"], "cost_is_distance")
        keys = ["distance", "error"] if is_error else ["distance"]
        return all(agree(entry[key], distance) for key in keys)
    except (KeyError, TypeError, ValueError):
        return False
