"""A study's files, and the object that reads them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ndse.analysis.scales import imputed
from ndse.core.dataset import Floats
from ndse.generation.output import versions
from ndse.learners.estimators import description_of
from ndse.report.figures import as_file
from ndse.report.folders import render_folder
from ndse.report.instance_space import space_figures
from ndse.report.study import score_key, traits, twin_scores
from ndse.store import isa
from ndse.store.annotation import commit_study
from ndse.store.layout import Record
from ndse.store.manifest import FORMAT
from ndse.studies.aslib import write_scenario
from ndse.studies.comparison import SplitResult, summarise, vectors_of
from ndse.studies.leaks import Synthetic
from ndse.studies.real import Real
from ndse.studies.run import Run
from ndse.studies.space import analysed

_TIE = 1e-8
_MEASURES = ("error", "regret", "error_change", "regret_change", "regret_less_single_best")
_SUMMARY = [
    *("train", "model", "synthetic", "tested", "families"),
    *(measure + end for measure in _MEASURES for end in ("", "_low", "_high")),
]
_TWINS = ["instances", "target", "classifier", "twin", "real"]
_PREDICTIONS = ["train", "split", "model", "instances", "family", "classifier", "predicted", "actual", "picked"]


@dataclass(frozen=True, eq=False, repr=False)
class Study:
    """What `study` found. Each table is also a CSV file of its name in the suite's ``study`` folder.

    Attributes
    ----------
    path : Path
        The suite's folder.
    record : dict
        The content of ``study/study.json``.
    scores : DataFrame
        Each real and synthetic dataset's features, and each learner's score on it.
    twins : DataFrame
        Each learner's score on each twin and on its real dataset.
    summary : DataFrame
        The meta-model's error and regret with and without synthetic datasets. It is empty if none was trained.
    predictions : DataFrame
        What each model predicted for each held-out dataset.
    """

    path: Path
    record: dict[str, Any]
    scores: pd.DataFrame
    twins: pd.DataFrame
    summary: pd.DataFrame
    predictions: pd.DataFrame

    def to_aslib(self, out: str | PathLike[str], *, force: bool = False) -> Path:
        """Write the features and scores into a folder as an ASlib scenario. `force` replaces an earlier one."""
        return write_scenario(self.scores, self.record, Path(out).expanduser(), force=force)

    def __repr__(self) -> str:
        return f"Study({str(self.path)!r}, {len(self.scores)} datasets, {len(self.record['classifiers'])} classifiers)"


def write_study(
    run: Run, settings: Record, outcomes: Sequence[SplitResult] = (), *, reason: str | None = None
) -> Study:
    """Write the tables, add to `metadata.csv` and the report, and write the record last.

    Without `outcomes`, `reason` says why no meta-model was tested.
    """
    suite, real = run.suite, [one for one in run.data.members if one.scores.values or one.scores.failures]
    datasets: list[Real | Synthetic] = [*real, *run.made]
    measured = vectors_of(datasets, run.features)
    vectors = imputed(measured, measured)
    entries, learners = [_entry(run, one) for one in datasets], [one.name for one in run.portfolio]
    places, analysis = analysed(entries, vectors, run.features, learners, run.data.task)
    entries = [{**entry, "x": x, "y": y} for entry, (x, y) in zip(entries, places.tolist(), strict=True)]
    winners = np.array([entry["best"] or "" for entry in entries])
    record: Record = {
        "format": FORMAT,
        "settings": settings,
        "versions": versions(),
        "task": run.data.task,
        "one_hot": run.one_hot,
        "suite": {entry["name"]: entry["sha256"] for entry in suite.manifest["datasets"]},
        "classifiers": {one.name: description_of(one.estimator) for one in run.portfolio},
        "features": run.features,
        **analysis,
        "traits": {one.name: traits(vectors, run.features, winners == one.name) for one in run.portfolio},
        "datasets": entries,
        "unscored": len(run.data.members) - len(real),
        "skipped": run.data.skipped,
        "links": run.links,
        "compared": run.compared,
        "no_meta_model": reason,
        "splits": [_split_entry(one, run.fills.get(one.split)) for one in outcomes],
        "summary": summarise(outcomes),
    }
    found = twin_scores(record).items()
    twins = [[twin["name"], twin["target"], name, *scores] for name, pairs in found for twin, *scores in pairs]
    tables = {
        "scores": _scores(record, measured),
        "twins": pd.DataFrame(twins, columns=_TWINS),
        "summary": pd.DataFrame(record["summary"], columns=_SUMMARY),
        "predictions": pd.DataFrame(_predictions(outcomes, record["compared"]), columns=_PREDICTIONS),
    }
    columns = {
        f"algo_{name}": {one.name: isa.performance(one.scores.values.get(name)) for one in run.made}
        for name in record["classifiers"]
    }
    files = {f"{name}.csv": table.to_csv(index=False, lineterminator="\n").encode() for name, table in tables.items()}
    files |= {f"{name}.svg": as_file(one) for name, one in space_figures(record["space"], record["ranks"]).items()}
    commit_study(suite.path, suite.manifest, record, files, columns, render_folder(suite.manifest, record))
    return Study(suite.path, record, **tables)


def _entry(run: Run, one: Real | Synthetic) -> Record:
    names = [learner.name for learner in run.portfolio]
    scores = {name: one.scores.values[name] for name in names if name in one.scores.values}
    failures = {name: one.scores.failures[name] for name in names if name in one.scores.failures}
    target = one.sources[0] if isinstance(one, Synthetic) and run.lineage.twins else None
    best = [name for name, score in scores.items() if score >= max(scores.values()) - _TIE]
    all_competed = best and len(scores) + len(failures) == len(names)
    return {
        "name": one.name,
        "kind": "real" if isinstance(one, Real) else "synthetic",
        "family": one.family if isinstance(one, Real) else target and target.family,
        "target": target and target.name,
        "best": (best[0] if len(best) == 1 else "a tie") if all_competed else None,
        score_key(run.data.task): scores,
        "failures": failures,
    }


def _split_entry(outcome: SplitResult, fill: str | None) -> Record:
    return {
        "split": outcome.split.number,
        "training": [real.name for real in outcome.split.training],
        "tested": [real.name for real in outcome.split.tested],
        "fill": fill,
        "synthetic": [made.name for made in outcome.synthetic],
        "kept_out": dict(outcome.kept_out),
    }


def _scores(record: Record, vectors: Floats) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "instances": one["name"],
            **{key: one[key] for key in ("kind", "family", "target", "best", "x", "y")},
            **{f"feature_{name}": value for name, value in zip(record["features"], vector, strict=True)},
            **{f"algo_{name}": one[score_key(record["task"])].get(name, np.nan) for name in record["classifiers"]},
        }
        for one, vector in zip(record["datasets"], vectors, strict=True)
    )


def _predictions(outcomes: Sequence[SplitResult], classifiers: Sequence[str]) -> Iterator[list[Any]]:
    for outcome in outcomes:
        split = outcome.split
        train = round(np.mean([len(one.split.training) for one in outcomes if one.split.size == split.size]))
        for model in outcome.predicted:
            predicted, picks = outcome.predicted[model], outcome.picks(model)
            for (row, real), (at, name) in product(enumerate(split.tested), enumerate(classifiers)):
                figures = predicted[row, at], outcome.actual[row, at], at == picks[row]
                yield [train, split.number, model, real.name, real.family, name, *figures]
