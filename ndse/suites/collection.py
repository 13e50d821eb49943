"""The real datasets among which `fill` looks for gaps, as points in meta-feature space."""

import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from metafeatures.feature_set import specs_of
from metafeatures.spec import FeatureSpec
from ndse.core.dataset import Dataset, Floats, Ints
from ndse.core.errors import InputError, NdseError
from ndse.core.protocols import Extractor
from ndse.core.target import Target
from ndse.core.words import counted
from ndse.datasets import reference
from ndse.execution.config import SearchConfig
from ndse.execution.initialization import starting_datasets
from ndse.execution.job import Job, target_of
from ndse.store.digests import digest, rounded
from ndse.store.layout import Record
from ndse.store.members import Member, measure_source
from ndse.suites.request import Request
from ndse.targets import spec
from ndse.targets.features import extractor, select
from ndse.targets.resolution import Source

_log = logging.getLogger(__name__)

# Two ways of computing a feature differ by rounding, so a range is wider by this many units.
_ROUNDING = 1e-9
_SELDOM = 0.1


@dataclass(frozen=True, eq=False)
class Collection:
    """`vectors` is (datasets, features), and `units` is each feature's spread over them.

    `job` aims at the box that they span. Each search of a fill narrows it.
    """

    job: Job
    vectors: Floats
    classes: Ints
    units: Floats
    records: list[Record]
    skipped: list[Record]
    tables: Mapping[str, Dataset]
    """By name, the rows of those datasets of which the method can make variants."""

    @property
    def target(self) -> Target:
        assert self.job.target is not None
        return self.job.target

    @property
    def features(self) -> tuple[str, ...]:
        return self.target.names

    @property
    def extractor(self) -> Extractor:
        assert self.job.extractor is not None
        return self.job.extractor

    @property
    def specs(self) -> tuple[FeatureSpec, ...]:
        return specs_of(self.extractor)

    @cached_property
    def ranges(self) -> tuple[Floats, Floats]:
        """Each feature's lowest and highest value."""
        slack = _ROUNDING * self.units
        return self.vectors.min(axis=0) - slack, self.vectors.max(axis=0) + slack

    @property
    def fingerprint(self) -> str:
        """What tells a later run whether this is still the same collection."""
        return digest([record["source"] for record in self.records] + rounded(self.vectors))

    def is_possible(self, names: Sequence[str], low: Floats, high: Floats, classes: int) -> bool:
        """False where the features' definitions rule out their ranges, as with a mean above its maximum."""
        ranges = {name: spec.TargetRange(*ends) for name, *ends in zip(names, low, high, strict=True)}
        try:
            spec.refuse_impossible(ranges, classes, self.specs)
        except InputError:
            return False
        return True

    def cells(self, vectors: Floats) -> Floats:
        """The rows times the columns that vectors ask for, as far as their features tell."""
        sizes = [one.quantity in ("nr_inst", "nr_attr") for one in self.specs]
        return np.asarray(vectors[..., sizes].prod(axis=-1))


def measure_collection(members: Sequence[Member], request: Request, axes: Sequence[str] = ()) -> Collection:
    """Load and measure each member. One that cannot be is skipped, with a warning."""
    config, tables = request.config, {}
    extract = extractor(config.features, task=config.task)
    records: list[Record] = []
    skipped: list[Record] = []
    for member in members:
        known = {"name": member.name, "given": member.written}
        try:
            source = request.load(member)
            source = replace(source, data=source.data and config.measured_rows(source.data))
            values, classes = measure_source(source, extract, allow_undefined=True)
        except (NdseError, OSError) as error:
            if isinstance(member.given, reference.Entry):
                raise
            _log.warning("%s is left out of the collection. %s", member.name, error)
            skipped.append({**known, "reason": str(error)})
            continue
        origin = {**source.origin, "name": source.name}
        records.append({**known, "source": origin, "classes": classes, "values": values})
        if source.data is not None and config.samples_rows:
            tables[member.name] = source.data
    records = _with_every_value(records, skipped, axes)
    if len(records) < 2:
        raise InputError(
            f"Gaps lie between datasets, and `source=` has {len(records)} that can be used. Give two or more."
        )
    return collection_of(records, config, skipped, tables=tables)


def _with_every_value(records: list[Record], skipped: list[Record], axes: Sequence[str]) -> list[Record]:
    """Datasets with an undefined feature move to `skipped`. If that is most of them, features are left out first."""
    lacking = [[name for name, value in record["values"].items() if not np.isfinite(value)] for record in records]
    unused: list[str] = []
    if sum(map(bool, lacking)) > len(records) / 2:
        counts = Counter(name for names in lacking for name in names if name not in axes)
        if unused := [name for name, count in counts.items() if count > _SELDOM * len(records)]:
            _log.info("Left out, as undefined for much of the collection: %s.", ", ".join(unused))
    kept = []
    for record, names in zip(records, lacking, strict=True):
        values = {name: value for name, value in record["values"].items() if name not in unused}
        if missing := [name for name in names if name in values] or ([] if values else names):
            reason = f"{record['name']} has no value for {', '.join(missing)}."
            skipped.append({"name": record["name"], "given": record["given"], "reason": reason})
        else:
            kept.append({**record, "values": values})
    if left_out := [one["reason"] for one in skipped[len(skipped) - len(records) + len(kept) :]]:
        _log.warning("The collection is without %s. %s", counted(len(left_out), "dataset"), " ".join(left_out[:3]))
    return kept


def collection_of(
    records: list[Record],
    config: SearchConfig,
    skipped: Sequence[Record] = (),
    *,
    own_sigmas: bool = False,
    tables: Mapping[str, Dataset] | None = None,
) -> Collection:
    """The collection of datasets that are measured already. With `own_sigmas`, it owes nothing to the reference."""
    extract = extractor(config.features, task=config.task)
    # A target keeps its number of classes apart from its features.
    names = tuple(name for name in extract.names if name in records[0]["values"] and name != "nr_class")
    if names != tuple(extract.names):
        config = replace(config, features=select(names, extract))
    vectors = np.array([[record["values"][name] for name in names] for record in records])
    counts = np.array([record["classes"] for record in records])
    box = {name: [column.min(), column.max()] for name, column in zip(names, vectors.T, strict=True)}
    source = Source(
        "fill", {"kind": "fill"}, written={**box, "nr_class": 1 if config.task == "regression" else counts.max()}
    )
    target, extract = target_of(source, config)
    if own_sigmas:
        target = replace(target, sigmas=np.where(vectors.std(axis=0) > _ROUNDING, vectors.std(axis=0), 1.0))
    spread = np.array([reference.SCALES[config.scale](column) for column in vectors.T])
    units = np.where(spread > _ROUNDING * target.sigmas, spread, target.sigmas)
    shape, starts = config.usual_shape, starting_datasets(config)
    job = Job(**vars(config), shape=shape, source=source, target=target, extractor=extract, starts=starts)
    job.check_options()
    return Collection(job, vectors, counts, units, records, list(skipped), tables or {})
