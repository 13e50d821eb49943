"""The progress bar of a search, with the best error and the time left."""

import math
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic
from typing import TYPE_CHECKING

from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table

from ndse.cli.terminal import console
from ndse.report.text import number

if TYPE_CHECKING:
    from ndse.core.loop import Callback, Search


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
        share, words = self.state()
        line = Table.grid(padding=(0, 2))
        line.add_row(ProgressBar(None if share is None else 1, share or 0, width=20), words)
        return line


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
    progress = SearchProgress(count, time)
    with Live(progress, console=console(sys.stderr), transient=True, redirect_stdout=False, redirect_stderr=False):
        yield [progress]
