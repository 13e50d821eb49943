"""From the collection that a user names to a mixture that is fitted to it."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from metafeatures.feature_set import FeatureSet, specs_of
from ndse.core.dataset import Task
from ndse.core.errors import InputError, NdseError
from ndse.core.protocols import Extractor
from ndse.core.shape import MAX_CLASSES, MAX_COLUMNS
from ndse.datasets import reference
from ndse.execution import executor
from ndse.streams.drawing import SIZE_FEATURES, Size, least_rows
from ndse.streams.fitting import fit_traits
from ndse.streams.mixture import Component, Mixture, bundled_mixture
from ndse.suites import collection
from ndse.suites.manifest import Record
from ndse.suites.members import Member, derived_seed, list_members, unique_names
from ndse.targets import spec
from ndse.targets.features import extractor, measure, require_defined, select
from ndse.targets.scale import real_values

_log = logging.getLogger(__name__)

_USUAL_ROWS, _USUAL_COLUMNS = 300, 10
# A larger table is simulated with fewer rows, and without the features that would tell.
_FITTED_CELLS, _FITTED_ROWS = 50_000, 500


def members_like(like: Any, task: Task) -> list[Member]:
    """The datasets and vectors of a source."""
    if (vectors := _table_of_vectors(like)) is not None:
        rows = (row.dropna().to_dict() for _, row in vectors.iterrows())
        members = list(map(Member, unique_names(map(str, vectors.index)), rows))
    else:
        members = [] if isinstance(like, str | list | tuple) and not like else list_members(like, task)
    if not members:
        raise InputError("`like=` names no dataset. Give corpus, a folder, openml-suite:ID or a list of names.")
    return members


def _table_of_vectors(like: Any) -> pd.DataFrame | None:
    """A frame or a CSV file that has sizes as columns, as ``metadata.csv`` does, holds a vector in each row."""
    if isinstance(like, str | PathLike) and Path(like).suffix == ".csv":
        with suppress(OSError, ValueError):
            is_of_vectors = _table_of_vectors(pd.read_csv(like, nrows=0)) is not None
            return _table_of_vectors(pd.read_csv(like)) if is_of_vectors else None
    if not isinstance(like, pd.DataFrame):
        return None
    if "feature_nr_inst" in like:
        like = like.set_index("instances") if "instances" in like else like
        return like.filter(regex="^feature_").rename(columns=lambda name: name.removeprefix("feature_"))
    return like if {"nr_inst", "nr_attr"} <= set(like) else None


def collection_records(mixture: Mixture, extract: Extractor, task: Task) -> list[Record]:
    """The components' records, in which a reference dataset has all bundled values of these features."""
    rows, known = {entry.key: row for row, entry in enumerate(reference.entries(task))}, real_values(extract, task)

    def completed(record: Record) -> Record:
        row = rows.get(record["source"].get("key"))
        more = {} if row is None else {name: values[row] for name, values in known.items() if np.isfinite(values[row])}
        return {**record, "values": record["values"] | more}

    return [completed(component.record) for component in mixture.components]


@dataclass(frozen=True)
class Fitter:
    """Fits components to the features of `extract`, or to those that a vector states."""

    extract: Extractor
    task: Task
    label: str | None = None
    drop: Sequence[str] = ()

    def mixture(self, members: Sequence[Member], workers: executor.Workers) -> Mixture:
        """One component of equal weight for each member. One that cannot be read is left out, with a warning."""
        vectors = list(self._vectors(members))
        found = {record["name"]: known for record, size in vectors if (known := self._bundled(record, size))}
        if unknown := [(record, size) for record, size in vectors if record["name"] not in found]:
            _log.info("Fitting the prior takes a few seconds a dataset, and there are %d.", len(unknown))
        tasks = (executor.Task(record["name"], partial(self.fit, record, size)) for record, size in unknown)
        for name, outcome in executor.outcomes(workers, tasks):
            if isinstance(outcome, executor.Failed):
                raise outcome.error
            found[name] = outcome
        if not found:
            raise InputError("No dataset of `like=` can be used. The warnings above say why.")
        return Mixture(tuple(found[member.name] for member in members if member.name in found))

    def _bundled(self, record: Record, size: Size) -> Component | None:
        """A reference dataset's component, if that is fitted to all of the features."""
        if record["source"]["kind"] == "reference":
            for one in bundled_mixture(self.task).components:
                if (
                    one.record["given"] == record["source"]["key"]
                    and one.record["values"].keys() >= record["values"].keys()
                ):
                    return Component(record, size, one.traits)
        return None

    def _vectors(self, members: Sequence[Member]) -> Iterator[tuple[Record, Size]]:
        for member in members:
            try:
                yield self.describe(member)
            except (NdseError, OSError) as error:
                if len(members) == 1 or isinstance(member.given, reference.Entry):
                    raise
                _log.warning("%s is left out of `like=`. %s", member.name, error)

    def describe(self, member: Member, max_rows: int | None = None) -> tuple[Record, Size]:
        """A member's vector, as a component records it, and its size."""
        source = member.load(label=self.label, drop=self.drop, max_rows=max_rows, seed=0, task=self.task)
        extract = self.extract
        if source.written is not None:
            extract = select(list(spec.parse(source.written)[0]), self.extract)
            require_defined(extract, self.task)
        values, classes = collection.measure(source, extract, allow_undefined=True)
        values = {name: value for name, value in values.items() if np.isfinite(value)}
        classes = 1 if self.task == "regression" else classes
        if source.data is not None:
            rows, columns = source.data.X.shape
        else:
            stated = {one.quantity: values[one.name] for one in specs_of(extract) if one.name in values}
            if source.entry is not None:
                stated = collection.measure(source, extractor(SIZE_FEATURES[:2]))[0]
            rows, columns = round(stated.get("nr_inst", _USUAL_ROWS)), round(stated.get("nr_attr", _USUAL_COLUMNS))
        if not 1 <= columns <= MAX_COLUMNS or classes > MAX_CLASSES:
            raise InputError(
                f"{source.name} has {columns:,} columns and {classes:,} classes. "
                f"A stream has 1 to {MAX_COLUMNS:,} columns, and up to {MAX_CLASSES:,} classes."
            )
        origin = {**source.origin, "name": source.name}
        record = {"name": member.name, "given": member.written, "source": origin, "classes": classes, "values": values}
        return record, Size(max(rows, least_rows(classes)), columns, classes)

    def fit(self, record: Record, size: Size) -> Component:
        """The component of a vector. It depends on nothing else, so that dropping it refits the mixture."""
        values = record["values"]
        rows = min(size.rows, max(_FITTED_CELLS // size.columns, _FITTED_ROWS, 4 * least_rows(size.classes)))
        specs = [
            one
            for one in (specs_of(select(list(values), self.extract)) if values else ())
            if one.quantity not in SIZE_FEATURES and (rows == size.rows or not one.grows_with_rows)
        ]
        target = np.array([values[one.name] for one in specs])
        seed = derived_seed(0, collection.rounded(target), size)
        simulate = partial(measure, FeatureSet(specs)) if specs else lambda dataset: target
        return Component(record, size, fit_traits(size._replace(rows=rows), target, simulate, seed).round(1))
