"""A study's progress, over work whose amount shows only as it goes."""

from collections.abc import Iterator
from contextlib import contextmanager

from ndse.execution.executor import Progress


class ProgressCounter:
    """Counts the datasets that are made or scored. What an earlier run did leaves the total, so the pace is true."""

    def __init__(self, progress: Progress | None) -> None:
        self._progress = progress or (lambda done, total: None)
        self._done, self._total = 0, 0

    def expect(self, more: int) -> None:
        self._total += more
        self._progress(self._done, self._total)

    def finish(self) -> None:
        """What was expected, and not needed after all, leaves the total."""
        if self._done != self._total:
            self.expect(self._done - self._total)

    def advance(self, cached: bool) -> None:
        self._done += not cached
        self.expect(-cached)

    @contextmanager
    def part(self, expected: int) -> Iterator[Progress]:
        """The `progress` of a run that stands for `expected` steps of the total."""
        start, counts = self._done, []

        def follow(done: int, total: int) -> None:
            counts.append(done)
            self._done = start + min(done - counts[0], expected)
            self.expect(0)

        yield follow
        self.expect(self._done - start - expected)
