"""`ndse suite`."""

from typing import Annotated, Any

from ndse.cli import batches
from ndse.cli.options import OUTPUT, flag

PerTarget = Annotated[int, flag("--per-target", "N", OUTPUT, "Twins of each target.")]


@batches.with_batch_options
def suite(*, source: batches.Source, shared: dict[str, Any], per_target: PerTarget = 1) -> None:
    """Make synthetic twins of every dataset of a source."""
    from ndse.suites.twins import suite

    batches.make(suite, source, per_target=per_target, **shared)
