"""Which prior drew which of a folder's datasets. A later release, with another prior, can extend the folder."""

import json
import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import groupby
from pathlib import Path

from ndse.store.layout import MANIFEST, Record


def first_prior(folder: Path, collection: Sequence[Record]) -> str | None:
    """The prior with which a folder was begun, if that was fitted to the same real datasets."""
    # Whatever is wrong with the folder is reported when it is opened.
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        manifest = json.loads((folder / MANIFEST).read_bytes())
        if all(_is_same(*pair) for pair in zip(manifest["collection"], collection, strict=True)):
            return str(manifest["settings"]["like"])
    return None


def _is_same(one: Record, other: Record) -> bool:
    """Another release may measure the same dataset with other rounding errors."""
    shared = one["values"].keys() & other["values"].keys()
    pairs = ((one["values"][name], other["values"][name]) for name in shared)
    is_close = all(math.isclose(*pair, rel_tol=1e-6, abs_tol=1e-9) for pair in pairs)
    return is_close and (one["name"], one["classes"]) == (other["name"], other["classes"])


def priors_after(earlier: Record | None, prior: str, drawn: Iterable[int], count: int) -> list[Record]:
    """The manifest's ``priors``, once `prior` has drawn these positions: runs of datasets, each with its prior."""
    priors = [prior if earlier is None else earlier["settings"]["like"]] * count
    for run in (earlier or {}).get("priors", ()):
        span = slice(run["first"], run["last"] + 1)
        priors[span] = [run["prior"]] * len(priors[span])
    for position in drawn:
        priors[position] = prior
    runs, first = [], 0
    for name, members in groupby(priors):
        after = first + sum(1 for _ in members)
        runs.append({"prior": name, "first": first, "last": after - 1})
        first = after
    return runs
