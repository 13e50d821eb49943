"""What a result's error does not say: how it depends on ties, what it missed, and how it compares."""

from dataclasses import asdict, replace
from typing import Any

import numpy as np

from metafeatures.feature_set import specs_of
from ndse.core import registry
from ndse.core.dataset import Dataset, Floats
from ndse.core.loop import Search
from ndse.core.protocols import Extractor, Fitness, Score
from ndse.core.target import Target
from ndse.datasets import reference
from ndse.datasets.overlap import copied_share, duplicate_share
from ndse.execution.job import Job
from ndse.models.model import Model
from ndse.tables.form import Form
from ndse.tables.real import RealTable
from ndse.targets.features import extractor, measure, real_values, select

OTHER_TREE_SEEDS = (1, 2, 3)
_FRESH_DRAWS = 5
# After fewer evaluations, measuring under other seeds would add much to a time limit.
_QUICK_ENOUGH = 30
# In sigmas. Breaking the tree's ties another way moves a real dataset's features by less.
MISS = 0.25
FAR_OUTSIDE = 1.0
# A shorter search may just have been unlucky.
_LONG_ENOUGH_TO_STALL = 1000


def assess_rows(job: Job, dataset: Dataset) -> dict[str, float]:
    """The shares of rows that repeat, and that come from the target or a starting dataset."""
    starts = [start.dataset for start in job.starts]
    return {
        "duplicate_share": duplicate_share(dataset),
        "copied_share": copied_share(dataset, starts, job.data),
    }


def assess_model(model: Any, fitness: Fitness, rows: int, seed: int, *, hurried: bool) -> dict[str, float]:
    """The mean cost of fresh draws, which shows whether the written table stands for what `sample` gives."""
    rng = np.random.default_rng([seed, _FRESH_DRAWS])
    scores = [fitness(model.draw(rows, rng)) for _ in range(1 if hurried else _FRESH_DRAWS)]
    return {"fresh_error": sum(score.cost if isinstance(score, Score) else score for score in scores) / len(scores)}


def assess_twin(job: Job, model: Any, *, hurried: bool) -> dict[str, Any]:
    """What each real column was taken for, the rules that are kept, and what the model gives away."""
    real = job.data
    if (
        not isinstance(model, Model)
        or not isinstance(real, RealTable)
        or not isinstance(form := real.full_schema.form, Form)
    ):
        return {}
    # Fitting takes a while to import, which a search from a vector is spared.
    from ndse.models.exposure import measure_exposure

    names = [column.name for column in (*real.full_schema.columns, real.label_column)]
    exposure = None if hurried else measure_exposure(real, np.random.default_rng(job.seed))
    return {
        "kinds": {name: field.kind.description for name, field in zip(names, form.fields, strict=False)},
        "rules": [] if model.rules is None else list(model.rules.words),
        "min_count": real.holders.min_count,
        "holders": len(real.holders),
        "exposure": exposure and asdict(exposure),
    }


def assess_match(job: Job, dataset: Dataset, features: Floats, search: Search) -> dict[str, Any]:
    """How well `features`, the dataset's vector, meet the job's target."""
    target, extract = job.target, job.extractor
    assert target is not None and extract is not None
    residuals = dict(zip(target.names, target.residuals(features).tolist(), strict=True))
    missed = [
        name
        for name, weight in zip(target.names, target.weights, strict=True)
        if weight and not abs(residuals[name]) * min(weight, 1) ** 0.5 < MISS
    ]
    is_slow = job.time is not None and search.evaluations < min(_QUICK_ENOUGH, search.budget)
    return {
        "distance": float(target.error(features)),
        "other_seed_errors": {} if is_slow else _other_seed_errors(job, target, dataset),
        "nearest_real": _nearest_real(target, extract),
        "outside_real": outside_real(target, extract),
        "misses": {name: residuals[name] for name in sorted(missed, key=lambda name: -abs(residuals[name]))},
        "stalled": bool(missed) and _stalled(search),
    }


def _other_seed_errors(job: Job, target: Target, dataset: Dataset) -> dict[str, float]:
    """A search can fit the way one seed breaks the tree's ties. These errors show what remains without that."""
    if callable(job.features) or not any(spec.seeded for spec in specs_of(job.extractor)):
        return {}
    # A written target can imply its set, and with that its convention.
    set_name = getattr(job.extractor, "set_name", None)
    features = (
        set_name if job.features in (None, "core") and set_name in registry.plugins("extractor") else job.features
    )
    errors = {}
    for seed in OTHER_TREE_SEEDS:
        extract = select(target.names, extractor(features, tree_seed=seed), tree_seed=seed)
        errors[str(seed)] = float(target.error(measure(extract, dataset)))
    return errors


def _nearest_real(target: Target, extract: Extractor) -> dict[str, Any] | None:
    """The closest reference dataset other than the target itself and its duplicates."""
    columns = real_values(extract, target.task)
    if len(columns) < len(target.names):
        return None
    vectors = np.column_stack([columns[name] for name in target.names])
    errors = np.nan_to_num(target.error(vectors), nan=np.inf, posinf=np.inf)
    middle = (target.low + target.high) / 2
    errors[replace(target, low=middle, high=middle, weights=np.ones_like(middle)).error(vectors) < 1e-9] = np.inf
    entry = reference.entries(target.task)[np.argmin(errors)]
    return {"key": entry.key, "name": entry.name, "error": float(errors.min())} if np.isfinite(errors.min()) else None


def outside_real(target: Target, extract: Extractor) -> dict[str, float]:
    """The features wanted far beyond all reference datasets, and by how many sigmas."""
    outside = {}
    for name, values in real_values(extract, target.task).items():
        if np.isnan(values).all():
            continue
        index = target.names.index(name)
        beyond = max(target.low[index] - np.nanmax(values), 0) + min(target.high[index] - np.nanmin(values), 0)
        if abs(beyond) > FAR_OUTSIDE * target.sigmas[index]:
            outside[name] = float(beyond / target.sigmas[index])
    return outside


def _stalled(search: Search) -> bool:
    """Whether the second half of the search took less than a tenth off the error."""
    halfway = [cost for evaluation, cost in search.history if evaluation <= search.evaluations / 2]
    return search.evaluations >= _LONG_ENOUGH_TO_STALL and bool(halfway) and search.history[-1][1] > 0.9 * halfway[-1]
