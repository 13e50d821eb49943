"""`ndse describe`."""

import json
import logging
import math

from ndse.cli import options
from ndse.cli.terminal import show_table
from ndse.report.text import number

_log = logging.getLogger(__name__)


def describe(
    data: options.Data,
    *,
    label: options.Label = None,
    drop: options.Drop = None,
    features: options.Features = None,
    task: options.Task = None,
    as_json: options.Json = False,
    quiet: options.Quiet = False,
) -> None:
    """Print a dataset's meta-features. With --json, the output is a valid target."""
    from ndse.targets.describe import describe

    values = describe(data, label=label, drop=drop or (), features=features, task=task).to_dict()  # type: ignore[arg-type]
    if not as_json:
        show_table(["feature", "value"], [(name, number(values[name])) for name in values], numeric=["value"])
        return
    if undefined := [name for name, value in values.items() if not math.isfinite(value)]:
        _log.warning("Undefined for this dataset, and so left out: %s.", ", ".join(undefined))
    defined = {name: value for name, value in values.items() if name not in undefined}
    print(json.dumps({name: int(value) if name == "nr_class" else value for name, value in defined.items()}, indent=1))
