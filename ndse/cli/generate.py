"""`ndse generate`."""

from typing import Any

from ndse.cli import options
from ndse.cli.folders import output_folder
from ndse.cli.outcome import saved_on_interrupt, show_outcome
from ndse.cli.progress import search_progress


@options.with_search_options
def generate(
    *,
    target: options.Target = None,
    label: options.Label = None,
    drop: options.Drop = None,
    shared: dict[str, Any],
    jobs: options.Jobs = 1,
    count: options.Count = 1,
    out: options.Out = None,
    format: options.Format = "csv",
    force: options.Force = False,
    quiet: options.Quiet = False,
) -> None:
    """Make a dataset whose meta-features match a target's."""
    with (
        output_folder(out, target or shared["fitness"]) as folder,
        saved_on_interrupt(folder),
        search_progress(count=count, time=shared["time"], quiet=quiet) as callbacks,
    ):
        from ndse.generation.generate import generate

        options.call(
            generate,
            target,
            label=label,
            drop=drop or (),
            jobs=jobs,
            count=count,
            out=folder,
            format=format,
            force=force,
            callbacks=callbacks,
            **shared,
        )
    show_outcome(folder)
