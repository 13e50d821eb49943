"""`ndse fill`."""

from typing import Annotated, Any

import typer

from ndse.cli import batches
from ndse.cli.options import DATA, OUTPUT, SEARCH, flag

Axes = Annotated[
    str | None,
    flag("--axes", "A,B", DATA, "Two to four features whose empty cells are filled. By default, the whole space."),
]
Bins = Annotated[int, flag("--bins", "N", DATA, "Equal cells on each axis.")]
Budget = Annotated[int | None, flag("--budget", "N", SEARCH, "Evaluations for each search. By default 1,000.")]
Count = Annotated[int, flag("--count", "N", OUTPUT, "The most datasets to add.")]


@batches.with_batch_options
def fill(
    *,
    source: batches.Source = "corpus",
    axes: Axes = None,
    bins: Bins = 10,
    shared: dict[str, Any],
    budget: Budget = None,
    count: Count = 100,
) -> None:
    """Add datasets where a collection has none."""
    from ndse.suites.filling import fill

    made = batches.make(fill, source, axes=axes, bins=bins, budget=budget, count=count, **shared)
    if made.manifest["discarded"] and not len(made):
        raise typer.Exit(1)
