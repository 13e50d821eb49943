"""Families of real datasets: duplicates and close variants, which a study never splits up."""

import hashlib
import itertools
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np

from ndse.core.dataset import Dataset, Task
from ndse.datasets import reference
from ndse.learners.reference import reference_table
from ndse.learners.tasks import LEARNING
from ndse.studies.similarity import Sketch, similarity_evidence, sketch_of
from ndse.targets.features import extractor

_EMPTY_WORDS = frozenset(
    {"data", "dataset", "table", "set", "file", "real", "task", "openml", "uci", "vector", "csv", "arff"}
    | {"train", "training", "test", "testing", "valid", "validation", "copy", "of", "orig", "new", "old", "v"}
)
# How far each feature may differ between two tables of one size, such as a table and a noisy copy.
_CLOSE = {"class_ent": 1e-6, "cor.mean": 0.004, "cor.sd": 0.004, "skewness.mean": 0.02, "kurtosis.mean": 0.05}
_LEAST_FEATURES = 5
# Tables are profiled on `core`, and these have at least its features that need no label.
_REFERENCE_SETS = {"classification": "core", "regression": "regression"}

Link = tuple[int, int, str]
"""Two datasets' positions, and what relates them."""


@dataclass(frozen=True, eq=False)
class Profile:
    """What is known of a dataset: always a name and some features, and its content where its rows are at hand.

    `reference_family` is the bundled family of the reference dataset that it is.
    """

    words: tuple[str, ...]
    values: Mapping[str, float]
    reference_family: str | None = None
    sketch: Sketch | None = None
    content: str | None = None
    headings: frozenset[str] = field(default_factory=frozenset)


def profile_of_table(name: str, data: Dataset) -> Profile:
    core = extractor("core")
    values = dict(zip(core.names, core(data.X, LEARNING[data.task].strata(data)).tolist(), strict=True))
    names = [re.sub(r"[\W\d_]", "", column.name.casefold()) for column in (data.schema.columns if data.schema else ())]
    headings = frozenset(name for name, count in Counter(names).items() if count == 1 and len(name) >= 3)
    # Sorting makes it the same for any order of rows and columns.
    content = hashlib.sha256(np.sort(np.sort(data.X + 0.0, axis=0), axis=1).tobytes()).hexdigest()
    return replace(
        profile_of_vector(name, values, data.task), sketch=sketch_of(data.X), content=content, headings=headings
    )


def profile_of_vector(name: str, values: Mapping[str, float], task: Task) -> Profile:
    unknown = Profile(words_of(name), values)
    same = (one for one in _reference_profiles(task) if _same_vector(unknown, one))
    namesakes = (one for one in _reference_profiles(task) if unknown.words and one.words == unknown.words)
    return replace(unknown, reference_family=next(itertools.chain(same, namesakes), unknown).reference_family)


def profile_of_entry(entry: reference.Entry) -> Profile:
    return _reference_profiles(entry.task)[reference.entries(entry.task).index(entry)]


@cache
def _reference_profiles(task: Task) -> list[Profile]:
    table, families = reference.table(_REFERENCE_SETS[task]), reference_table(task)["family"]
    assert table is not None
    return [Profile(words_of(one.name), table.vector(one), families.get(one.key)) for one in table.entries]


def words_of(name: str) -> tuple[str, ...]:
    """A name without its numbers, and without the words that say nothing of its subject.

    >>> words_of("monks-problems-2_train"), words_of("Dataset 7"), words_of("d7")
    (('monks', 'problems'), (), ())
    """
    words = tuple(word for word in re.findall(r"[^\W\d_]+", name.casefold()) if word not in _EMPTY_WORDS)
    return words if len("".join(words)) >= 3 else ()


def family_evidence(first: Profile, second: Profile) -> str | None:
    """What shows that two datasets are of one family, if anything does."""
    both_known = first.reference_family is not None and second.reference_family is not None
    if both_known and first.reference_family == second.reference_family:
        return "a family of the reference datasets"
    if both_known and first.sketch is None and second.sketch is None:
        return None
    if _same_vector(first, second):
        return "the same features"
    if first.sketch is None or second.sketch is None:
        found = "the same size" if not both_known and _same_size(first, second) else None
    elif first.content == second.content:
        found = "the same content"
    else:
        found = similarity_evidence(first.sketch, second.sketch) or (
            "close features" if _close_vector(first, second) else None
        )
    shared = len(first.headings & second.headings)
    if found is None and shared >= max(3, 0.75 * min(len(first.headings), len(second.headings))):
        return "column names"
    return found or ("name" if _same_name(first.words, second.words) else None)


def _same_name(first: tuple[str, ...], second: tuple[str, ...]) -> bool:
    shorter = min(len(first), len(second))
    return shorter > 0 and (first[:shorter] == second[:shorter] or "".join(first) == "".join(second))


def _same_vector(first: Profile, second: Profile) -> bool:
    if abs(first.values.get("nr_inst", np.nan) - second.values.get("nr_inst", np.nan)) > 0:
        return False
    shared = first.values.keys() & second.values.keys()
    return len(shared) >= _LEAST_FEATURES and all(_near(first, second, name, 1e-6) for name in shared)


def _close_vector(first: Profile, second: Profile) -> bool:
    return all(_near(first, second, name, limit) for name, limit in {"nr_inst": 0, "nr_attr": 0, **_CLOSE}.items())


def _same_size(first: Profile, second: Profile) -> bool:
    """Without rows to compare, a table and another that keeps its rows and nearly its columns count as one."""
    if first.sketch is None and second.sketch is None:
        return _close_vector(first, second)
    return _near(first, second, "nr_inst", 0) and _near(first, second, "nr_attr", 2)


def _near(first: Profile, second: Profile, name: str, limit: float) -> bool:
    return abs(first.values.get(name, np.nan) - second.values.get(name, np.nan)) <= limit


def find_families(profiles: Sequence[Profile]) -> tuple[list[int], list[Link]]:
    """Each dataset's family, as the position of its first member, and the links that join them."""
    profiles = _without_schemes(profiles)
    families, links = list(range(len(profiles))), []
    for first, second in itertools.combinations(range(len(profiles)), 2):
        if families[first] != families[second] and (reason := family_evidence(profiles[first], profiles[second])):
            kept, merged = sorted((families[first], families[second]))
            families = [kept if family == merged else family for family in families]
            links.append((first, second, reason))
    return families, links


def _without_schemes(profiles: Sequence[Profile]) -> list[Profile]:
    """A name or a header that most datasets have, as in run-1.csv to run-40.csv, does not tell them apart."""
    most = max(len(profiles) / 2, 3)
    names, headers = Counter(one.words for one in profiles), Counter(one.headings for one in profiles)
    return [
        replace(
            one,
            words=() if names[one.words] > most else one.words,
            headings=frozenset() if headers[one.headings] > most else one.headings,
        )
        for one in profiles
    ]
