"""`ndse distill`."""

from collections.abc import Mapping
from typing import Annotated, Any

from ndse.cli import options
from ndse.cli.options import DATA, SEARCH, SHAPE, flag
from ndse.cli.outcome import search_into, show_outcome
from ndse.cli.terminal import show, show_table
from ndse.report import text
from ndse.report.distilled_text import comparison_rows, share

Classifier = Annotated[
    str,
    flag(
        "--classifier",
        "NAME",
        SEARCH,
        "nb or svm, which are fast; tree, knn, logistic, lda, rbf, forest, boosting; or a scikit-learn class name.",
    ),
]
Rows = Annotated[int, flag("--rows", "N", SHAPE, "Rows to evolve.")]
Budget = Annotated[int, flag("--budget", "N", SEARCH, "Evaluations.")]
Optimizer = Annotated[str, flag("--optimizer", "NAME", SEARCH, "What picks candidates, such as random.")]
Holdout = Annotated[float, flag("--holdout", "SHARE", DATA, "Rows kept from the search, to judge it on.")]


def distill(
    data: options.Data,
    label: options.Label = None,
    drop: options.Drop = None,
    task: options.Task = None,
    holdout: Holdout = 0.25,
    classifier: Classifier = "nb",
    optimizer: Optimizer = "de",
    budget: Budget = 4_000,
    time: options.Time = None,
    seed: options.Seed = 0,
    init: options.Init = None,
    option: options.PluginOption = None,
    rows: Rows = 10,
    out: options.Out = None,
    format: options.Format = "csv",
    force: options.Force = False,
    quiet: options.Quiet = False,
) -> None:
    """Evolve a few rows that train a classifier as well as the whole dataset."""
    keywords = dict(locals())
    from ndse.distillation.distill import distill

    show_outcome(search_into(distill, keywords.pop("data"), **keywords), _show)


def _show(record: Mapping[str, Any]) -> None:
    summary = record["summary"]
    if rows := comparison_rows(record):
        headings = [f"{summary['classifier']} trained on", "held-out AUROC", "balanced accuracy"]
        show_table(headings, rows, numeric=headings[1:])
        show(f"on {text.counted(summary['held_out_rows'], 'row')} that the search never saw", style="dim")
        show()
    show(f"Training AUROC {share(summary['training_auroc'])} after {text.effort(record)}.", style="bold")
