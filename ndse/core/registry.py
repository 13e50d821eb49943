"""Plugins by name: entry points, and whatever the running program registers."""

import inspect
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Any

from ndse.core.errors import InputError, NdseError, nearest_names

Factory = Callable[..., Any]

GROUPS = {
    "method": "ndse.methods",
    "optimizer": "ndse.optimizers",
    "fitness": "ndse.fitness",
    "extractor": "ndse.extractors",
}

_registered: dict[str, dict[str, Factory]] = {kind: {} for kind in GROUPS}


def register(kind: str, name: str, factory: Factory) -> None:
    """Add a plugin for this process.

    Parameters
    ----------
    kind : {"method", "optimizer", "fitness", "extractor"}
    name : str
        A name that no other plugin of this kind has.
    factory : callable
        Returns the plugin. It is given the arguments that it names, as ``docs/plugins.md`` lists them.

    Examples
    --------
    >>> import ndse
    >>> ndse.register("fitness", "fewest-rows", lambda: lambda dataset: len(dataset.y))
    >>> "fewest-rows" in ndse.plugins("fitness")
    True
    """
    kind = _known_kind(kind)
    if name in plugins(kind):
        raise InputError(f"A {kind} named {name!r} exists already. Register yours under another name.")
    if not callable(factory):
        raise InputError(f"The factory of {name!r} must be a class or function that returns the {kind}.")
    _registered[kind][name] = factory


def plugins(kind: str) -> list[str]:
    """The names of all plugins of one kind. None of them is imported.

    Examples
    --------
    >>> import ndse
    >>> "distance" in ndse.plugins("fitness")
    True
    """
    kind = _known_kind(kind)
    return sorted({point.name for point in _entry_points(kind)} | set(_registered[kind]))


def find(kind: str, name: str) -> Factory:
    """Import one plugin's factory."""
    name = unprimed(name)
    if name in _registered[kind]:
        return _registered[kind][name]
    points = {point.value: point for point in _entry_points(kind) if point.name == name}
    if not points:
        choices = plugins(kind)
        raise InputError(
            f"There is no {kind} named {name!r}. Did you mean {nearest_names(name, choices)[0]!r}? "
            f"The choices are: {', '.join(choices)}."
        )
    if len(points) > 1:
        raise NdseError(f"The {kind} {name!r} is claimed by {' and '.join(points)}. Uninstall one of them.")
    (point,) = points.values()
    try:
        return point.load()
    except Exception as error:
        raise NdseError(
            f"The {kind} {name!r} ({point.value}) cannot be loaded: {error}. Repair or reinstall its package."
        ) from error


def declared(kind: str, name: str, trait: str) -> Any:
    """What an installed plugin says of itself, or None. A subclass may behave otherwise, so it inherits nothing."""
    try:
        return getattr(find(kind, name), "__dict__", {}).get(trait)
    except NdseError:
        return None


def taking(option: str) -> list[tuple[str, str]]:
    """The kind and name of each plugin that takes an option. This imports them all."""
    found = []
    for kind in ("fitness", "method", "optimizer"):
        for name in plugins(kind):
            with suppress(NdseError):
                found += [(kind, name)] if option in parameters(find(kind, name)) else []
    return found


def unprimed(name: str) -> str:
    """A trailing prime, as in the paper's NDSE', is short for ``-seeded``."""
    return name.removesuffix("'") + "-seeded" if name.endswith("'") else name


def parameters(factory: Factory) -> dict[str, bool]:
    """The keywords that a factory takes, each with whether it is required."""
    return {
        name: parameter.default is parameter.empty
        for name, parameter in inspect.signature(factory).parameters.items()
        if parameter.kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY)
    }


def _known_kind(kind: str) -> str:
    for known, group in GROUPS.items():
        if kind in (known, group, group.removeprefix("ndse.")):
            return known
    raise InputError(f"There is no plugin kind {kind!r}. The kinds are: {', '.join(GROUPS)}.")


@cache
def _entry_points(kind: str) -> tuple[EntryPoint, ...]:
    return tuple(entry_points(group=GROUPS[kind]))
