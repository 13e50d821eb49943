"""A column of durations or times of day, held as seconds."""

import re
from dataclasses import dataclass
from typing import ClassVar

import pandas as pd
import pyarrow as pa

from ndse.core.dataset import Floats
from ndse.io.raw import RawColumn, floats
from ndse.tables.kinds.words import read_each, sampled_words, share_matching, spell_each

_CLOCK = re.compile(r"(-?)(\d+):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?")
_STYLES = {
    "clock": _CLOCK,
    "days": re.compile(r"-?\d{1,5} days(?: \+?\d\d:[0-5]\d:[0-5]\d(?:\.\d+)?)?"),
    "iso": re.compile(r"P(?=T?\d)(?:\d{1,5}D)?(?:T(?:\d{1,5}H)?(?:\d{1,5}M)?(?:\d{1,8}(?:\.\d+)?S)?)?"),
    "units": re.compile(r"\d{1,5}h \d\d?m(?: \d\d?s)?|\d{1,5}m \d\d?s"),
}
_NEARLY_ALL = 0.95


@dataclass(frozen=True)
class Duration:
    """Written as on a ``clock``, as pandas writes ``days``, in ``iso`` form, or with ``units`` as in ``1h 30m``.

    A clock has so many `hour_digits` at least, and so many `second_digits`, which count the point too.
    """

    tag: ClassVar[str] = "duration"

    style: str
    hour_digits: int = 1
    second_digits: int = 0

    @classmethod
    def detect(cls, column: RawColumn) -> "Duration | None":
        if column.dtype and column.dtype.holds == "duration":
            return cls("days")
        words = sampled_words(column) if pa.types.is_string(column.cells.type) else []
        style = next((name for name, form in _STYLES.items() if share_matching(form, words) >= _NEARLY_ALL), None)
        if style != "clock":
            return None if style is None else cls(style)
        clocks = [match for match in map(_CLOCK.fullmatch, words) if match]
        return cls(style, min(len(one[2]) for one in clocks), max(len(one[4] or "") for one in clocks))

    @property
    def description(self) -> str:
        return "time or duration"

    def spell(self, values: Floats) -> list[str]:
        return spell_each(values, self._spell)

    def read(self, column: RawColumn) -> Floats:
        return read_each(column, self._read) if pa.types.is_string(column.cells.type) else floats(column.cells)

    def _spell(self, value: float) -> str:
        if self.style == "days":
            return str(pd.Timedelta(microseconds=round(value * 1e6)))
        minutes, seconds = divmod(round(abs(value), 6), 60)
        hours, minutes = divmod(int(minutes), 60)
        if self.style == "clock":
            shown = f":{seconds:0{self.second_digits}.{max(self.second_digits - 3, 0)}f}" if self.second_digits else ""
            return f"{'-' * (value < 0)}{hours:0{self.hour_digits}}:{minutes:02}{shown}"
        if self.style == "iso":
            return "PT" + (
                "".join(f"{n:g}{unit}" for n, unit in ((hours, "H"), (minutes, "M"), (seconds, "S")) if n) or "0S"
            )
        return (
            f"{minutes}m {seconds:g}s"
            if seconds and not hours
            else f"{hours}h {minutes}m" + f" {seconds:g}s" * (seconds > 0)
        )

    def _read(self, word: str) -> float | None:
        if (match := _STYLES[self.style].fullmatch(word.strip())) is None:
            return None
        if self.style != "clock":
            return float(pd.Timedelta(match[0]).total_seconds())
        return (-1 if match[1] else 1) * round(3600 * int(match[2]) + 60 * int(match[3]) + float(match[4] or 0), 6)
