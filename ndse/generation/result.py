"""What `generate` returns."""

from collections.abc import Iterator
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ndse.core.dataset import Dataset, Floats
from ndse.core.errors import InputError
from ndse.core.loop import Search
from ndse.execution.job import Job
from ndse.generation.assessment import assess_match, assess_model, assess_rows, assess_twin
from ndse.generation.output import result_folder
from ndse.generation.schemas import schema_record
from ndse.targets.conventions import convention_of
from ndse.targets.features import measure


class DatasetView:
    """Shortcuts to a `dataset`. It unpacks as ``X, y``."""

    dataset: Dataset

    @property
    def X(self) -> Floats:
        """The attributes, (rows, columns)."""
        return self.dataset.X

    @property
    def y(self) -> NDArray[Any]:
        """The class codes, or for regression the labels, (rows,)."""
        return self.dataset.y

    def __iter__(self) -> Iterator[NDArray[Any]]:
        return iter(self.dataset)

    def to_frame(self) -> pd.DataFrame:
        """The dataset in its own names and levels, with the label last."""
        return self.dataset.to_frame()


@dataclass(frozen=True, eq=False, repr=False)
class Result(DatasetView):
    """A generated dataset, and the facts of the search that found it. It unpacks as ``X, y``.

    Attributes
    ----------
    dataset : Dataset
    record : dict
        The facts as ``result.json`` states them. ``docs/results.md`` lists the keys.
    model : Model or None
        What `sample` draws from, if the method has one.
    """

    dataset: Dataset
    record: dict[str, Any]
    model: Any = None
    real: Dataset | None = None
    inputs: tuple[Path, ...] = ()

    @property
    def error(self) -> float:
        """The dataset's cost under the fitness that drove the search."""
        return float(self.record["error"])

    @property
    def evaluations(self) -> int:
        """The number of candidates that were scored."""
        return int(self.record["evaluations"])

    @property
    def target(self) -> dict[str, Any]:
        """Each feature's wanted value or range."""
        return dict(self.record["target"])

    @property
    def achieved(self) -> dict[str, float]:
        """Each feature's value on the dataset."""
        return dict(self.record["achieved"])

    @property
    def history(self) -> Floats:
        """The lowest error after each evaluation, (evaluations,). It is infinite before the first valid one."""
        best = np.full(self.evaluations, np.inf)
        for evaluation, error in self.record["improvements"]:
            best[evaluation - 1] = error
        return np.minimum.accumulate(best)

    def sample(self, rows: int | None = None, *, seed: int | None = None) -> pd.DataFrame:
        """Fresh rows from the result's `model`, as `to_frame` gives them. By default as many as the dataset has.

        The same seed and size give the same rows. Without a seed, every call gives new ones.
        """
        if self.model is None:
            raise InputError('This result has no model to draw from. Make one with `twin`, or `method="model"`.')
        return self.model.sample(rows, seed=seed)

    def save(self, out: str | PathLike[str], *, format: str = "csv", force: bool = False) -> Path:
        """Write the dataset, ``result.json`` and ``report.html`` into the folder `out`, and return it.

        An earlier result there is replaced only with `force`.
        """
        with result_folder(out, format=format, force=force, inputs=self.inputs) as folder:
            assert folder is not None
            folder.write([self], final=True)
        return Path(out)

    def __repr__(self) -> str:
        rows, columns = self.X.shape
        return f"Result({rows} rows, {columns} columns, error={self.error:.4g}, evaluations={self.evaluations})"


def conclude(job: Job, method: Any, fitness: Any, search: Search, status: str) -> Result:
    """The result of a search that has a best trial. One that is still "running" skips the slower checks."""
    assert search.best is not None
    genome, measured, score = search.best.genome, search.best.dataset, search.best.score
    dataset = method.finish(genome) if hasattr(method, "finish") and status != "running" else measured
    model = method.model(genome) if job.has_model else None
    record: dict[str, Any] = {
        "status": status,
        "error": float(score.cost),
        "evaluations": search.evaluations,
        "invalid": search.invalid,
        "seed": job.seed,
        "task": dataset.task,
        "rows": len(dataset.y),
        "columns": dataset.X.shape[1],
        "classes": len(dataset.class_counts),
        "class_counts": dataset.class_counts.tolist(),
        "source": None if job.source is None else {**job.source.origin, "name": job.source.name},
        "parents": [{**start.origin, "name": start.name} for start in job.starts],
        "settings": job.settings,
        "target": {},
        "achieved": {},
    }
    if dataset.schema is not None:
        record["schema"] = schema_record(dataset.schema)
    if len(measured.y) < len(dataset.y):
        record["measured_rows"] = len(measured.y)
    target = job.target
    if target is not None and job.extractor is not None:
        features = measure(job.extractor, measured)
        ranges = zip(target.names, target.low.tolist(), target.high.tolist(), strict=True)
        record["target"] = {name: low if low == high else [low, high] for name, low, high in ranges}
        for key, values in (
            ("achieved", features),
            ("residuals", target.residuals(features)),
            ("sigmas", target.sigmas),
            ("weights", target.weights),
        ):
            record[key] = dict(zip(target.names, values.tolist(), strict=True))
        record["feature_set"] = getattr(job.extractor, "set_name", None)
        record["convention"] = convention_of(job.extractor)
        if status != "running":
            record.update(assess_match(job, measured, features, search))
    if status != "running":
        record.update(assess_rows(job, measured))
        if model is not None:
            record.update(assess_model(model, fitness, len(measured.y), job.seed, hurried=status != "done"))
            record.update(assess_twin(job, model, hurried=status != "done"))
        if model is not None and hasattr(fitness, "summary_of_model"):
            record["summary"] = fitness.summary_of_model(measured, model)
        elif hasattr(fitness, "summary"):
            record["summary"] = fitness.summary(measured)
    record["improvements"] = [[evaluation, float(cost)] for evaluation, cost in search.history]
    return Result(dataset, record, model, None if model is None else job.data, job.inputs)
