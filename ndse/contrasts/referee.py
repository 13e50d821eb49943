"""Learners against each other on one draw, in any process. What comes back is JSON values, which a folder can keep."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ndse.contrasts.designs import Design
from ndse.core.dataset import Floats
from ndse.learners.holdout import TEST_ROWS, Attempt, Holdout, Split, fresh_split
from ndse.store.layout import Record

_GIVEN_UP = Attempt(math.nan, 0.0)

# A proof draws from one model many times in a row.
model_of = lru_cache(maxsize=2)(Design.model)


def split_of(design: Design, seed: int, rows: int | None, is_one_draw: bool = False) -> Split:
    """So many fresh rows to train on or, with None, the design's own table, and more rows to score on.

    A draw has each class in its exact share. With `is_one_draw`, the two parts have them as they fall.
    """
    model, rng = model_of(design), np.random.default_rng(seed)
    if rows is not None and is_one_draw:
        both, order = model.draw(rows + TEST_ROWS, rng), rng.permutation(rows + TEST_ROWS)
        return Split(both.take(order[:rows]), both.take(order[rows:]))
    if rows is not None:
        return fresh_split(model, rows, rng)
    table = design.table()
    assert table is not None
    return Split(table, model.draw(TEST_ROWS, rng))


@dataclass(frozen=True)
class Referee:
    """`limits` has the seconds that each learner is given. One that it lacks is no longer tried."""

    holdout: Holdout
    limits: Mapping[str, float]

    def bout(
        self, design: Design, seed: int, rows: int | None, names: Iterable[str] | None = None, is_one_draw: bool = False
    ) -> Record:
        """On what `split_of` gives. A failure says how to draw the same rows again."""
        origin = {"design": design.record(), "seed": seed, "rows": rows, "is_one_draw": is_one_draw}
        return self.bout_on(split_of(design, seed, rows, is_one_draw), seed, origin, names)

    def bout_on(self, split: Split, seed: int, origin: Record, names: Iterable[str] | None = None) -> Record:
        """The ``scores`` and ``seconds`` by name, the score of ``chance``, and any ``failures`` with their `origin`."""
        attempts = {
            name: self.holdout.attempt(name, split, seed, self.limits[name]) if name in self.limits else _GIVEN_UP
            for name in names or self.holdout.estimators
        }
        return {
            "scores": {name: attempt.score for name, attempt in attempts.items()},
            "chance": self.holdout.chance(split),
            "seconds": {name: attempt.seconds for name, attempt in attempts.items() if not math.isnan(attempt.score)},
            "failures": [
                {"learner": name, "reason": attempt.failure, "was_lost": attempt.was_lost, **origin}
                for name, attempt in attempts.items()
                if attempt.failure is not None
            ],
        }


def scores_of(bout: Record) -> tuple[Floats, float]:
    """A bout's scores and chance. JSON has null for a failure's NaN, and for a chance that is unknown."""
    return np.array(list(bout["scores"].values()), np.float64), -math.inf if bout["chance"] is None else bout["chance"]
