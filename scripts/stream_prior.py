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
from dataclasses import replace
from functools import partial

from ndse.core.dataset import Task
from ndse.datasets import bundled
from ndse.execution import executor
from ndse.streams.drawing import Size
from ndse.streams.like import Fitter
from ndse.streams.mixture import FEATURES, Component, bundled_file, bundled_mixture
from ndse.studies.reference import reference_table
from ndse.suites.manifest import Record
from ndse.suites.members import list_members
from ndse.targets.features import extractor

MOST_ROWS = 5000
# Beside 1 for each of the 156 families of small binary tables, this gives the others a quarter of the stream.
LARGER_WEIGHT = 1.2


def larger_tables(fitter: Fitter, folders: list[str]) -> Iterator[tuple[Record, Size]]:
    """The vectors of tables that the reference datasets are not like. Of namesakes, the first counts."""
    if not folders:
        stored = bundled_mixture("classification").components
        yield from ((one.record, one.size) for one in stored if one.record["source"]["kind"] == "vector")
        return
    seen = set()
    for source in [[entry.name for entry in bundled.catalogue()], *folders]:
        for member in list_members(source):
            record, size = fitter.describe(member, MOST_ROWS)
            if member.name not in seen and (size.rows > 1000 or size.classes > 2):
                seen.add(member.name)
                yield {**record, "given": None, "source": {"kind": "vector", "name": member.name}}, size


def weighted(component: Component, task: Task) -> Component:
    """Each family of reference datasets counts once."""
    if task == "regression":
        return component
    if component.record["source"]["kind"] != "reference":
        return replace(component, weight=LARGER_WEIGHT)
    families = reference_table()["family"]
    return replace(component, weight=1 / int((families == families[component.record["given"]]).sum()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("task", choices=list(FEATURES))
    parser.add_argument("folders", nargs="*")
    parser.add_argument("--jobs", type=int, default=1)
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    fitter = Fitter(extractor(FEATURES[options.task]), options.task)
    vectors = [fitter.describe(member) for member in list_members("corpus", task=options.task)]
    if options.task == "classification":
        vectors += larger_tables(fitter, options.folders)
    tasks = (executor.Task(record["name"], partial(fitter.fit, record, size)) for record, size in vectors)
    with executor.start_workers(options.jobs) as workers:
        fitted = dict(executor.outcomes(workers, tasks))
    components = [weighted(fitted[record["name"]], options.task) for record, _ in vectors]
    stored = [{**vars(one), "traits": one.traits.tolist()} for one in components]
    bundled_file(options.task).write_bytes(gzip.compress(json.dumps(stored).encode(), mtime=0))


if __name__ == "__main__":
    main()
