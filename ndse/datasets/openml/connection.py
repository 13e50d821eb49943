"""Asking OpenML, under a deadline, and putting each failure into one line."""

import atexit
import json
import math
import os
import re
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from ndse.core.errors import InputError, NdseError

DEFAULT_SERVER = "https://www.openml.org/api/v1/xml"
DEFAULT_TIMEOUT = 15.0

_START_SECONDS = 120
_UNKNOWN_CODES = (111, 372, 601)
_CAUSES = {
    "ConnectionError": "cannot be reached",
    "ProxyError": "cannot be reached through the proxy",
    "SSLError": "cannot be reached over a secure connection",
    "ChunkedEncodingError": "cut its reply short",
    "KeyError": "sent a page that is no OpenML reply",
    "ExpatError": "sent a page that is no OpenML reply",
}


class NotOnOpenML(InputError):
    """OpenML answered that it has no such thing."""


class Unreachable(NdseError):
    """OpenML is switched off, or gave no usable answer."""


def server() -> str:
    """``NDSE_OPENML_SERVER``, else the server that the user has set for the ``openml`` package."""
    address = os.environ.get("NDSE_OPENML_SERVER") or _client_server() or DEFAULT_SERVER
    if not re.fullmatch(r"https?://[^\s/\[\]]*(\[[\da-f:]+\](:\d+)?)?(/\S*)?", address):
        raise InputError(f"The OpenML server is no web address. Set NDSE_OPENML_SERVER to one like {DEFAULT_SERVER}.")
    return address.rstrip("/")


def host() -> str:
    """The server's name and port, without any password in its address."""
    return urlsplit(server()).netloc.rpartition("@")[2]


def ask(action: str, subject: str, *, patience: float = 1, **arguments: Any) -> Any:
    """Run one of the worker's functions. It may stay silent for `patience` times the timeout."""
    if os.environ.get("NDSE_OFFLINE", "").lower() not in ("", "0", "false", "no"):
        raise Unreachable(f"NDSE_OFFLINE is set, and the cache has no whole copy of {subject}. Unset it to ask OpenML.")
    seconds = _timeout() * patience
    reply = _worker.exchange({"server": server(), "action": action, "arguments": arguments}, seconds)
    if reply is None:
        raise Unreachable(
            f"OpenML ({host()}) did not answer within {seconds:g} s when asked for {subject}. "
            "Check the network, or raise NDSE_OPENML_TIMEOUT."
        )
    if "error" in reply:
        raise _failure(reply, subject)
    return reply["result"]


def _client_server() -> str | None:
    if config := sys.modules.get("openml.config"):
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


def _failure(reply: dict[str, Any], subject: str) -> NdseError:
    kind, text = reply["error"], reply["text"]
    if reply["code"] in _UNKNOWN_CODES:
        return NotOnOpenML(f"OpenML has no {subject}. Check the id.")
    if kind == "OpenMLPrivateDatasetError":
        return InputError(f"OpenML's {subject} is private, and ndse sends no API key. Download it, and give the file.")
    if text.startswith("Unexpected entity type"):
        return InputError(f"OpenML's {subject} is a study of runs. Give the id of a benchmark suite.")
    if status := re.search(r"Status code: (\d+)|^(\d{3}) \w+ Error", text):
        cause = f"answered with HTTP status {status[1] or status[2]}"
    else:
        words = re.sub(r"api_key=\S+|\w+://\S+", "...", " ".join(text.split()))
        cause = _CAUSES.get(kind, f"failed with {words[:200]!r}")
    return Unreachable(f"OpenML ({host()}) {cause} when asked for {subject}. Check the network, or try again later.")


class _Worker:
    """The client's process. It takes seconds to start, so it serves all requests until one fails to end."""

    def __init__(self) -> None:
        self.forget()

    def forget(self) -> None:
        """Start afresh, as a forked child must: the process belongs to its parent."""
        self.lock = threading.Lock()
        self.process: subprocess.Popen[bytes] | None = None

    def exchange(self, request: dict[str, Any], seconds: float) -> dict[str, Any] | None:
        """The reply, or None after `seconds` with neither a reply nor progress."""
        with self.lock:
            reply = None
            try:
                if self.process is None or self.process.poll() is not None:
                    self._start()
                assert self.process and self.process.stdin
                self.process.stdin.write(json.dumps(request).encode() + b"\n")
                self.process.stdin.flush()
                reply = self._reply(seconds)
            except OSError as error:
                raise Unreachable(f"The OpenML client cannot run: {error}. Check TMPDIR.") from error
            finally:
                if reply is None:
                    self.stop()
            return reply

    def stop(self) -> None:
        """End the process, and remove its folder."""
        if self.process is not None:
            process, self.process = self.process, None
            with suppress(OSError), process:
                process.kill()
            self.home.cleanup()

    def _start(self) -> None:
        self.stop()
        self.home = tempfile.TemporaryDirectory(prefix="ndse-openml-", ignore_cleanup_errors=True)
        # Importing the client writes to these folders, and fails on a malformed settings file in them.
        folders = dict.fromkeys(["XDG_CONFIG_HOME", "OPENML_CACHE_DIR"], self.home.name)
        self.process = subprocess.Popen(
            [sys.executable, "-P", Path(__file__).with_name("worker.py")],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | folders,
        )
        greeting = self._reply(_START_SECONDS) or {"text": "no answer"}
        if "result" not in greeting:
            raise Unreachable(f"The openml package does not start ({greeting['text'][:200]!r}). Reinstall it.")

    def _reply(self, seconds: float) -> dict[str, Any] | None:
        assert self.process and self.process.stdout
        while True:
            watchdog = threading.Timer(seconds, self.process.kill)
            watchdog.start()
            try:
                line = self.process.stdout.readline()
            finally:
                watchdog.cancel()
            message = json.loads(line) if line.endswith(b"\n") else None
            if message is None or "progress" not in message:
                return message


_worker = _Worker()
atexit.register(_worker.stop)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_worker.forget)
