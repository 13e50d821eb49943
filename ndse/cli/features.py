"""`ndse features`."""

import logging
from collections.abc import Iterator
from typing import Annotated

import typer

from ndse.cli.terminal import show_table
from ndse.core.errors import NdseError
from ndse.report.text import number

_log = logging.getLogger(__name__)


def features(
    everything: Annotated[bool, typer.Option("--all", help="List every pymfe name instead.")] = False,
) -> None:
    """List the feature sets, with each feature's sigma over real datasets."""
    if everything:
        from metafeatures.pymfe_extractor import pymfe_names

        # Thousands of lines, meant for grep.
        print("\n".join(f"{name:<48}{group}" for name, group in sorted(pymfe_names().items())))
        return
    from ndse.core.registry import plugins

    headings = ["set", "feature", "group", "sigma", "robust sigma"]
    rows: list[tuple[str, ...]] = []
    for set_name in sorted(plugins("extractor"), key=lambda name: name != "core"):
        try:
            rows.extend(_rows(set_name))
        except NdseError as error:
            _log.warning("%s", error)
    show_table(headings, rows, numeric=headings[3:])


def _rows(set_name: str) -> Iterator[tuple[str, ...]]:
    from metafeatures.selection import groups_of
    from ndse.datasets import reference
    from ndse.targets.features import extractor

    extract, table = extractor(set_name), reference.table(set_name)
    for name, group in zip(extract.names, groups_of(extract), strict=True):
        bundled = table is not None and name in table.names
        sigmas = (number(table.sigmas[scale][name]) if table and bundled else "" for scale in ("std", "robust"))
        yield set_name, name, group, *sigmas
