"""The real datasets of a study: those that the suite was made from, and any more that the user names."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from scipy.stats import entropy

from ndse.core.dataset import Dataset, Ints, Task
from ndse.core.errors import InputError, NdseError
from ndse.core.protocols import Extractor
from ndse.datasets import bundled, reference
from ndse.execution.config import reading_of
from ndse.execution.plugin import Plugin
from ndse.learners.portfolio import Learner
from ndse.learners.reference import reference_table
from ndse.store.layout import DATASETS, MANIFEST, Record
from ndse.store.lineage import Lineage
from ndse.store.members import Member, list_members, measure_source, unique_names
from ndse.store.metadata import agree
from ndse.store.reading import Suite
from ndse.studies.families import Profile, profile_of_entry, profile_of_table, profile_of_vector
from ndse.studies.scoring import Scores
from ndse.targets.features import extractor, real_values, select
from ndse.targets.resolution import Source

_log = logging.getLogger(__name__)

_MOST_WARNINGS = 5
# The meta-model learns from the features that are defined on this share of the synthetic datasets.
_LEAST_DEFINED = 0.8
# How real tables are read and measured, where a folder's command has no such setting.
_USUAL_SETTINGS: Record = {"features": None, "label": None, "drop": (), "max_rows": None, "rows": None, "seed": 0}


def effective_rows(class_counts: Sequence[int] | Ints) -> float:
    """Rows times class entropy, or for regression the rows. A score on fewer is noisier."""
    return float(sum(class_counts) * (entropy(class_counts, base=2) or 1))


@dataclass(eq=False)
class Real:
    """A real dataset, or a vector that may stand for one. Without `data`, only a reference dataset has scores."""

    name: str
    source: Record
    values: dict[str, float]
    classes: int
    profile: Profile
    data: Dataset | None = None
    scores: Scores = field(default_factory=Scores)
    family: str = ""

    @property
    def size(self) -> float:
        """Its `effective_rows`, which are known for every dataset that has scores."""
        if self.data is not None:
            return effective_rows(self.data.class_counts)
        return self.profile.values["nr_inst"] * self.profile.values.get("class_ent", 1)

    @property
    def key(self) -> str | None:
        return self.source["key"] if self.source["kind"] == "reference" else None


class RealData:
    """Finds and loads them. `members` has all, `own` the suite's by name, and `skipped` the reasons for the rest."""

    def __init__(self, suite: Suite, task: Task) -> None:
        self._suite, self.lineage, self.task = suite, Lineage.of(suite.manifest), task
        self._settings = _USUAL_SETTINGS | suite.manifest["settings"]
        vectors = (entry["achieved"] for entry in suite.manifest["datasets"])
        defined = Counter(name for vector in vectors for name, value in vector.items() if value is not None)
        self.features = [name for name, count in defined.items() if count >= _LEAST_DEFINED * len(suite)]
        self.extract: Extractor | None = None
        with suppress(NdseError):
            named = self._settings["features"] or suite.manifest["datasets"][0]["feature_set"] or self.features
            self.extract = select(self.features, extractor(named))
        # The method decides how real tables are read, and may measure a sample of their rows.
        self._method = Plugin("method", "", None, None)
        with suppress(NdseError, KeyError):
            self._method = Plugin.of("method", self._settings["method"])
        self.skipped: list[Record] = []
        self._lost: dict[Real, str] = {}
        with _without_notices():
            self.own = {record["name"]: self._reloaded(record) for record in self.lineage.real(suite.manifest)}
        self.members = list(self.own.values())
        self._named_by_user = set(filter(_is_users, self.members))

    def add(self, source: Any, *, label: str | None, drop: Sequence[str], only_rows: bool = False) -> None:
        """Take in more. One that the suite knows as a vector gains its rows, which is all that `only_rows` allows."""
        if self.extract is None:
            raise InputError(
                f"The suite's features, {self._settings['features']}, are not installed, so more real datasets "
                "cannot be measured. Register that set, or leave out `real=`."
            )
        members, failures = list_members(source, self.task), []
        _refuse_synthetic(members)
        for member in members:
            try:
                loaded = self._load(member, label, drop)
                self._take(_real(member.name, loaded, self.task, *self._measure(loaded)), only_rows)
            except (NdseError, OSError) as error:
                failures.append({"name": member.name, "reason": str(error)})
        if len(failures) == len(members):
            raise InputError(f"No dataset of `real=` can be used. {failures[0]['reason']}")
        for failure in failures[:_MOST_WARNINGS]:
            _log.warning("%(name)s is left out. %(reason)s", failure)
        if len(failures) > _MOST_WARNINGS:
            _log.warning("%d more are left out, and the report says why.", len(failures) - _MOST_WARNINGS)
        self.skipped += failures

    def finish(self, portfolio: Sequence[Learner]) -> None:
        """Once all are added, give the reference datasets their bundled scores, or else their bundled rows."""
        vectors = [real for real in self.members if real.key is not None and real.data is None]
        if vectors and self.extract is not None and not all(one.preset for one in portfolio):
            _log.info("The reference vectors have no rows for your learners, so the bundled datasets stand in.")
            with _without_notices():
                names = [one.name for one in bundled.catalogue(self.task)]
                self.add(names, label=None, drop=(), only_rows=self.lineage.twins)
        for real in (one for one in vectors if one.data is None):
            known = reference_table(self.task).loc[real.key].dropna()
            real.scores.values = {one.name: known[at] for one in portfolio if (at := f"algo_{one.preset}") in known}
        self._note_missing_rows()

    def corpus_would_serve(self, portfolio: Sequence[Learner]) -> bool:
        """Whether these features and learners are bundled for the reference datasets."""
        has_features = self.extract is not None and len(real_values(self.extract, self.task)) == len(self.features)
        return has_features and all(one.preset for one in portfolio)

    def parent(self, origin: Record) -> Real | None:
        """The dataset from which a search started, if its rows can be had."""
        same = (one for one in self.members if one.data is not None and _same_origin(one.source, origin))
        if (found := next(same, None)) is not None or origin["kind"] != "bundled":
            return found
        data = bundled.load_bundled(origin["name"])
        return Real(origin["name"], origin, {}, len(data.class_counts), profile_of_table(origin["name"], data), data)

    def _load(self, member: Member, label: str | None, drop: Sequence[str], *, as_twinned: bool = False) -> Source:
        """Twins that have a form were made from a table read in that form. Earlier ones were not."""
        reading = reading_of([self._method], self._settings.get("options") or {})
        if not (as_twinned and any("form" in entry.get("schema", ()) for entry in self._suite.manifest["datasets"])):
            reading["reader"] = None
        sampling = {key: self._settings[key] for key in ("max_rows", "seed")}
        return member.load(label=label, drop=drop, task=self.task, **reading, **sampling)

    def _measure(self, source: Source) -> tuple[dict[str, float], int]:
        assert self.extract is not None
        if source.data is not None and callable(measured_rows := self._method.trait("measured")):
            source = replace(source, data=measured_rows(source.data, self._settings["rows"]))
        return measure_source(source, self.extract, allow_undefined=True)

    def _take(self, new: Real, only_rows: bool) -> None:
        same = [one for one in self.members if _same_values(one.values, new.values, self.features)]
        if new.data is None:
            if any(one.key == new.key for one in (self.members if new.key else same)):
                return
        elif rowless := [one for one in same if one.data is None and _may_be(one, new)]:
            rowless[0].data, rowless[0].profile = new.data, new.profile
            rowless[0].source = {**new.source, **rowless[0].source}
            if _is_users(new) and not self.lineage.twins:
                self._name(rowless[0], new.name, by_user=True)
            return
        elif any(_same_origin(one.source, new.source) for one in same):
            return
        if not only_rows:
            self._name(new, new.name, by_user=_is_users(new))
            self.members.append(new)

    def _name(self, real: Real, name: str, *, by_user: bool) -> None:
        """A user's table keeps its name. A bundled dataset or a vector of that name gives way, and says what it is."""
        others = {one.name.lower(): one for one in self.members if one is not real}
        real.name = name
        if by_user:
            self._named_by_user.add(real)
        if (holder := others.get(name.lower())) is None:
            return
        moved = holder if by_user and holder not in self._named_by_user else real
        title = name if moved in self._named_by_user else f"{moved.name}-{moved.source['kind']}"
        moved.name = unique_names([*others, title])[-1]
        if moved in self._named_by_user:
            _log.info("Two real datasets are named %s, so the second is %s.", name, moved.name)

    def _reloaded(self, record: Record) -> Real:
        name, origin, values, classes = (record[key] for key in ("name", "source", "values", "classes"))
        if origin["kind"] == "reference":
            entry = reference.matches(origin["key"], self.task)[0]
            return Real(name, origin, values, classes, profile_of_entry(entry))
        vector = Real(name, origin, values, classes, profile_of_vector(origin["name"], values, self.task))
        if origin["kind"] == "vector":
            return vector
        try:
            member = Member(name, self._located(record))
            source = self._load(member, self._settings["label"], self._settings["drop"], as_twinned=True)
            measured = self._measure(source)[0] if self.extract else values
            if not _same_values(values, measured, self.features):
                raise InputError("It has changed since the suite was made.")
        except (NdseError, OSError) as error:
            self._lost[vector] = str(error)
            return vector
        return _real(name, source, self.task, measured | values, classes)

    def _located(self, record: Record) -> str:
        """A relative path was written in a folder that is not recorded, and is often one above the suite."""
        given, origin = record["given"], record["source"]
        if given is None:
            raise InputError("It was a table in memory.")
        if origin["kind"] != "file":
            return str(given)
        for folder in (Path(), *self._suite.path.absolute().parents):
            member = Member("", folder / Path(given).expanduser())
            if member.file is not None and member.fingerprint(self.task) == origin["sha256"]:
                return str(member.file)
        raise InputError(f"{given} is missing, or has changed since the suite was made.")

    def _note_missing_rows(self) -> None:
        """Say which of the suite's own datasets could not be loaded, and were not given again."""
        lost = [{"name": real.name, "reason": reason} for real, reason in self._lost.items() if real.data is None]
        if lost:
            more = f" (as do {len(lost) - 1} more)" if len(lost) > 1 else ""
            _log.warning("%s lacks its rows%s. %s Give them with `real=`.", lost[0]["name"], more, lost[0]["reason"])
        self.skipped += lost

    def starts(self, entry: Record) -> list[Record]:
        """The origins of the datasets from which a search started, but for those that the folder's recipe varies."""
        manifest = self._suite.manifest
        varies_own = self.lineage.recipe is not None and callable(self._method.trait("measured"))
        varied = [record["source"] for record in self.lineage.real(manifest)] if varies_own else []
        return [origin for origin in entry.get("parents", ()) if origin not in varied]

    def sources(self, entry: Record) -> list[Real]:
        """The real datasets that one of the suite's was made for."""
        return [self.own[name] for name in self.lineage.sources(entry, self._suite.manifest)]


