"""Progress bars, with the time left: of a search, and of many datasets."""

import math
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic
from typing import TYPE_CHECKING

from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table

from ndse.cli.terminal import console, tell
from ndse.report.text import counted, number

if TYPE_CHECKING:
    from ndse.core.loop import Callback, Search

_SECONDS_A_LINE = 15
# The first datasets also wait for workers to start and kernels to load.
_ENOUGH_FOR_A_PACE = 3


class SearchProgress:
    """A callback that only notes the search. The display's thread does the arithmetic, when it draws."""

    def __init__(self, count: int, time: float | None, clock: Callable[[], float] = monotonic) -> None:
        self._count = count
        self._time = time
        self._clock = clock
        self._search: Search | None = None
        self._finished = 0
        self._started = clock()

    def __call__(self, search: "Search") -> None:
        if search is self._search:
            return
        if self._search is not None:
            self._finished += 1
        elif search.evaluations == 1:
            # Loading and compiling came before, and say nothing of the pace.
            self._started = self._clock()
        self._search = search

    def state(self) -> tuple[float | None, str]:
        """The share of the work that is done, if it can be told yet, and the words beside the bar."""
        search = self._search
        elapsed = self._clock() - self._started
        if search is None:
            return None, f"working for {duration(elapsed)}"
        done = (self._finished + search.evaluations / search.budget) / self._count
        left = min(elapsed * (1 - done) / done, math.inf if self._time is None else max(self._time - elapsed, 0))
        words = [
            f"{self._finished + 1} of {self._count}" if self._count > 1 else "",
            f"{search.evaluations:,}/{search.budget:,}",
            "" if search.best is None else f"best error {number(search.best.score.cost)}",
            f"{duration(left)} left" if elapsed > 0.5 else "",
        ]
        return (elapsed / (elapsed + left) if left else 1.0), "  ".join(filter(None, words))

    def __rich__(self) -> Table:
        return _bar(*self.state())


class Tally:
    """The datasets that are done. The pace is that of this run, without what an earlier one finished."""

    def __init__(self, clock: Callable[[], float] = monotonic, unit: str = "dataset") -> None:
        self._clock, self._unit = clock, unit
        self._first: tuple[int, float] | None = None
        self._done, self._total, self._end = 0, 0, math.inf

    def __call__(self, done: int, total: int) -> None:
        now = self._clock()
        before, started = self._first = self._first or (done, now)
        self._done, self._total = done, total
        if done - before >= _ENOUGH_FOR_A_PACE:
            self._end = now + (now - started) * (total - done) / (done - before)

    def __str__(self) -> str:
        if self._first is None:
            return "preparing"
        left = f", {duration(max(self._end - self._clock(), 0))} left" if math.isfinite(self._end) else ""
        return f"{self._done:,} of {counted(self._total, self._unit)}{left}"

    def __rich__(self) -> Table:
        return _bar(self._done / self._total if self._total else None, str(self))


def _bar(share: float | None, words: str) -> Table:
    line = Table.grid(padding=(0, 2))
    line.add_row(ProgressBar(None if share is None else 1, share or 0, width=20), words)
    return line


def _live(progress: SearchProgress | Tally) -> Live:
    return Live(progress, console=console(sys.stderr), transient=True, redirect_stdout=False, redirect_stderr=False)


def duration(seconds: float) -> str:
    minutes, seconds = divmod(math.ceil(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"


@contextmanager
def search_progress(*, count: int = 1, time: float | None = None, quiet: bool) -> Iterator[list["Callback"]]:
    """The callbacks that keep a bar up to date. There are none, and no bar, unless stderr is a terminal."""
    if quiet or not sys.stderr.isatty():
        yield []
        return
    with _live(progress := SearchProgress(count, time)):
        yield [progress]


@contextmanager
def overall_progress(*, quiet: bool, unit: str = "dataset") -> Iterator[Callable[[int, int], None] | None]:
    """A bar on a terminal, and otherwise a line now and then, as suits the log of a long job."""
    tally, due = Tally(unit=unit), monotonic() + _SECONDS_A_LINE

    def log(done: int, total: int) -> None:
        nonlocal due
        tally(done, total)
        if monotonic() >= due:
            due = monotonic() + _SECONDS_A_LINE
            tell(str(tally))

    if quiet or not sys.stderr.isatty():
        yield None if quiet else log
        return
    with _live(tally):
        yield tally
