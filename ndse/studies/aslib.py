"""A study as a scenario of the Algorithm Selection Library, which selectors such as asf and AutoFolio read."""

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ndse.core.errors import InputError
from ndse.io.folder import claim
from ndse.io.writers import arff_word
from ndse.learners.tasks import LEARNING
from ndse.store.layout import Record

_STEP, _MOST_FOLDS = "all", 10
_KEYS = {"instance_id": "STRING", "repetition": "NUMERIC"}
_RUN_STATUS = "{ok, timeout, memout, not_applicable, crash, other}"
_STEP_STATUS = "{ok, timeout, memout, presolved, crash, other}"


def write_scenario(scores: pd.DataFrame, record: Record, out: Path, *, force: bool) -> Path:
    """The datasets of a study's `scores` on which every learner was tried. One that failed has the score of chance."""
    learning, learners = LEARNING[record.get("task", "classification")], list(record["classifiers"])
    scores = scores[[one["best"] is not None for one in record["datasets"]]]
    if scores.empty:
        raise InputError("No dataset of the study has been scored by every learner. Run `study` again first.")
    features = {f"feature_{name}": "NUMERIC" for name in record["features"]}
    runs = [
        [name, 1, learner, *((learning.chance, "crash") if np.isnan(score) else (score, "ok"))]
        for learner in learners
        for name, score in zip(_instances(scores), scores[f"algo_{learner}"], strict=True)
    ]
    tables = {
        "algorithm_runs": ({"algorithm": "STRING", learning.metric: "NUMERIC", "runstatus": _RUN_STATUS}, runs),
        "feature_values": (features, _by_instance(scores, scores[list(features)].to_numpy().tolist())),
        "feature_runstatus": ({_STEP: _STEP_STATUS}, _by_instance(scores, [["ok"]] * len(scores))),
        "feature_costs": ({_STEP: "NUMERIC"}, _by_instance(scores, [[0]] * len(scores))),
        "cv": ({"fold": "NUMERIC"}, _by_instance(scores, [[fold] for fold in _folds(scores)])),
    }
    files = {f"{name}.arff": _arff(name, _KEYS | columns, rows) for name, (columns, rows) in tables.items()}
    files["description.txt"] = _description(out.resolve().name, learning.metric, learners, list(features))
    with claim(out) as folder:
        if not force and (taken := [name for name in files if (folder.path / name).exists()]):
            raise InputError(f"{folder.path / taken[0]} exists already. Choose another folder, or give `force=True`.")
        folder.owned = set(files)
        folder.commit(files)
        return folder.path


def _instances(scores: pd.DataFrame) -> list[str]:
    """A twin can have the name of its real dataset."""
    return [f"{kind}/{name}" for kind, name in zip(scores["kind"], scores["instances"], strict=True)]


def _by_instance(scores: pd.DataFrame, rows: Iterable[Sequence[Any]]) -> list[list[Any]]:
    return [[name, 1, *row] for name, row in zip(_instances(scores), rows, strict=True)]


def _folds(scores: pd.DataFrame) -> list[int]:
    """A family of real datasets shares a fold with its twins."""
    groups, names = pd.factorize(scores["family"].fillna(pd.Series(_instances(scores), scores.index)))
    return list(np.random.default_rng(0).permutation(len(names))[groups] % _MOST_FOLDS + 1)


def _arff(relation: str, columns: Mapping[str, str], rows: Iterable[Sequence[Any]]) -> bytes:
    head = [f"@RELATION {relation}", *(f"@ATTRIBUTE {_cell(name)} {kind}" for name, kind in columns.items()), "@DATA"]
    return "".join(f"{line}\n" for line in [*head, *(",".join(map(_cell, row)) for row in rows)]).encode()


def _cell(value: Any) -> str:
    if isinstance(value, str):
        return arff_word(value)
    return str(value) if np.isfinite(value) else "?"


def _description(name: str, metric: str, learners: Sequence[str], features: Sequence[str]) -> bytes:
    """YAML, in which a value may be written as JSON."""
    facts = {
        "scenario_id": name,
        "performance_measures": [metric],
        "maximize": [True],
        "performance_type": ["solution_quality"],
        **dict.fromkeys(("algorithm_cutoff_time", "algorithm_cutoff_memory"), "?"),
        **dict.fromkeys(("features_cutoff_time", "features_cutoff_memory"), "?"),
        "features_deterministic": features,
        "features_stochastic": None,
        "number_of_feature_steps": 1,
        "default_steps": [_STEP],
        "feature_steps": {_STEP: {"provides": features}},
        "metainfo_algorithms": {learner: {"configuration": "", "deterministic": True} for learner in learners},
    }
    return "".join(f"{key}: {json.dumps(value)}\n" for key, value in facts.items()).encode()
