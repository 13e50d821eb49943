"""Which columns identify rows or people. In doubt, a column does."""

import logging
import re
from collections.abc import Sequence

import numpy as np

from ndse.core.dataset import Floats, Ints
from ndse.tables import names
from ndse.tables.holders import Holders, holders_of_repeats
from ndse.tables.kinds.prose import EMAIL
from ndse.tables.kinds.words import sample_of, share_matching
from ndse.tables.rules.evidence import differs_within, equal_pairs, surprise_of_determining
from ndse.tables.survey import Surveyed

_log = logging.getLogger(__name__)

LEAST_HOLDERS = 4
"""A table needs this many times `min_count` holders. With fewer, its quantiles are little but its own values."""

_FULL_NAME = re.compile(r"(?:[^\W\d_a-z][^\W\d_]*[-.,']* ?){2,4}(?<=[^\W\d_A-Z])")
_SERIAL = re.compile(r"(?=\S*[A-Za-z])\S*\d{3}\S*|[0-9a-fA-F-]{6,}(?<=\d\d\d)|[0-9a-fA-F-]{16,}")
_NEARLY_ALL = 0.95
_LEAST_IDS, _LEAST_NAMED_PEOPLE, _LEAST_UNNAMED_PEOPLE = 10, 8, 15
# An unnamed column can be of people if each has few rows, and none has a large share of the table.
_MOST_ROWS_A_PERSON, _LARGEST_SHARE = 50, 0.1
_SURPRISE = 12.0


def identifies(one: Surveyed, others: Sequence[Floats]) -> bool:
    """Whether a column is an id of its rows, or of the people that they are about."""
    name, sizes = one.column.name, np.bincount(one.codes + 1)[1:]
    if one.role == "date" or not (one.words or one.column.whole) or len(sizes) < 2:
        return False
    if is_unique(one):
        return len(sizes) >= _LEAST_IDS and _are_row_ids(one)
    if names.is_personal_id(name):
        return len(sizes) > 2 and (names.is_id(name) or len(sizes) >= _LEAST_NAMED_PEOPLE or _look_personal(one))
    if names.is_person(name) and (_look_personal(one) or (len(sizes) >= _LEAST_NAMED_PEOPLE and _are_labels(one))):
        return True
    if names.is_thing(name) or len(sizes) < _LEAST_UNNAMED_PEOPLE:
        return False
    if names.is_id(name) or share_matching(EMAIL, sample_of(list(one.words))) > 0.5:
        return True
    are_small = sizes.mean() <= _MOST_ROWS_A_PERSON and sizes.max() <= _LARGEST_SHARE * sizes.sum()
    return bool(are_small and _are_labels(one) and (_look_personal(one) or _has_own_attribute(one, others)))


def is_unique(one: Surveyed) -> bool:
    return bool(one.codes.max(initial=-1) + 1 >= _NEARLY_ALL * np.count_nonzero(~np.isnan(one.values)))


def find_holders(columns: Sequence[Surveyed], labels: Floats, min_count: int) -> tuple[Holders, Surveyed | None]:
    """Each row's holder, and the column of ids that names them, if any. Otherwise equal rows have one holder."""
    ids = [one for one in columns if one.role == "id"]
    facts = [*(one.values for one in columns if one.role != "id"), labels]
    shared = [one for one in ids if one.codes.max() + 1 < np.count_nonzero(one.codes >= 0)]
    if any(one not in shared and names.is_personal_id(one.column.name) for one in ids):
        # Each row is another person, so names that repeat are namesakes', unless they go with the same facts.
        shared = [one for one in shared if one.is_asked or _has_own_attribute(one, facts)]
    repeats = holders_of_repeats(facts)
    enough = [one for one in shared if one.is_asked or one.codes.max() + 1 >= LEAST_HOLDERS * min_count]
    enough = enough or [one for one in shared if _are_surely_people(one, facts)]
    # Orders that each belong to one customer add nothing to the customers.
    entities = [one for one in enough if not any(_is_within(one, other) for other in enough)]
    entities.sort(key=lambda one: (not one.is_asked, -one.codes.max()))
    first, *crossed = [_holders_by(one.codes, repeats) for one in entities] or [repeats]
    return Holders(first, min_count, tuple(crossed)), next(iter(entities), None)


def _are_surely_people(one: Surveyed, facts: Sequence[Floats]) -> bool:
    """A table with so few is refused, which takes more than a doubt."""
    are_names = share_matching(_FULL_NAME, one.words) >= 0.9
    return are_names or names.is_personal_id(one.column.name) or _has_own_attribute(one, facts)


def _is_within(one: Surveyed, other: Surveyed) -> bool:
    return one.codes.max() > other.codes.max() and surprise_of_determining(one.values, other.values) > _SURPRISE


def _holders_by(ids: Ints, repeats: Ints) -> Ints:
    """A row without an id, or with one of its own, may still repeat another."""
    is_shared = (ids >= 0) & (np.bincount(ids + 1)[ids + 1] > 1)
    return np.where(is_shared, ids, ids.max() + 1 + repeats)


def _are_row_ids(one: Surveyed) -> bool:
    """Of different values. Numbers are ids by their name or by counting up, and words unless they are sentences."""
    name = one.column.name
    if names.is_id(name) or names.is_personal_id(name) or names.is_person(name):
        return True
    if one.words:
        return not any(" " in word for word in sample_of(list(one.words)))
    return not names.is_thing(name) and (names.is_serial(name) or _are_labels(one))


def _are_labels(one: Surveyed) -> bool:
    """Words, or numbers that fill their range as if they had been counted out."""
    return bool(one.words or np.nanmax(one.values) - np.nanmin(one.values) <= (one.codes.max() + 1) / 0.9)


def _look_personal(one: Surveyed) -> bool:
    words = sample_of(list(one.words))
    return any(share_matching(form, words) >= 0.9 for form in (_FULL_NAME, _SERIAL, EMAIL))


def _has_own_attribute(one: Surveyed, others: Sequence[Floats]) -> bool:
    """Whether another column never varies within its groups. Bands of a number, such as age groups, do not count."""
    pairs = equal_pairs(one.values)
    return any(
        other is not one.values
        and not differs_within(pairs, other)
        and surprise_of_determining(one.values, other) > _SURPRISE
        and (bool(one.words) or not _are_bands(one.codes, other))
        for other in others
    )


def _are_bands(codes: Ints, other: Floats) -> bool:
    ordered = other[codes.argsort(kind="stable")]
    ordered = ordered[~np.isnan(ordered)]
    return bool(np.count_nonzero(np.diff(ordered)) <= len(np.unique(ordered)))
