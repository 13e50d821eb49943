"""What `ndse.datasets.openml.connection` runs in a process of its own.

The ``openml`` client has no timeout, keeps its settings in globals, and adds a handler to the root logger. Here it
can be stopped at a deadline, and it never sees the user's API key.
"""

import logging
import os
import warnings
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from urllib.parse import quote
from xml.etree import ElementTree

_FACTS = ("name", "version", "url", "md5_checksum", "licence")
_COLUMN_ROLES = ("default_target_attribute", "row_id_attribute", "ignore_attribute")
# The HTTP status with which OpenML sends its own error codes.
_REFUSAL = 412


class Failure(NamedTuple):
    """An exception in plain values, since the client's own cannot be unpickled."""

    kind: str
    code: int | None
    text: str


def start() -> None:
    """Import the client, which takes seconds."""
    _client()


def run(action: Callable[[], Any], server: str, folder: str) -> Any:
    """The action's result, or a `Failure`. The client trusts its cache blindly, so it gets an empty `folder`."""
    _client().config.server = server
    _client().config.set_root_cache_directory(folder)
    try:
        return action()
    except Exception as error:
        return Failure(type(error).__name__, getattr(error, "code", None), str(getattr(error, "message", "") or error))


def search(name: str | None, version: int | None, status: str) -> list[dict[str, Any]]:
    """The datasets of one name, or of all names. `status` is ``active`` or ``all``."""
    filters = {"data_name": name and quote(name, safe=""), "data_version": version}
    try:
        found = _client().datasets.list_datasets(status=status, **filters)
    except KeyError as error:
        if error.args != ("oml:dataset",):
            raise
        return []
    # The client gives a dictionary up to 0.15, and a DataFrame from then on.
    rows = found.values() if isinstance(found, dict) else found.to_dict("records")
    return [{"id": int(row["did"]), "name": str(row.get("name", name)), "version": int(row["version"])} for row in rows]


def describe(number: int) -> dict[str, Any]:
    """A dataset's description. If it has no checksum, only the row count can show a cut file."""
    dataset = _client().datasets.get_dataset(number, download_data=False)
    description = {key: getattr(dataset, key) for key in _FACTS + _COLUMN_ROLES}
    # The client drops the status, but keeps the reply.
    for reply in Path(_client().config.get_cache_directory()).rglob("description.xml"):
        description["status"] = ElementTree.parse(reply).findtext("{*}status")
    if not dataset.md5_checksum:
        try:
            description["rows"] = int(dataset.qualities["NumberOfInstances"])
        except Exception:
            description["rows"] = None
    return description


def suite(alias: str) -> tuple[list[int], list[int]]:
    """The ids of a suite's tasks, and those of its datasets."""
    found = _client().study.get_suite(quote(alias, safe=""))
    return found.tasks or [], found.data or []


def task(number: int) -> dict[str, Any]:
    """A task's dataset, type and target. The client would fetch the dataset too, and fails on most types."""
    reply = ElementTree.fromstring(_get(f"{_client().config.server}/task/{number}").content)
    dataset, kind = (reply.findtext(f".//{{*}}{tag}") for tag in ("data_set_id", "task_type_id"))
    if not dataset or not kind:
        raise KeyError("oml:task")
    return {"dataset": int(dataset), "type": int(kind), "target": reply.findtext(".//{*}target_feature")}


def download(url: str, path: Path, limit: int) -> None:
    """Save a file's bytes, stopping past `limit`. The client would decode them, and fail on Latin-1."""
    with _get(url) as response, path.open("wb") as file:
        for block in response.iter_content(1 << 15):
            file.write(block)
            if file.tell() > limit:
                break


def _get(url: str) -> Any:
    """A response whose body is yet to be read. OpenML's own errors are raised as the client does, with their code."""
    import requests

    response = requests.get(url, stream=True)
    if response.status_code == _REFUSAL:
        refusal = ElementTree.fromstring(response.content)
        code, message = int(refusal.findtext("{*}code", "0")), refusal.findtext("{*}message", "")
        raise _client().exceptions.OpenMLServerException(message, code)
    response.raise_for_status()
    return response


@cache
def _client() -> Any:
    logging.disable()
    warnings.simplefilter("ignore")
    # Importing the client writes to these folders, and fails on a malformed settings file in them.
    # On macOS and Windows it looks in the home folder alone.
    with TemporaryDirectory(prefix="ndse-openml-", ignore_cleanup_errors=True) as home:
        os.environ.update(dict.fromkeys(["XDG_CONFIG_HOME", "OPENML_CACHE_DIR", "HOME", "USERPROFILE"], home))
        import openml
        import xmltodict
    openml.config.apikey = ""
    # The caller tries again, so that each attempt has a deadline of its own, and downloads are covered too.
    openml.config.set_retry_policy("human", 1)
    xmltodict.parse = partial(xmltodict.parse, postprocessor=_skip_qualities)
    return openml


def _skip_qualities(path: list[Any], key: str, value: Any) -> tuple[str, Any] | None:
    """The client fails on a listed dataset that has one quality, or an empty one."""
    return None if key == "oml:quality" and path[0][0] == "oml:data" else (key, value)
