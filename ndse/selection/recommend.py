"""`recommend`: a selector's learners, ranked for one table."""

import logging
from collections.abc import Sequence
from functools import partial
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from ndse.core.checks import require_whole
from ndse.core.dataset import Dataset, Floats, Task
from ndse.core.errors import InputError
from ndse.datasets.sources import load_data
from ndse.execution.executor import Call, perform
from ndse.learners.holdout import Holdout
from ndse.learners.tasks import LEARNING
from ndse.selection.bundled import bundled_selector
from ndse.selection.familiarity import unfamiliar
from ndse.selection.learners import task_of_learners, with_learners
from ndse.selection.matrix import Standardiser
from ndse.selection.measuring import effective_rows, encoded_sample, measure, resized
from ndse.selection.selector import Selector
from ndse.selection.storage import load_selector
from ndse.selection.trials import TRIED_FOLDS, TRIED_ROWS, attempts_on, fold_splits, weighed

_log = logging.getLogger(__name__)


def recommend(
    data: Any,
    *,
    selector: Selector | str | PathLike[str] | None = None,
    tries: int = 4,
    classifiers: Any = None,
    regressors: Any = None,
    scoring: Any = None,
    label: str | None = None,
    drop: Sequence[str] = (),
    task: Task | None = None,
) -> pd.DataFrame:
    """Rank learners by the score that they are expected to have on new rows, once they are trained on `data`.

    Parameters
    ----------
    data
        Anything that `load` takes.
    selector : Selector or path, optional
        By default the bundled one, which ranks 14 of scikit-learn's classifiers by AUROC.
    tries : int
        How many of the most promising to cross-validate, in four folds of at most 5,000 rows.
    classifiers, regressors, scoring
        Your own learners and scorer again, as `selector` was given them. A loaded selector tries none without them.
    label, drop
        As for `load`.
    task : {"classification", "regression"}, optional
        It is the selector's, and another is refused.

    Returns
    -------
    DataFrame
        By learner, best first: the ``expected`` score, and the ends ``low`` and ``high`` of its 90% interval.
        ``attrs`` has the ``scoring``, the cross-validated scores of those ``tried``, the ``failures``, and why the
        table is ``unfamiliar`` to the selector, or None.

    Examples
    --------
    >>> import ndse
    >>> ranking = ndse.recommend("wine", tries=2)
    >>> ranking.shape, len(ranking.attrs["tried"])
    ((14, 3), 2)
    """
    require_whole("tries", tries, minimum=0)
    chosen = selector_of(selector)
    if (asked := task_of_learners(classifiers, regressors, task, chosen.task)) != chosen.task:
        raise InputError(
            f"The selector is for {chosen.task}. Train one for {asked} with `selector`, and give it as `selector=`."
        )
    chosen = with_learners(chosen, regressors if classifiers is None else classifiers, scoring)
    dataset = load_data(data, label=label, drop=drop, task=chosen.task).dataset
    return perform(Call("recommend", partial(ranking, dataset, chosen, tries)))


def selector_of(given: Selector | str | PathLike[str] | None) -> Selector:
    return bundled_selector() if given is None else given if isinstance(given, Selector) else load_selector(given)


def ranking(dataset: Dataset, selector: Selector, tries: int) -> pd.DataFrame:
    """What `recommend` gives, for a table that is read."""
    features, names = measure(dataset), selector.learners
    forecast = selector.model.forecast(features)
    if reason := unfamiliar(selector, features):
        _log.warning("%s Trust the ranking less, and cross-validate more learners with `tries=`.", reason)
    folds: dict[int, Floats] = {}
    failures: dict[str, str] = {}
    if tries and _can_try(selector):
        sample = encoded_sample(dataset, TRIED_ROWS)
        folds, failures = _trials(sample, selector, forecast.order, tries)
        at_tried_size = None
        if len(dataset.y) > TRIED_ROWS:
            _log.info("Learners are tried on a sample of %s rows.", f"{len(sample.y):,}")
            at_tried_size = selector.model.forecast(resized(features, len(sample.y) / len(dataset.y), dataset.task))
        forecast = weighed(forecast, folds, effective_rows(sample), at_tried_size)
    unit = float(Standardiser.of(dataset.y).scales) ** selector.label_power if selector.label_power else 1.0
    ends = unit * np.column_stack([forecast.expected, forecast.low, forecast.high])
    ends[[name in failures for name in names]] = np.nan
    order = sorted(forecast.order, key=lambda place: names[place] in failures)
    frame = pd.DataFrame(
        ends[order], pd.Index([names[at] for at in order], name="learner"), ["expected", "low", "high"]
    )
    tried = {names[place]: unit * float(scores.mean()) for place, scores in folds.items()}
    frame.attrs = {"scoring": selector.scoring, "tried": tried, "failures": failures, "unfamiliar": reason}
    return frame


def _can_try(selector: Selector) -> bool:
    if missing := [name for name in selector.learners if name not in selector.estimators]:
        kind = LEARNING[selector.task].kind
        _log.warning(
            "No learner is tried, as a saved selector holds no code. Give %s again, in `%ss=`.",
            ", ".join(missing),
            kind,
        )
    elif selector.scorer is None:
        _log.warning("No learner is tried, as a saved selector holds no code. Give its scorer again, in `scoring=`.")
    return not missing and selector.scorer is not None


def _trials(
    dataset: Dataset, selector: Selector, order: Sequence[int], tries: int
) -> tuple[dict[int, Floats], dict[str, str]]:
    """Scores on the folds by position, and failures by name. The next in `order` takes the place of one that fails."""
    folds: dict[int, Floats] = {}
    splits, failures = fold_splits(dataset, TRIED_FOLDS), {}
    for place in order:
        if len(folds) == tries or not splits:
            break
        name = selector.learners[place]
        holdout = Holdout({name: selector.estimators[name]}, dataset.task, selector.scorer, timeout=None)
        attempts = attempts_on(splits, holdout, name)
        if failure := attempts[-1].failure:
            failures[name] = failure
        else:
            folds[place] = np.array([one.score for one in attempts])
    if failures and not folds:
        _log.warning("No learner could be cross-validated, so the ranking is the prediction alone. %s", failure)
        return {}, {}
    for name, failure in failures.items():
        _log.warning("%s is ranked last, since it failed on this table. %s", name, failure)
    return folds, failures
