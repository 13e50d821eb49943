"""The one way in which a folder of many datasets is written, which is safe to kill at any moment.

The first commit marks the manifest as running. Each piece of work is then committed with its record, and a later run
trusts that only if the hashes agree. The last commit writes what describes the whole. A run that replaces another
is made in a hidden folder inside it, and takes its place in that last commit.
"""

import json
import logging
import shutil
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, Self

from ndse.core.errors import InputError, NdseError
from ndse.generation.output import json_bytes, versions
from ndse.io.atomic import remove_leftovers
from ndse.io.folder import Content, Folder, claim, sha256
from ndse.store import layout, metadata
from ndse.store.layout import DATASETS, FOLDS, MANIFEST, METADATA, NOTES, REPORT, SUCCESSOR, Record
from ndse.store.lineage import Lineage
from ndse.store.manifest import FORMAT, read_study, with_entries
from ndse.store.survey import survey

_log = logging.getLogger(__name__)

Render = Callable[[Record, Record | None], str]
"""From a manifest, and the record of the folder's study if it has one, to the report."""


class RunFolder(ABC):
    """A claimed folder, whose earlier run is taken up if it has the same settings, or replaced by `force`.

    Nothing in it changes until there is something new to write. A subclass says where the records are kept.

    Attributes
    ----------
    earlier : dict or None
        The manifest of the run that is taken up.
    """

    @classmethod
    @contextmanager
    def open(
        cls,
        path: str | PathLike[str],
        command: str,
        settings: Mapping[str, Any],
        lineage: Lineage,
        *,
        force: bool,
        inputs: Iterable[Any] = (),
    ) -> Iterator[Self]:
        """Claim `path`. `settings` are what a later run must repeat, and no file of `inputs` is ever replaced."""
        head = {"format": FORMAT, "command": command, "status": "running", "settings": settings}
        with claim(Path(path), inputs=inputs) as home:
            yield cls(home, json.loads(json_bytes({**head, "lineage": asdict(lineage)})), force)

    def __init__(self, home: Folder, head: Record, force: bool) -> None:
        self._home, self._head, self._begun = home, head, False
        successor = Folder(home.path / SUCCESSOR)
        begun, begun_saved = (None, {}) if force else _survey_successor(successor)
        resumes = begun is not None and not _changes(begun, head)
        earlier, saved = survey(home, force=force or resumes)
        self._replaces_work = bool(saved) or (earlier is not None and _has_work(earlier))
        # A run that ended with nothing to show has nothing to lose.
        force = force or (earlier is not None and earlier["status"] == "done" and not _has_work(earlier))
        if resumes or (force and home.owned):
            home.require_replaceable(home.owned)
            self._work = successor
            self.earlier, self._saved = (begun, begun_saved) if resumes else (None, {})
        elif earlier is not None and (changes := _changes(earlier, head)):
            raise InputError(
                f"{home.path} holds a run with other settings: {changes}. "
                "Repeat its settings to resume it, choose another `out=`, or replace it with `force=True`."
            )
        else:
            self._work, self.earlier, self._saved = home, earlier, saved

    @abstractmethod
    def _unfinished(self) -> Record:
        """What the manifest has beside its head while the run lasts."""

    def _is_intact(self, hashes: Mapping[str, str]) -> bool:
        """Whether files are as they were written. If not, the user is told that they are made again."""
        if faults := layout.damage(self._work.path, hashes):
            _log.warning("%s %s, so it is made again.", *next(iter(faults.items())))
        return not faults

    def _is_described(self) -> bool:
        """Whether the earlier run ended, and the files of its last commit are whole."""
        path, earlier = self._work.path, self.earlier
        if earlier is None or earlier["status"] != "done" or layout.damage(path, earlier.get("files", {})):
            return False
        has_report = (path / REPORT).is_file() and (path / REPORT).read_bytes().rstrip().endswith(b"</html>")
        return has_report and not metadata.lacks_rows(path / METADATA, earlier)

    def _commit(self, files: Mapping[str, bytes], records: Mapping[str, bytes]) -> None:
        """Write some work with the files that record it, all or none."""
        if self._work is not self._home:
            self._home.require_replaceable(files)
        if not self._begun:
            self._begin()
        self._work.commit({**files, **records})
        self._work.owned.update(files)

    def _begin(self) -> None:
        """Mark the folder as unfinished, and clear what a kill left behind."""
        path = self._work.path
        if self.earlier is None:
            shutil.rmtree(self._home.path / SUCCESSOR, ignore_errors=True)
            path.mkdir(exist_ok=True)
        remove_leftovers(path / DATASETS, path / FOLDS)
        self._work.commit({MANIFEST: json_bytes({**self._head, **self._unfinished(), "status": "running"})})
        self._begun = True

    def _finish(self, body: Record, made: Iterable[str], files: Mapping[str, bytes], render: Render) -> None:
        """The last commit. Of ndse's files it keeps those that were `made`, and adds the command's own `files`."""
        home, work = self._home, self._work.path
        if strange := [name for name in files if not layout.is_inside(name)]:
            raise ValueError(f"A manifest cannot list the file {strange[0]!r}.")
        hashes = {"files": {name: sha256(content) for name, content in files.items()}} if files else {}
        stored = json_bytes({**self._head, "status": "done", "versions": versions(), **hashes, **body})
        manifest = with_entries(json.loads(stored), work)
        if self._work is not home and self._replaces_work and not _has_work(manifest):
            raise NdseError(f"No dataset could be made, so the suite in {home.path} was not replaced.")
        if not self._begun and manifest == self.earlier and self._is_described():
            return
        continues = self._work is home and self.earlier is not None
        added = self._added_columns(manifest) if continues else {}
        descriptions: dict[str, Content] = {
            METADATA: partial(metadata.write_metadata, manifest, added),
            REPORT: render(manifest, read_study(work) if continues else None).encode(),
            MANIFEST: stored,
        }
        kept = dict.fromkeys([*made, *(layout.study_files(work) if continues else ())])
        moved = {} if self._work is home else {file: work / file for file in kept}
        home.commit({**moved, **files, **descriptions}, remove=home.owned - kept.keys())
        if not files:
            (home.path / DATASETS).mkdir(exist_ok=True)
        for hidden in (NOTES, SUCCESSOR):
            shutil.rmtree(home.path / hidden, ignore_errors=True)

    def _added_columns(self, manifest: Record) -> metadata.Columns:
        path = self._work.path
        # ndse 0.1 set the table aside among the notes while it ran.
        table = path / METADATA if (path / METADATA).exists() else path / NOTES / METADATA
        return metadata.added_columns(table, manifest, all_rows=not self._begun)


def _survey_successor(successor: Folder) -> tuple[Record | None, dict[str, Record]]:
    return survey(successor, force=True) if (successor.path / MANIFEST).exists() else (None, {})


def _has_work(manifest: Record) -> bool:
    return bool(manifest["datasets"] or manifest.get("files"))


def _changes(earlier: Record, head: Record) -> str:
    before, now = ({"command": one["command"], "task": "classification", **one["settings"]} for one in (earlier, head))
    changed = [key for key in now | before if before.get(key) != now.get(key)]
    shown = ["command"] if "command" in changed else changed
    return ", ".join(_change(key, before.get(key), now.get(key)) for key in shown)


def _change(key: str, before: Any, now: Any) -> str:
    old, new = json.dumps(before), json.dumps(now)
    return f"{key} was {old} and is now {new}" if len(old + new) < 80 else f"other {key}"
