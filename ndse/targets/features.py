"""From what a user writes for `--features` to an extractor, and the scale of its features."""

import difflib
import logging
from collections.abc import Sequence
from functools import cache

import numpy as np

from metafeatures.behaviour import BehaviourExtractor
from metafeatures.core import CoreExtractor
from metafeatures.names import CORE, LANDMARKERS
from metafeatures.pymfe_extractor import PymfeExtractor, pymfe_names
from metafeatures.selection import Selection
from ndse.core import registry
from ndse.core.dataset import Floats
from ndse.core.errors import InputError, nearest_names
from ndse.core.protocols import Extractor
from ndse.datasets import bundled, reference

Features = str | Sequence[str] | Extractor

_log = logging.getLogger(__name__)


def extractor(features: Features = "core", *, tree_seed: int = 0) -> Extractor:
    """A function from ``X, y`` to a meta-feature vector, in the order of its ``names``.

    Parameters
    ----------
    features : str, sequence of str or Extractor
        A feature set's name, or pymfe names as a list or joined by commas. A list may start with a set.
        Features of the `core` and `behaviour` sets come from compiled kernels, and the others from pymfe.
    tree_seed : int
        pymfe's ``random_state``, which breaks ties in the decision tree.

    Examples
    --------
    >>> import ndse
    >>> extract = ndse.extractor("nr_inst,leaves")
    >>> extract([[0.1], [0.2], [0.8], [0.9]], [0, 0, 1, 1])
    array([4., 2.])
    """
    if callable(features):
        return features
    names = [name.strip() for name in (features.split(",") if isinstance(features, str) else features)]
    names = [name for name in names if name]
    if not names:
        raise InputError("No features were named. Give a set such as 'core', or pymfe names such as 'cor.mean'.")
    if names[0] not in registry.plugins("extractor"):
        return select(names, CoreExtractor(tree_seed=tree_seed), tree_seed=tree_seed)
    factory = registry.find("extractor", names[0])
    named_set: Extractor = factory(tree_seed=tree_seed) if "tree_seed" in registry.parameters(factory) else factory()
    return select([*named_set.names, *names[1:]], named_set, tree_seed=tree_seed)


def select(names: Sequence[str], first_choice: Extractor, *, tree_seed: int = 0) -> Extractor:
    """An extractor of exactly `names`, each from `first_choice`, else from the kernels, else from pymfe."""
    names = tuple(dict.fromkeys(names))
    if names == tuple(first_choice.names):
        return first_choice
    if isinstance(first_choice, Selection):
        first_choice = first_choice.parts[0]
    if isinstance(first_choice, PymfeExtractor):
        first_choice = CoreExtractor(tree_seed=tree_seed)
    if isinstance(first_choice, CoreExtractor) and not set(names).isdisjoint(LANDMARKERS):
        return select(names, BehaviourExtractor(tree_seed=tree_seed), tree_seed=tree_seed)
    others = [name for name in names if name not in first_choice.names]
    slow = [name for name in others if name not in CORE and name not in LANDMARKERS]
    parts = [first_choice] if len(others) < len(names) else []
    if len(slow) < len(others):
        kernels = CoreExtractor if set(others).isdisjoint(LANDMARKERS) else BehaviourExtractor
        parts.append(kernels(tree_seed=tree_seed))
    if slow:
        _refuse_unknown(slow, first_choice.names)
        parts.append(PymfeExtractor(slow, tree_seed=tree_seed))
    return Selection(names, parts)


def _refuse_unknown(names: Sequence[str], also_valid: Sequence[str]) -> None:
    unknown = [name for name in names if name not in pymfe_names()]
    if unknown:
        hints = "; ".join(f"{name!r} (did you mean {_suggestions(name, also_valid)}?)" for name in unknown)
        raise InputError(f"Unknown features: {hints}. `ndse features --all` lists the valid names.")


def _suggestions(name: str, also_valid: Sequence[str]) -> str:
    if sets := difflib.get_close_matches(name.lower(), registry.plugins("extractor"), n=1, cutoff=0.9):
        return repr(sets[0])
    if f"{name}.mean" in pymfe_names():
        return f"'{name}.mean'"
    valid = [*pymfe_names(), *LANDMARKERS, *also_valid, *registry.plugins("extractor")]
    return " or ".join(map(repr, nearest_names(name, valid, count=2)))


def real_values(extract: Extractor) -> dict[str, Floats]:
    """Each feature's values over the 298 reference datasets, for the features that a bundled table has."""
    return {name: table.column(name) for name, table in _tables(extract).items()}


def sigmas(extract: Extractor, scale: str) -> Floats:
    """Each feature's spread over real datasets: frozen with its set, or else measured on the bundled ones."""
    if scale not in reference.SCALES:
        raise InputError(f"There is no scale {scale!r}. The choices are: {', '.join(reference.SCALES)}.")
    found = {name: table.sigmas[scale][name] for name, table in _tables(extract).items()}
    missing = [name for name in extract.names if name not in found]
    if missing:
        _log.info(
            "No sigma is bundled for %s, so it is measured on the %d bundled datasets.",
            ", ".join(missing),
            len(bundled.catalogue()),
        )
        for name, values in zip(missing, _over_bundled(select(missing, extract)).T, strict=True):
            defined = values[np.isfinite(values)]
            found[name] = reference.SCALES[scale](defined) if len(defined) > 1 else 0.0
            if found[name] == 0:
                _log.warning("%s does not vary over the bundled datasets, so its sigma is 1.", name)
                found[name] = 1.0
    return np.array([found[name] for name in extract.names])


def _tables(extract: Extractor) -> dict[str, reference.Table]:
    """Two sets can share a name, so each feature takes the table of the extractor that measures it."""
    parts = extract.parts if isinstance(extract, Selection) else (extract,)
    tables = {}
    for name in extract.names:
        part = next(part for part in parts if name in part.names)
        table = reference.table(getattr(part, "set_name", None))
        if table is not None and name in table.names:
            tables[name] = table
    return tables


def _over_bundled(extract: Extractor) -> Floats:
    if isinstance(extract, Selection) and isinstance(extract.parts[0], PymfeExtractor):
        return _pymfe_over_bundled(extract.names)
    return _measure_bundled(extract)


@cache
def _pymfe_over_bundled(names: tuple[str, ...]) -> Floats:
    return _measure_bundled(PymfeExtractor(names))


def _measure_bundled(extract: Extractor) -> Floats:
    return np.array([extract(*bundled.load_bundled(record.name)) for record in bundled.catalogue()], dtype=float)
