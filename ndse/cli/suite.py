"""`ndse suite`."""

from typing import Annotated, Any

from ndse.cli import batches, options
from ndse.cli.folders import output_folder
from ndse.cli.options import _OUTPUT, _option

PerTarget = Annotated[int, _option("--per-target", "N", _OUTPUT, "Twins of each target.")]


@options.with_search_options
def suite(
    *,
    source: batches.Source,
    max_rows: batches.MaxRows = None,
    label: options.Label = None,
    drop: options.Drop = None,
    search: dict[str, Any],
    time: batches.Time = None,
    jobs: options.Jobs = 1,
    scheduler: batches.Scheduler = None,
    per_target: PerTarget = 1,
    out: batches.Out,
    format: options.Format = "csv",
    force: options.Force = False,
    quiet: options.Quiet = False,
) -> None:
    """Make synthetic twins of every dataset of a source."""
    from ndse.workflows.suites.twins import suite

    batches.refuse_own_flags(search, suite)
    with output_folder(out, "suite"), batches.resumable(), batches.overall_progress(quiet=quiet) as progress:
        made = suite(
            source,
            out=out,
            per_target=per_target,
            max_rows=max_rows,
            label=label,
            drop=drop or (),
            time=time,
            jobs=jobs,
            scheduler=scheduler,
            format=format,
            force=force,
            progress=progress,
            **search,
        )
    batches.show_suite(made)
