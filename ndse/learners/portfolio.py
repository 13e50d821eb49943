"""Named learners, from whatever a user gives."""

import pkgutil
import re
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ndse.core.dataset import Task
from ndse.core.errors import InputError
from ndse.learners.estimators import name_of
from ndse.learners.fingerprints import fingerprint
from ndse.learners.tasks import LEARNING, Learning


class Learner:
    """An unfitted, seeded estimator. `preset` is its name among ndse's own, if it is one of them."""

    def __init__(self, name: str, choice: Any, learning: Learning) -> None:
        self.name, self.estimator = name, learning.make(choice, 0)
        self.preset = choice if isinstance(choice, str) and choice in learning.presets else None
        self.fingerprint = fingerprint(self.estimator)


def portfolio_of(given: Any, task: Task = "classification") -> list[Learner]:
    """The learners that `named_choices` finds. None is the task's default ones."""
    return [Learner(*one, LEARNING[task]) for one in named_learners(given, task).items()]


def named_learners(given: Any, task: Task) -> dict[str, Any]:
    """The choices of `portfolio_of`, whose names are distinct and can head a column."""
    return with_fit_names(named_choices(LEARNING[task].portfolio if given is None else given), task)


def with_fit_names(choices: list[tuple[Any, Any]], task: Task) -> dict[str, Any]:
    """The choices by name. Names that repeat or cannot head a column are refused."""
    learning, kind = LEARNING[task], LEARNING[task].kind
    names = [name for name, _ in choices]
    if not names:
        raise InputError(f"No {kind} was named. Give some of {', '.join(learning.presets)}, or leave out `{kind}s=`.")
    if unfit := [name for name in names if not isinstance(name, str) or not re.fullmatch(r"\w[\w.-]*", name)]:
        raise InputError(f"{unfit[0]!r} cannot name a {kind}'s column. Use letters, digits, '_', '.' and '-'.")
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(f"Two {kind}s are named {twice[0]!r}. Name them apart, as NAME={kind.upper()} or in a dict.")
    return dict(choices)


def named_choices(given: Any) -> list[tuple[Any, Any]]:
    """Names and choices from a mapping, a list, text with commas, or one estimator. Import paths are imported.

    A list may hold (name, estimator) pairs, as scikit-learn's ensembles take them.
    """
    if isinstance(given, Mapping):
        return [(name, _imported(choice)) for name, choice in given.items()]
    if isinstance(given, str):
        return [_parsed(part.strip()) for part in given.split(",") if part.strip()]
    # An ensemble can be iterated too.
    if isinstance(given, Iterable) and not hasattr(given, "fit"):
        return [pair for one in given for pair in named_choices(dict([one]) if _is_pair(one) else one)]
    return [(name_of(given), given)]


def _is_pair(entry: Any) -> bool:
    return isinstance(entry, tuple) and len(entry) == 2 and isinstance(entry[0], str)


def _parsed(written: str) -> tuple[str, Any]:
    name, equals, choice = (part.strip() for part in written.partition("="))
    return (name, _imported(choice)) if equals else (re.split(r"[:.]", written)[-1], _imported(written))


def _imported(path: Any) -> Any:
    """The estimator that ``module:name`` or ``file.py:name`` is, or returns when called. Other choices stay."""
    if not isinstance(path, str) or not re.search(r"[:.]", path):
        return path
    place, _, attribute = path.rpartition(":" if ":" in path else ".")
    if path.endswith(".py") and ":" not in path:
        raise InputError(f"{path} does not say which estimator. Give it as {path}:NAME.")
    folder, module = (Path(place).parent, Path(place).stem) if place.endswith(".py") else (Path(), place)
    # It stays on the path, which the worker processes inherit and need.
    if str(folder.resolve()) not in sys.path:
        sys.path.append(str(folder.resolve()))
    try:
        found = pkgutil.resolve_name(f"{module}:{attribute}")
        if place.endswith(".py") and Path(sys.modules[module].__file__ or "").resolve() != Path(place).resolve():
            raise ImportError(f"another module is named {module!r}, so the file needs another name")
        return found() if callable(found) and (isinstance(found, type) or not hasattr(found, "fit")) else found
    except Exception as error:
        raise InputError(
            f"The estimator {path} cannot be made ({type(error).__name__}: {error}). "
            "Give MODULE:NAME or FILE.py:NAME of an estimator, or of a class or function that needs no arguments."
        ) from error
