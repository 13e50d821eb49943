"""Writing files so that a reader never meets half of one."""

import hashlib
import os
from pathlib import Path


def write_atomically(path: Path, content: bytes) -> str:
    """Write under a temporary name, then rename. Returns the content's SHA-256."""
    temporary = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        with temporary.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)
    return hashlib.sha256(content).hexdigest()


def remove_leftovers(*folders: Path) -> None:
    """Delete the temporary files that a killed `write_atomically` left. No other process may be writing there."""
    for folder in folders:
        for leftover in folder.glob(".*.[0-9]*.tmp"):
            leftover.unlink()
