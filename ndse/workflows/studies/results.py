"""A study's files, and the object that reads them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ndse.core.files import write_atomically
from ndse.report.study import positions, traits, twin_scores
from ndse.report.suite import render_suite
from ndse.workflows.output import json_bytes
from ndse.workflows.studies.comparison import MODELS, Tested
from ndse.workflows.suites import manifest as layout
from ndse.workflows.suites.manifest import METADATA, REPORT, STUDY, STUDY_RECORD, Record
from ndse.workflows.suites.reading import Suite

_MEASURES = ("error", "regret", "error_change", "regret_change")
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
        Each real and synthetic dataset's features, and each classifier's AUROC on it.
    twins : DataFrame
        Each classifier's AUROC on each twin and on its real dataset.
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

    def __repr__(self) -> str:
        return f"Study({str(self.path)!r}, {len(self.scores)} datasets, {len(self.record['classifiers'])} classifiers)"


def write_study(suite: Suite, record: Record, vectors: Sequence[Sequence[float]], outcomes: Sequence[Tested]) -> Study:
    """Write the tables, add to `metadata.csv` and the report, and write the record last.

    `vectors` has the features of each of the record's datasets.
    """
    points, features = np.array(vectors, dtype=float), record["features"]
    places, axes = positions(points, features)
    datasets = [{**one, "x": x, "y": y} for one, (x, y) in zip(record["datasets"], places.tolist(), strict=True)]
    winners = np.array([str(one["best"]) for one in datasets])
    marks = {name: traits(points, features, winners == name) for name in record["classifiers"]}
    record = {**record, "axes": axes, "traits": marks, "datasets": datasets}
    tables = {
        "scores": _scores(record, vectors),
        "twins": pd.DataFrame(_twins(record), columns=_TWINS),
        "summary": pd.DataFrame(record["summary"], columns=_SUMMARY),
        "predictions": pd.DataFrame(_predictions(outcomes, record["compared"]), columns=_PREDICTIONS),
    }
    for name, table in tables.items():
        write_atomically(suite.path / STUDY / f"{name}.csv", table.to_csv(index=False, lineterminator="\n").encode())
    made = [one for one in datasets if one["kind"] == "synthetic"]
    columns = {f"algo_{name}": {one["name"]: one["auroc"].get(name) for one in made} for name in record["classifiers"]}
    earlier = layout.added_columns(suite.path / METADATA, suite.manifest)
    write_atomically(suite.path / METADATA, layout.metadata_file(suite.manifest, {**earlier, **columns}))
    write_atomically(suite.path / REPORT, render_suite(suite.manifest, record).encode())
    write_atomically(suite.path / STUDY_RECORD, json_bytes(record))
    return Study(suite.path, record, **tables)


def _scores(record: Record, vectors: Sequence[Sequence[float]]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "instances": one["name"],
            **{key: one[key] for key in ("kind", "family", "target", "best", "x", "y")},
            **{f"feature_{name}": value for name, value in zip(record["features"], vector, strict=True)},
            **{f"algo_{name}": one["auroc"].get(name, np.nan) for name in record["classifiers"]},
        }
        for one, vector in zip(record["datasets"], vectors, strict=True)
    )


def _twins(record: Record) -> Iterable[list[Any]]:
    found = twin_scores(record).items()
    return [[twin["name"], twin["target"], name, *scores] for name, pairs in found for twin, *scores in pairs]


def _predictions(outcomes: Sequence[Tested], classifiers: Sequence[str]) -> Iterator[list[Any]]:
    for outcome in outcomes:
        split = outcome.split
        train = round(np.mean([len(one.split.training) for one in outcomes if one.split.size == split.size]))
        for model in MODELS:
            lines = zip(split.tested, outcome.predicted[model], outcome.actual, outcome.picks(model), strict=True)
            for real, predicted, actual, pick in lines:
                for at, name in enumerate(classifiers):
                    yield [
                        train,
                        split.number,
                        model,
                        real.name,
                        real.family,
                        name,
                        predicted[at],
                        actual[at],
                        at == pick,
                    ]
