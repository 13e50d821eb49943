"""`ndse study`."""

from pathlib import Path
from typing import Annotated

import typer

from ndse.cli import batches, options
from ndse.cli.options import DATA, OUTPUT, flag
from ndse.cli.terminal import as_flags, show, show_table, tell
from ndse.core.errors import InputError

_META_MODEL = "Meta-model"

Folder = Annotated[Path, typer.Argument(metavar="DIR", help="The folder that suite, fill, stream or contrast wrote.")]
Classifiers = Annotated[
    list[str] | None,
    flag(
        "--classifiers",
        "NAME...",
        DATA,
        "By default nb, knn, tree, logistic, rbf and forest. Also svm, lda, boosting, a scikit-learn class name, "
        "or your own as MODULE:NAME or FILE.py:NAME. Rename one as NAME=CLASSIFIER.",
    ),
]
Regressors = Annotated[
    list[str] | None,
    flag("--regressors", "NAME...", DATA, "Likewise. By default linear, knn, tree, rbf, forest and boosting."),
]
Real = Annotated[
    str | None,
    flag("--real", "SOURCE", DATA, "More real datasets: corpus, a folder, openml-suite:ID, or names joined by commas."),
]
Label = Annotated[str | None, flag("--label", "COLUMN", DATA, "The label column of those of --real.")]
Drop = Annotated[list[str] | None, flag("--drop", "COLUMN...", DATA, "Columns to leave out of those of --real.")]
Train = Annotated[
    list[str] | None,
    flag("--train", "N...", _META_MODEL, "How many real datasets to train on. By default all that are not held out."),
]
Splits = Annotated[
    int, flag("--splits", "N", _META_MODEL, "Parts of the real datasets, each held out once. 0 only scores.")
]
Seed = Annotated[int, flag("--seed", "N", _META_MODEL, "Decides the splits.")]
Aslib = Annotated[Path | None, flag("--aslib", "DIR", OUTPUT, "Also write an ASlib scenario into this folder.")]
Force = Annotated[bool, flag("--force", None, OUTPUT, "Replace an earlier scenario in --aslib.")]


def study(
    folder: Folder,
    *,
    classifiers: Classifiers = None,
    regressors: Regressors = None,
    real: Real = None,
    label: Label = None,
    drop: Drop = None,
    train: Train = None,
    splits: Splits = 5,
    seed: Seed = 0,
    jobs: options.Jobs = 1,
    scheduler: options.Scheduler = None,
    aslib: Aslib = None,
    force: Force = False,
    quiet: options.Quiet = False,
) -> None:
    """Score learners on a suite, and test whether it helps to predict their scores on real data."""
    from ndse.report.study import classifier_table, summary_table
    from ndse.report.verdicts import verdicts
    from ndse.studies.study import study

    try:
        with batches.overall_progress(quiet=quiet) as progress:
            found = study(
                folder,
                classifiers=classifiers,
                regressors=regressors,
                real=real,
                label=label,
                drop=drop or (),
                train=_sizes(train or []),
                splits=splits,
                seed=seed,
                jobs=jobs,
                scheduler=scheduler,
                progress=progress,
            )
    except KeyboardInterrupt:
        tell("Interrupted. Finished scores are saved, and the same command resumes.")
        raise
    headings, rows = classifier_table(found.record)
    show_table(headings, rows, numeric=headings[1:])
    show()
    if found.record["summary"]:
        headings, rows = summary_table(found.record, with_changes=False)
        show_table(headings, rows, numeric=headings[2:])
        show()
    for headline, *findings in verdicts(found.record) or [[as_flags(found.record["no_meta_model"])]]:
        show(headline, style="bold")
        for line in findings:
            show(line)
    show(f"Tables: {found.path / 'study'}")
    show(f"Report: {found.path / 'report.html'}")
    if aslib is not None:
        show(f"Scenario: {found.to_aslib(aslib, force=force)}")


def _sizes(written: list[str]) -> list[int]:
    try:
        return [int(part) for one in written for part in one.split(",")]
    except ValueError:
        raise InputError(f"--train takes whole numbers, such as 20,50, not {' '.join(written)!r}.") from None
