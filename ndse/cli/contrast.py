"""`ndse contrast`."""

from typing import TYPE_CHECKING, Annotated

import typer

from ndse.cli import batches, options
from ndse.cli.options import DATA, SEARCH, flag
from ndse.cli.progress import overall_progress
from ndse.cli.stream import Like, Where, ranges_of
from ndse.cli.terminal import show, show_table
from ndse.core.words import counted
from ndse.report import contrast_text as words

if TYPE_CHECKING:
    from ndse.contrasts.results import Contrast

_MOST_PAIRS_WITH_RULES = 6

Learners = Annotated[
    list[str],
    typer.Argument(
        metavar="LEARNER LEARNER...",
        help="Names such as knn and forest, scikit-learn class names, or your own as MODULE:NAME or FILE.py:NAME. "
        "Rename one as NAME=LEARNER.",
    ),
]
Rows = Annotated[int, flag("--rows", "N", DATA, "How many rows the learners train on.")]
Features = Annotated[
    str | None, flag("--features", "SET", DATA, "What rules and the instance space are made of. Usually behaviour.")
]
Real = Annotated[str | None, flag("--real", "SOURCE", DATA, "Real datasets to set beside the synthetic ones.")]
PerPair = Annotated[int, flag("--per-pair", "N", SEARCH, "Different datasets for each ordered pair.")]
Budget = Annotated[int, flag("--budget", "N", SEARCH, "The search's evaluations. Each fits every learner once.")]
Scoring = Annotated[str | None, flag("--scoring", "NAME", SEARCH, "A scikit-learn scorer. By default AUROC, or R2.")]
Timeout = Annotated[float, flag("--timeout", "SECONDS", SEARCH, "When one fit counts as hanging.")]


def contrast(
    learners: Learners,
    *,
    rows: Rows = 300,
    where: Where = None,
    like: Like = None,
    task: options.Task = None,
    features: Features = None,
    real: Real = None,
    label: options.Label = None,
    drop: options.Drop = None,
    per_pair: PerPair = 1,
    budget: Budget = 800,
    scoring: Scoring = None,
    timeout: Timeout = 60,
    seed: options.Seed = 0,
    jobs: options.Jobs = 1,
    scheduler: options.Scheduler = None,
    out: batches.Out,
    format: options.Format = "csv",
    force: options.Force = False,
    quiet: options.Quiet = False,
) -> None:
    """Find data on which each learner beats each other one, prove it on fresh rows, and explain it."""
    keywords = {name: value for name, value in locals().items() if name not in ("where", "quiet")}
    ranges = ranges_of(where)
    from ndse.contrasts.contrast import contrast

    with batches.resumable(), overall_progress(quiet=quiet, unit="step") as progress:
        found = contrast(where=ranges, progress=progress, **keywords)
    _show(found)


def _show(found: "Contrast") -> None:
    pairs, rows = words.pairs_of(found.manifest), []
    for pair in pairs:
        findings = [(words.lead_in_words(one["lead"]), words.causes_in_words(one)) for one in pair.confirmed]
        rows += [[pair.winner, pair.loser, *one] for one in findings or [("nothing found", words.nothing_found(pair))]]
    show_table(["winner", "loser", f"lead in {found.manifest['metric']} (95% interval)", "what it takes"], rows)
    show()
    for pair in pairs if len(pairs) <= _MOST_PAIRS_WITH_RULES else ():
        if rule := pair.rule:
            show(
                f"{pair.winner} beats {pair.loser} on {rule['usual_share']:.0%} of ordinary datasets, "
                f"and on {words.share_in_words(rule)} where {words.rule_in_words(rule)}."
            )
    for one in found.manifest["learner_failures"]:
        place = found.path / one["dataset"] if one["test"] else one["dataset"]
        show(f"Failed: {one['learner']}, {counted(one['count'], 'time')}, as on {place}. {one['reason']}")
    show(f"{sum(bool(pair.confirmed) for pair in pairs)} of {len(pairs)} pairs have a confirmed lead.", style="bold")
    show(f"Datasets: {found.path / 'datasets'}")
    show(f"Report: {found.path / 'report.html'}")
