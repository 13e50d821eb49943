"""From what a user writes for `features` to an extractor."""

import difflib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from metafeatures import catalog
from metafeatures.feature_set import FeatureSet, specs_of
from metafeatures.pymfe_names import NOMINAL_TABLE, pymfe_names
from metafeatures.spec import FeatureSpec
from ndse.core import registry
from ndse.core.dataset import Dataset, Floats, Task, require_task
from ndse.core.errors import InputError, NdseError, nearest_names
from ndse.core.protocols import Extractor
from ndse.core.target import encoding_of
from ndse.targets.scale import real_values as real_values
from ndse.targets.scale import sigmas as sigmas

Features = str | FeatureSpec | Extractor | Sequence[str | FeatureSpec | Extractor]


DEFAULT_SETS = {"classification": "core", "regression": "regression"}


class _FeatureSet(FeatureSet):
    refusal = InputError


def extractor(features: Features | None = None, *, task: Task | None = None, tree_seed: int = 0) -> Extractor:
    """A function from ``X, y`` to a meta-feature vector, in the order of its ``names``.

    Parameters
    ----------
    features : str, FeatureSpec, Extractor or a list of them
        Names of sets and of features, as a list or joined by commas. A name that one of the sets has is that
        set's feature. ``ndse features`` lists them all. By default ``core``, or for regression ``regression``.
    task : {"classification", "regression"}, optional
        Features that are not defined for it are refused.
    tree_seed : int
        pymfe's ``random_state``, which breaks ties in the decision tree.

    Examples
    --------
    >>> import ndse
    >>> extract = ndse.extractor("nr_inst,leaves")
    >>> extract([[0.1], [0.2], [0.8], [0.9]], [0, 0, 1, 1])
    array([4., 2.])
    """
    features = DEFAULT_SETS[require_task(task or "classification")] if features is None else features
    extract = features if callable(features) else _combined(features, tree_seed)
    if task is not None:
        require_defined(extract, require_task(task))
    return extract


def _combined(features: Any, tree_seed: int) -> Extractor:
    listed = features.split(",") if isinstance(features, str) else features
    parts = [_part(one, tree_seed) for one in (listed if np.iterable(listed) else [listed])]
    names = [name for part in parts for name in ([part] if isinstance(part, str) else part.names) if name]
    if not names:
        raise InputError("No features were named. Give a set such as 'core', or pymfe names such as 'cor.mean'.")
    return select(names, *(part for part in parts if not isinstance(part, str)), tree_seed=tree_seed)


def _part(given: object, tree_seed: int) -> Extractor | str:
    """One entry of a list as an extractor, unless it is a feature's name."""
    if isinstance(given, str):
        name = given.strip()
        return _named_set(name, tree_seed) if name in registry.plugins("extractor") else name
    if isinstance(given, FeatureSpec):
        return _FeatureSet([given], tree_seed=tree_seed)
    if not (callable(given) and hasattr(given, "names")):
        raise InputError(f"{given!r} is not a feature. Give a name, a FeatureSpec, or an extractor with `names`.")
    return given


def _named_set(name: str, tree_seed: int) -> Extractor:
    factory = registry.find("extractor", name)
    made = factory(tree_seed=tree_seed) if "tree_seed" in registry.parameters(factory) else factory()
    if callable(made):
        return made
    return _FeatureSet([made] if isinstance(made, FeatureSpec) else made, name, tree_seed=tree_seed)


def named_sets() -> Iterator[tuple[str, Extractor]]:
    """Every set that can be loaded. A broken plugin fails only when it is chosen."""
    for name in registry.plugins("extractor"):
        with suppress(NdseError):
            yield name, extractor(name)


