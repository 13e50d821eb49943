"""The folder of a suite while it is written, which is safe to kill at any moment.

A dataset is finished once its files and its note in `.progress/` are committed. At the end the notes move into the
manifest. A later run trusts either only if the hashes agree. A suite that replaces another is made in a hidden
folder inside it, and takes its place when it is whole.
"""

import json
import logging
import re
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ndse.core.errors import InputError, NdseError
from ndse.execution.initialization import listed
from ndse.generation.output import RESULT, is_cut_short, json_bytes, versions
from ndse.io.atomic import remove_leftovers
from ndse.io.folder import Folder, claim, sha256
from ndse.suites import manifest as layout
from ndse.suites import shards
from ndse.suites.manifest import DATASETS, FOLDS, MANIFEST, METADATA, MODELS, REPORT, Record
from ndse.suites.members import Member
from ndse.suites.tasks import Made

_log = logging.getLogger(__name__)

_NOTES, SUCCESSOR = ".progress", ".ndse-next"
_DESCRIPTIONS = (METADATA, REPORT, MANIFEST)


@contextmanager
def open_folder(
    path: Path, command: str, settings: Mapping[str, Any], members: Sequence[Member], *, force: bool, init: Any = None
) -> Iterator["SuiteFolder"]:
    """Claim `path`, and take up the work in it if that has the same settings."""
    own = (path.resolve(), (path / DATASETS).resolve())
    if any(member.file is not None and member.file.parent.resolve() in own for member in members):
        raise InputError(f"The folder {path} holds the datasets of `source=`. Choose another `out=`.")
    starts = [*listed(init), *(Path(one, DATASETS) for one in listed(init) if isinstance(one, str | Path))]
    with claim(path, inputs=[*(member.file for member in members), *starts]) as folder:
        yield SuiteFolder(folder, command, json.loads(json_bytes(settings)), force)


class RunFolder:
    """A claimed folder, whose earlier run is taken up if it has the same settings, or replaced by `force`."""

    def __init__(self, home: Folder, command: str, settings: Record, force: bool) -> None:
        self._head: Record = {"format": layout.FORMAT, "command": command, "status": "running", "settings": settings}
        self._home = self._folder = home
        self._begun = False
        successor = Folder(home.path / SUCCESSOR)
        if not force and (successor.path / MANIFEST).exists():
            self._earlier, self._saved = _survey(successor, force=True)
            resumes = self._earlier is not None and not self._changes(self._earlier)
        else:
            resumes = False
        earlier, saved = _survey(home, force=force or resumes)
        # A run that ended without a single dataset has nothing to lose.
        force = force or (earlier is not None and earlier["status"] == "done" and not earlier["datasets"])
        self._replaces_work = bool(saved or (earlier and earlier["datasets"]))
        if resumes or (force and home.owned):
            home.require_replaceable(home.owned)
            self._folder = successor
            if not resumes:
                self._earlier, self._saved = None, {}
            return
        self._earlier, self._saved = earlier, saved
        if earlier is not None and (changes := self._changes(earlier)):
            raise InputError(
                f"{home.path} holds a run with other settings: {changes}. "
                "Repeat its settings to resume it, choose another `out=`, or replace it with `force=True`."
            )

    def _is_described(self, manifest: Record) -> bool:
        path = self._folder.path
        has_report = (path / REPORT).is_file() and (path / REPORT).read_bytes().rstrip().endswith(b"</html>")
        return has_report and not layout.lacks_rows(path / METADATA, manifest)

    def _changes(self, earlier: Record) -> str:
        before = {"command": earlier["command"], "task": "classification", **earlier["settings"]}
        now = {"command": self._head["command"], "task": "classification", **self._head["settings"]}
        changed = [key for key in now | before if before.get(key) != now.get(key)]
        shown = ["command"] if "command" in changed else changed
        return ", ".join(_change(key, before.get(key), now.get(key)) for key in shown)


