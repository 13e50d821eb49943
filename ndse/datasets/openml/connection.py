"""Asking OpenML, under a deadline, and putting each failure into one line."""

import math
import multiprocessing
import multiprocessing.util
import os
import re
import sys
import threading
from collections.abc import Callable
from concurrent.futures import wait
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar
from urllib.parse import urlsplit

from joblib.externals.loky import ProcessPoolExecutor

from ndse.core.errors import InputError, NdseError
from ndse.core.processes import follow_parent
from ndse.datasets.openml import worker
from ndse.io.retrying import retrying

DEFAULT_SERVER = "https://www.openml.org/api/v1/xml"
DEFAULT_TIMEOUT = 15.0

T = TypeVar("T")

# Five attempts, as the client would make.
_PAUSES = (1, 2, 3, 4)
_START_SECONDS = 120
_IDLE_SECONDS = 60
_ONE_AT_A_TIME = threading.Lock()
_UNKNOWN_CODES = (111, 151, 372, 601)
_PERMANENT_CODES = (113, 602)
_HIGH_LOAD = 107
_BROKEN_REPLIES = ("ChunkedEncodingError", "ExpatError", "ParseError", "KeyError")
_CAUSES = {
    "ConnectionError": "cannot be reached",
    "ProxyError": "cannot be reached through the proxy",
    "SSLError": "cannot be reached over a secure connection",
    "ChunkedEncodingError": "cut its reply short",
    "KeyError": "sent a page that is no OpenML reply",
    "ExpatError": "sent a page that is no OpenML reply",
    "ParseError": "sent a page that is no OpenML reply",
}


class NotOnOpenML(InputError):
    """OpenML answered that it has no such thing."""


class Unreachable(NdseError):
    """OpenML is switched off, or gave no usable answer."""


class Transient(Unreachable):
    """OpenML is busy, or its reply was damaged on the way. Another attempt may succeed."""


def server() -> str:
    """``NDSE_OPENML_SERVER``, else the server that the user has set for the ``openml`` package."""
    address = os.environ.get("NDSE_OPENML_SERVER") or _client_server() or DEFAULT_SERVER
    if not re.fullmatch(r"https?://[^\s/\[\]]*(\[[\da-f:]+\](:\d+)?)?(/\S*)?", address):
        raise InputError(f"The OpenML server is no web address. Set NDSE_OPENML_SERVER to one like {DEFAULT_SERVER}.")
    return address.rstrip("/")


def host() -> str:
    """The server's name and port, without any password in its address."""
    return urlsplit(server()).netloc.rpartition("@")[2]


def ask(action: Callable[[], Any], subject: str, *, patience: float = 1) -> Any:
    """The answer of one of the worker's functions."""
    return persisting(partial(ask_once, action, subject, patience=patience))


def persisting(attempt: Callable[[], T]) -> T:
    """Repeat an attempt while its failure is `Transient`."""
    return retrying(attempt, Transient, _PAUSES)


def ask_once(action: Callable[[], Any], subject: str, *, patience: float = 1, progress: Callable[[], int] = int) -> Any:
    """Run one of the worker's functions, until `progress` has stood still for `patience` times the timeout."""
    if os.environ.get("NDSE_OFFLINE", "").lower() not in ("", "0", "false", "no"):
        raise Unreachable(f"NDSE_OFFLINE is set, and the cache has no whole copy of {subject}. Unset it to ask OpenML.")
    seconds = _timeout() * patience
    with _ONE_AT_A_TIME, TemporaryDirectory(prefix="ndse-openml-", ignore_cleanup_errors=True) as folder:
        pool = _pool(os.getpid())
        try:
            _start(pool)
            reply, reached = pool.submit(worker.run, action, server(), folder), 0
            while not wait([reply], seconds).done:
                if reached == (reached := progress()):
                    raise Unreachable(
                        f"OpenML ({host()}) did not answer within {seconds:g} s when asked for {subject}. "
                        "Check the network, or raise NDSE_OPENML_TIMEOUT."
                    )
            result = reply.result()
        except BaseException as error:
            pool.shutdown(kill_workers=True)
            _pool.cache_clear()
            if isinstance(error, NdseError) or not isinstance(error, Exception):
                raise
            raise Unreachable(f"The openml package does not run ({repr(error)[:200]}). Reinstall it.") from error
    if isinstance(result, worker.Failure):
        raise _failure(result, subject)
    return result


@cache
def _pool(owner: int) -> Any:
    """The client takes seconds to start, so one process serves all requests. A forked child is another `owner`."""
    pool = ProcessPoolExecutor(1, timeout=_IDLE_SECONDS, initializer=follow_parent, initargs=(owner,))
    # A worker of the user's own pool waits for its children before any exit hook but these. The queues close at 10.
    multiprocessing.util.Finalize(pool, pool.shutdown, exitpriority=20)
    return pool


def _start(pool: Any) -> None:
    # The workers of Dask and of multiprocessing.Pool are daemons, which may not start a process.
    caller = multiprocessing.current_process()
    daemon, caller.daemon = caller.daemon, False
    try:
        pool.submit(worker.start).result(_START_SECONDS)
    finally:
        caller.daemon = daemon


def _client_server() -> str | None:
    if config := getattr(sys.modules.get("openml"), "config", None):
        return config.server
    folder = Path(os.environ.get("XDG_CONFIG_HOME", "~/.config"), "openml")
    with suppress(OSError, RuntimeError):
        path = (folder if sys.platform == "linux" else Path("~/.openml")).expanduser() / "config"
        if match := re.search(r"(?m)^\s*server\s*[=:]\s*(\S+)", path.read_text(errors="replace")):
            return match[1]
    return None


def _timeout() -> float:
    text = os.environ.get("NDSE_OPENML_TIMEOUT") or DEFAULT_TIMEOUT
    with suppress(ValueError):
        if 0 < float(text) < math.inf:
            return min(float(text), 86_400)
    raise InputError(f"NDSE_OPENML_TIMEOUT is {text!r}. Set it to a positive number of seconds.")


def _failure(failure: worker.Failure, subject: str) -> NdseError:
    kind, code, text = failure
    if code in _UNKNOWN_CODES:
        return NotOnOpenML(f"OpenML has no {subject}. Check the id.")
    if kind == "OpenMLPrivateDatasetError":
        return InputError(f"OpenML's {subject} is private, and ndse sends no API key. Download it, and give the file.")
    if text.startswith("Unexpected entity type"):
        return InputError(f"OpenML's {subject} is a study of runs. Give the id of a benchmark suite.")
    words = re.sub(r"api_key=\S+|\w+://\S+", "...", " ".join(text.split()))[:200]
    if code in _PERMANENT_CODES:
        return InputError(f"OpenML cannot serve its {subject} (code {code}, {words!r}). Choose another.")
    if status := re.search(r"Status code: (\d+)|^(\d{3}) \w+ Error", text):
        number = int(status[1] or status[2])
        cause, may_pass = f"answered with HTTP status {number}", number in (200, 408, 429) or number >= 500
    else:
        cause = _CAUSES.get(kind, f"failed with {words!r}")
        # A connection that broke is worth another try. Where none can be made, the user is most often offline.
        was_dropped = kind == "ConnectionError" and "Connection aborted" in text
        may_pass = code == _HIGH_LOAD or kind in _BROKEN_REPLIES or was_dropped
    message = f"OpenML ({host()}) {cause} when asked for {subject}. Check the network, or try again later."
    return Transient(message) if may_pass else Unreachable(message)
