"""`ndse twin`."""

import shlex
from collections.abc import Mapping
from typing import Annotated, Any

from ndse.cli import options
from ndse.cli.outcome import search_into, show_outcome
from ndse.cli.terminal import show
from ndse.core.errors import InputError

Change = Annotated[
    list[str] | None,
    options.flag("--change", "NAME=VALUE", options.DATA, "A feature's new value, or a range LOW:HIGH. Repeatable."),
]
Features = Annotated[
    str | None, options.flag("--features", "SET", options.DATA, "What to match. By default five learners' scores.")
]
Method = Annotated[str, options.flag("--method", "NAME", options.SEARCH, "A method that is fitted to real rows.")]
Budget = Annotated[
    int | None, options.flag("--budget", "N", options.SEARCH, "Draws to score. By default it follows the table's size.")
]


@options.with_search_options
def twin(
    data: options.Data,
    *,
    label: options.Label = None,
    drop: options.Drop = None,
    task: options.Task = None,
    change: Change = None,
    features: Features = None,
    method: Method = "model",
    budget: Budget = None,
    shared: dict[str, Any],
    out: options.Out = None,
    format: options.Format = "csv",
    force: options.Force = False,
    quiet: options.Quiet = False,
) -> None:
    """Make a table that looks and behaves like a real one. It carries no privacy guarantee."""
    keywords: dict[str, Any] = dict(locals()) | {"change": _values(options.pairs("--change", change))}
    from ndse.twins.twin import twin

    folder = search_into(twin, keywords.pop("data"), **keywords.pop("shared"), **keywords)
    show_outcome(folder)
    show(f"Fresh rows: ndse sample {shlex.quote(str(folder))} --rows 1000 --out fresh.csv")


def _values(written: Mapping[str, str]) -> dict[str, float | list[float]]:
    values: dict[str, float | list[float]] = {}
    for name, text in written.items():
        try:
            values[name] = [float(end) for end in text.split(":", 1)] if ":" in text else float(text)
        except ValueError:
            raise InputError(f"--change {name} takes a number or a range such as 0.3:0.5, not {text!r}.") from None
    return values
