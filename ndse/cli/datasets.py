"""`ndse datasets`."""

from typing import Annotated

import typer

from ndse.cli.terminal import show_table, tell


def datasets(
    reference: Annotated[bool, typer.Option("--reference", help="List the 298 reference vectors instead.")] = False,
) -> None:
    """List the bundled datasets, which need no network."""
    if reference:
        _show_reference_vectors()
        return
    from ndse.datasets.bundled import catalogue

    headings = ["name", "rows", "columns", "classes", "credit"]
    rows = [[str(getattr(entry, heading)) for heading in headings] for entry in catalogue()]
    show_table(headings, rows, numeric=headings[1:4])
    tell("`ndse datasets --reference` lists 298 more, whose vectors serve as targets.")


def _show_reference_vectors() -> None:
    from ndse.datasets import reference

    table = reference.table("core")
    assert table is not None
    sizes = zip(reference.entries(), table.column("nr_inst"), table.column("nr_attr"), strict=True)
    listed = [(entry.key, entry.name, f"{rows:.0f}", f"{columns:.0f}") for entry, rows, columns in sizes]
    show_table(["key", "name", "rows", "columns"], listed, numeric=["rows", "columns"])
