"""The learners on real datasets, which are set beside the synthetic ones."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from ndse.contrasts.referee import Referee
from ndse.contrasts.scope import Scope
from ndse.contrasts.tournament import Tournament
from ndse.core.dataset import Dataset, Ints
from ndse.core.errors import InputError, NdseError
from ndse.core.protocols import Extractor
from ndse.datasets import bundled, reference
from ndse.learners.holdout import TEST_ROWS, Split
from ndse.learners.reference import reference_table
from ndse.learners.tasks import LEARNING
from ndse.store.digests import digest
from ndse.store.layout import Record
from ndse.store.members import Member, list_members
from ndse.targets.features import measure, real_values

_log = logging.getLogger(__name__)

_MOST_TRAINED_SHARE = 2 / 3
_LEAST_ROWS = 30


@dataclass(frozen=True, eq=False)
class RealBouts:
    """Tables to score, and the bouts of reference datasets whose scores come with ndse."""

    tables: dict[str, Dataset]
    known: list[Record]

    @classmethod
    def of(cls, real: Any, scope: Scope, presets: dict[str, str] | None, **reading: Any) -> "RealBouts":
        """Those of `real`, or else of `like`, or else ndse's own. `presets` has each learner's, if all are presets."""
        members = scope.like if real is None else list_members(real, scope.task)
        entries = [one.given for one in members if isinstance(one.given, reference.Entry)]
        known = list(_known(entries if members else reference.entries(scope.task), scope, presets or {}))
        if real is not None and entries and not known:
            raise InputError(
                "The corpus has no rows, only its named features and the presets' usual scores. "
                "Give a folder of data files as `real=`, or leave it out."
            )
        tables = dict(_tables([one for one in members if one.given not in entries], scope, real is not None, reading))
        if real is None and not tables and not known:
            tables = {one.name: bundled.load_bundled(one.name) for one in bundled.catalogue(scope.task)}
        return cls(tables, known)

    def bouts(self, scope: Scope, tournament: Tournament) -> list[Record]:
        """Of the datasets that lie in the user's ranges."""
        splits = {name: _split(data, scope) for name, data in self.tables.items()}
        tasks = [partial(_real_bout, name, split, scope.listed) for name, split in splits.items()]
        scored = tournament.play("real.tables", {name: digest(data) for name, data in self.tables.items()}, tasks)
        return [bout for bout in (*self.known, *scored) if _is_asked_for(bout, scope)]


def _known(entries: Sequence[reference.Entry], scope: Scope, presets: dict[str, str]) -> Iterator[Record]:
    """One of each family of near copies."""
    table, values = reference_table(scope.task), real_values(scope.listed, scope.task)
    if not presets or len(values) < len(scope.listed.names) or scope.region.smallest.classes > 2:
        return
    rows = {entry.key: row for row, entry in enumerate(reference.entries(scope.task))}
    for key, scores in table.loc[[entry.key for entry in entries]].drop_duplicates("family").iterrows():
        yield {
            "scores": {name: scores[f"algo_{preset}"] for name, preset in presets.items()},
            "chance": LEARNING[scope.task].chance,
            "features": [values[name][rows[key]] for name in scope.listed.names],
        }


def _tables(members: list[Member], scope: Scope, are_named: bool, reading: Any) -> Iterator[tuple[str, Dataset]]:
    """Those of `like` may be vectors, and have been warned of already."""
    for member in members:
        try:
            data = member.load(**reading, max_rows=scope.rows + TEST_ROWS, seed=0, task=scope.task).data
            if data is None or len(data.y) < _LEAST_ROWS:
                raise InputError(f"{member.name} has fewer than {_LEAST_ROWS} rows to train and score on.")
            yield member.name, data
        except (NdseError, OSError) as error:
            if are_named and len(members) == 1:
                raise
            if are_named:
                _log.warning("%s is left out of `real=`. %s", member.name, error)


def _split(data: Dataset, scope: Scope) -> Split:
    """As many rows to train on as a synthetic dataset has, if that leaves a third, and with a like label."""
    if data.task == "regression":
        data = replace(data, y=data.y / (data.y.std() or 1))
    elif len(data.class_counts) > scope.region.largest.classes:
        data = Dataset(data.X, data.y == data.class_counts.argmax())
    order, rows = _evenly_shuffled(data.strata), min(scope.rows, int(_MOST_TRAINED_SHARE * len(data.y)))
    return Split(data.take(np.sort(order[:rows])), data.take(order[rows : rows + TEST_ROWS]))


def _evenly_shuffled(strata: Ints) -> Ints:
    """An order of the rows whose every start has each class, in about its share."""
    order, places = np.random.default_rng(0).permutation(len(strata)), np.empty(len(strata))
    for stratum in np.unique(strata):
        members = strata[order] == stratum
        places[members] = np.arange(members.sum()) / members.sum()
    return order[places.argsort(kind="stable")]


def _real_bout(name: str, split: Split, extract: Extractor, referee: Referee) -> Record:
    return {**referee.bout_on(split, 0, {"real": name}), "features": measure(extract, split.train).tolist()}


def _is_asked_for(bout: Record, scope: Scope) -> bool:
    values = dict(zip(scope.listed.names, np.array(bout["features"], np.float64), strict=True))
    return all(low <= values[name] <= high for name, (low, high) in scope.asked.items() if name in values)
