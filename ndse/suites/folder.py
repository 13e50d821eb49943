"""The folder of a suite while it is written: one process at a time, and safe to kill at any moment.

A dataset is finished once its note is in `.progress/`, which happens after its files are in place. At the end
the notes move into the manifest, which is written last. A later run trusts either only if the hashes agree.
"""

import json
import logging
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ndse.core.errors import InputError, NdseError
from ndse.generation.output import json_bytes, versions
from ndse.io.atomic import remove_leftovers, write_atomically
from ndse.suites import manifest as layout
from ndse.suites.manifest import DATASETS, FOLDS, MANIFEST, METADATA, REPORT, Record
from ndse.suites.members import Member
from ndse.suites.tasks import Made

_log = logging.getLogger(__name__)

_NOTES, _LOCK = ".progress", ".lock"


@contextmanager
def open_folder(
    path: Path, command: str, settings: Mapping[str, Any], members: Sequence[Member], *, force: bool
) -> Iterator["SuiteFolder"]:
    """Lock `path`, and take up the work in it if that has the same settings."""
    own = (path.resolve(), (path / DATASETS).resolve())
    if any(member.file is not None and member.file.parent.resolve() in own for member in members):
        raise InputError(f"The folder {path} holds the datasets of `source=`. Choose another `out=`.")
    with locked(path, instead="choose another `out=`"):
        yield SuiteFolder(path, command, json.loads(json_bytes(settings)), force)


@contextmanager
def locked(path: Path, *, instead: str) -> Iterator[None]:
    """Be the one process that writes into a folder. A refusal advises `instead`."""
    from filelock import FileLock, Timeout

    # The system releases the lock when its process ends, so a kill leaves nothing to clear by hand.
    lock, is_new = FileLock(path / _LOCK, timeout=0), not path.exists()
    try:
        path.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise InputError(f"Another process is writing into {path}. Wait for it, or {instead}.") from None
    except OSError as error:
        advice = instead.capitalize()
        raise InputError(f"Cannot write into the folder {path}: {error.strerror}. {advice}.") from error
    try:
        yield
    finally:
        if not (path / MANIFEST).exists():
            with suppress(OSError):
                (path / _LOCK).unlink()
                if is_new:
                    path.rmdir()
        lock.release()


