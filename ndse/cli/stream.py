"""`ndse stream`."""

from typing import Annotated

from ndse.cli import batches, options
from ndse.cli.options import DATA, OUTPUT, flag
from ndse.cli.progress import overall_progress
from ndse.cli.terminal import show
from ndse.core.errors import InputError
from ndse.report.text import counted

Like = Annotated[
    str | None,
    flag("--like", "SOURCE", DATA, "The datasets to resemble: corpus, a folder, openml-suite:ID, or a list."),
]
Where = Annotated[
    list[str] | None,
    flag("--where", "NAME=LOW:HIGH", DATA, "A feature's range, or NAME=VALUE. An end may be left out. Repeatable."),
]
Features = Annotated[
    str | None, flag("--features", "SET", DATA, "What --like matches and metadata.csv lists. Usually behaviour.")
]
Count = Annotated[int, flag("--count", "N", OUTPUT, "How many datasets, up to 1,000,000. More extend the folder.")]
Seed = Annotated[int, flag("--seed", "N", OUTPUT, "The same seed gives the same bytes.")]


def stream(
    *,
    like: Like = None,
    where: Where = None,
    task: options.Task = None,
    features: Features = None,
    label: options.Label = None,
    drop: options.Drop = None,
    jobs: options.Jobs = 1,
    scheduler: options.Scheduler = None,
    count: Count = 1000,
    seed: Seed = 0,
    out: batches.Out,
    format: options.Format = "csv",
    force: options.Force = False,
    quiet: options.Quiet = False,
) -> None:
    """Write many varied datasets, drawn from a prior that is fitted to real ones."""
    keywords = {name: value for name, value in locals().items() if name not in ("where", "quiet")}
    ranges = ranges_of(where)
    from ndse.streams.stream import stream

    with batches.resumable(), overall_progress(quiet=quiet) as progress:
        made = stream(where=ranges, progress=progress, **keywords)
    show(f"{counted(len(made), 'dataset')}.", style="bold")
    show(f"Datasets: {made.path / 'datasets'}")
    show(f"Report: {made.path / 'report.html'}")


def ranges_of(where: list[str] | None) -> dict[str, float | list[float | None]]:
    """What `--where` gives, as the library takes it."""
    return {name: _range(name, text) for name, text in options.pairs("--where", where).items()}


def _range(name: str, text: str) -> float | list[float | None]:
    try:
        low, colon, high = text.partition(":")
        return [float(end) if end.strip() else None for end in (low, high)] if colon else float(text)
    except ValueError:
        raise InputError(f"--where takes {name}=LOW:HIGH or {name}=VALUE in numbers, not {text!r}.") from None
