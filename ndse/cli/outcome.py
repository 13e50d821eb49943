"""How a search ends in the terminal. It is told from the saved `result.json`, so the two cannot differ."""

import json
import math
import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ndse.cli import options
from ndse.cli.folders import output_folder
from ndse.cli.progress import search_progress
from ndse.cli.terminal import show, show_table, tell
from ndse.report import text

_MOST_ROWS = 10


def show_outcome(folder: Path, show_one: Callable[[Mapping[str, Any]], None] | None = None) -> None:
    """Print a short table of the result in `folder`, and where its files are."""
    first = json.loads((folder / "result.json").read_bytes())
    if first["others"]:
        _show_several([first, *first["others"]])
        show()
        show(f"Datasets: {folder}")
    else:
        (show_one or _show_one)(first)
        show(f"Dataset: {folder / first['file']}")
    show(f"Report: {folder / 'report.html'}")


def _show_one(record: Mapping[str, Any]) -> None:
    if "kinds" in record:
        _show_twin(record)
    if record["target"]:
        _show_residuals(record)
        show()
    if summary := list(text.facts(text.summary(record))):
        show_table(["fact", "value"], summary)
        show()
    show(f"Error {text.number(record['error'])} after {text.effort(record)}: {text.size(record)}.", style="bold")


def _show_twin(record: Mapping[str, Any]) -> None:
    for rule in record["rules"][:_MOST_ROWS]:
        show(f"Rule: {rule}")
    if more := len(record["rules"][_MOST_ROWS:]):
        show(f"and {more} more in the report", style="dim")
    show(f"Exposure: {text.exposure(record['exposure'])}")
    show()


def _show_residuals(record: Mapping[str, Any]) -> None:
    residuals = record["residuals"]
    sizes = {name: math.inf if value is None else abs(value) for name, value in residuals.items()}
    names = sorted(sizes, key=lambda name: -sizes[name])
    shown, rest = names[:_MOST_ROWS], names[_MOST_ROWS:]
    headings = ["feature", "target", "achieved", "residual (sigmas)"]
    rows = [
        (
            name,
            text.wanted(record["target"][name]),
            text.number(record["achieved"][name]),
            text.signed(residuals[name]),
        )
        for name in shown
    ]
    show_table(headings, rows, numeric=headings[1:])
    if rest:
        show(f"and {len(rest)} more, none off by more than {sizes[rest[0]]:.3f} sigmas", style="dim")


def _show_several(records: Sequence[Mapping[str, Any]]) -> None:
    headings = ["file", "error", "evaluations", "rows", "columns", "status"]
    rows = [
        (record["file"], *(text.number(record[key]) for key in headings[1:-1]), record["status"]) for record in records
    ]
    show_table(headings, rows, numeric=headings[1:-1])


def search_into(
    workflow: Callable[..., Any], subject: str | None, *, out: Path | None, quiet: bool, **keywords: Any
) -> Path:
    """Run a function like `ndse.generate` with its progress shown, and return the folder that it wrote."""
    with (
        output_folder(out, subject or keywords["fitness"]) as folder,
        _saved_on_interrupt(folder),
        search_progress(count=keywords.get("count", 1), time=keywords.get("time"), quiet=quiet) as callbacks,
    ):
        options.call(workflow, subject, out=folder, callbacks=callbacks, **keywords)
    return folder


@contextmanager
def _saved_on_interrupt(folder: Path) -> Iterator[None]:
    """On Ctrl-C, say what this run has saved. An earlier result that --force was to replace is not that."""
    earlier = _stamp(folder / "result.json")
    try:
        yield
    except KeyboardInterrupt:
        if _stamp(folder / "result.json") in (None, earlier):
            tell("Interrupted before there was a result to save.")
        else:
            record = json.loads((folder / "result.json").read_bytes())
            error = text.number(min(one["error"] for one in [record, *record["others"]]))
            tell(f"Interrupted. The best so far, with error {error}, is saved in {folder}.")
            if "model" not in record:
                tell(f"To go on from it, run again with --init {shlex.quote(str(folder))} and a new --out.")
        raise


def _stamp(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns
