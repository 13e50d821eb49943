"""`ndse sample`."""

from pathlib import Path
from typing import Annotated

import typer

from ndse.cli import options
from ndse.cli.progress import overall_progress
from ndse.cli.terminal import show
from ndse.core.words import counted

Source = Annotated[Path, typer.Argument(metavar="DIR", help="A twin's folder, or a model's own file.")]
Out = Annotated[Path, options.flag("--out", "FILE", options.OUTPUT, "A name that ends in .csv, .arff or .parquet.")]
Rows = Annotated[int | None, options.flag("--rows", "N", options.OUTPUT, "By default as many as the twin has.")]
Seed = Annotated[int, options.flag("--seed", "N", options.OUTPUT, "The same seed gives the same rows.")]
Force = Annotated[bool, options.flag("--force", None, options.OUTPUT, "Replace the file if it exists.")]


def sample(
    source: Source, *, out: Out, rows: Rows = None, seed: Seed = 0, force: Force = False, quiet: options.Quiet = False
) -> None:
    """Draw any number of fresh rows from a saved model."""
    from ndse.twins.sampling import write_sample

    with overall_progress(quiet=quiet, unit="row") as progress:
        written = write_sample(source, out.expanduser(), rows=rows, seed=seed, force=force, progress=progress)
    show(f"Wrote {counted(written, 'row')} to {out}")
