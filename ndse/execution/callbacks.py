"""Callbacks that watch a search: the time limit, Ctrl-C, and work done every so often."""

import math
import signal
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from types import FrameType
from typing import Any

from numba.core import event

from ndse.core.loop import Search

# A feature that is undefined for so many candidates, or for so many seconds and a few of them, will stay so.
_MOST_UNDEFINED, _MOST_SECONDS_UNDEFINED, _FEW = 500, 5.0, 5


def clock() -> float:
    """Seconds that stand still while kernels compile, which happens once and would use up a short time limit."""
    compiling = _compiling()
    return time.monotonic() - (compiling.duration if compiling.done else 0.0)


@cache
def _compiling() -> event.TimingListener:
    event.register("numba:compiler_lock", listener := event.TimingListener())
    return listener


class TimeLimit:
    """Stops a search some seconds from now. Without a valid candidate, it first tries a few."""

    def __init__(self, seconds: float | None) -> None:
        self._deadline = clock() + (math.inf if seconds is None else seconds)
        self.reached = False

    def __call__(self, search: Search) -> bool:
        self.reached = clock() >= self._deadline and search.evaluations < search.budget
        return self.reached and (search.best is not None or search.evaluations >= _FEW)


class UndefinedFeatures:
    """Counts the features that are undefined until a candidate is valid, and stops a search that has no hope."""

    def __init__(self, names: Sequence[str]) -> None:
        self._names, self._started = names, clock()
        self.counts: Counter[str] = Counter()

    def __call__(self, search: Search) -> bool:
        values = None if search.best is not None or search.latest is None else search.latest.score.features
        if values is None or len(values) != len(self._names):
            return False
        self.counts.update(name for name, value in zip(self._names, values, strict=True) if not math.isfinite(value))
        is_late = search.evaluations >= _FEW and clock() - self._started >= _MOST_SECONDS_UNDEFINED
        return search.evaluations in self.counts.values() and (is_late or search.evaluations >= _MOST_UNDEFINED)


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
