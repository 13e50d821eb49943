"""A column of ids, names or free text. The model knows only which cells have one, and each gets a fresh value."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from ndse.core.dataset import Floats
from ndse.io.raw import RawColumn
from ndse.tables.kinds.levels import spelt
from ndse.tables.kinds.pattern import Serials
from ndse.tables.kinds.prose import Prose
from ndse.tables.kinds.words import read_each
from ndse.tables.numbering import Numbering

FRESH = "(made up)"
"""The level that stands for any fresh value."""


@dataclass(frozen=True)
class Pool:
    """Some made-up codes, from which rows draw at random."""

    tag: ClassVar[str] = "pool"

    codes: tuple[str, ...]

    def words(self, numbering: Numbering, rows: int) -> list[str]:
        picks = (numbering.chances(rows, 1)[:, 0] * len(self.codes)).astype(np.int64)
        return [self.codes[pick] for pick in picks.tolist()]


@dataclass(frozen=True)
class MadeUp:
    """The values 0, 1, ... are the `common` words, which stay, and the next is a fresh one from the `source`.

    Its `role` is ``id``, ``text`` or ``code``.
    """

    tag: ClassVar[str] = "made up"

    role: str
    source: Serials | Prose | Pool
    common: tuple[str, ...] = ()

    @property
    def description(self) -> str:
        return f"{self.role}, made up" + (f" but for {len(self.common)} common" if self.common else "")

    @property
    def words(self) -> tuple[str, ...]:
        return (*self.common, FRESH)

    def spell_rows(self, values: Floats, numbering: Numbering) -> list[str]:
        """A word for every row, gaps too, since a row's place in its sample decides its fresh value."""
        fresh = self.source.words(numbering, len(values))
        return [
            self.common[int(code)] if code < len(self.common) else word
            for code, word in zip(values, fresh, strict=True)
        ]

    def read(self, column: RawColumn) -> Floats:
        codes = {word: code for code, word in enumerate(self.common)}
        return read_each(spelt(column), lambda word: codes.get(word, len(codes)))
