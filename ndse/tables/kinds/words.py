"""Work on a column's different words, which are often far fewer than its cells."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np
import pyarrow as pa

from ndse.core.dataset import Floats
from ndse.io.cells import GAPS_AMONG_NUMBERS, fold
from ndse.io.raw import RawColumn, floats

_SAMPLED_WORDS, _SAMPLED_CELLS = 400, 4000


def distinct_words(column: RawColumn) -> list[str]:
    """Without padding, and without the words for a gap."""
    words = (word.strip() for word in column.as_text().cells.unique().drop_null().to_pylist())
    return [word for word in words if fold(word) not in GAPS_AMONG_NUMBERS]


def sampled_words(column: RawColumn) -> list[str]:
    """Some of the `distinct_words`, from across a long column, which is not read whole."""
    cells = column.cells.drop_null()
    return sample_of(distinct_words(replace(column, cells=cells[:: len(cells) // _SAMPLED_CELLS + 1])))


def sample_of(words: list[str]) -> list[str]:
    return words[:: len(words) // _SAMPLED_WORDS + 1]


def share_matching(pattern: re.Pattern[str], words: Iterable[str]) -> float:
    return float(np.mean([pattern.fullmatch(word) is not None for word in words] or [False]))


def read_each(column: RawColumn, read: Callable[[str], float | None]) -> Floats:
    """The number for each cell's word, with NaN for None and for gaps."""
    encoded = column.as_text().cells.dictionary_encode()
    numbers = pa.array([read(word) for word in encoded.dictionary.to_pylist()], pa.float64())
    return floats(numbers.take(encoded.indices))


def spell_each(values: Floats, spell: Callable[[float], str]) -> list[str]:
    distinct, places = np.unique(values, return_inverse=True)
    words = list(map(spell, distinct.tolist()))
    return [words[place] for place in places.tolist()]
