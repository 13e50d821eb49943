"""Being the one process that writes a folder or a file."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import takewhile
from pathlib import Path

from ndse.core.errors import InputError


@contextmanager
def locked(file: Path, guarded: Path, instead: str) -> Iterator[None]:
    """Hold the lock `file` of what is `guarded`. A refusal advises `instead`. A new folder that stays empty goes."""
    from filelock import FileLock, Timeout

    path = file.parent
    # The system releases the lock when its process ends, so a kill leaves nothing to clear by hand.
    lock, made = FileLock(file, timeout=0), []
    try:
        made = list(takewhile(lambda folder: not folder.exists(), [path, *path.parents]))
        path.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise InputError(f"Another process is writing into {guarded}. Wait for it, or {instead}.") from None
    except OSError as error:
        raise InputError(f"Cannot write into the folder {path}: {error.strerror}. {instead.capitalize()}.") from error
    try:
        yield
    finally:
        # Deleted while held, so that it is never another's. This needs filelock 3.29.5, which takes no lock on a
        # deleted file and deletes none itself. On Windows it fails, and releasing the lock does it.
        with suppress(OSError):
            file.unlink()
        lock.release()
        with suppress(OSError):
            for folder in made:
                folder.rmdir()
