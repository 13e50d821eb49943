"""The ``openml`` client, run as a process of its own by `ndse.datasets.openml.connection`.

The client has no timeout, keeps its settings in globals, and adds a handler to the root logger. Here it can
be stopped at a deadline, and it never sees the user's API key. Requests and replies are lines of JSON.
"""

import json
import os
import sys
import tempfile
import threading
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote

_DESCRIPTION = (
    "name",
    "version",
    "url",
    "md5_checksum",
    "licence",
    "default_target_attribute",
    "row_id_attribute",
    "ignore_attribute",
)


def search(name: str | None, version: int | None) -> list[dict[str, Any]]:
    """The active datasets of one name, or of all. With a version, inactive ones count too."""
    import openml

    filters: dict[str, Any] = {"data_name": name and quote(name, safe=""), "data_version": version}
    try:
        found = openml.datasets.list_datasets(
            status=None if version else "active", output_format="dataframe", **filters
        )
    except KeyError as error:
        if error.args != ("oml:dataset",):
            raise
        return []
    # The index holds the ids only while there is one page.
    return [
        {"id": int(row["did"]), "name": str(row.get("name", name)), "version": int(row["version"])}
        for row in found.to_dict("records")
    ]


def describe(number: int) -> dict[str, Any]:
    """A dataset's description. If it has no checksum, only the row count can show a cut file."""
    import openml

    dataset = openml.datasets.get_dataset(number, download_data=False)
    description = {key: getattr(dataset, key) for key in _DESCRIPTION}
    if not dataset.md5_checksum:
        try:
            description["rows"] = int((dataset.qualities or {})["NumberOfInstances"])
        except Exception:
            description["rows"] = None
    return description


def suite(alias: str) -> list[int]:
    """The ids of a suite's datasets."""
    import openml

    return openml.study.get_suite(quote(alias, safe="")).data or []


def download(url: str, path: str, limit: int) -> int:
    """Save a file's bytes, stopping past `limit`. The client would decode them, and fail on Latin-1."""
    import requests

    size = 0
    with requests.get(url, stream=True) as response, Path(path).open("wb") as file:
        response.raise_for_status()
        for block in response.iter_content(1 << 15):
            size += file.write(block)
            _say(progress=size)
            if size > limit:
                break
    return size


def _answer(request: dict[str, Any]) -> None:
    import openml

    actions: dict[str, Any] = {action.__name__: action for action in (search, describe, suite, download)}
    openml.config.server = request["server"]
    try:
        # The client trusts its cache blindly, so every request gets an empty one.
        with tempfile.TemporaryDirectory(dir=os.environ["OPENML_CACHE_DIR"]) as cache:
            openml.config.set_root_cache_directory(cache)
            result = actions[request["action"]](**request["arguments"])
    except Exception as error:
        text = getattr(error, "message", None) or error
        _say(error=type(error).__name__, code=getattr(error, "code", None), text=str(text))
    else:
        _say(result=result)


def _say(**message: Any) -> None:
    sys.stdout.write(json.dumps(message) + "\n")
    sys.stdout.flush()


def _skip_qualities(path: list[Any], key: str, value: Any) -> tuple[str, Any] | None:
    """The client fails on a listed dataset that has one quality, or an empty one."""
    return None if key == "oml:quality" and path[0][0] == "oml:data" else (key, value)


def main() -> None:
    try:
        import openml
        import xmltodict
    except Exception as error:
        _say(error=type(error).__name__, text=str(error))
        return
    openml.config.apikey = ""
    openml.config.set_retry_policy("human", 1)
    xmltodict.parse = partial(xmltodict.parse, postprocessor=_skip_qualities)
    _say(result="ready")
    # Requests run beside this loop, so that the process ends with its parent even if a server stalls.
    for line in sys.stdin:
        threading.Thread(target=_answer, args=[json.loads(line)], daemon=True).start()


if __name__ == "__main__":
    main()
