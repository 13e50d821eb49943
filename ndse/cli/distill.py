"""`ndse distill`."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from ndse.cli import options
from ndse.cli.folders import output_folder
from ndse.cli.options import DATA, SEARCH, SHAPE, flag
from ndse.cli.outcome import saved_on_interrupt
from ndse.cli.progress import search_progress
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
    with (
        output_folder(out, data) as folder,
        saved_on_interrupt(folder),
        search_progress(time=time, quiet=quiet) as callbacks,
    ):
        from ndse.distillation.distill import distill

        options.call(
            distill,
            data,
            classifier=classifier,
            label=label,
            drop=drop or (),
            holdout=holdout,
            optimizer=optimizer,
            budget=budget,
            time=time,
            seed=seed,
            init=init or None,
            rows=rows,
            out=folder,
            format=format,
            force=force,
            callbacks=callbacks,
            option=option,
        )
    _show(folder, json.loads((folder / "result.json").read_bytes()))


def _show(folder: Path, record: Mapping[str, Any]) -> None:
    summary = record["summary"]
    if rows := comparison_rows(record):
        headings = [f"{summary['classifier']} trained on", "held-out AUROC", "balanced accuracy"]
        show_table(headings, rows, numeric=headings[1:])
        show(f"on {text.counted(summary['held_out_rows'], 'row')} that the search never saw", style="dim")
        show()
    ending = ", at the time limit" if record["status"] == "time limit" else ""
    evaluations = text.counted(record["evaluations"], "evaluation")
    show(f"Training AUROC {share(summary['training_auroc'])} after {evaluations}{ending}.", style="bold")
    show(f"Dataset: {folder / record['file']}")
    show(f"Report: {folder / 'report.html'}")
