"""`ndse recommend`."""

import json
from pathlib import Path
from typing import Annotated

from ndse.cli import options
from ndse.cli.options import DATA, flag
from ndse.cli.terminal import show, show_table
from ndse.report.text import number

_SELECTOR = "Selector"

Selector = Annotated[
    Path | None,
    flag("--selector", "DIR", _SELECTOR, "What `ndse selector` wrote. By default one for 14 common classifiers."),
]
Tries = Annotated[int, flag("--try", "N", _SELECTOR, "Cross-validate the N most promising learners.")]
Classifiers = Annotated[
    list[str] | None, flag("--classifiers", "NAME...", _SELECTOR, "Your own again, so that they can be tried.")
]
Regressors = Annotated[list[str] | None, flag("--regressors", "NAME...", _SELECTOR, "Likewise.")]
Task = Annotated[str | None, flag("--task", "TASK", DATA, "classification or regression. By default the selector's.")]


def recommend(
    data: options.Data,
    *,
    selector: Selector = None,
    tries: Tries = 4,
    classifiers: Classifiers = None,
    regressors: Regressors = None,
    label: options.Label = None,
    drop: options.Drop = None,
    task: Task = None,
    as_json: options.Json = False,
    quiet: options.Quiet = False,
) -> None:
    """Rank learners for a table, with the score that each is expected to have."""
    keywords = {name: value for name, value in locals().items() if name not in ("as_json", "quiet")}
    from ndse.selection.recommend import recommend

    ranking = recommend(**keywords)
    facts, tried = ranking.attrs, ranking.attrs["tried"]
    rows = ranking.astype(object).where(ranking.notna(), None).reset_index().to_dict("records")
    if as_json:
        print(json.dumps({"best": ranking.index[0], **facts, "learners": rows}, indent=1))
        return
    decimals = "{:.3f}".format if ranking.abs().max(axis=None) < 10 else number
    headings = ["learner", "expected", "90% interval", *["cross-validated"] * bool(tried)]
    lines = [
        [name, "failed"]
        if name in facts["failures"]
        else [
            name,
            decimals(expected),
            f"{decimals(low)} to {decimals(high)}",
            *([decimals(tried[name])] if name in tried else []),
        ]
        for name, expected, low, high in ranking.itertuples()
    ]
    show_table(headings, lines, numeric=headings[1:])
    show()
    show(f"Recommended: {ranking.index[0]}, by {facts['scoring']} on new rows.", style="bold")
