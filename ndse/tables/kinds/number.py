"""A column of measurements, amounts or counts."""

import re
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
import pyarrow as pa

from ndse.core.dataset import Floats
from ndse.io.cells import number_of, spell
from ndse.io.numerals import EXACT_LIMIT
from ndse.io.raw import RawColumn, floats
from ndse.tables.kinds.words import distinct_words, read_each, sampled_words, spell_each

_WRITTEN = re.compile(r"[-+]?(?P<prefix>[$€£¥] ?)?[-+]?\d[\d.,' ]*?(?P<suffix> ?[^\d.,\s][^\d\s]*)?")
_PLAIN_FRACTION = re.compile(r"\D*\d+\.(\d+)\D*")
_WHOLE = re.compile(r"-?\d+")


@dataclass(frozen=True)
class Number:
    """Written as ``$5.00`` or ``12 %``, with at least so many `decimals`.

    Whole numbers that are too long for float64 are held as distances from a round `origin`.
    """

    tag: ClassVar[str] = "number"

    prefix: str = ""
    suffix: str = ""
    decimals: int = 0
    origin: int = 0

    @classmethod
    def of(cls, column: RawColumn, values: Floats) -> tuple["Number", Floats]:
        """The notation of a column whose `values` have been read, and those values as the model gets them."""
        is_long = np.nanmax(np.abs(values), initial=0) >= EXACT_LIMIT and not pa.types.is_floating(column.cells.type)
        if is_long and all(map(_WHOLE.fullmatch, words := distinct_words(column))):
            kind = cls(origin=_round_origin(sorted(map(int, words))))
            return kind, kind.read(column)
        if not pa.types.is_string(column.cells.type):
            return cls(), cls().read(column)
        words = sampled_words(column)
        units = {match and (match["prefix"] or "", match["suffix"] or "") for match in map(_WRITTEN.fullmatch, words)}
        prefix, suffix = (units.pop() if len(units) == 1 else None) or ("", "")
        return cls(prefix, suffix, _least_decimals(words, values)), values

    @property
    def description(self) -> str:
        return "number"

    def spell(self, values: Floats) -> list[str]:
        return spell_each(values, self._spell)

    def read(self, column: RawColumn) -> Floats:
        if self.origin or pa.types.is_string(column.cells.type):
            return read_each(column, self._read)
        values = floats(column.cells)
        # Single precision has turned 0.2 into 0.200000003.
        return (
            values.astype(np.float32).astype(str).astype(float) if column.dtype and column.dtype.is_single else values
        )

    def without_unit(self) -> "Number":
        return replace(self, prefix="", suffix="")

    def _spell(self, value: float) -> str:
        digits = str(self.origin + round(value)) if self.origin else spell(value + 0.0)
        if "e" not in digits and len(digits.partition(".")[2]) < self.decimals:
            digits = f"{value:.{self.decimals}f}"
        return "-" * digits.startswith("-") + self.prefix + digits.removeprefix("-") + self.suffix

    def _read(self, word: str) -> float | None:
        digits = word.strip().replace(self.prefix, "", 1).removesuffix(self.suffix)
        return float(int(digits) - self.origin) if self.origin and _WHOLE.fullmatch(digits) else number_of(digits)


def _round_origin(numbers: list[int]) -> int:
    """Near the middle, with none of the digits in which the numbers differ."""
    magnitude: int = 10 ** len(str(numbers[len(numbers) * 3 // 4] - numbers[len(numbers) // 4]))
    return numbers[len(numbers) // 2] // magnitude * magnitude or 1


def _least_decimals(words: list[str], values: Floats) -> int:
    """The trailing zeros of ``7.0`` and ``1.50`` are kept. A point may also group thousands, as in ``1.200``."""
    places = min((len(match[1]) if (match := _PLAIN_FRACTION.fullmatch(word)) else 0 for word in words), default=0)
    return 0 if places == 3 and not (values % 1 > 0).any() else places
