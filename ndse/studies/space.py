"""A study's datasets in the instance space, and its learners' mean ranks."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ndse.analysis.instance_space import held_out_groups, instance_space
from ndse.analysis.projection import principal_projection, project
from ndse.analysis.ranks import mean_ranks
from ndse.core.dataset import Floats, Task
from ndse.learners.tasks import LEARNING
from ndse.report.study import score_key
from ndse.store.layout import Record

_LEAST_RANKED = 5


def analysed(
    entries: Sequence[Record], vectors: Floats, features: Sequence[str], learners: Sequence[str], task: Task
) -> tuple[Floats, Record]:
    """Each dataset's place, and the record's ``projection``, ``space`` and ``ranks``.

    Only datasets that every learner has tried are fitted to or ranked, and related ones are never on both sides of a
    test. Where they are too few, the projection is of principal components.
    """
    by_dataset = [entry[score_key(task)] for entry in entries]
    scores = np.array([[found.get(name, np.nan) for name in learners] for found in by_dataset])
    counts = np.array([len(found) + len(entry["failures"]) for found, entry in zip(by_dataset, entries, strict=True)])
    is_tried = counts == len(learners)
    groups = np.array([entry["family"] or f"{entry['kind']} {entry['name']}" for entry in entries])[is_tried].tolist()
    skills, held_out = np.maximum(scores[is_tried] - LEARNING[task].chance, 0), held_out_groups(groups)
    space = instance_space(vectors[is_tried], features, skills, learners, ~held_out, held_out)
    if space is None:
        spread = vectors.std(axis=0)
        projection = principal_projection(vectors, np.where(spread > 1e-9, spread, 1), features)
    else:
        projection, space["kinds"] = space["projection"], np.array([one["kind"] for one in entries])[is_tried].tolist()
    places = project(vectors[:, [list(features).index(name) for name in projection["features"]]], projection)
    return places, {"projection": projection, "space": space, "ranks": _ranks(scores[is_tried], groups, learners)}


def _ranks(scores: Floats, groups: Sequence[str], learners: Sequence[str]) -> Record | None:
    """The tests need independent datasets, so related ones count once, by their mean. A failure ranks last."""
    means = pd.DataFrame(scores).groupby(np.array(groups)).mean().fillna(-np.inf).to_numpy()
    if len(learners) < 2 or len(means) < _LEAST_RANKED:
        return None
    return {
        "learners": list(learners),
        "over": "datasets, of which related ones count as one",
        **mean_ranks(means)._asdict(),
    }
