"""Benchmark suites and their tasks. A task says which column of a dataset to predict, and as what."""

import logging
from dataclasses import dataclass
from functools import partial

from ndse.core.dataset import Task
from ndse.core.errors import InputError
from ndse.core.words import counted
from ndse.datasets.bundled import canonical
from ndse.datasets.openml import cache, worker
from ndse.datasets.openml.connection import Unreachable, ask

logger = logging.getLogger(__name__)

# Types 3 and 4 are learning curves and data streams, which both classify.
_KINDS: dict[int, Task] = {1: "classification", 2: "regression", 3: "classification", 4: "classification"}


@dataclass(frozen=True)
class OpenMLTask:
    """A task that is not supervised, such as clustering, has no `target` and no `kind`."""

    id: int
    dataset: int
    target: str | None
    kind: Task | None


def find_task(number: int) -> OpenMLTask:
    """A task by its id, from the cache if it is there."""
    question = f"task {number}"
    if (facts := cache.recall(question)) is None:
        cache.remember(question, facts := ask(partial(worker.task, number), question))
    return OpenMLTask(number, facts["dataset"], facts["target"], _KINDS.get(facts["type"]))


def suite_members(alias: str) -> list[str]:
    """``ID@TASK`` for each task of a suite, given by its id or alias. ``ID`` alone if it lists only datasets."""
    alias = alias.strip()
    if not canonical(alias):
        raise InputError("openml-suite: needs an id or alias, as in openml-suite:99.")
    subject = f"suite {alias!r}"
    try:
        members = cache.recall(f"tasks of {subject}") or _fetch_members(alias, subject)
    except Unreachable:
        # A cache that release 0.2 wrote has the datasets without their tasks.
        if not (members := [str(number) for number in cache.recall(subject) or ()]):
            raise
        logger.warning("OpenML cannot be asked for the tasks of its %s, so each dataset has its own target.", subject)
    logger.info("OpenML's %s has %s.", subject, counted(len(members), "dataset"))
    return members


def _fetch_members(alias: str, subject: str) -> list[str]:
    tasks, datasets = ask(partial(worker.suite, alias), subject)
    posed = [f"{task.dataset}@{task.id}" for task in map(find_task, tasks)]
    if not (members := list(dict.fromkeys(posed or map(str, datasets)))):
        raise InputError(f"OpenML's {subject} has no datasets. Choose another suite.")
    cache.remember(f"tasks of {subject}", members)
    return members
