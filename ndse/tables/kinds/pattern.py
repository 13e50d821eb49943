"""The form of ids and codes, such as ``TK-3F09A1``, and words of that form that no real row has."""

import math
import re
import string
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from random import Random
from typing import ClassVar

from ndse.tables.numbering import Numbering

_CHARACTER_SETS = string.digits, string.ascii_uppercase, string.ascii_lowercase
_HEXADECIMALS = string.digits + "ABCDEF", string.digits + "abcdef"
# With so many words to spare for each real one, a random one is never real.
_VAST = 10**15
_GOLDEN_SECTION = (math.sqrt(5) - 1) / 2


@dataclass(frozen=True)
class Pattern:
    """The characters that each place can have. Its words are numbered in alphabetical order."""

    places: tuple[str, ...]

    @classmethod
    def of(cls, words: Sequence[str], min_count: int) -> "Pattern":
        """The commonest form of some different words. Of numbers without leading zeros, that of the longest."""
        shapes = {word: re.sub(r"[^\W_]", "x", word) for word in words}
        counts = Counter(shapes.values())
        commonest = counts.most_common(1)[0][0]
        alike = [shape for shape in counts if _outline(shape) == _outline(commonest)]
        shape = max((shape for shape in alike if counts[shape] >= min_count), key=len, default=commonest)
        group = [word for word in words if shapes[word] == shape]
        runs = ([word[run.start() : run.end()] for word in group] for run in re.finditer("(?s)x+|.", shape))
        places = [place for run in runs for place in _places(run, is_common=len(group) >= max(min_count, 2))]
        # Ids from 1 to 1000 have just begun to use their fourth digit.
        is_growing = len(places[-1]) > 1 and places[-1].isdigit() and max(map(len, alike)) == len(shape) + 1
        return cls((*places, *[string.digits] * is_growing))

    @cached_property
    def size(self) -> int:
        return math.prod(map(len, self.places))

    def word(self, number: int) -> str:
        characters = []
        for place in reversed(self.places):
            number, digit = divmod(number, len(place))
            characters.append(place[digit])
        return "".join(reversed(characters))

    def numbers(self, words: Sequence[str]) -> list[int]:
        """Of those words that have this form, in order."""
        form = re.compile("".join(f"[{re.escape(place)}]" for place in self.places))
        return sorted(self._number(word) for word in words if form.fullmatch(word))

    def longer_word(self, number: int, extra_digits: int) -> str:
        """One of endlessly many words that have more digits before the first place that varies."""
        lead, rest = divmod(number, self.size)
        at = next((index for index, place in enumerate(self.places) if len(place) > 1), len(self.places))
        word = self.word(rest)
        return f"{word[:at]}{10 ** (extra_digits - 1) + lead}{word[at:]}"

    def _number(self, word: str) -> int:
        number = 0
        for place, character in zip(self.places, word, strict=True):
            number = number * len(place) + place.index(character)
        return number


@dataclass(frozen=True)
class Serials:
    """Ids from a stretch of a `pattern`'s numbers that has no real one, and then longer ids.

    Attributes
    ----------
    first, count : int
        The stretch.
    stride : int
        Between the ids of neighbouring rows. It has no factor in common with `count`, so that none repeats.
    extra_digits : int
        What makes an id longer than every real one.
    """

    tag: ClassVar[str] = "serials"

    pattern: Pattern
    first: int
    count: int
    stride: int
    extra_digits: int

    @classmethod
    def unlike(cls, words: Sequence[str], min_count: int, largest: int | None = None) -> "Serials":
        """`largest` is the greatest id that a column of whole numbers can hold."""
        pattern = Pattern.of(words, min_count)
        taken = pattern.numbers(words)
        end = min([pattern.size, *pattern.numbers([str(largest)])])
        low, high = max(pairwise([-1, *taken, end]), key=lambda ends: ends[1] - ends[0])
        # Round ends tell nothing of the real ids beside them.
        unit = 10 ** max(len(str(high - low)) - 2, 0)
        first, last = (0, end) if end > _VAST * len(words) else ((low // unit + 1) * unit, high // unit * unit)
        count = max(last - first, 0)
        stride = 1 if taken and taken[-1] - taken[0] < 2 * len(taken) else _coprime(count)
        return cls(pattern, first, count, stride, max(map(len, words)) - len(pattern.places) + 1)

    def words(self, numbering: Numbering, rows: int) -> list[str]:
        spare = self.count - numbering.total if self.stride == 1 else self.count
        offset = Random(numbering.seed).randrange(max(spare, 1))
        return [
            self.pattern.word(self.first + (offset + row * self.stride) % self.count)
            if row < self.count
            else self.pattern.longer_word(row - self.count, self.extra_digits)
            for row in range(numbering.start, numbering.start + rows)
        ]


def unused_codes(words: Sequence[str], count: int, min_count: int, random: Random) -> list[str]:
    """Different codes of the words' form that are none of them, and lie among them where there is room."""
    pattern = Pattern.of(words, min_count)
    taken = pattern.numbers(words) or [0]
    edge = min(min_count, len(taken) // 4)
    real, found = set(taken), dict[int, None]()
    for low, high in ((taken[edge], taken[-1 - edge]), (0, pattern.size - 1)):
        tries = (random.randint(low, high) for _ in range(20 * (count - len(found))))
        found |= dict.fromkeys(number for number in tries if number not in real)
    extra_digits = max(map(len, words)) - len(pattern.places) + 1
    longer = [pattern.longer_word(number, extra_digits) for number in range(count - len(found))]
    return [*map(pattern.word, list(found)[:count]), *longer]


def _outline(shape: str) -> str:
    return re.sub("x+", "x", shape)


def _places(run: list[str], *, is_common: bool) -> list[str]:
    """Of one run of letters and digits, or one mark. What all words share stays, but for a number's first digits."""
    varying = next((at for at in range(len(run[0])) if any(word[at] != run[0][at] for word in run)), len(run[0]))
    shared = run[0][:varying] if is_common or not run[0].isalnum() else ""
    kept = shared if shared == run[0] else shared.rstrip(string.digits)
    places = [_characters({word[at] for word in run}) for at in range(len(kept), len(run[0]))]
    if places[:1] == [string.digits] and all(word[len(kept)] != "0" for word in run):
        places[0] = string.digits[1:]
    return [*kept, *places]


def _characters(seen: set[str]) -> str:
    if not seen.isdisjoint(string.digits) and not seen <= set(string.digits):
        for digits in _HEXADECIMALS:
            if seen <= set(digits):
                return digits
    return "".join(one for one in _CHARACTER_SETS if not seen.isdisjoint(one)) or string.ascii_uppercase


def _coprime(count: int) -> int:
    """A stride that spreads neighbouring rows over the whole stretch."""
    stride = int(count * _GOLDEN_SECTION) + count // 10**15 + 1
    while math.gcd(stride, count) > 1 and count:
        stride += 1
    return stride
