"""A column of categories or codes. Those that too few rows hold have made-up names."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count, islice
from random import Random
from typing import ClassVar

import numpy as np
import pyarrow as pa

from ndse.core.dataset import Flags, Floats
from ndse.io.frames import text_of
from ndse.io.raw import RawColumn
from ndse.tables.kinds.pattern import unused_codes
from ndse.tables.kinds.words import read_each


@dataclass(frozen=True)
class Levels:
    """The `words` that the values 0, 1, ... stand for.

    Attributes
    ----------
    renamed : int
        How many of them are made up.
    are_codes : bool
        Whether made-up words have the form of the real ones.
    """

    tag: ClassVar[str] = "level"

    words: tuple[str, ...]
    renamed: int = 0
    are_codes: bool = False

    @property
    def description(self) -> str:
        noun = "code" if self.are_codes else "level"
        return f"{noun}, {self.renamed} of {len(self.words)} renamed" if self.renamed else noun

    def spell(self, values: Floats) -> list[str]:
        return [self.words[code] for code in values.astype(np.int64).tolist()]

    def read(self, column: RawColumn) -> Floats:
        codes = {word: code for code, word in enumerate(self.words)}
        # A class such as 2.0 is spelt 2 when it comes from a column of floats.
        return read_each(spelt(column), lambda word: codes.get(word, codes.get(f"{word}.0")))


def spelt(column: RawColumn) -> RawColumn:
    """With its cells as Python's words for them. Arrow has other words for flags and long numbers."""
    encoded = column.cells.dictionary_encode()
    words = [None if value != value else text_of(value) for value in encoded.dictionary.to_pylist()]
    return RawColumn(column.name, pa.array(words, pa.string()).take(encoded.indices), column.levels, True)


def renamings(words: Sequence[str], is_common: Flags, *, are_codes: bool, min_count: int) -> dict[str, str]:
    """A made-up name for each rare word. Their order tells nothing of the real names."""
    random = secret_random(words)
    rare = [word for word, common in zip(words, is_common, strict=True) if not common]
    random.shuffle(rare)
    if are_codes and rare:
        return dict(zip(rare, unused_codes(words, len(rare), min_count, random), strict=True))
    taken = {word.casefold() for word in words}
    names = (name for number in count(1) if (name := f"made-up-{number}") not in taken)
    return dict(zip(rare, islice(names, len(rare)), strict=True))


def secret_random(words: Sequence[str]) -> Random:
    """The same for the same real words, and unknown to anyone who lacks them."""
    return Random(hashlib.sha256("\n".join(words).encode()).digest())
