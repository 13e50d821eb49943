"""What the commands on many datasets share: their options, and how a folder of datasets ends."""

import statistics
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ndse.cli import options
from ndse.cli.options import DATA, OUTPUT, SEARCH, flag
from ndse.cli.progress import overall_progress
from ndse.cli.terminal import as_flags, fail, show, tell
from ndse.report import text

if TYPE_CHECKING:
    from ndse.store.reading import Suite

Source = Annotated[
    str, flag("--from", "SOURCE", DATA, "corpus, a folder, openml-suite:ID, or targets joined by commas.")
]
MaxRows = Annotated[
    int | None,
    flag("--max-rows", "N", DATA, "Describe a larger dataset by a stratified sample of N rows."),
]
Time = Annotated[float | None, flag("--time", "SECONDS", SEARCH, "Stop each search after this long.")]
Out = Annotated[Path, flag("--out", "DIR", OUTPUT, "Where to write. An unfinished run there is resumed.")]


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
    keywords = dict(locals())
    return keywords.pop("shared") | keywords


with_batch_options = options.sharing(_batch_keywords)


def make(workflow: Callable[..., "Suite"], source: str, *, out: Path, quiet: bool, **keywords: Any) -> "Suite":
    """Run `suite` or `fill` with its progress shown, and print how it ended."""
    with resumable(), overall_progress(quiet=quiet) as progress:
        made: Suite = options.call(workflow, source, out=out, progress=progress, **keywords)
    _show(made)
    return made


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
        show(f"Failed: {failure['name']}. {as_flags(failure['reason'])}")
    show(f"{headline}.", style="bold")
    show(f"Datasets: {suite.path / 'datasets'}")
    show(f"Report: {suite.path / 'report.html'}")
    if failures := len(manifest["failures"]):
        fail(f"{text.counted(failures, 'dataset')} could not be made. The same command tries again.")
        raise typer.Exit(1)
