"""The named sets, and the feature that a bare name stands for.

A set's definition never changes. Its groups are imported when it is first asked for.
"""

from collections.abc import Callable, Collection, Iterator

from metafeatures.pymfe_names import pymfe_names
from metafeatures.spec import FeatureSpec

Specs = tuple[FeatureSpec, ...]


def core() -> Specs:
    """29 pymfe features, with every column read as numbers."""
    from metafeatures.groups.core import FEATURES

    return FEATURES


def behaviour() -> Specs:
    """`core`, and the AUROC of five landmarkers on rows that they have not seen."""
    from metafeatures.groups.behaviour import LANDMARKERS

    return (*core(), *LANDMARKERS)


def complexity() -> Specs:
    """The size of a table, and 15 of pymfe's measures of how hard its classes are to tell apart."""
    from metafeatures.groups.complexity import FEATURES

    return FEATURES


def paper() -> Specs:
    """The 29 features of the NDSE paper."""
    from metafeatures.groups.paper import FEATURES

    return FEATURES


def regression() -> Specs:
    """The features of `core` that need no class, and 13 of a label that is a number."""
    from metafeatures.groups.regression import FEATURES

    return FEATURES


OPEN_SETS: tuple[Callable[[], Specs], ...] = (core, behaviour, complexity, regression)
"""The sets whose features can be asked for by name alone, in the order in which they are tried."""


def compiled() -> Iterator[FeatureSpec]:
    """Every feature of the `OPEN_SETS`. A name can come more than once, and its first counts."""
    return (spec for named_set in OPEN_SETS for spec in named_set())


def look_up(names: Collection[str], *, nominal: bool = False) -> dict[str, FeatureSpec]:
    """Those of `names` that are known, each by its fastest route: compiled, or else through pymfe.

    With `nominal`, pymfe's names get its default treatment of nominal columns.
    """
    found: dict[str, FeatureSpec] = {}
    candidates = compiled()
    while len(found) < len(names) and (spec := next(candidates, None)):
        if spec.name in names:
            found.setdefault(spec.name, spec)
    if any(spec.reference == "regression" for spec in found.values()):
        # Features that serve both tasks then take their sigmas from regression tables too.
        found |= {spec.name: spec for spec in regression() if spec.name in names}
    if others := [name for name in names if (nominal or name not in found) and name in pymfe_names()]:
        found |= _of_pymfe(others, found, nominal)
    return found


def _of_pymfe(names: Collection[str], found: dict[str, FeatureSpec], nominal: bool) -> dict[str, FeatureSpec]:
    from metafeatures.groups.pymfe import MEASURES, on_encoded, own_spec
    from metafeatures.pymfe_extractor import pymfe_specs

    specs = {name: on_encoded(found[name]) for name in names if name in found}
    specs |= {name: own_spec(name, nominal=nominal) for name in names if name.partition(".")[0] in MEASURES}
    return specs | {
        spec.name: spec for spec in pymfe_specs([one for one in names if one not in specs], nominal=nominal)
    }
