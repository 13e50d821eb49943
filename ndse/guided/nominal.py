"""Nominal columns in a candidate. They come last, and hold the codes 0, 1, ... with none unused."""

from collections.abc import Callable
from functools import lru_cache, wraps

import numpy as np

from ndse.core.dataset import Column, Floats, Schema, Task
from ndse.guided.candidate import Candidate, Parent
from ndse.guided.draws import picks

Mutation = Callable[[Parent, np.random.Generator], Candidate | None]

_LEVELS_OF_A_BINNED_COLUMN = 4


def schema_for(columns: Floats, nominal: int, classes: int, task: Task) -> Schema | None:
    """None for a table without nominal columns."""
    if nominal == 0:
        return None
    levels = columns[-nominal:].max(axis=1).astype(np.int64) + 1
    return _schema(len(columns), tuple(levels.tolist()), classes, task)


@lru_cache(maxsize=64)
def _schema(width: int, levels: tuple[int, ...], classes: int, task: Task) -> Schema:
    words = [None] * (width - len(levels)) + [_words(count) for count in levels]
    columns = tuple(Column(f"x{number}", one) for number, one in enumerate(words, 1))
    return Schema(columns, "target", ()) if task == "regression" else Schema(columns, "class", tuple(range(classes)))


def _words(count: int) -> tuple[str, ...]:
    """Words that no reader takes for numbers or gaps, and that sort as their codes do."""
    return tuple(f"v{number:0{len(str(count))}}" for number in range(1, count + 1))


def with_codes(columns: Floats, nominal: int, before: Floats | None = None) -> Floats:
    """The table with codes in its last columns, of which only those that differ from `before` are looked at."""
    numbers = np.arange(len(columns) - nominal, len(columns))
    if before is not None and before.shape == columns.shape:
        numbers = numbers[(columns[numbers] != before[numbers]).any(axis=1)]
    coded = columns.copy() if len(numbers) else columns
    for column in numbers:
        coded[column] = _codes(columns[column])
    return coded


def _codes(values: Floats) -> Floats:
    """Whole numbers are taken for levels. Others are binned."""
    distinct, codes = np.unique(values, return_inverse=True)
    if (distinct % 1).any() and len(distinct) > 2 * _LEVELS_OF_A_BINNED_COLUMN:
        codes = codes * _LEVELS_OF_A_BINNED_COLUMN // len(distinct)
    return codes.astype(float)


def on_encoded(mutate: Mutation) -> Mutation:
    """Let an operator work on the dummy columns that the measurement saw, and turn its changes back into levels."""

    @wraps(mutate)
    def apply(parent: Parent, rng: np.random.Generator) -> Candidate | None:
        mutant = mutate(parent.encoded, rng)
        if mutant is None or "dummy_coded" not in parent.found:
            return mutant
        return Candidate(_decoded(parent, mutant.columns, rng), mutant.y)

    return apply


def _decoded(parent: Parent, encoded: Floats, rng: np.random.Generator) -> Floats:
    """A row that joined a level takes it. One that only left its own takes that of some row outside it."""
    columns, numeric, before = parent.columns.copy(), parent.numeric, parent.encoded.columns
    columns[:numeric] = encoded[:numeric]
    source, level = parent.found["dummies"]
    changed = numeric + np.flatnonzero((encoded[numeric:] != before[numeric:]).any(axis=1))
    for dummy in changed:
        left, outside = encoded[dummy] < before[dummy], parent.columns[source[dummy], before[dummy] == 0]
        columns[source[dummy], left] = outside[picks(rng, len(outside), int(left.sum()))]
    for dummy in changed:
        columns[source[dummy], encoded[dummy] > before[dummy]] = level[dummy]
    return columns
