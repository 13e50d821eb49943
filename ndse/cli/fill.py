"""`ndse fill`."""

from typing import Annotated, Any

import typer

from ndse.cli import batches, options
from ndse.cli.folders import output_folder
from ndse.cli.options import _DATA, _OUTPUT, _SEARCH, _option

Axes = Annotated[
    str | None,
    _option(
        "--axes",
        "A,B",
        _DATA,
        "Two to four features whose empty cells are filled. By default, the whole space.",
    ),
]
Bins = Annotated[int, _option("--bins", "N", _DATA, "Equal cells on each axis.")]
Budget = Annotated[int | None, _option("--budget", "N", _SEARCH, "Evaluations for each search. By default 1,000.")]
Count = Annotated[int, _option("--count", "N", _OUTPUT, "The most datasets to add.")]


@options.with_search_options
def fill(
    *,
    source: batches.Source = "corpus",
    axes: Axes = None,
    bins: Bins = 10,
    max_rows: batches.MaxRows = None,
    label: options.Label = None,
    drop: options.Drop = None,
    search: dict[str, Any],
    budget: Budget = None,
    time: batches.Time = None,
    jobs: options.Jobs = 1,
    scheduler: batches.Scheduler = None,
    count: Count = 100,
    out: batches.Out,
    format: options.Format = "csv",
    force: options.Force = False,
    quiet: options.Quiet = False,
) -> None:
    """Add datasets where a collection has none."""
    from ndse.workflows.suites.filling import fill

    batches.refuse_own_flags(search, fill)
    with output_folder(out, "fill"), batches.resumable(), batches.overall_progress(quiet=quiet) as progress:
        made = fill(
            source,
            out=out,
            count=count,
            axes=axes,
            bins=bins,
            max_rows=max_rows,
            label=label,
            drop=drop or (),
            budget=budget,
            time=time,
            jobs=jobs,
            scheduler=scheduler,
            format=format,
            force=force,
            progress=progress,
            **search,
        )
    batches.show_suite(made)
    if made.manifest["discarded"] and not len(made):
        raise typer.Exit(1)
