"""The one way in which ndse claims, writes and replaces the files of a folder.

A commit prepares its files in a hidden folder, and keeps there a link to each file that it will replace. It then
writes a journal, and renames. Until the journal is deleted, a failure, or the next claim after a kill, undoes it.
"""

import filecmp
import hashlib
import json
import os
import shutil
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from ndse.core.errors import InputError
from ndse.io.atomic import move, naming, write_atomically, write_durably
from ndse.io.locks import locked

Content = bytes | Path | Callable[[IO[bytes]], object]
"""A file's bytes, a file that has them, or a function that writes them."""

_LOCK, _WORK, _JOURNAL = ".ndse-lock", ".ndse-commit", "journal.json"
_ELSEWHERE = "choose another `out=`"


@contextmanager
def claim(path: Path, *, inputs: Iterable[Any] = (), instead: str = _ELSEWHERE) -> Iterator["Folder"]:
    """Be the one process that writes into a folder. A refusal advises `instead`.

    Those of `inputs` that name a file or a folder are safe from the run. A new folder that stays empty is removed.
    """
    with locked(path / _LOCK, path, instead):
        yield Folder(path, inputs, instead)


class Folder:
    """A claimed folder, in which only the `owned` files can be replaced or removed.

    A command adds to them the names that its own record in the folder lists. Names are relative, with slashes.
    """

    def __init__(self, path: Path, inputs: Iterable[Any] = (), instead: str = _ELSEWHERE) -> None:
        self.path, self._work, self._instead = path, path / _WORK, instead
        self.owned: set[str] = set()
        self._written: set[str] = set()
        self._inputs = {_identity(one) for one in inputs if isinstance(one, str | os.PathLike)} - {None}
        self._undo()

    def require_replaceable(self, names: Iterable[str]) -> None:
        """Refuse names under which there is an input, or a file that is not `owned`."""
        for name in names:
            file = self.path / name
            if name in self._written or not os.path.lexists(file):
                continue
            if {_identity(file), _identity(file.parent)} & self._inputs:
                raise InputError(
                    f"{file} is an input of this run, so it is not replaced. {self._instead.capitalize()}."
                )
            if name not in self.owned or file.is_dir():
                raise InputError(
                    f"{file} exists, and is not ndse's to replace: no record lists it. Move it, or {self._instead}."
                )

    def commit(self, files: Mapping[str, Content], remove: Collection[str] = ()) -> None:
        """Write `files` and delete the other names of `remove`: all of it or, after any failure, none."""
        names = [*files, *sorted(set(remove) - files.keys())]
        self._undo()
        self.require_replaceable(names)
        existed = {name: os.path.lexists(self.path / name) for name in names}
        try:
            self._work.mkdir(exist_ok=True)
            for number, name in enumerate(names):
                with naming(self.path / name):
                    if name in files:
                        _prepare(self._work / f"new-{number}", files[name])
                    if existed[name]:
                        _prepare(self._work / f"old-{number}", self.path / name)
            write_atomically(self._work / _JOURNAL, json.dumps(existed).encode())
            for number, name in enumerate(names):
                with naming(self.path / name):
                    self._place(self._work / f"new-{number}" if name in files else None, name)
            (self._work / _JOURNAL).unlink()
        finally:
            self._undo()
        self._written.update(files)

    def _place(self, new: Path | None, name: str) -> None:
        file = self.path / name
        if new is not None:
            file.parent.mkdir(parents=True, exist_ok=True)
            move(new, file)
            return
        file.unlink(missing_ok=True)
        if "/" in name:
            with suppress(OSError):
                file.parent.rmdir()

    def _undo(self) -> None:
        """Put back what an unfinished commit has changed. This can itself be interrupted and repeated."""
        if (self._work / _JOURNAL).exists():
            for number, (name, existed) in enumerate(json.loads((self._work / _JOURNAL).read_bytes()).items()):
                old, new = (self._work / f"{age}-{number}" for age in ("old", "new"))
                # A file that the commit did not reach stays untouched, as it may be the one that is held open.
                if not _is_inside(name) or new.exists() or (existed and not _differs(old, self.path / name)):
                    continue
                with naming(self.path / name):
                    self._place(old if existed else None, name)
            (self._work / _JOURNAL).unlink()
        shutil.rmtree(self._work, ignore_errors=True)


def sha256(content: bytes) -> str:
    """The hash by which records know a file."""
    return hashlib.sha256(content).hexdigest()


def _prepare(path: Path, content: Content) -> None:
    # On Windows, a link outlasts its commit while the file is held open. Writing to it would change that file.
    path.unlink(missing_ok=True)
    if not isinstance(content, Path):
        write_durably(path, content)
        return
    try:
        path.hardlink_to(content)
    except OSError:
        # Some file systems have no links.
        shutil.copy2(content, path)


def _differs(old: Path, file: Path) -> bool:
    """Whether `old` is yet to be put back in the place of `file`."""
    return old.exists() and not (file.exists() and (old.samefile(file) or filecmp.cmp(old, file, shallow=False)))


def _is_inside(name: str) -> bool:
    return not Path(name).anchor and ".." not in Path(name).parts


def _identity(path: str | os.PathLike[str]) -> tuple[int, int] | None:
    try:
        status = Path(path).expanduser().stat()
    except (OSError, ValueError, RuntimeError):
        return None
    return status.st_dev, status.st_ino
