"""`ndse verify`."""

from pathlib import Path
from typing import Annotated

import typer

from ndse.cli import batches, options
from ndse.cli.terminal import fail, show, tell
from ndse.report.text import counted

Folder = Annotated[Path, typer.Argument(metavar="DIR", help="The folder of a result or a suite.")]


def verify(folder: Folder, *, jobs: options.Jobs = 1, quiet: options.Quiet = False) -> None:
    """Check a folder's hashes, and measure its datasets again with plain pymfe."""
    from ndse.store.verification import verify

    with batches.overall_progress(quiet=quiet) as progress:
        found = verify(folder, jobs=jobs, progress=progress)
    tools = list(found.measured_by.values())
    if unchecked := [name for name, tool in found.measured_by.items() if tool is None]:
        tell(f"Nothing installed measures {', '.join(unchecked)}.", label="Not checked", style="yellow")
    for file, fault in found.problems:
        show(f"{file} {fault}.")
    if not found.ok:
        files = counted(len({file for file, _ in found.problems}), "file")
        fail(f"{files} in {folder} did not pass.")
        raise typer.Exit(1)
    checks = [f"{counted(tools.count(tool), 'feature')} by {tool}" for tool in ("pymfe", "ndse") if tool in tools]
    show(f"Verified {counted(found.datasets, 'dataset')}: {', '.join(['the hashes', *checks])}.", style="bold")
