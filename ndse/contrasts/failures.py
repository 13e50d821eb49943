"""Learners' failures by kind, each with a dataset on which it happens."""

import re
from collections import defaultdict
from collections.abc import Iterable

from ndse.contrasts.designs import Design
from ndse.contrasts.referee import split_of
from ndse.io.writers import serialise
from ndse.store.layout import Record
from ndse.store.members import unique_names

_MOST_KINDS, _LONGEST_REASON = 5, 400


def failure_files(failures: Iterable[Record], format: str) -> tuple[list[Record], dict[str, bytes]]:
    """A record for each learner's commonest kinds of failure, and by name the rows of each one's narrowest case.

    Reasons that differ only in their numbers are of one kind. Rarer kinds are counted with the last.
    """
    kinds: dict[str, dict[str, list[Record]]] = defaultdict(lambda: defaultdict(list))
    for failure in failures:
        kinds[failure["learner"]][re.sub(r"0x\w+|[\d.]+", "0", failure["reason"])].append(failure)
    cases = []
    for by_reason in kinds.values():
        ranked = sorted(by_reason.values(), key=len, reverse=True)
        counts = [*map(len, ranked[: _MOST_KINDS - 1]), sum(map(len, ranked[_MOST_KINDS - 1 :]))]
        cases += [(min(kind, key=_width), count) for kind, count in zip(ranked, counts, strict=False)]
    records: list[Record] = []
    files: dict[str, bytes] = {}
    for name, (case, count) in zip(unique_names(case["learner"] for case, _ in cases), cases, strict=True):
        record = {"learner": case["learner"], "reason": case["reason"][:_LONGEST_REASON], "count": count}
        if "real" in case:
            records.append({**record, "dataset": case["real"], "test": None, "seed": 0})
            continue
        places = {"dataset": f"failures/{name}.{format}", "test": f"failures/{name}.test.{format}"}
        split = split_of(Design.of(case["design"]), case["seed"], case["rows"], case["is_one_draw"])
        files |= {place: serialise(rows, format) for place, rows in zip(places.values(), split, strict=True)}
        records.append({**record, **places, "seed": case["seed"]})
    return records, files


def _width(failure: Record) -> float:
    """A real dataset's rows are not written, so it comes last."""
    return float(failure["design"]["size"][1] if "design" in failure else "inf")
