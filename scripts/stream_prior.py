"""Fit the bundled priors of `ndse.stream` again, as any change to ndse/models/prior*.py requires.

    python scripts/stream_prior.py classification [FOLDER...] [--jobs N]

A prior has a component for each reference vector. That of classification also has the larger and multi-class tables
among the bundled datasets and in the folders. Without folders, it keeps the vectors that it has of those.
"""

import argparse
import gzip
import json
import logging
from collections.abc import Iterator
from functools import partial

from ndse.core.dataset import Task
from ndse.datasets import bundled
from ndse.execution import executor
from ndse.learners.reference import reference_table
from ndse.store.layout import Record
from ndse.store.members import list_members
from ndse.streams.drawing import Size
from ndse.streams.like import Described, Fitter, Observation
from ndse.streams.mixture import FEATURES, bundled_file
from ndse.targets.features import extractor

MOST_ROWS = 5000
LARGER_SHARE = 1 / 3
# Where there are few real tables, each must stand for more sizes.
SPREAD = 0.3


def larger_tables(fitter: Fitter, folders: list[str]) -> Iterator[Described]:
    """The tables that the reference datasets are not like. Of namesakes, the first counts."""
    if not folders:
        for one in json.loads(gzip.decompress(bundled_file("classification").read_bytes())):
            if one["evidence"]:
                size, values, traits = one["evidence"]
                yield Described(one["record"], Size(*one["size"]), Observation(Size(*size), values, traits))
        return
    seen = set()
    for source in [[entry.name for entry in bundled.catalogue()], *folders]:
        for member in list_members(source):
            record, size, evidence = fitter.describe(member, MOST_ROWS)
            if member.name not in seen and (size.rows > 1000 or size.classes > 2):
                seen.add(member.name)
                record |= {"given": None, "source": {"kind": "vector", "name": member.name}}
                yield Described(record, size, evidence)


def components(task: Task, folders: list[str], jobs: int) -> Iterator[Record]:
    """Each family of reference datasets counts once. Only a larger table needs its evidence to be fitted again."""
    fitter, families = Fitter(extractor(FEATURES[task]), task), reference_table(task)["family"]
    tables = [fitter.describe(member) for member in list_members("corpus", task=task)]
    larger = list(larger_tables(fitter, folders)) if task == "classification" else []
    tasks = (executor.Call(one.record["name"], partial(fitter.fit, one.evidence)) for one in tables + larger)
    with executor.start_workers(jobs) as workers:
        traits = dict(executor.outcomes(workers, tasks))
    for record, size, evidence in tables + larger:
        stored = {"record": record, "size": size, "traits": traits[record["name"]].tolist()}
        if record["given"] is None:
            weight = LARGER_SHARE / (1 - LARGER_SHARE) * families.nunique() / len(larger)
            yield stored | {"weight": weight, "spread": SPREAD, "evidence": evidence}
        else:
            weight = 1 / int((families == families[record["given"]]).sum())
            yield stored | {"weight": weight, "spread": 0 if larger else SPREAD, "evidence": None}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("task", choices=list(FEATURES))
    parser.add_argument("folders", nargs="*")
    parser.add_argument("--jobs", type=int, default=1)
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    stored = json.dumps(list(components(options.task, options.folders, options.jobs)))
    bundled_file(options.task).write_bytes(gzip.compress(stored.encode(), mtime=0))


if __name__ == "__main__":
    main()
