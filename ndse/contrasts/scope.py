"""The kind of data that a contrast is about, from the user's options."""

import math
from dataclasses import dataclass
from typing import Any

from ndse.core.checks import require_whole
from ndse.core.dataset import Task
from ndse.core.errors import InputError
from ndse.core.protocols import Extractor
from ndse.core.shape import MAX_CELLS
from ndse.learners.holdout import TEST_ROWS
from ndse.store.members import Member
from ndse.streams.drawing import SIZE_FEATURES
from ndse.streams.like import members_like
from ndse.streams.mixture import FEATURES
from ndse.streams.region import Range, Region, parse_where
from ndse.targets.features import Features, extractor, select

_LEAST_ROWS, _MOST_ROWS = 20, MAX_CELLS // TEST_ROWS * 10
_USUAL_MOST_COLUMNS = 100


@dataclass(frozen=True, eq=False)
class Scope:
    """Where a contrast's datasets lie.

    Attributes
    ----------
    asked : dict
        The user's ranges.
    sizes : dict
        The ranges that `rows` and the defaults add to those.
    extract : Extractor
        The features that rules and the instance space may use.
    like : list of Member
    """

    task: Task
    asked: dict[str, Range]
    sizes: dict[str, Range]
    region: Region
    extract: Extractor
    like: list[Member]

    @classmethod
    def of(cls, task: Task, rows: int, where: Any, like: Any, features: Features | None) -> "Scope":
        require_whole("rows", rows, minimum=_LEAST_ROWS)
        if rows > _MOST_ROWS:
            raise InputError(f"A contrast trains on at most {_MOST_ROWS:,} rows, not {rows:,}. Lower `rows=`.")
        asked, members = parse_where(where), [] if like is None else members_like(like, task)
        low, high = asked.pop("nr_inst", (rows, rows))
        if not low <= rows <= high:
            raise InputError(f"Learners train on {rows:,} rows, outside the nr_inst of `where=`. Set it with `rows=`.")
        sizes: dict[str, Range] = {"nr_inst": (rows, rows)}
        if not members:
            least, most = asked.get("nr_attr", (-math.inf, math.inf))
            sizes |= {"nr_attr": (least, max(_USUAL_MOST_COLUMNS, 2 * least))} if math.isinf(most) else {}
            sizes |= {"nr_class": (2, 2)} if task == "classification" and "nr_class" not in asked else {}
        extract = extractor(FEATURES[task] if features is None else features, task=task)
        return cls(task, asked, sizes, Region.of(parse_where(asked | sizes), extract, task), extract, members)

    @property
    def rows(self) -> int:
        return self.region.smallest.rows

    @property
    def listed(self) -> Extractor:
        """Those features, and the ones that the user has given ranges."""
        return select([*self.extract.names, *(spec.name for spec in self.region.specs)], self.extract)

    @property
    def is_numeric(self) -> bool:
        """Nominal columns and gaps come only with real datasets to resemble, or with a feature that may count them."""
        usual = {*SIZE_FEATURES, *extractor(FEATURES[self.task]).names}
        return not self.like and usual.issuperset(self.asked)
