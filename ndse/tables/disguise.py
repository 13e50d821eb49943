"""From a surveyed column to its field, in which no word remains that too few holders share."""

from collections import Counter

import numpy as np
import pyarrow as pa

from ndse.core.dataset import Column, Flags, Floats
from ndse.io.cells import GAPS_AMONG_NUMBERS, fold
from ndse.io.dtypes import Dtype
from ndse.tables import names
from ndse.tables.form import Field
from ndse.tables.holders import Holders
from ndse.tables.kinds import Kind, Levels, MadeUp, Number
from ndse.tables.kinds.levels import renamings, secret_random
from ndse.tables.kinds.made_up import Pool
from ndse.tables.kinds.pattern import Serials, unused_codes
from ndse.tables.kinds.prose import EMAIL, Prose
from ndse.tables.kinds.words import sample_of, share_matching
from ndse.tables.survey import Surveyed

Disguised = tuple[Field, Column, Floats]

# Past either of these, rare words are text or scattered codes, and no longer levels to learn one by one.
_MOST_RARE_SHARE, _MOST_RARE_LEVELS = 0.5, 300
_LEAST_TEXTS = 8
_MOST_POOLED = 1000
_FLAGS = {"false", "true"}


def disguised(one: Surveyed, holders: Holders) -> Disguised:
    """The column's field, and the column with its values as a model sees it."""
    if one.quantity is not None:
        return _field(one, one.quantity), one.column, one.values
    if not one.words or np.isnan(one.values).all():
        return _field(one, Levels(("none",))), Column(one.column.name, ("none",)), one.values
    codes = np.nan_to_num(one.values, nan=-1).astype(np.int64)
    is_common = holders.are_common(codes, len(one.words))
    role = _role(one, is_common, float(np.mean(~is_common[codes[codes >= 0]])), holders.min_count)
    if role == "level":
        return as_levels(one, is_common, holders.min_count)
    is_kept = is_common & (role != "id") & (not _is_personal(one))
    kind = MadeUp(role, _source(one, role, is_kept, holders.min_count), tuple(np.array(one.words, object)[is_kept]))
    recoded = np.append(np.where(is_kept, is_kept.cumsum() - 1, is_kept.sum()), np.nan)
    return _field(one, kind), Column(one.column.name, kind.words), recoded[codes]


def as_levels(one: Surveyed, is_common: Flags, min_count: int) -> Disguised:
    """Rare levels get made-up names and come last. Where the order means something, they keep their place in it."""
    dtype = one.raw.dtype
    if set(map(str.lower, one.words)) <= _FLAGS:
        is_common = np.ones_like(is_common)
    new = renamings(one.words, is_common, are_codes=one.role == "code" or _are_whole(one), min_count=min_count)
    words = (*(word for word in one.words if word not in new), *new.values())
    used = set(one.words)
    declared = one.column.declared and tuple(word for word in one.column.declared if word in used)
    if declared:
        in_place = dtype is not None and dtype.ordered
        declared = tuple(new.get(word, word) for word in declared if in_place or word not in new)
    code_of = {word: code for code, word in enumerate(words)}
    recoded = np.array([*(code_of[new.get(word, word)] for word in one.words), np.nan])
    field = _field(one, Levels(words, len(new), one.role == "code"))
    column = Column(one.column.name, words, declared=declared)
    return field, column, recoded[np.nan_to_num(one.values, nan=-1).astype(np.int64)]


def _are_whole(one: Surveyed) -> bool:
    """Whether the words are typed whole numbers, whose made-up names must be such numbers too."""
    holds = one.raw.dtype and one.raw.dtype.holds
    return holds == "whole" or (holds in ("real", "decimal") and all(map(str.isdigit, one.words)))


def _role(one: Surveyed, is_common: Flags, rare_share: float, min_count: int) -> str:
    """``level``, or the role of a column whose values are made up."""
    if one.role in ("id", "text"):
        return one.role
    if (one.is_asked and one.role == "level") or min_count == 1 or len(one.words) < _LEAST_TEXTS:
        return "level"
    if _is_personal(one) or rare_share > _MOST_RARE_SHARE or np.count_nonzero(~is_common) > _MOST_RARE_LEVELS:
        is_place = one.role == "level" and names.is_thing(one.column.name) and not _is_personal(one)
        if not is_place or len(one.words) > _MOST_RARE_LEVELS:
            return "code" if one.role == "code" else "text"
    return "level"


def _is_personal(one: Surveyed) -> bool:
    return (one.is_asked and one.role == "text") or (not one.is_asked and names.is_personal_text(one.column.name))


def _source(one: Surveyed, role: str, is_kept: Flags, min_count: int) -> Serials | Prose | Pool:
    words, dtype = one.words, one.raw.dtype
    if role == "code" or (role == "text" and _are_whole(one)):
        count = min(int(np.count_nonzero(~is_kept)), _MOST_POOLED)
        return Pool(tuple(unused_codes(words, count, min_count, secret_random(words))))
    if role == "id" and not _are_wordy(sample_of(list(words))):
        return Serials.unlike(words, min_count, dtype.limits[1] if dtype is not None and _are_whole(one) else None)
    rare = [word for word, kept in zip(words, is_kept, strict=True) if not kept]
    return Prose.like(rare or words, min_count, is_unique=role == "id")


def _are_wordy(words: list[str]) -> bool:
    """Names and e-mail addresses, and not serial numbers."""
    has_letters = np.mean([any(map(str.islower, word)) or not any(map(str.isdigit, word)) for word in words]) > 0.5
    outlines = Counter(len(word.rstrip("0123456789")) for word in words)
    is_fixed = len(set(map(len, words))) == 1 or len(outlines) == 1
    has_digits = np.mean([any(map(str.isdigit, word)) for word in words]) > 0.5
    return share_matching(EMAIL, words) > 0.5 or bool(
        has_letters and not (is_fixed and (has_digits or words[0].isupper()))
    )


def _field(one: Surveyed, kind: Kind) -> Field:
    return Field(kind, _dtype(one, kind), _gap_word(one, kind))


def _dtype(one: Surveyed, kind: Kind) -> Dtype | None:
    """The source's type, where that can hold the kind's values."""
    dtype, has_gaps = one.raw.dtype, bool(np.isnan(one.values).any())
    if dtype is not None and np.isnan(one.values).all():
        return dtype
    if isinstance(kind, Number):
        if dtype is not None and dtype.holds not in ("text", "flag") and dtype.ordered is None:
            return dtype
        is_whole = one.column.whole and not kind.decimals
        return Dtype("Int64" if has_gaps else "int64", "whole") if is_whole else Dtype("float64", "real")
    is_made_up = isinstance(kind, MadeUp) or (isinstance(kind, Levels) and kind.renamed > 0)
    if dtype is not None and is_made_up and dtype.holds != "text" and not _are_whole(one):
        return Dtype("str", "text", dtype.ordered)
    return dtype


def _gap_word(one: Surveyed, kind: Kind) -> str:
    """The commonest of the source's own, such as ``NA`` or ``?``."""
    if one.raw.dtype is not None or one.raw.is_exact or not pa.types.is_string(one.raw.cells.type):
        return ""
    words = Counter((word or "").strip() for word in one.raw.cells.filter(np.isnan(one.values)).to_pylist())
    return next((word for word, _ in words.most_common() if fold(word) in GAPS_AMONG_NUMBERS), "")
