"""The folder that a command writes when the user names none."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ndse.core.errors import InputError

_HOME = Path("ndse-out")


@contextmanager
def output_folder(out: Path | None, subject: str) -> Iterator[Path]:
    """`out`, or a new folder named after `subject`. What this run made and left empty is removed again."""
    made = [] if _HOME.exists() or out is not None else [_HOME]
    try:
        if out is None:
            made.insert(0, out := _claim(_safe_name(subject)))
        yield out
    finally:
        for folder in made:
            with suppress(OSError):
                folder.rmdir()


def _safe_name(subject: str) -> str:
    return re.sub(r"\W+", "-", Path(subject).stem)[:40].strip("-") or "result"


def _claim(name: str) -> Path:
    """Making the folder is the test of whether it is free, so two runs at once never share one."""
    try:
        _HOME.mkdir(exist_ok=True)
        number = 1
        while True:
            folder = _HOME / (name if number == 1 else f"{name}-{number}")
            with suppress(FileExistsError):
                folder.mkdir()
                return folder
            number += 1
    except OSError as error:
        raise InputError(f"Cannot make a folder in {_HOME}: {error.strerror}. Choose one with --out.") from error
