"""A folder whose manifest lists its datasets. Until the run ends, each has a note in `.progress/`."""

from collections.abc import Mapping, Sequence
from typing import Any

from ndse.generation.output import json_bytes, versions
from ndse.store.folder import Render, RunFolder
from ndse.store.layout import DATASETS, FOLDS, MODELS, NOTES, Record, damage, listed_files
from ndse.store.made import Made


class ListedFolder(RunFolder):
    """Takes datasets, and notes of other work, by name. A name must be safe as a file's."""

    def recall(self, name: str) -> Record | None:
        """What an earlier run stored or noted under a name, unless its files have been damaged since."""
        record = self._saved.get(name)
        return record if record is not None and self._is_intact(listed_files(record)) else None

    def is_complete(self) -> bool:
        """Whether an earlier run left nothing to do."""
        if self.earlier is None or self.earlier["failures"] or not self._is_described():
            return False
        return not any(damage(self._work.path, listed_files(entry)) for entry in self.earlier["datasets"])

    def store(self, name: str, made: Made, **facts: Any) -> Record:
        """Write a dataset with its folds and any model, and return its entry."""
        places = {
            "file": f"{DATASETS}/{name}.{self._head['settings']['file_format']}",
            "folds": f"{FOLDS}/{name}.csv",
            "model": f"{MODELS}/{name}.json",
        }
        entry, files = made.filed(name, places)
        return self._keep(entry | facts, files)

    def note(self, name: str, **facts: Any) -> Record:
        """Keep the outcome of work that gave no dataset, so that it is not done again."""
        return self._keep({"name": name, **facts}, {})

    def finish(
        self,
        entries: Sequence[Record],
        failures: Sequence[Record],
        render: Render,
        *,
        files: Mapping[str, bytes] | None = None,
        **facts: Any,
    ) -> None:
        """Describe the folder, unless that would change nothing.

        `files` are the command's own, which are hashed, verified and replaced like the rest. `facts` go into the
        manifest. Notes can be recalled afterwards only if they are among its ``notes`` or ``discarded``.
        """
        made = [file for entry in entries for file in listed_files(entry)]
        self._finish({**facts, "failures": failures, "datasets": entries}, made, files or {}, render)

    def _keep(self, record: Record, files: Mapping[str, bytes]) -> Record:
        self._commit(files, {f"{NOTES}/{record['name']}.json": json_bytes(record)})
        return record

    def _unfinished(self) -> Record:
        return self.earlier or {"versions": versions(), "datasets": [], "failures": []}