class SuiteFolder(RunFolder):
    """Nothing in it changes until there is a new dataset, or an outcome, to write."""

    def recall(self, name: str) -> Record | None:
        """What an earlier run noted under a name, unless its files have been damaged since."""
        record = self._saved.get(name)
        if record is not None and (faults := layout.damage(self._folder.path, record)):
            _log.warning("%s %s, so it is made again.", *next(iter(faults.items())))
            return None
        return record

    def is_complete(self) -> bool:
        """Whether an earlier run left nothing to do."""
        earlier = self._earlier
        return (
            earlier is not None
            and earlier["status"] == "done"
            and not earlier["failures"]
            and self._is_described(earlier)
            and not any(layout.damage(self._folder.path, entry) for entry in earlier["datasets"])
        )

    def store(self, name: str, made: Made, **facts: Any) -> Record:
        """Write a dataset with its folds and any model, and return its entry."""
        parts = {
            "file": (f"{DATASETS}/{name}.{self._head['settings']['file_format']}", made.dataset),
            "folds": (f"{FOLDS}/{name}.csv", made.folds),
            **({} if made.model is None else {"model": (f"{MODELS}/{name}.json", made.model)}),
        }
        entry: Record = {"name": name}
        for key, (file, content) in parts.items():
            entry |= {key: file, layout.HASH_KEYS[key]: sha256(content)}
        return self._note({**entry, **made.record, **facts}, dict(parts.values()))

    def discard(self, name: str, **facts: Any) -> Record:
        """Note that a search ended without a dataset worth keeping, so that it is not run again."""
        return self._note({"name": name, **facts}, {})

    def finish(self, entries: Sequence[Record], failures: Sequence[Record], **more: Any) -> None:
        """Write the files that describe the suite. If they would not change, they are left as they are."""
        from ndse.report.suite import render_suite

        home, work = self._home, self._folder.path
        if not entries and self._folder is not home and self._replaces_work:
            raise NdseError(f"No dataset could be made, so the suite in {home.path} was not replaced.")
        body = {"versions": versions(), **more, "failures": failures, "datasets": entries}
        manifest = {**self._head, "status": "done", **body}
        if not self._begun and json.loads(json_bytes(manifest)) == self._earlier and self._is_described(manifest):
            return
        is_same_suite = self._folder is home and self._earlier is not None
        # ndse 0.1 set the table aside among the notes while it ran.
        table = work / METADATA if (work / METADATA).exists() else work / _NOTES / METADATA
        added = layout.added_columns(table, manifest, all_rows=not self._begun) if is_same_suite else {}
        descriptions = {
            METADATA: layout.metadata_file(manifest, added),
            REPORT: render_suite(manifest, layout.read_study(home.path) if is_same_suite else None).encode(),
            MANIFEST: json_bytes(manifest),
        }
        wanted = {file: work / file for entry in entries for file in layout.listed_files(entry)}
        kept = {*wanted, *(layout.study_files(home.path) if is_same_suite else ())}
        home.commit({**({} if self._folder is home else wanted), **descriptions}, remove=home.owned - kept)
        (home.path / DATASETS).mkdir(exist_ok=True)
        for hidden in (_NOTES, SUCCESSOR):
            shutil.rmtree(home.path / hidden, ignore_errors=True)

    def _note(self, record: Record, files: dict[str, bytes]) -> Record:
        if self._folder is not self._home:
            self._home.require_replaceable(files)
        if not self._begun:
            self._begin()
        self._folder.commit({**files, f"{_NOTES}/{record['name']}.json": json_bytes(record)})
        self._folder.owned.update(files)
        return record

    def _begin(self) -> None:
        """Mark the folder as unfinished, and clear what a kill left behind."""
        path = self._folder.path
        if self._earlier is None:
            shutil.rmtree(self._home.path / SUCCESSOR, ignore_errors=True)
            path.mkdir(exist_ok=True)
        remove_leftovers(path / DATASETS, path / FOLDS)
        kept = self._earlier or {"versions": versions(), "datasets": [], "failures": []}
        self._folder.commit({MANIFEST: json_bytes({**self._head, **kept, "status": "running"})})
        self._begun = True


def _survey(folder: Folder, *, force: bool) -> tuple[Record | None, dict[str, Record]]:
    """A folder's manifest and its records by name. The files that they list become the folder's own."""
    path, manifest = folder.path, None
    records: list[Record] = []
    if not (path / MANIFEST).exists():
        folder.require_replaceable(_DESCRIPTIONS)
        for name in (RESULT, DATASETS, FOLDS, _NOTES):
            if (path / name).exists() and not ((path / name).is_dir() and not any((path / name).iterdir())):
                raise InputError(f"{path / name} exists, and is not part of a suite. Choose another `out=`.")
        return None, {}
    if is_cut_short(path / MANIFEST, "command"):
        if not force:
            raise InputError(f"{path / MANIFEST} is cut short. Restore it, or start over with `force=True`.")
        # The datasets that it listed are those with a file of folds, which no one else would write.
        folds = [one.stem for one in (path / FOLDS).glob("*.csv") if one.read_bytes().startswith(b"fold\n")]
        made = "|".join(map(re.escape, folds))
        folder.owned.update(filter(layout.is_inside, shards.indexed_files(path)))
    else:
        try:
            manifest = layout.read_manifest(path)
        except InputError as error:
            raise InputError(f"{error} Or choose another `out=`.") from error
        if shards.SHARDS in manifest:
            folder.owned.update(filter(layout.is_inside, shards.planned_files(path, manifest)))
        else:
            records = [*manifest["datasets"], *manifest.get("discarded", [])]
        made = "" if manifest["status"] == "done" else _planned(manifest["settings"])
    notes = sorted((path / _NOTES).glob("*.json"))
    for note in notes:
        with suppress(ValueError):
            records.append(json.loads(note.read_bytes()))
    found = [f"{part}/{file.name}" for part in (DATASETS, FOLDS, MODELS) for file in (path / part).glob("*")]
    pattern = re.compile(rf"\w+/({made})\.(csv|arff|parquet|json)")
    files = [*filter(pattern.fullmatch, found), *(file for record in records for file in layout.listed_files(record))]
    folder.owned.update(_DESCRIPTIONS, filter(layout.is_inside, files), layout.study_files(path))
    folder.owned.update(f"{_NOTES}/{note.name}" for note in notes)
    return manifest, {record["name"]: record for record in records}


def _planned(settings: Record) -> str:
    """A pattern for the names of an unfinished run, since ndse 0.1 wrote a dataset before its note."""
    if "targets" not in settings:
        return r"fill-\d{4,}"
    return f"(?:{'|'.join(map(re.escape, settings['targets']))})" + (r"_\d+" if settings["per_target"] > 1 else "")


def _change(key: str, before: Any, now: Any) -> str:
    old, new = json.dumps(before), json.dumps(now)
    return f"{key} was {old} and is now {new}" if len(old + new) < 80 else f"other {key}"
