"""scikit-learn estimators from a user's choices, whatever their task."""

import math
import pkgutil
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeVar

import numpy as np

from ndse.core.dataset import Dataset
from ndse.core.errors import InputError, nearest_names

Preset = tuple[str, dict[str, Any], Callable[[Any], Any] | None]
"""A class in scikit-learn, its settings, and what wraps it."""

_MOST_FIRST_FAILURES = 20

Outcome = TypeVar("Outcome")


def make_estimator(choice: Any, seed: int | None, kind: str, presets: Mapping[str, Preset]) -> Any:
    """An unfitted "classifier" or "regressor", with `seed` wherever it has no seed of its own.

    `choice` is the name of a preset or of one of scikit-learn's classes, or an estimator.
    """
    from sklearn.base import clone
    from sklearn.utils import get_tags

    estimator = _named(choice, kind, presets) if isinstance(choice, str) else choice
    is_estimator = not isinstance(estimator, type) and hasattr(estimator, "__sklearn_tags__")
    if not is_estimator or get_tags(estimator).estimator_type != kind:
        raise InputError(
            f"{choice!r} is not a {kind}. Give one of {', '.join(presets)}, "
            f"or a scikit-learn {kind} such as DecisionTree{kind.title()}()."
        )
    estimator = clone(estimator)
    if seed is None:
        return estimator
    unseeded = [
        name
        for name, value in estimator.get_params().items()
        if name.rpartition("__")[2] == "random_state" and value is None
    ]
    return estimator.set_params(**dict.fromkeys(unseeded, seed % 2**32))


def on_standard_columns(estimator: Any) -> Any:
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    return make_pipeline(StandardScaler(), estimator)


def name_of(choice: Any) -> str:
    """What to call an estimator in messages and results."""
    return choice if isinstance(choice, str) else type(choice).__name__


@contextmanager
def without_warnings() -> Iterator[None]:
    """Random tables make an estimator warn thousands of times, of nothing that its user can act on."""
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        yield


class FailureLimit:
    """A table that is singular to an estimator counts as invalid. Failing on all of them is an error."""

    def __init__(self, advice: str, kind: str = "classifier") -> None:
        self._advice, self._kind = advice, kind
        self._failures_left: float = _MOST_FIRST_FAILURES

    def attempt(self, measure: Callable[[Dataset], Outcome], dataset: Dataset) -> Outcome | None:
        try:
            outcome = measure(dataset)
        except InputError:
            raise
        except (ValueError, IndexError) as error:
            self._failures_left -= 1
            if self._failures_left > 0:
                return None
            cause = " ".join(str(error).split()).rstrip(".")
            raise InputError(
                f"A {self._kind} fails on every table of {len(dataset.y)} rows: {cause}. {self._advice}"
            ) from error
        self._failures_left = math.inf
        return outcome


def _named(name: str, kind: str, presets: Mapping[str, Preset]) -> Any:
    from sklearn.utils import all_estimators

    if name in presets:
        path, settings, wrap = presets[name]
        estimator = pkgutil.resolve_name(f"sklearn.{path}")(**settings)
        return wrap(estimator) if wrap else estimator
    classes = dict(all_estimators(kind))
    if name not in classes:
        nearest = nearest_names(name, [*presets, *classes])[0]
        raise InputError(
            f"There is no {kind} named {name!r}. Did you mean {nearest!r}? "
            f"The choices are {', '.join(presets)}, and scikit-learn's class names."
        )
    try:
        return classes[name]()
    except TypeError:
        raise InputError(f"{name} needs arguments. Make it in Python, and pass the estimator.") from None
