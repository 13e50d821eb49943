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

_DATA, _SEARCH, _SHAPE, _OUTPUT = "Target and data", "Search", "Exact constraints", "Output"


def _option(flag: str, metavar: str | None, panel: str, text: str, **more: Any) -> Any:
    return typer.Option(flag, metavar=metavar, rich_help_panel=panel, help=text, **more)


Data = Annotated[str, typer.Argument(metavar="DATA", help="A file, a bundled dataset, openml:ID or openml:NAME.")]
Target = Annotated[
    str | None,
    _option("--target", "T", _DATA, "A data file or name, a reference vector, openml:ID or a JSON file."),
]
Label = Annotated[str | None, _option("--label", "COLUMN", _DATA, "The class column.")]
Drop = Annotated[list[str] | None, _option("--drop", "COLUMN...", _DATA, "Columns to leave out.")]
Features = Annotated[str, _option("--features", "SET", _DATA, "A feature set, or pymfe names joined by commas.")]
Scale = Annotated[str, _option("--scale", "std|robust", _DATA, "How each feature's sigma is taken.")]
Weight = Annotated[
    list[str] | None, _option("--weight", "NAME=W", _DATA, "A feature's factor in the error. Repeatable.")
]

Method = Annotated[str | None, _option("--method", "NAME", _SEARCH, "How candidates are made. By default guided.")]
Optimizer = Annotated[
    str | None, _option("--optimizer", "NAME", _SEARCH, "What picks them. Each method has a default.")
]
Fitness = Annotated[str, _option("--fitness", "NAME", _SEARCH, "What scores them.")]
Budget = Annotated[int | None, _option("--budget", "N", _SEARCH, "Evaluations for each dataset. Usually 10,000.")]
Time = Annotated[float | None, _option("--time", "SECONDS", _SEARCH, "Stop searching after this long.")]
Seed = Annotated[int, _option("--seed", "N", _SEARCH, "The same seed gives the same bytes.")]
Init = Annotated[list[str] | None, _option("--init", "FILE...", _SEARCH, "Datasets to start from.")]
Order = Annotated[str | None, _option("--order", "A,B,C", _SEARCH, "For the ranking fitness: classifiers, best first.")]
PluginOption = Annotated[
    list[str] | None,
    _option("--option", "NAME=VALUE", _SEARCH, "A plugin's option, as JSON or text. Repeatable."),
]
Jobs = Annotated[int, _option("--jobs", "N", _SEARCH, "Processes. -1 uses every core.")]

Rows = Annotated[int | None, _option("--rows", "N", _SHAPE, "The number of rows.")]
Columns = Annotated[int | None, _option("--columns", "N", _SHAPE, "The number of attributes.")]
ClassWeights = Annotated[
    str | None, _option("--class-weights", "W,W", _SHAPE, "Each class's share of the rows: 0.1,0.2,0.7.")
]

Count = Annotated[int, _option("--count", "N", _OUTPUT, "How many different datasets to make.")]
Out = Annotated[Path | None, _option("--out", "DIR", _OUTPUT, "Where to write. By default a new folder in ndse-out.")]
Format = Annotated[str, _option("--format", "FORMAT", _OUTPUT, "csv, arff or parquet.")]
Force = Annotated[bool, _option("--force", None, _OUTPUT, "Replace an earlier result in --out.")]
Json = Annotated[bool, _option("--json", None, _OUTPUT, "Print one JSON object.")]
Quiet = Annotated[bool, _option("--quiet", None, _OUTPUT, "No progress or notices, only warnings.", callback=hush)]


def _search_keywords(
    *,
    features: Features = "core",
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
    options = plugin_options(option)
    if order is not None:
        if "order" in options:
            raise InputError("--order and --option both give the order. Keep one of them.")
        options["order"] = order
    weights = {name: _number("--weight", value) for name, value in _pairs("--weight", weight).items()}
    shares = None if class_weights is None else class_weights.split(",")
    return {
        "features": features,
        "scale": scale,
        "weights": weights or None,
        "method": method,
        "optimizer": optimizer,
        "fitness": fitness,
        "budget": budget,
        "time": time,
        "seed": seed,
        "init": init or None,
        "rows": rows,
        "columns": columns,
        "class_weights": shares and [_number("--class-weights", share) for share in shares],
        **options,
    }


def with_search_options(command: Callable[..., None]) -> Callable[..., None]:
    """Put the search options in the place of a command's keyword-only parameter `search`.

    The command is then given them as one dict of `ndse.generate`'s keywords. One that it declares itself is
    left out.
    """
    own = inspect.signature(command).parameters
    shared = {
        name: parameter for name, parameter in inspect.signature(_search_keywords).parameters.items() if name not in own
    }

    @functools.wraps(command)
    def run(**given: Any) -> None:
        written = given.get("option")
        search = _search_keywords(**{name: given.pop(name) for name in shared})
        if clashes := [name for name in plugin_options(written) if name in own]:
            raise _not_an_option(clashes[0])
        command(search={name: value for name, value in search.items() if name not in own}, **given)

    merged = [one for name in own for one in (shared.values() if name == "search" else [own[name]])]
    run.__signature__ = inspect.Signature(merged)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in merged}
    return run


def plugin_options(written: Sequence[str] | None) -> dict[str, Any]:
    """The keywords that `--option NAME=VALUE` stands for."""
    from ndse.workflows.generate import generate

    pairs = _pairs("--option", written)
    options = {name.replace("-", "_"): _json_or_text(value) for name, value in pairs.items()}
    for name in options:
        if name in inspect.signature(generate).parameters:
            raise _not_an_option(name)
    return options


def _not_an_option(name: str) -> InputError:
    return InputError(f"{name!r} is not a plugin's option. Give it by its own flag, which --help lists.")


def _pairs(flag: str, written: Sequence[str] | None) -> dict[str, str]:
    pairs = {}
    for pair in written or ():
        name, equals, value = (part.strip() for part in pair.partition("="))
        if not name or not equals:
            raise InputError(f"{flag} takes NAME=VALUE, not {pair!r}.")
        if name in pairs:
            raise InputError(f"{flag} gives {name!r} twice. Keep one of them.")
        pairs[name] = value
    return pairs


def _number(flag: str, text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise InputError(f"{flag} takes numbers such as 0.25, and {text!r} is not one.") from None


def _json_or_text(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text
