"""Callbacks that watch a search: the time limit, Ctrl-C, and work done every so often."""

import math
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

from ndse.core.loop import Search


class TimeLimit:
    """Stops a search some seconds after its first evaluation, which may have had kernels to compile."""

    def __init__(self, seconds: float | None) -> None:
        self._seconds = math.inf if seconds is None else seconds
        self._deadline: float | None = None
        self.reached = False

    def __call__(self, search: Search) -> bool:
        now = time.monotonic()
        if self._deadline is None:
            self._deadline = now + self._seconds
        self.reached = now >= self._deadline and search.evaluations < search.budget
        return self.reached


class Every:
    """Runs `action` once there is a best trial, and then at most every `seconds`."""

    def __init__(self, seconds: float, action: Callable[[Search], object]) -> None:
        self._seconds = seconds
        self._action = action
        self._due = 0.0

    def __call__(self, search: Search) -> None:
        if search.best is not None and (started := time.monotonic()) >= self._due:
            self._action(search)
            finished = time.monotonic()
            # Saving a large table takes a while, and must not take over the run.
            self._due = finished + max(self._seconds, 10 * (finished - started))


@contextmanager
def deferred_interrupt(*on_signal: Callable[[], object]) -> Iterator[None]:
    """Turn the first Ctrl-C or SIGTERM into calls of `on_signal`, so that a search can end between evaluations.

    A second one acts at once. Handlers that the program has set for itself are left in place.
    """
    defaults: dict[int, Any] = {signal.SIGINT: signal.default_int_handler, signal.SIGTERM: signal.SIG_DFL}
    in_main_thread = threading.current_thread() is threading.main_thread()
    taken = [number for number in defaults if in_main_thread and signal.getsignal(number) == defaults[number]]

    def restore() -> None:
        for number in taken:
            signal.signal(number, defaults[number])

    def handle(number: int, frame: FrameType | None) -> None:
        restore()
        for action in on_signal:
            action()

    for number in taken:
        signal.signal(number, handle)
    try:
        yield
    finally:
        restore()
