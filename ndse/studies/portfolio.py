"""The classifiers of a study, from whatever a user gives, each with a name and a fingerprint."""

import re
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import reduce
from importlib import import_module
from pathlib import Path
from typing import Any

from ndse.core.errors import InputError
from ndse.learners.classifiers import NAMES, make_classifier, name_of
from ndse.studies.fingerprints import fingerprint

DEFAULT = ("nb", "knn", "tree", "logistic", "rbf", "forest")

_NAME = re.compile(r"\w[\w.-]*")


@dataclass(frozen=True)
class Classifier:
    """An unfitted, seeded estimator. `recipe` is its name among ndse's own, if it is one of them."""

    name: str
    estimator: Any
    fingerprint: str
    recipe: str | None


def portfolio_of(classifiers: Any) -> list[Classifier]:
    """Classifiers from a mapping by name, a list, text with commas, or one estimator. None is the default ones."""
    portfolio: dict[str, Classifier] = {}
    for name, choice in _named(DEFAULT if classifiers is None else classifiers):
        if not isinstance(name, str) or not _NAME.fullmatch(name):
            raise InputError(f"{name!r} cannot name a classifier's column. Use letters, digits, '_', '.' and '-'.")
        if name in portfolio:
            raise InputError(f"Two classifiers are named {name!r}. Name them apart, as NAME=CLASSIFIER or in a dict.")
        estimator = make_classifier(_imported(choice) if _is_path(choice) else choice)
        recipe = choice if isinstance(choice, str) and choice in NAMES else None
        portfolio[name] = Classifier(name, estimator, fingerprint(estimator), recipe)
    if not portfolio:
        raise InputError(f"No classifier was named. Give some of {', '.join(NAMES)}, or leave out --classifiers.")
    return list(portfolio.values())


def _named(given: Any) -> list[tuple[Any, Any]]:
    if isinstance(given, Mapping):
        return list(given.items())
    if isinstance(given, str):
        return [_parsed(part.strip()) for part in given.split(",") if part.strip()]
    # An ensemble can be iterated too.
    if isinstance(given, Iterable) and not hasattr(given, "fit"):
        return [pair for one in given for pair in _named(one)]
    return [(name_of(given), given)]


def _parsed(written: str) -> tuple[str, str]:
    name, equals, choice = (part.strip() for part in written.partition("="))
    return (name, choice) if equals else (re.split(r"[:.]", written)[-1], written)


def _is_path(choice: Any) -> bool:
    return isinstance(choice, str) and (":" in choice or "." in choice)


def _imported(path: str) -> Any:
    """The estimator that ``module:name`` or ``file.py:name`` is, or that it returns when called."""
    place, _, attribute = path.rpartition(":" if ":" in path else ".")
    if path.endswith(".py") and ":" not in path:
        raise InputError(f"{path} does not say which classifier. Give it as {path}:NAME.")
    folder, module = (Path(place).parent, Path(place).stem) if place.endswith(".py") else (Path(), place)
    # It stays on the path, which the worker processes inherit and need.
    if str(folder.resolve()) not in sys.path:
        sys.path.append(str(folder.resolve()))
    try:
        imported = import_module(module)
        if place.endswith(".py") and Path(imported.__file__ or "").resolve() != Path(place).resolve():
            raise ImportError(f"another module is named {module!r}, so the file needs another name")
        found: Any = reduce(getattr, attribute.split("."), imported)
        return found() if callable(found) and (isinstance(found, type) or not hasattr(found, "fit")) else found
    except Exception as error:
        raise InputError(
            f"The classifier {path} cannot be made ({type(error).__name__}: {error}). "
            "Give MODULE:NAME or FILE.py:NAME of an estimator, or of a class or function that needs no arguments."
        ) from error