def select(names: Sequence[str], *sets: Extractor, tree_seed: int = 0) -> Extractor:
    """An extractor of exactly `names`, each from the first of `sets` that has it, and else from the catalogue."""
    names = tuple(dict.fromkeys(names))
    if sets and names == tuple(sets[0].names):
        return sets[0]
    found = {spec.name: spec for one in reversed(sets) for spec in specs_of(one)}
    # One measurement has one convention, so the pymfe set's holds for the pymfe names beside it too.
    if is_nominal := any(getattr(one, "set_name", None) == NOMINAL_TABLE for one in sets):
        found = {name: spec for name, spec in found.items() if name not in pymfe_names() or spec.reference is None}
    found |= _look_up([name for name in names if name not in found], list(found), is_nominal)
    specs = [found[name] for name in names]
    return _FeatureSet(specs, NOMINAL_TABLE if is_nominal else _set_name(specs, sets), tree_seed=tree_seed)


def _look_up(names: Sequence[str], also_valid: Sequence[str], is_nominal: bool) -> dict[str, FeatureSpec]:
    """The catalogue's features, and where it has none of a name, a plugin's."""
    found = catalog.look_up(names, nominal=is_nominal)
    if len(found) < len(names):
        others = {spec.name: spec for _, one in named_sets() for spec in specs_of(one)}
        if unknown := [name for name in names if name not in found and name not in others]:
            valid = [*others, *also_valid]
            hints = "; ".join(f"{name!r} (did you mean {_suggestions(name, valid)}?)" for name in unknown)
            raise InputError(f"Unknown features: {hints}. `ndse features --all` lists the valid names.")
        found |= {name: others[name] for name in names if name not in found}
    return found


def _set_name(specs: Sequence[FeatureSpec], sets: Sequence[Extractor]) -> str | None:
    """The set from which `select` gives the same features again: the first that was named, or the widest in use."""
    named = (getattr(one, "set_name", None) for one in sets)
    known = registry.plugins("extractor")
    in_use = sorted((spec.reference for spec in specs if spec.reference in known), key=lambda name: name == "core")
    return next((name for name in (*named, *in_use) if name and name != "core"), "core" if in_use else None)


def _suggestions(name: str, also_valid: Sequence[str]) -> str:
    if sets := difflib.get_close_matches(name.lower(), registry.plugins("extractor"), n=1, cutoff=0.9):
        return repr(sets[0])
    if f"{name}.mean" in pymfe_names():
        return f"'{name}.mean'"
    valid = [*pymfe_names(), *also_valid, *registry.plugins("extractor")]
    return " or ".join(map(repr, nearest_names(name, valid, count=2)))


def task_of(features: Features | None, task: Task | None = None) -> Task:
    """The task that is given, or else the one that the features imply."""
    specs = specs_of(extractor(features, task=task))
    return task or ("classification" if all("classification" in spec.tasks for spec in specs) else "regression")


def require_defined(extract: Extractor, task: Task) -> None:
    """Refuse features that are not defined for a task."""
    if unfit := [spec.name for spec in specs_of(extract) if task not in spec.tasks]:
        listed = ", ".join(unfit[:3]) + (f" and {len(unfit) - 3} more" if len(unfit) > 3 else "")
        needed = "classes" if task == "regression" else "a label that is a number"
        raise InputError(
            f"The task is {task}, and these features need {needed}: {listed}. "
            f'Leave them out, or choose `features="{DEFAULT_SETS[task]}"` or another `task=`.'
        )


def written(features: Features) -> str:
    """The features as a result states them."""
    if isinstance(features, str | FeatureSpec):
        return features if isinstance(features, str) else features.name
    if callable(features):
        return getattr(features, "set_name", None) or type(features).__name__
    return ",".join(map(written, features))


def measure(extract: Extractor, dataset: Dataset) -> Floats:
    """A dataset's vector. Unlike ``extract(X, y)``, this tells the features its nominal columns and gaps."""
    dataset = dataset.measurable()
    if isinstance(extract, FeatureSet):
        return extract(dataset.X, dataset.y, **encoding_of(dataset))
    return np.asarray(extract(dataset.X, dataset.y), dtype=float)
