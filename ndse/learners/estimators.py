"""scikit-learn estimators from a user's choices, whatever their task."""

import math
import pkgutil
import re
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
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

    estimator = _named(choice, kind, presets) if isinstance(choice, str) else choice
    _require_kind(estimator, kind, presets)
    estimator = clone(estimator)
    if seed is not None:
        for part in parts_of(estimator):
            _seed(part, seed % 2**32)
    return estimator


def parts_of(value: Any, *, skipping: str = "") -> Iterator[Any]:
    """An estimator and all that is nested in its parameters, but for those named `skipping`.

    Unlike ``get_params``, this reaches into grids of parameters. It leaves out frozen estimators, which a clone shares
    with its original.
    """
    from sklearn.frozen import FrozenEstimator

    if isinstance(value, type | FrozenEstimator):
        return
    yield value
    inner = value.get_params(deep=False) if hasattr(value, "get_params") else value
    if isinstance(inner, dict):
        inner = [item for name, item in inner.items() if name != skipping]
    for item in inner if isinstance(inner, list | tuple) else ():
        yield from parts_of(item, skipping=skipping)


def _seed(part: Any, seed: int) -> None:
    """Seed an estimator, or a splitter that shuffles, unless it has a seed."""
    if hasattr(part, "get_params"):
        if part.get_params(deep=False).get("random_state", seed) is None:
            part.set_params(random_state=seed)
        return
    is_shuffling = hasattr(part, "get_n_splits") and getattr(part, "shuffle", True)
    if is_shuffling and getattr(part, "random_state", seed) is None:
        part.random_state = seed


def _require_kind(estimator: Any, kind: str, presets: Mapping[str, Preset]) -> None:
    from sklearn.utils import get_tags

    # A mixin without a base has tags that it cannot work out.
    with suppress(AttributeError):
        if not isinstance(estimator, type) and get_tags(estimator).estimator_type == kind:
            return
    name, mixin = type(estimator).__name__, f"{kind.title()}Mixin"
    if isinstance(estimator, pkgutil.resolve_name(f"sklearn.base.{mixin}")):
        raise InputError(
            f"scikit-learn does not take {name} for a {kind}, because of the order of its bases. "
            f"Write `class {name}({mixin}, BaseEstimator)`, with the mixin first."
        )
    raise InputError(
        f"{estimator!r} is not a {kind}. Give one of {', '.join(presets)}, "
        f"or a scikit-learn {kind} such as DecisionTree{kind.title()}()."
    )


def on_standard_columns(estimator: Any) -> Any:
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    return make_pipeline(StandardScaler(), estimator)


def name_of(choice: Any) -> str:
    """What to call an estimator in messages and results."""
    return choice if isinstance(choice, str) else type(choice).__name__


def description_of(estimator: Any) -> str:
    """Its class and settings on one line, without the addresses that differ from run to run."""
    return re.sub(r" at 0x[0-9a-fA-F]+", "", " ".join(repr(estimator).split()))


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
