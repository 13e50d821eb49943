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

    listed = [
        (entry.name, str(entry.rows), str(entry.columns), str(entry.classes or entry.task), entry.credit)
        for entry in catalogue(None)
    ]
    show_table(["name", "rows", "columns", "classes", "credit"], listed, numeric=["rows", "columns", "classes"])
    tell("`ndse datasets --reference` lists 298 more, whose vectors serve as targets.")


def _show_reference_vectors() -> None:
    from ndse.datasets import reference

    table = reference.table("core")
    assert table is not None
    sizes = zip(reference.entries(), table.column("nr_inst"), table.column("nr_attr"), strict=True)
    listed = [(entry.key, entry.name, f"{rows:.0f}", f"{columns:.0f}") for entry, rows, columns in sizes]
    show_table(["key", "name", "rows", "columns"], listed, numeric=["rows", "columns"])
