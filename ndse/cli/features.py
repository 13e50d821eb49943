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
    """List the feature sets, with each feature's range and its sigma over real datasets."""
    if everything:
        from metafeatures.pymfe_names import pymfe_names

        # Thousands of lines, meant for grep.
        print("\n".join(f"{name:<48}{group}" for name, group in sorted(pymfe_names().items())))
        return
    from ndse.core.registry import plugins

    headings = ["set", "feature", "group", "sigma", "robust sigma", "range"]
    rows: list[tuple[str, ...]] = []
    for set_name in sorted(plugins("extractor"), key=lambda name: name != "core"):
        try:
            rows.extend(_rows(set_name))
        except NdseError as error:
            _log.warning("%s", error)
    show_table(headings, rows, numeric=headings[3:5])


def _rows(set_name: str) -> Iterator[tuple[str, ...]]:
    from metafeatures.feature_set import specs_of
    from ndse.targets.features import extractor
    from ndse.targets.scale import declared_sigma

    for spec in specs_of(extractor(set_name)):
        sigmas = (declared_sigma(spec, scale) for scale in ("std", "robust"))
        shown = ("" if sigma is None else number(sigma) for sigma in sigmas)
        yield set_name, spec.name, spec.group, *shown, "{:g} to {:g}".format(*spec.range)
