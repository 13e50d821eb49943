"""`ndse selector`."""

from typing import Annotated

from ndse.cli import batches, options, stream, study
from ndse.cli.options import DATA, OUTPUT, WORKERS, flag
from ndse.cli.progress import overall_progress
from ndse.cli.terminal import show, show_table

Real = Annotated[
    str | None,
    flag("--real", "SOURCE", DATA, "Tables to train and test on too: a folder, openml-suite:ID, or a list."),
]
Scoring = Annotated[str | None, flag("--scoring", "NAME", DATA, "A scorer of scikit-learn's. By default AUROC, or R2.")]
Count = Annotated[int, flag("--count", "N", OUTPUT, "How many datasets to stream. More extend the folder.")]
Timeout = Annotated[float, flag("--timeout", "SECONDS", WORKERS, "Give up a fit that takes longer.")]


def selector(
    *,
    classifiers: study.Classifiers = None,
    regressors: study.Regressors = None,
    task: options.Task = None,
    scoring: Scoring = None,
    where: stream.Where = None,
    like: stream.Like = None,
    real: Real = None,
    label: options.Label = None,
    drop: options.Drop = None,
    jobs: options.Jobs = 1,
    scheduler: options.Scheduler = None,
    timeout: Timeout = 60,
    count: Count = 1000,
    seed: stream.Seed = 0,
    out: batches.Out,
    force: options.Force = False,
    quiet: options.Quiet = False,
) -> None:
    """Train an algorithm selector for your learners on streamed datasets, and test it on real ones."""
    keywords = {name: value for name, value in locals().items() if name not in ("where", "quiet")}
    ranges = stream.ranges_of(where)
    from ndse.report.selector import regret_table, verdicts
    from ndse.selection.training import selector
    from ndse.store.manifest import read_manifest

    with batches.resumable(), overall_progress(quiet=quiet) as progress:
        selector(where=ranges, progress=progress, **keywords)
    manifest = read_manifest(out := out.expanduser())
    if manifest["assessment"]:
        headings, rows = regret_table(manifest["assessment"])
        show_table(headings, rows, numeric=headings[1:])
        show()
    for line in verdicts(manifest["assessment"]):
        show(line, style="bold")
    show(f"Selector: {out / 'selector.json'}")
    show(f"Report: {out / 'report.html'}")
