"""Writing files so that a reader never meets half of one."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from ndse.io.retrying import retrying

# On Windows, a virus scanner or an indexer holds each new file for a moment.
_PAUSES = (0.02, 0.05, 0.1, 0.3)


def write_atomically(path: Path, content: bytes | Callable[[IO[bytes]], object]) -> None:
    """Write under a temporary name, then rename."""
    temporary = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        with naming(path):
            write_durably(temporary, content)
            move(temporary, path)
    finally:
        temporary.unlink(missing_ok=True)


def move(source: Path, path: Path) -> None:
    """Rename a file over another, and wait a little if that is refused."""
    retrying(lambda: source.replace(path), PermissionError, _PAUSES)


def write_durably(path: Path, content: bytes | Callable[[IO[bytes]], object]) -> None:
    """Write bytes, or let a function write them, and wait until they are on the disk."""
    with path.open("wb") as file:
        file.write(content) if isinstance(content, bytes) else content(file)
        file.flush()
        os.fsync(file.fileno())


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Let a failed write name the file that it was for. By itself it names a temporary one, or none."""
    try:
        yield
    except OSError as error:
        if error.errno is None:
            raise
        hint = " (another program may have the file open)" if isinstance(error, PermissionError) else ""
        raise OSError(error.errno, f"{str(error.strerror).removesuffix(hint)}{hint}", str(path)) from error


def remove_leftovers(*folders: Path) -> None:
    """Delete the temporary files that a killed `write_atomically` left. No other process may be writing there."""
    for folder in folders:
        for leftover in folder.glob(".*.[0-9]*.tmp"):
            leftover.unlink()
