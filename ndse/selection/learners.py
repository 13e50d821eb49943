"""A selector's learners, as they are first given and when they are given again."""

import logging
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ndse.core.dataset import Task
from ndse.core.errors import InputError
from ndse.learners.estimators import description_of, make_estimator
from ndse.learners.portfolio import named_learners
from ndse.learners.tasks import LEARNING
from ndse.selection.selector import SavedLearner, Selector

_log = logging.getLogger(__name__)


def task_of_learners(classifiers: Any, regressors: Any, task: Task | None, usual: Task = "classification") -> Task:
    """The one task that these arguments ask for."""
    asked = {task, classifiers is not None and "classification", regressors is not None and "regression"}
    if {"classification", "regression"} <= asked:
        raise InputError("A selector has one task. Give `classifiers=` or `regressors=`, and no other `task=`.")
    return task or ("regression" if "regression" in asked else "classification" if "classification" in asked else usual)


def candidates_of(choices: Mapping[str, Any], task: Task) -> tuple[SavedLearner, ...]:
    learning = LEARNING[task]
    return tuple(
        SavedLearner(
            name,
            description_of(make_estimator(choice, None, learning.kind, learning.presets)),
            choice if isinstance(choice, str) and choice in learning.presets else None,
        )
        for name, choice in choices.items()
    )


def with_learners(selector: Selector, given: Any, scoring: Any = None) -> Selector:
    """The selector, able to try these learners with this scorer. They must be ones that it was trained for."""
    if scoring is not None:
        if scoring != selector.scorer and (isinstance(scoring, str) or isinstance(selector.scorer, str)):
            raise InputError(f"The selector predicts {selector.scoring}. Leave out `scoring=`, or train another.")
        selector = replace(selector, scorer=scoring)
    if given is None:
        return selector
    choices, known = named_learners(given, selector.task), {one.name: one for one in selector.candidates}
    for one in candidates_of(choices, selector.task):
        if one.name not in known:
            raise InputError(
                f"The selector knows {', '.join(known)}, and not {one.name}. "
                "Name learners as they were in training, or train a selector for these with `selector`."
            )
        if one.description != known[one.name].description:
            _log.warning(
                "%s is now %s, but the selector predicts %s.", one.name, one.description, known[one.name].description
            )
    return replace(selector, estimators={**selector.estimators, **choices})
