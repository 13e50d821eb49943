"""Plainly made-up names, addresses and sentences, with the capitals, digits and punctuation of real ones."""

import re
import string
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from ndse.core.dataset import Floats
from ndse.tables.kinds.words import sample_of, share_matching
from ndse.tables.numbering import Numbering

EMAIL = re.compile(r"[^@\s]+@[^@\s]+\.\w+")

# No language strings these together, so no made-up word is somebody's name.
_SYLLABLES = [consonant + vowel for consonant in "fjkqvxz" for vowel in "eiouy"]
_STEMS = [start + vowel + end for start in ("qv", "xl", "zv", "vr", "zq") for vowel in "aeiou" for end in "lmnr"]
_CASES = {"a": str.lower, "A": str.capitalize, "U": str.upper}
_MOST_SHAPES, _MOST_WORDS, _LONGEST_SHAPE = 20, 40, 120


@dataclass(frozen=True)
class Prose:
    """Texts of some `shapes`, in these `shares`, and each with the `ending`.

    In a shape, ``a``, ``A`` and ``U`` are a word in lower, title and upper case, and ``9`` is a digit.
    """

    tag: ClassVar[str] = "prose"

    shapes: tuple[str, ...]
    shares: Floats
    ending: str = ""
    is_unique: bool = False

    @classmethod
    def like(cls, texts: Sequence[str], min_count: int, *, is_unique: bool) -> "Prose":
        """From different real texts. Where few have one shape, just their number of words is kept."""
        texts = sample_of(list(texts))
        ending = "@example.com" if share_matching(EMAIL, texts) > 0.5 else ""
        shapes = [_shape(text.partition("@")[0] if ending else text) for text in texts]
        common = _common([shape for shape in shapes if not is_unique or set(shape) & _CASES.keys()], min_count)
        if 2 * sum(common.values()) < len(texts):
            plain = ["a"] * len(texts) if ending else list(map(_sentence, shapes))
            common = _common(plain, min_count) or {sorted(plain, key=len)[len(plain) // 2]: 1}
        return cls(tuple(common), np.array(list(common.values())) / sum(common.values()), ending, is_unique)

    def words(self, numbering: Numbering, rows: int) -> list[str]:
        chances = numbering.chances(rows, 1 + max(map(len, self.shapes)))
        chosen = np.minimum(self.shares.cumsum().searchsorted(chances[:, 0]), len(self.shapes) - 1)
        picks = (chances[:, 1:] * len(_STEMS) * len(_SYLLABLES)).astype(np.int64)
        first = numbering.start + numbering.seed % len(_SYLLABLES) ** 3
        return [
            _text(self.shapes[shape], picks[row].tolist(), first + row if self.is_unique else None) + self.ending
            for row, shape in enumerate(chosen.tolist())
        ]


def _shape(text: str) -> str:
    cased = re.sub(r"[^\W\d_]+", lambda word: _case_of(word[0]), text)
    marks = (mark for mark in re.sub(r"\d", "9", cased) if mark in _CASES or mark in f"9 {string.punctuation}")
    return "".join(marks)[:_LONGEST_SHAPE].strip() or "a"


def _case_of(word: str) -> str:
    return "U" if len(word) > 1 and word.isupper() else "A" if word[0].isupper() else "a"


def _sentence(shape: str) -> str:
    words = min(len(shape.split()), _MOST_WORDS)
    return ("a" if shape[0] == "a" else "A") + " a" * (words - 1) + "." * shape.endswith(".")


def _common(shapes: list[str], min_count: int) -> dict[str, int]:
    return {shape: count for shape, count in Counter(shapes).most_common(_MOST_SHAPES) if count >= min_count}


def _text(shape: str, picks: list[int], serial: int | None) -> str:
    """With a `serial`, the first word spells that, and so is no other row's."""
    parts = []
    for place, (mark, pick) in enumerate(zip(shape, picks, strict=False)):
        if mark in _CASES:
            word = (
                _STEMS[pick % len(_STEMS)] + _SYLLABLES[pick // len(_STEMS)] if serial is None else _serial_word(serial)
            )
            parts.append(_CASES[mark](word))
            serial = None
        elif mark == "9":
            parts.append(str(pick % 10 if shape[place - 1 : place] == "9" else pick % 9 + 1))
        else:
            parts.append(mark)
    return "".join(parts)


def _serial_word(serial: int) -> str:
    serial, stem = divmod(serial, len(_STEMS))
    word = _STEMS[stem]
    while serial or word in _STEMS:
        serial, syllable = divmod(serial, len(_SYLLABLES))
        word += _SYLLABLES[syllable]
    return word
