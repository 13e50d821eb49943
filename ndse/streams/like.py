"""From the collection that a user names to a mixture that is fitted to it."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from metafeatures.feature_set import specs_of
from ndse.core.dataset import Floats, Task
from ndse.core.errors import InputError, NdseError
from ndse.core.protocols import Extractor
from ndse.core.sampling import stratified_sample
from ndse.core.shape import MAX_CLASSES, MAX_COLUMNS
from ndse.core.words import counted
from ndse.datasets import reference
from ndse.execution import executor
from ndse.models.prior_columns import gaps_trait, share_trait
from ndse.store.digests import derived_seed, rounded
from ndse.store.layout import Record
from ndse.store.members import Member, list_members, measure_source, unique_names
from ndse.streams.drawing import SIZE_FEATURES, Size, least_rows
from ndse.streams.fitting import fit_traits
from ndse.streams.mixture import Component, Mixture, bundled_mixture
from ndse.targets import spec
from ndse.targets.features import extractor, measure, require_defined, select
from ndse.targets.resolution import Source
from ndse.targets.scale import real_values

_log = logging.getLogger(__name__)

_USUAL_ROWS, _USUAL_COLUMNS = 300, 10
_FITTED_CELLS, _FITTED_ROWS = 20_000, 1000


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


class Observation(NamedTuple):
    """All that a fit sees of a real dataset: the size to simulate, feature values at that size, and evident traits."""

    size: Size
    values: dict[str, float]
    traits: dict[str, float]


class Described(NamedTuple):
    """A member, as its component records it."""

    record: Record
    size: Size
    evidence: Observation


@dataclass(frozen=True)
class Fitter:
    """Fits components to the features of `extract`, or to those that a vector states."""

    extract: Extractor
    task: Task
    label: str | None = None
    drop: Sequence[str] = ()

    def mixture(self, members: Sequence[Member], workers: executor.Workers) -> Mixture:
        """One component of equal weight for each member. One that cannot be read is left out, with a warning."""
        described = {one.record["name"]: one for one in self._readable(members)}
        if not described:
            raise InputError("No dataset of `like=` can be used. The warnings above say why.")
        traits = {name: known for name, one in described.items() if (known := self._bundled(one.record)) is not None}
        if unknown := [name for name in described if name not in traits]:
            _log.info("Fitting the prior to %s, at a second or two each.", counted(len(unknown), "dataset"))
        tasks = (executor.Call(name, partial(self.fit, described[name].evidence)) for name in unknown)
        for name, outcome in executor.outcomes(workers, tasks):
            if isinstance(outcome, executor.Failed):
                raise outcome.error
            traits[name] = outcome
        return Mixture(tuple(Component(one.record, one.size, traits[name]) for name, one in described.items()))

    def describe(self, member: Member, max_rows: int | None = None) -> Described:
        source = member.load(label=self.label, drop=self.drop, max_rows=max_rows, seed=0, task=self.task)
        extract = self.extract
        if source.written is not None:
            extract = select(list(spec.parse(source.written)[0]), self.extract)
            require_defined(extract, self.task)
        values, classes = measure_source(source, extract, allow_undefined=True)
        size = _size_of(source, extract, values, 1 if self.task == "regression" else classes)
        record = {
            "name": member.name,
            "given": member.written,
            "source": {**source.origin, "name": source.name},
            "classes": size.classes,
            "values": _finite(values),
        }
        return Described(record, size, _evidence(source, size, extract, values))

    def fit(self, evidence: Observation) -> Floats:
        """A component's traits. They depend on no other dataset, so that dropping a component refits the mixture."""
        size, values, known = evidence
        target = np.array(list(values.values()))
        simulate = partial(measure, select(list(values), self.extract)) if values else lambda dataset: target
        return fit_traits(size, target, simulate, known, derived_seed(0, rounded(target), size)).round(1)

    def _readable(self, members: Sequence[Member]) -> Iterator[Described]:
        for member in members:
            try:
                yield self.describe(member)
            except (NdseError, OSError) as error:
                if len(members) == 1 or isinstance(member.given, reference.Entry):
                    raise
                _log.warning("%s is left out of `like=`. %s", member.name, error)

    def _bundled(self, record: Record) -> Floats | None:
        """A reference dataset's traits, if they are fitted to all of the features."""
        for one in bundled_mixture(self.task).components if record["source"]["kind"] == "reference" else ():
            if one.record["given"] == record["source"]["key"] and set(one.record["values"]) >= set(record["values"]):
                return one.traits
        return None


def _size_of(source: Source, extract: Extractor, values: Mapping[str, float], classes: int) -> Size:
    if source.data is not None:
        rows, columns = source.data.X.shape
    else:
        stated = {one.quantity: values[one.name] for one in specs_of(extract)}
        if source.entry is not None:
            stated = measure_source(source, extractor(SIZE_FEATURES[:2]))[0]
        rows, columns = round(stated.get("nr_inst", _USUAL_ROWS)), round(stated.get("nr_attr", _USUAL_COLUMNS))
    if not 1 <= columns <= MAX_COLUMNS or classes > MAX_CLASSES:
        raise InputError(
            f"{source.name} has {columns:,} columns and {classes:,} classes. "
            f"A stream has 1 to {MAX_COLUMNS:,} columns, and up to {MAX_CLASSES:,} classes."
        )
    return Size(max(rows, least_rows(classes)), columns, classes)


def _evidence(source: Source, size: Size, extract: Extractor, values: Mapping[str, float]) -> Observation:
    """A long table is simulated with fewer rows. A sample is measured or, of a vector, what grows is left out."""
    rows = min(size.rows, max(_FITTED_CELLS // size.columns, _FITTED_ROWS, 4 * least_rows(size.classes)))
    specs, data = [one for one in specs_of(extract) if one.quantity not in SIZE_FEATURES], source.data
    if rows < size.rows and data is None:
        specs = [one for one in specs if not one.grows_with_rows]
    elif rows < size.rows and data is not None:
        values = dict(zip(extract.names, measure(extract, stratified_sample(data, rows, 0)).tolist(), strict=True))
    return Observation(
        size._replace(rows=rows), _finite({one.name: values[one.name] for one in specs}), _evident(source)
    )


def _evident(source: Source) -> dict[str, float]:
    """The traits that can be read off, and that few features show: nominal columns and gaps."""
    if (data := source.data) is not None:
        nominal = sum(column.levels is not None for column in data.full_schema.columns) / data.X.shape[1]
        return {
            "nominal": share_trait("nominal", nominal),
            "gaps": gaps_trait(0 if data.gaps is None else data.gaps.mean()),
        }
    if source.entry is not None and source.entry.task == "classification":
        counts = measure_source(source, select(["nr_cat", "nr_attr"], extractor("pymfe")))[0]
        return {"nominal": share_trait("nominal", counts["nr_cat"] / counts["nr_attr"])}
    return {}


def _finite(values: Mapping[str, float]) -> dict[str, float]:
    return {name: value for name, value in values.items() if np.isfinite(value)}