class SuiteFolder:
    """A locked folder. Nothing in it changes until there is a new dataset, or an outcome, to write."""

    def __init__(self, path: Path, command: str, settings: Record, force: bool) -> None:
        self.path = path
        self._head = {"format": layout.FORMAT, "command": command, "status": "running", "settings": settings}
        self._settings = settings
        self._begun = False
        self._earlier = self._read_earlier()
        self._saved = self._read_saved()
        self._outdated: dict[str, Record] = {}
        # A run that ended without a single dataset has nothing to lose.
        if force or (self._earlier and self._earlier["status"] == "done" and not self._earlier["datasets"]):
            self._outdated, self._saved, self._earlier = self._saved, {}, None
        elif self._earlier:
            self._refuse_other_settings(self._earlier)

    def recall(self, name: str) -> Record | None:
        """What an earlier run noted under a name, unless its files have been damaged since."""
        record = self._saved.get(name)
        if record is not None and (faults := layout.damage(self.path, record)):
            file, fault = next(iter(faults.items()))
            _log.warning("%s %s, so it is made again.", file, fault)
            return None
        return record

    def is_complete(self) -> bool:
        """Whether an earlier run left nothing to do."""
        earlier = self._earlier
        return (
            earlier is not None
            and earlier["status"] == "done"
            and not earlier["failures"]
            and all((self.path / name).exists() for name in (METADATA, REPORT))
            and not any(layout.damage(self.path, entry) for entry in earlier["datasets"])
        )

    def store(self, name: str, made: Made, **facts: Any) -> Record:
        """Write a dataset and its folds, and return its entry."""
        self._begin()
        file, folds = f"{DATASETS}/{name}.{self._settings['file_format']}", f"{FOLDS}/{name}.csv"
        return self._note(
            {
                "name": name,
                "file": file,
                "sha256": write_atomically(self.path / file, made.dataset),
                "folds": folds,
                "folds_sha256": write_atomically(self.path / folds, made.folds),
                **made.record,
                **facts,
            }
        )

    def discard(self, name: str, **facts: Any) -> Record:
        """Note that a search ended without a dataset worth keeping, so that it is not run again."""
        self._begin()
        for folder in (DATASETS, FOLDS):
            for file in (self.path / folder).glob(f"{name}.*"):
                file.unlink()
        return self._note({"name": name, **facts})

    def _begin(self) -> None:
        """Mark the folder as unfinished, and clear what `force` replaces and what a kill left behind."""
        if self._begun:
            return
        if self._earlier is None:
            self._remove_files(self._outdated)
            shutil.rmtree(self.path / _NOTES, ignore_errors=True)
            for name in (METADATA, *layout.STUDY_FILES):
                (self.path / name).unlink(missing_ok=True)
        kept = self._earlier or {"versions": versions(), "datasets": [], "failures": []}
        write_atomically(self.path / MANIFEST, json_bytes({**self._head, **kept, "status": "running"}))
        for folder in (DATASETS, FOLDS, _NOTES):
            (self.path / folder).mkdir(exist_ok=True)
        (self.path / REPORT).unlink(missing_ok=True)
        # It is set aside for the columns that a study or the user has added.
        with suppress(FileNotFoundError):
            (self.path / METADATA).replace(self.path / _NOTES / METADATA)
        remove_leftovers(self.path, self.path / DATASETS, self.path / FOLDS)
        self._begun = True

    def finish(self, entries: Sequence[Record], failures: Sequence[Record], **more: Any) -> None:
        """Write the files that describe the suite. If they would not change, they are left as they are."""
        from ndse.report.suite import render_suite

        if not entries and self._outdated and not self._begun:
            raise NdseError(f"No dataset could be made, so the suite in {self.path} was not replaced.")
        body = {"versions": versions(), **more, "failures": failures, "datasets": entries}
        manifest = {**self._head, "status": "done", **body}
        content = json_bytes(manifest)
        described = all((self.path / name).exists() for name in (MANIFEST, METADATA, REPORT))
        if not self._begun and described and content == (self.path / MANIFEST).read_bytes():
            return
        self._begin()
        wanted = {entry["name"] for entry in entries}
        self._remove_files({name: record for name, record in self._saved.items() if name not in wanted})
        added = layout.added_columns(self.path / _NOTES / METADATA, manifest)
        write_atomically(self.path / METADATA, layout.metadata_file(manifest, added))
        write_atomically(self.path / REPORT, render_suite(manifest, layout.read_study(self.path)).encode())
        write_atomically(self.path / MANIFEST, content)
        shutil.rmtree(self.path / _NOTES)

    def _note(self, record: Record) -> Record:
        write_atomically(self.path / _NOTES / f"{record['name']}.json", json_bytes(record))
        return record

    def _read_earlier(self) -> Record | None:
        if (self.path / MANIFEST).exists():
            try:
                return layout.read_manifest(self.path)
            except InputError as error:
                raise InputError(f"{error} Or choose another `out=`.") from error
        for name in (METADATA, REPORT, "result.json", DATASETS, FOLDS):
            if (self.path / name).exists() and not _is_empty_folder(self.path / name):
                raise InputError(f"{self.path / name} exists, and is not part of a suite. Choose another `out=`.")
        return None

    def _read_saved(self) -> dict[str, Record]:
        if self._earlier is None:
            return {}
        records = [*self._earlier["datasets"], *self._earlier.get("discarded", [])]
        for note in sorted((self.path / _NOTES).glob("*.json")):
            with suppress(ValueError):
                records.append(json.loads(note.read_bytes()))
        return {record["name"]: record for record in records}

    def _refuse_other_settings(self, earlier: Record) -> None:
        before = {"command": earlier["command"], **earlier["settings"]}
        now = {"command": self._head["command"], **self._settings}
        changed = [key for key in now if before.get(key) != now[key]]
        if changed:
            shown = ["command"] if "command" in changed else changed
            listed = ", ".join(_change(key, before.get(key), now[key]) for key in shown)
            raise InputError(
                f"{self.path} holds a run with other settings: {listed}. "
                "Repeat its settings to resume it, choose another `out=`, or replace it with `force=True`."
            )

    def _remove_files(self, records: Mapping[str, Record]) -> None:
        for record in records.values():
            for file in filter(layout.is_inside, layout.listed_files(record)):
                (self.path / file).unlink(missing_ok=True)


def _is_empty_folder(path: Path) -> bool:
    return path.is_dir() and not any(path.iterdir())


def _change(key: str, before: Any, now: Any) -> str:
    old, new = json.dumps(before), json.dumps(now)
    return f"{key} was {old} and is now {new}" if len(old + new) < 80 else f"other {key}"
