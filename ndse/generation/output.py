"""The folder that `generate` writes: datasets, their models, `result.json` and `report.html`."""

import itertools
import json
import math
import platform
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from importlib.metadata import version
from os import PathLike
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from ndse.core.dataset import Dataset
from ndse.core.errors import InputError, NdseError
from ndse.io.folder import Folder, claim, sha256
from ndse.io.writers import FORMATS, require_format, serialise

FORMAT = 1
_LIBRARIES = ("ndse", "numpy", "numba", "scipy", "pandas", "scikit-learn", "pymfe", "deap")
_HASH_KEYS = {"file": "sha256", "model": "model_sha256"}
RESULT, _REPORT = "result.json", "report.html"
_LISTED_FILE = re.compile(rf'"(dataset(?:-\d+)?\.(?:{"|".join(FORMATS)})|model(?:-\d+)?\.json)"')


class Savable(Protocol):
    """What is written of a result. `real` is the table that its report sets beside it, if any."""

    @property
    def dataset(self) -> Dataset: ...
    @property
    def record(self) -> dict[str, Any]: ...
    @property
    def model(self) -> Any: ...
    @property
    def real(self) -> Dataset | None: ...


@contextmanager
def result_folder(
    out: str | PathLike[str] | None, *, format: str = "csv", force: bool = False, inputs: Iterable[Any] = ()
) -> Iterator["ResultFolder | None"]:
    """Claim `out`, if there is one. An earlier result in it is refused without `force`."""
    if out is None:
        yield None
        return
    require_format(format)
    with claim(Path(out), inputs=inputs) as folder:
        if (folder.path / "manifest.json").exists() and (folder.path / "folds").is_dir():
            raise InputError(f"{out} holds a suite, whose report this would replace. Choose another `out=`.")
        folder.owned = _recorded_files(folder.path / RESULT)
        folder.require_replaceable([*sorted(folder.owned), f"dataset.{format}", RESULT, _REPORT])
        if folder.owned and not force:
            raise InputError(f"{folder.path / RESULT} exists already. Choose another `out=`, or give `force=True`.")
        yield ResultFolder(folder, format)


class ResultFolder:
    """Takes results as they improve. An earlier result stays as it is until the final ones are written."""

    def __init__(self, folder: Folder, format: str) -> None:
        self._folder, self._format = folder, format
        self._earlier = set(folder.owned)
        self._written: dict[int, tuple[Savable, dict[str, str]]] = {}

    def require_room(self, count: int, *, models: bool) -> None:
        """Refuse, before any search, to write so many datasets where other files have their names."""
        kinds = [("dataset", self._format), *([("model", "json")] if models else [])]
        self._folder.require_replaceable(_name(*kind, number) for number in range(count) for kind in kinds)

    def write(self, results: Sequence[Savable], *, final: bool) -> None:
        """Commit the results' files with their record, and the final ones with their report."""
        if not results or (self._earlier and not final):
            return
        files: dict[str, bytes] = {}
        written = {number: (one, self._listing(number, one, files)) for number, one in enumerate(results)}
        entries = [{**listing, **one.record} for one, listing in written.values()]
        hashes = {entry[name]: entry[key] for entry in entries for name, key in _HASH_KEYS.items() if name in entry}
        document = {"format": FORMAT, **entries[0], "files": hashes, "versions": versions(), "others": entries[1:]}
        if final:
            from ndse.report.result import render_result

            files[_REPORT] = render_result(entries, [one.dataset for one in results], results[0].real).encode()
        self._folder.commit({**files, RESULT: json_bytes(document)}, remove=self._earlier)
        self._written = written

    def finish(self, results: Sequence[Savable]) -> None:
        """Write the final results. If a file is held open, they go into a new folder inside, and are not lost."""
        try:
            self.write(results, final=True)
        except PermissionError as error:
            paths = (self._folder.path / f"saved-{number}" for number in itertools.count(1))
            with claim(next(path for path in paths if not path.exists())) as aside:
                ResultFolder(aside, self._format).write(results, final=True)
            raise NdseError(
                f"{error.filename} cannot be replaced, perhaps as another program has it open. "
                f"The finished result is in {aside.path} instead."
            ) from error

    def _listing(self, number: int, result: Savable, files: dict[str, bytes]) -> dict[str, str]:
        """The names and hashes of a result's files. Those that are not written yet are added to `files`."""
        if number in self._written and self._written[number][0] is result:
            return self._written[number][1]
        name = _name("dataset", self._format, number)
        files[name] = serialise(result.dataset, self._format)
        listing = {"file": name, "sha256": sha256(files[name])}
        if (model := model_file(result)) is not None:
            files[name := _name("model", "json", number)] = model
            listing |= {"model": name, "model_sha256": sha256(model)}
        return listing


def model_file(result: Savable) -> bytes | None:
    """The content of ``model.json``, if the result has a model."""
    return None if result.model is None else result.model.to_bytes()


def _name(stem: str, suffix: str, number: int) -> str:
    return f"{stem}{'' if number == 0 else f'-{number + 1}'}.{suffix}"


def _recorded_files(path: Path) -> set[str]:
    """The files that a `result.json` lists, with itself and its report. None, unless ndse wrote it."""
    if is_cut_short(path, "file"):
        listed = _LISTED_FILE.findall(path.read_text("utf-8", "replace").partition('"source"')[0])
        return {RESULT, _REPORT, *listed}
    try:
        record = json.loads(path.read_bytes())
        listed = _LISTED_FILE.findall(json.dumps(list(record["files"])))
        is_ours = record["format"] == FORMAT and record["file"] in listed
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        return set()
    return {RESULT, *listed, *([] if record.get("status") == "running" else [_REPORT])} if is_ours else set()


def is_cut_short(path: Path, second_key: str) -> bool:
    """Whether a file starts as ndse's records do, with the format and then this key, and never ends."""
    if not path.is_file():
        return False
    content, start = path.read_bytes(), f'{{\n "format": {FORMAT},\n "{second_key}":'.encode()
    return start.startswith(content[: len(start)]) and not content.rstrip().endswith(b"\n}")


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
