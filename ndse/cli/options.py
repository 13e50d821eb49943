"""The options that commands share, each declared once."""

import functools
import inspect
import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from ndse.cli.terminal import hush
from ndse.core.errors import InputError

DATA, SEARCH, WORKERS, SHAPE, OUTPUT = "Target and data", "Search", "Workers", "Exact constraints", "Output"


def flag(name: str, metavar: str | None, panel: str, text: str, **more: Any) -> Any:
    """An option, which --help lists under `panel`."""
    return typer.Option(name, metavar=metavar, rich_help_panel=panel, help=text, **more)


Data = Annotated[str, typer.Argument(metavar="DATA", help="A file, a bundled dataset, openml:ID or openml:NAME.")]
Target = Annotated[
    str | None,
    flag("--target", "T", DATA, "A data file or name, a reference vector, openml:ID or a JSON file."),
]
Label = Annotated[str | None, flag("--label", "COLUMN", DATA, "The label column.")]
Task = Annotated[
    str | None, flag("--task", "TASK", DATA, "classification, or regression for a label that is a number.")
]
Drop = Annotated[list[str] | None, flag("--drop", "COLUMN...", DATA, "Columns to leave out.")]
Features = Annotated[
    str | None, flag("--features", "SET", DATA, "A feature set, or names joined by commas. Usually core.")
]
Scale = Annotated[str, flag("--scale", "std|robust", DATA, "How each feature's sigma is taken.")]
Weight = Annotated[list[str] | None, flag("--weight", "NAME=W", DATA, "A feature's factor in the error. Repeatable.")]

Method = Annotated[str | None, flag("--method", "NAME", SEARCH, "How candidates are made. By default guided.")]
Optimizer = Annotated[str | None, flag("--optimizer", "NAME", SEARCH, "What picks them. Each method has a default.")]
Fitness = Annotated[str, flag("--fitness", "NAME", SEARCH, "What scores them.")]
Budget = Annotated[int | None, flag("--budget", "N", SEARCH, "Evaluations for each dataset. Usually 10,000.")]
Time = Annotated[float | None, flag("--time", "SECONDS", SEARCH, "Stop searching after this long.")]
Seed = Annotated[int, flag("--seed", "N", SEARCH, "The same seed gives the same bytes.")]
Init = Annotated[list[str] | None, flag("--init", "FILE...", SEARCH, "Datasets to start from.")]
Order = Annotated[str | None, flag("--order", "A,B,C", SEARCH, "For the ranking fitness: classifiers, best first.")]
PluginOption = Annotated[
    list[str] | None,
    flag("--option", "NAME=VALUE", SEARCH, "A plugin's option, as JSON or text. Repeatable."),
]

Jobs = Annotated[int, flag("--jobs", "N", WORKERS, "Processes. -1 uses every core.")]
Scheduler = Annotated[str | None, flag("--scheduler", "ADDRESS", WORKERS, "Work on the Dask cluster at this address.")]

Rows = Annotated[int | None, flag("--rows", "N", SHAPE, "The number of rows.")]
Columns = Annotated[int | None, flag("--columns", "N", SHAPE, "The number of attributes.")]
ClassWeights = Annotated[
    str | None, flag("--class-weights", "W,W", SHAPE, "Each class's share of the rows: 0.1,0.2,0.7.")
]

Count = Annotated[int, flag("--count", "N", OUTPUT, "How many different datasets to make.")]
Out = Annotated[Path | None, flag("--out", "DIR", OUTPUT, "Where to write. By default a new folder in ndse-out.")]
Format = Annotated[str, flag("--format", "FORMAT", OUTPUT, "csv, arff or parquet.")]
Force = Annotated[bool, flag("--force", None, OUTPUT, "Replace an earlier result in --out.")]
Json = Annotated[bool, flag("--json", None, OUTPUT, "Print one JSON object.")]
Quiet = Annotated[bool, flag("--quiet", None, OUTPUT, "No progress or notices, only warnings.", callback=hush)]


def _search_keywords(
    *,
    features: Features = None,
    task: Task = None,
    scale: Scale = "std",
    weight: Weight = None,
    method: Method = None,
    optimizer: Optimizer = None,
    fitness: Fitness = "distance",
    budget: Budget = None,
    time: Time = None,
    seed: Seed = 0,
    init: Init = None,
    order: Order = None,
    option: PluginOption = None,
    rows: Rows = None,
    columns: Columns = None,
    class_weights: ClassWeights = None,
) -> dict[str, Any]:
    keywords = {name: value for name, value in locals().items() if name not in ("weight", "order")}
    keywords["weights"] = {name: _number("--weight", one) for name, one in pairs("--weight", weight).items()} or None
    if class_weights is not None:
        keywords["class_weights"] = [_number("--class-weights", share) for share in class_weights.split(",")]
    return keywords if order is None else {**keywords, "order": order}


def sharing(keywords: Callable[..., dict[str, Any]]) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """A decorator that puts the options of `keywords` in the place of a command's keyword-only parameter `shared`.

    The command is then given the dict that `keywords` makes of them, less those that it declares itself.
    """

    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        own = inspect.signature(command).parameters
        added = {name: one for name, one in inspect.signature(keywords).parameters.items() if name not in own}

        @functools.wraps(command)
        def run(**given: Any) -> Any:
            made = keywords(**{name: given.pop(name) for name in added if name in given})
            return command(shared={name: value for name, value in made.items() if name not in own}, **given)

        merged = [one for name in own for one in (added.values() if name == "shared" else [own[name]])]
        run.__signature__ = inspect.Signature(merged)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in merged}
        return run

    return decorate


with_search_options = sharing(_search_keywords)


def call(workflow: Callable[..., Any], subject: Any, *, option: Sequence[str] | None, **keywords: Any) -> Any:
    """Run a workflow with a command's keywords, and with those that `--option NAME=VALUE` gives its plugins."""
    from ndse.generation.generate import generate

    more = {name.replace("-", "_"): _json_or_text(value) for name, value in pairs("--option", option).items()}
    taken = {*keywords, "data", "source", "progress", *inspect.signature(generate).parameters}
    for name in sorted(more.keys() & taken):
        raise InputError(f"--option cannot set {name!r}. Use only its own flag, if --help lists one.")
    return workflow(subject, **keywords, **more)


def pairs(asker: str, written: Sequence[str] | None) -> dict[str, str]:
    """The names and values of a repeatable NAME=VALUE flag."""
    found = {}
    for pair in written or ():
        name, equals, value = (part.strip() for part in pair.partition("="))
        if not name or not equals:
            raise InputError(f"{asker} takes NAME=VALUE, not {pair!r}.")
        if name in found:
            raise InputError(f"{asker} gives {name!r} twice. Keep one of them.")
        found[name] = value
    return found


def _number(asker: str, text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise InputError(f"{asker} takes numbers such as 0.25, and {text!r} is not one.") from None


def _json_or_text(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text