def _real(name: str, source: Source, task: Task, values: dict[str, float], classes: int) -> Real:
    if source.data is not None:
        profile = profile_of_table(source.name, source.data)
    else:
        profile = profile_of_entry(source.entry) if source.entry else profile_of_vector(source.name, values, task)
    return Real(name, {**source.origin, "name": source.name}, values, classes, profile, source.data)


def _is_users(real: Real) -> bool:
    return real.source["kind"] not in ("bundled", "reference", "vector")


def _same_values(first: dict[str, float], second: dict[str, float], features: Sequence[str]) -> bool:
    """A target lacks the features that are undefined on its dataset."""
    shared = [name for name in features if name in first and name in second]
    return (bool(shared) or not features) and all(agree(first[name], second[name]) for name in shared)


def _may_be(vector: Real, table: Real) -> bool:
    """A few features, such as the size, can agree by chance. Then the names, or a reference vector, must too."""
    if vector.key is not None:
        return _same_values(dict(vector.profile.values), dict(table.profile.values), list(vector.profile.values))
    return len(table.values) >= 5 or vector.name == table.name


def _same_origin(first: Record, second: Record) -> bool:
    """Tables in memory have no origin to compare."""
    if "sha256" in first and "sha256" in second:
        return bool(first["sha256"] == second["sha256"])
    return bool(first["kind"] == second["kind"] == "bundled" and first["name"] == second["name"])


def _refuse_synthetic(members: Sequence[Member]) -> None:
    for file in (member.file for member in members if member.file is not None):
        in_suite = file.parent.name == DATASETS and (file.parent.parent / MANIFEST).exists()
        if in_suite and (file.parent.parent / "folds" / f"{file.stem}.csv").exists():
            raise InputError(f"{file} is a synthetic dataset of a suite. Give `real=` only real ones.")


@contextmanager
def _without_notices() -> Iterator[None]:
    """The notices on how these tables are read were given when the suite was made, or are not the user's concern."""
    logger = logging.getLogger("ndse")
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        yield
    finally:
        logger.setLevel(level)
