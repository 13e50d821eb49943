"""How a measurement treats nominal columns, and measuring a stored dataset again in the same way."""

from collections.abc import Sequence

import numpy as np

from metafeatures import catalog
from metafeatures.feature_set import specs_of
from metafeatures.pymfe_extractor import PymfeExtractor
from metafeatures.pymfe_names import KINDS, NOMINAL_TABLE, pymfe_names
from ndse.core import registry
from ndse.core.dataset import Dataset
from ndse.core.protocols import Extractor
from ndse.core.target import encoding_of
from ndse.targets.features import extractor, measure, select
from ndse.targets.pymfe_output import ROOTS

# The sets whose features have pymfe's definitions.
_AS_PYMFE = ("core", "complexity", "regression", NOMINAL_TABLE)
# Features that limit their rows outgrow pymfe's distance matrices long before that limit.
_MOST_ROWS_IN_PAIRS = 2000
# A larger root depends on the step at which an iteration happens to stop.
_STABLE_ROOT = 1e4


def convention_of(extract: Extractor) -> str:
    """Whether nominal columns are dummy-coded as pymfe does by default, or their codes count as numbers."""
    return "pymfe-default" if getattr(extract, "set_name", None) == NOMINAL_TABLE else "all-numeric"


def measure_again(
    dataset: Dataset, names: Sequence[str], set_name: object
) -> tuple[dict[str, float], dict[str, str | None]]:
    """The features of a result of this set, and for each what measured it: "pymfe", "ndse", or None if nothing can.

    pymfe measures those that have its definition, under the set's convention.
    """
    dataset = dataset.measurable()
    own_set = [extractor(str(set_name))] if set_name in registry.plugins("extractor") else []
    is_nominal = set_name == NOMINAL_TABLE
    specs = catalog.look_up(names) | {spec.name: spec for one in own_set for spec in specs_of(one)}
    redefined = {spec.name for one in own_set for spec in specs_of(one) if spec.reference not in _AS_PYMFE}
    plain = [name for name in names if name in pymfe_names() and name not in redefined and _suits(name, is_nominal)]
    if len(dataset.y) > _MOST_ROWS_IN_PAIRS:
        plain = [name for name in plain if specs[name].max_rows == np.inf]
    values = _by_pymfe(dataset, plain, is_nominal) if plain else {}
    tools: dict[str, str | None] = dict.fromkeys(names) | dict.fromkeys(values, "pymfe")
    if ours := [name for name in names if name in specs and name not in values]:
        values |= dict(zip(ours, measure(select(ours, *own_set), dataset).tolist(), strict=True))
    return values, tools | dict.fromkeys(ours, "ndse")


def _suits(name: str, is_nominal: bool) -> bool:
    """pymfe's ``f1v`` is broken, and where it reads every column as numbers it counts none as nominal."""
    return not name.startswith("f1v.") and (is_nominal or name not in KINDS)


def _by_pymfe(dataset: Dataset, names: Sequence[str], is_nominal: bool) -> dict[str, float]:
    values = PymfeExtractor(names, nominal=is_nominal)(dataset.X, dataset.strata, **encoding_of(dataset))
    unstable = np.isin(names, ROOTS) & ~(np.abs(values) < _STABLE_ROOT)
    return {name: value for name, value, skip in zip(names, values.tolist(), unstable, strict=True) if not skip}
