"""The folder that `generate` writes: datasets, `result.json` and `report.html`."""

import json
import math
import platform
import re
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from ndse.core.dataset import Dataset
from ndse.core.errors import InputError
from ndse.io.atomic import write_atomically
from ndse.io.writers import FORMATS, require_format, serialise

FORMAT = 1
_LIBRARIES = ("ndse", "numpy", "numba", "scipy", "pandas", "scikit-learn", "pymfe", "deap")
_RESULT_FILE = re.compile(rf"result\.json|report\.html|dataset(-\d+)?\.({'|'.join(FORMATS)})")


class ResultFolder:
    """Refuses an earlier result unless forced, and even then keeps it until there is a new one to write."""

    def __init__(self, path: Path, *, format: str = "csv", force: bool = False) -> None:
        require_format(format)
        try:
            path.mkdir(parents=True, exist_ok=True)
            self._earlier = sorted(file for file in path.iterdir() if _RESULT_FILE.fullmatch(file.name))
            write_atomically(path / ".writable", b"")
            (path / ".writable").unlink(missing_ok=True)
        except OSError as error:
            raise InputError(f"Cannot write into {path}: {error.strerror}. Choose another `out=`.") from error
        if (path / "manifest.json").exists() and (path / "folds").is_dir():
            raise InputError(f"{path} holds a suite, whose report this would replace. Choose another `out=`.")
        if self._earlier and not force:
            raise InputError(f"{self._earlier[0]} exists already. Choose another `out=`, or give `force=True`.")
        self.path = path
        self._format = format
        self._hashes: dict[int, tuple[Dataset, str]] = {}

    def file_name(self, number: int) -> str:
        return f"dataset{'' if number == 0 else f'-{number + 1}'}.{self._format}"

    def write_dataset(self, number: int, dataset: Dataset) -> str:
        """Write the dataset `number`, counted from 0, unless it is written already. Returns its SHA-256."""
        if number not in self._hashes or self._hashes[number][0] is not dataset:
            digest = write_atomically(self.path / self.file_name(number), serialise(dataset, self._format))
            self._hashes[number] = dataset, digest
        return self._hashes[number][1]

    @property
    def has_earlier(self) -> bool:
        """Whether the result that `force` replaces is still there."""
        return bool(self._earlier)

    def write(self, datasets: Sequence[Dataset], records: Sequence[Mapping[str, Any]], *, report: bool) -> None:
        """Write the datasets, then the files that describe them."""
        while self._earlier:
            self._earlier.pop().unlink(missing_ok=True)
        files = {self.file_name(number): self.write_dataset(number, one) for number, one in enumerate(datasets)}
        entries = [{"file": name, "sha256": files[name], **record} for name, record in zip(files, records, strict=True)]
        document = {
            "format": FORMAT,
            **entries[0],
            "files": files,
            "versions": versions(),
            "others": entries[1:],
        }
        write_atomically(self.path / "result.json", json_bytes(document))
        if report:
            from ndse.report.result import render_result

            write_atomically(self.path / "report.html", render_result(entries, datasets).encode())


@cache
def versions() -> dict[str, str]:
    """The versions of Python and of the libraries that can affect a result."""
    return {"python": platform.python_version(), **{name: version(name) for name in _LIBRARIES}}


def json_bytes(document: Any) -> bytes:
    """Strict JSON, in which a value that is not finite is null."""
    return (json.dumps(_plain(document), indent=1, allow_nan=False) + "\n").encode()


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return value if value is None or isinstance(value, str | int) else repr(value)
