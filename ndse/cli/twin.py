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
NoLabel = Annotated[bool, options.flag("--no-label", None, options.DATA, "The table has no label.")]
Kind = Annotated[
    list[str] | None,
    options.flag("--kind", "COLUMN=KIND", options.DATA, "number, level, code, date, id or text. Repeatable."),
]
Rule = Annotated[list[str] | None, options.flag("--rule", "RULE", options.DATA, "Such as 'end >= start'. Repeatable.")]
NoRules = Annotated[bool, options.flag("--no-rules", None, options.DATA, "Find no rules, and keep only the given.")]
MinCount = Annotated[
    int,
    options.flag("--min-count", "N", options.DATA, "Write nothing that fewer real rows share. 1 suits public data."),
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
    no_label: NoLabel = False,
    drop: options.Drop = None,
    task: options.Task = None,
    kind: Kind = None,
    rule: Rule = None,
    no_rules: NoRules = False,
    min_count: MinCount = 5,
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
    """Make a table that looks and behaves like a real one, without its rare values. That is no privacy guarantee."""
    keywords = {name: value for name, value in locals().items() if name not in ("no_label", "kind", "rule", "no_rules")}
    from ndse.twins.twin import twin

    if no_label and label is not None:
        raise InputError("--label and --no-label contradict each other. Leave out one of them.")
    keywords |= {"label": False if no_label else label, "change": _values(options.pairs("--change", change))}
    keywords |= {"kinds": options.pairs("--kind", kind), "rules": rule or (), "find_rules": not no_rules}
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
