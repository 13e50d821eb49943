"""What the text of one cell means: a gap, a number or a word."""

import math
import re
import unicodedata

CLASS_NAMES = ("class", "target", "label")

GAPS = frozenset({"", "?", "na", "n/a", "nan", "#n/a", "<na>"})

# Among numbers these can only be gaps. Among words they may be real levels.
GAPS_AMONG_NUMBERS = GAPS | {"none", "null", "-", "."}

NUMBER = r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"

_NUMBER = re.compile(NUMBER)
_FORMULA = re.compile(r"'*\s*[=+\-@].", re.DOTALL)


def sort_key(word: str) -> str:
    """The form in which words are sorted."""
    return word.strip().casefold()


def fold(word: str) -> str:
    """The form in which words are compared. An accent may be a character of its own or not."""
    return unicodedata.normalize("NFC", sort_key(word))


def number_of(word: str) -> float | None:
    """The finite number that a word spells in the plain way, if any."""
    if _NUMBER.fullmatch(word.strip()) and math.isfinite(number := float(word.strip())):
        return number
    return None


def spell(number: float) -> str:
    """The shortest text that reads back as the same float, without ``.0``."""
    return repr(number).removesuffix(".0")


def spreadsheet_text(word: str) -> str:
    """Put an apostrophe before a word that a spreadsheet would run as a formula."""
    return f"'{word}" if _FORMULA.match(word) and number_of(word) is None else word


def plain_text(word: str) -> str:
    """Undo `spreadsheet_text`."""
    return word[1:] if word.startswith("'") and spreadsheet_text(word[1:]) == word else word
