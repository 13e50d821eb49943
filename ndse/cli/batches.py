"""What the commands on many datasets share: options, overall progress, and how a folder of datasets ends."""

import math
import statistics
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING, Annotated, Any

import typer
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table

from ndse.cli import options
from ndse.cli.folders import output_folder
from ndse.cli.options import DATA, OUTPUT, SEARCH, flag
from ndse.cli.progress import duration
from ndse.cli.terminal import console, show, tell
from ndse.report import text

if TYPE_CHECKING:
    from ndse.suites.reading import Suite

Source = Annotated[
    str, flag("--from", "SOURCE", DATA, "corpus, a folder, openml-suite:ID, or targets joined by commas.")
]
MaxRows = Annotated[
    int | None,
    flag("--max-rows", "N", DATA, "Describe a larger dataset by a stratified sample of N rows."),
]
Time = Annotated[float | None, flag("--time", "SECONDS", SEARCH, "Stop each search after this long.")]
Out = Annotated[Path, flag("--out", "DIR", OUTPUT, "Where to write. An unfinished run there is resumed.")]

_SECONDS_A_LINE = 15
# The first datasets also wait for workers to start and kernels to load.
_ENOUGH_FOR_A_PACE = 3


@options.with_search_options
def _batch_keywords(
    *,
    max_rows: MaxRows = None,
    label: options.Label = None,
    drop: options.Drop = None,
    shared: dict[str, Any],
    time: Time = None,
    jobs: options.Jobs = 1,
    scheduler: options.Scheduler = None,
    out: Out,
    format: options.Format = "csv",
    force: options.Force = False,
    quiet: options.Quiet = False,
) -> dict[str, Any]:
    reading = {"max_rows": max_rows, "label": label, "drop": drop or ()}
    writing = {"out": out, "format": format, "force": force, "quiet": quiet}
    return {**reading, **shared, "time": time, "jobs": jobs, "scheduler": scheduler, **writing}


with_batch_options = options.sharing(_batch_keywords)


def make(workflow: Callable[..., "Suite"], source: str, *, out: Path, quiet: bool, **keywords: Any) -> "Suite":
    """Run `suite` or `fill` with its progress shown, and print how it ended."""
    with output_folder(out, source), resumable(), overall_progress(quiet=quiet) as progress:
        made: Suite = options.call(workflow, source, out=out, progress=progress, **keywords)
    _show(made)
    return made


class Tally:
    """The datasets that are done. The pace is that of this run, without what an earlier one finished."""

    def __init__(self, clock: Callable[[], float] = monotonic) -> None:
        self._clock = clock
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
        return f"{self._done:,} of {text.counted(self._total, 'dataset')}{left}"

    def __rich__(self) -> Table:
        line = Table.grid(padding=(0, 2))
        line.add_row(ProgressBar(self._total or None, self._done, width=20), str(self))
        return line


@contextmanager
def overall_progress(*, quiet: bool) -> Iterator[Callable[[int, int], None] | None]:
    """A bar on a terminal, and otherwise a line now and then, as suits the log of a long job."""
    tally, due = Tally(), monotonic() + _SECONDS_A_LINE

    def log(done: int, total: int) -> None:
        nonlocal due
        tally(done, total)
        if monotonic() >= due:
            due = monotonic() + _SECONDS_A_LINE
            tell(str(tally))

    if quiet or not sys.stderr.isatty():
        yield None if quiet else log
        return
    with Live(tally, console=console(sys.stderr), transient=True, redirect_stdout=False, redirect_stderr=False):
        yield tally


@contextmanager
def resumable() -> Iterator[None]:
    """On Ctrl-C, say how to go on."""
    try:
        yield
    except KeyboardInterrupt:
        tell("Interrupted. Finished datasets are saved, and the same command, without --force, resumes.")
        raise


def _show(suite: "Suite") -> None:
    """Print a folder's totals and failures, and exit with 1 if it has any."""
    manifest = suite.manifest
    headline = text.counted(len(suite), "dataset")
    coverage = manifest.get("coverage", {})
    if "cells" in coverage:
        headline += ". Occupied cells: {before:,} before, {after:,} after, of {cells:,}".format_map(coverage)
    elif coverage and len(suite):
        new, real = (text.number(coverage[f"{kind}_neighbour_distance"]) for kind in ("new", "real"))
        headline += f". Mean distance to the nearest neighbour: {new}, against {real} among the real ones"
    elif len(suite):
        errors = [entry["error"] for entry in manifest["datasets"]]
        mean, median, worst = (text.number(of(errors)) for of in (statistics.mean, statistics.median, max))
        headline += f". Error: mean {mean}, median {median}, worst {worst}"
    for failure in manifest["failures"]:
        show(f"Failed: {failure['name']}. {failure['reason']}")
    show(f"{headline}.", style="bold")
    show(f"Datasets: {suite.path / 'datasets'}")
    show(f"Report: {suite.path / 'report.html'}")
    if failures := len(manifest["failures"]):
        tell(
            f"{text.counted(failures, 'dataset')} could not be made. The same command tries again.",
            label="Error",
            style="bold red",
        )
        raise typer.Exit(1)
