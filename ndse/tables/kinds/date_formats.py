"""How a column spells its dates, as formats of `strptime`.

A few more codes keep what `strptime` ignores: ``%-d`` has no leading zero, ``%^b`` is in capitals, ``%3f`` has three
digits and ``%:z`` a colon.
"""

import datetime
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import product

from ndse.tables.kinds.words import sample_of

_TIME = re.compile(
    r"(?i)(?P<date>.*?)(?<!\d)\d\d?:\d\d(?P<seconds>:\d\d)?(?:(?P<point>[.,])(?P<fraction>\d{1,9}))?"
    r"(?P<half> ?[ap]m)?(?P<zone> ?(?:Z|UTC|GMT|[+-]\d\d:?\d\d))?"
)
_PART = re.compile(r"(\d+|[A-Za-z]+)")
_CODE = re.compile(r"(%[-^:\d]?.)")
_COMPACT = {6: "%Y%m", 8: "%Y%m%d", 12: "%Y%m%d%H%M", 14: "%Y%m%d%H%M%S"}
# The orders in which people write the parts, the likelier first.
ORDERS = ("Ymd", "dmY", "mdY", "dmy", "mdy", "ymd", "Ym", "mY", "my", "")
_MONTHS = "january february march april may june july august september october november december"
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
_NAMES = dict.fromkeys(_MONTHS.split(), "%B") | dict.fromkeys(_WEEKDAYS.split(), "%A")
_NAMES |= {name[:3]: code.lower() for name, code in _NAMES.items()}
_STYLES = (("%d", "%-d"), ("%m", "%-m"), ("%H", "%-H"), ("%I", "%-I"), ("%b", "%^b"), ("%b", "%B"), ("%p", "%P"))


def by_shape(words: Sequence[str]) -> list[list[str]]:
    """The words in groups that one format each may read, the largest first."""
    groups = defaultdict(list)
    for word in words:
        groups[_shape(word)].append(word)
    return sorted(groups.values(), key=len, reverse=True)


def formats_of(word: str) -> list[str]:
    """Each way in which the word may be a date, a time with AM or PM, or both."""
    if word.isdigit():
        return [_COMPACT[len(word)]] if len(word) in _COMPACT else []
    time = _TIME.fullmatch(word)
    if time is None:
        return [format for format in _date_formats(word) if "%" in format.replace("%%", "")]
    if not time["date"] and not time["half"]:
        return []
    return [format + _time_format(time) for format in _date_formats(time["date"])]


def parse(word: str, format: str) -> datetime.datetime | None:
    try:
        # `strptime` stops at microseconds.
        return datetime.datetime.strptime(re.sub(r"(?<=[.,]\d{6})\d{1,3}", "", word), _for_strptime(format))
    except (ValueError, re.error):
        return None


def spell(moment: datetime.datetime, format: str) -> str:
    return "".join(_spell_code(moment, part) if part.startswith("%") else part for part in _parts(format))


def styled(format: str, words: list[str]) -> str:
    """The format with the padding and the capitals that give most of the words again."""
    moments = {word: moment for word in sample_of(words) if (moment := parse(word, format))}

    def matches(candidate: str) -> int:
        return sum(spell(moment, candidate) == word for word, moment in moments.items())

    styles = [(plain, other) for plain, other in _STYLES if plain in format]
    best, most = format, matches(format)
    for chosen in product((False, True), repeat=len(styles) if most < len(moments) else 0):
        candidate = format
        for (plain, other), is_chosen in zip(styles, chosen, strict=False):
            candidate = candidate.replace(plain, other) if is_chosen else candidate
        if (count := matches(candidate)) > most:
            best, most = candidate, count
    return best


def order_of(format: str) -> str:
    """Such as ``dmY``."""
    return "".join(re.findall(r"%[-^]?([YymdbB])", format)).replace("b", "m").replace("B", "m")


def _shape(word: str) -> str:
    """Days, months and hours have one digit or two. May is taken for a short name."""
    return _PART.sub(
        lambda part: _NAMES.get(part[0].lower(), "9" * max(len(part[0]), 2) if part[0].isdigit() else part[0]), word
    )


def _date_formats(text: str) -> Iterator[str]:
    parts = _PART.split(text)
    if len(parts) > 11:
        return
    for codes in product(*map(_codes_of, parts)):
        format = "".join(codes)
        order = order_of(format)
        # Two small numbers, as in 10-19, are a range far more often than a month and a year.
        if order in ORDERS and (order != "my" or "%m" not in format) and (order or not text):
            yield format


def _codes_of(part: str) -> tuple[str, ...]:
    if part.isdigit():
        return ("%Y",) if len(part) == 4 else ("%d", "%m", "%y") if len(part) <= 2 else ()
    if part.isalpha() and part.isascii():
        return (_NAMES[part.lower()],) if part.lower() in _NAMES else (part,) if part in ("T", "at") else ()
    return (part.replace("%", "%%"),)


def _time_format(time: re.Match[str]) -> str:
    half, zone = time["half"] or "", time["zone"] or ""
    offset = "%:z" if ":" in zone else "%z"
    return (
        ("%I:%M" if half else "%H:%M")
        + (":%S" if time["seconds"] else "")
        + (f"{time['point']}%{len(time['fraction'])}f" if time["fraction"] else "")
        + re.sub("(?i)[ap]m", "%p", half)
        + re.sub(r"[+-].*", offset, zone)
    )


@cache
def _parts(format: str) -> list[str]:
    return _CODE.split(format)


@cache
def _for_strptime(format: str) -> str:
    return _CODE.sub(lambda code: "%" + code[0][-1].replace("P", "p"), format)


def _spell_code(moment: datetime.datetime, code: str) -> str:
    if code == "%Y":
        return f"{moment.year:04}"
    text, style = moment.strftime(_for_strptime(code)), code[1]
    if style.isdigit():
        return text.ljust(9, "0")[: int(style)]
    return {"-": text.lstrip("0") or "0", "^": text.upper(), "P": text.lower(), ":": f"{text[:3]}:{text[3:]}"}.get(
        style, text
    )
