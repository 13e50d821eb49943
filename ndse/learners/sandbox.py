"""A child process for calls that may hang or crash.

Neither a signal nor a thread can stop a loop in compiled code. The child is a plain subprocess, since
`multiprocessing` refuses to start one from a Dask worker.
"""

import atexit
import faulthandler
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import IO, Any, NamedTuple, TypeVar

import cloudpickle

from ndse.core.errors import NdseError

Outcome = TypeVar("Outcome")

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_START = "import sys; sys.path[:] = sys.argv[1:]; from ndse.learners.sandbox import serve; serve()"


class LostCallError(NdseError):
    """A call took its process down, or ran out of time."""


class _Unreadable(NamedTuple):
    """The child's reply to a call that it cannot unpickle, with the module that it lacks, if that is the cause."""

    missing: str | None


class _Child:
    def __init__(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-c", _START, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, **_ONE_THREAD},
        )
        self.parent = os.getpid()

    def ask(self, packed: bytes, seconds: float) -> Any:
        requests, replies = self._process.stdin, self._process.stdout
        assert requests is not None and replies is not None
        started = time.monotonic()
        try:
            _send((sys.path, packed, seconds), requests)
            return pickle.load(replies)
        except (EOFError, OSError, pickle.UnpicklingError):
            # The watchdog leaves with status 1.
            if self._process.wait() == 1 and time.monotonic() - started >= seconds:
                raise LostCallError(f"It was stopped after {seconds:.3g} seconds.") from None
            raise LostCallError(f"It crashed its process, with status {self._process.returncode}.") from None

    def stop(self) -> None:
        with suppress(OSError), self._process:
            self._process.kill()


_child: _Child | None = None
_unimportable: set[str] = set()
_turn = threading.Lock()


def call_within(seconds: float, call: Callable[[], Outcome]) -> Outcome:
    """What a call returns, or `LostCallError`. It must catch its own errors.

    One child serves all calls, until it is lost. A call that cannot be sent there is made here, without a limit.
    """
    with _turn:
        while (packed := _packed(call)) is not None:
            reply = _ask(packed, seconds)
            if not isinstance(reply, _Unreadable):
                return reply
            if reply.missing not in sys.modules or reply.missing in _unimportable:
                break
            _unimportable.add(reply.missing)
    return call()


def _packed(call: Callable[[], Any]) -> bytes | None:
    """The call, with the code of any module that the child cannot import, such as one loaded from a file's path."""
    with ExitStack() as stack, suppress(pickle.PicklingError, TypeError):
        for name in (_unimportable & sys.modules.keys()) - cloudpickle.list_registry_pickle_by_value():
            cloudpickle.register_pickle_by_value(sys.modules[name])
            stack.callback(cloudpickle.unregister_pickle_by_value, sys.modules[name])
        return bytes(cloudpickle.dumps(call))
    return None


def _ask(packed: bytes, seconds: float) -> Any:
    global _child
    if _child is None or _child.parent != os.getpid():
        _child = _Child()
    try:
        return _child.ask(packed, seconds)
    except BaseException:
        stop_child()
        raise


@atexit.register
def stop_child() -> None:
    """The next call starts a new child, which imports the user's modules as they are by then."""
    global _child
    if _child is not None and _child.parent == os.getpid():
        _child.stop()
    _child = None


def serve() -> None:
    """Answer calls until the parent is gone. Ctrl-C is left to the parent, and what a call prints is dropped."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)
    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
        while True:
            sys.path[:], packed, seconds = pickle.load(requests)
            _send(_answer(packed, seconds, nowhere), replies)
    os._exit(0)


def _answer(packed: bytes, seconds: float, nowhere: int) -> Any:
    try:
        call = pickle.loads(packed)
    except Exception as error:
        return _Unreadable(error.name if isinstance(error, ImportError) else None)
    # This watchdog needs no interpreter lock, so nothing can hold it up.
    faulthandler.dump_traceback_later(seconds, exit=True, file=nowhere)
    outcome = call()
    faulthandler.cancel_dump_traceback_later()
    return outcome


def _send(message: Any, pipe: IO[bytes]) -> None:
    pickle.dump(message, pipe)
    pipe.flush()
