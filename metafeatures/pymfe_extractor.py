"""Any pymfe feature, computed by pymfe itself."""

import math
import random
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache, partial

import numpy as np
from numpy.typing import ArrayLike

from metafeatures.arrays import Floats
from metafeatures.catalog import core
from metafeatures.context import Context
from metafeatures.spec import ANY, CLASSIFICATION, NON_NEGATIVE, SHARE, FeatureSpec, Range, specs_from

# Summaries that give several values, and how many.
_PARTS = {"histogram": 10, "nanhistogram": 10, "quantiles": 5, "nanquantiles": 5}
_GROUP_NAMES = {"info-theory": "information", "model-based": "tree"}
_RANGES: dict[str, Range] = {
    feature: limits
    for features, limits in {
        "cor leaves_corrob leaves_per_class var_importance freq_class": SHARE,
        "best_node elite_nn linear_discr naive_bayes one_nn random_node worst_node": SHARE,
        "nr_num nr_outliers nodes attr_ent joint_ent mut_inf sd var range mad iq_range": NON_NEGATIVE,
        "leaves_branch nodes_per_level nodes_repeated tree_depth nodes_per_attr": NON_NEGATIVE,
        "attr_to_inst inst_to_attr": NON_NEGATIVE,
        "kurtosis": (-3, math.inf),
    }.items()
    for feature in features.split()
}


def pymfe_specs(names: Sequence[str]) -> tuple[FeatureSpec, ...]:
    """Those of `names` that pymfe has, as features that one call of it measures."""
    known = {name: {"group": pymfe_names()[name], "range": _range_of(name)} for name in names if name in pymfe_names()}
    return specs_from(partial(_through_pymfe, tuple(known)), known, tasks=CLASSIFICATION, seeded=True)


def _through_pymfe(names: Sequence[str], context: Context) -> Floats:
    return PymfeExtractor(names, tree_seed=context.seed)(context.X, context.y)


def _range_of(name: str) -> Range:
    feature, _, summary = name.partition(".")
    lowest, highest = _RANGES.get(feature, ANY)
    if summary.removeprefix("nan") in ("sd", "var", "range", "iq_range"):
        return 0, highest - lowest
    return (lowest, highest) if summary.removeprefix("nan") in ("", "mean", "median", "min", "max") else ANY


class PymfeExtractor:
    """The named features, such as ``sparsity.mean``, straight from pymfe. Every column counts as numeric.

    Parameters
    ----------
    names : sequence of str
        Names from `pymfe_names`.
    tree_seed : int
        pymfe's ``random_state``.
    """

    def __init__(self, names: Sequence[str], *, tree_seed: int = 0) -> None:
        self.names = tuple(names)
        self.tree_seed = tree_seed
        self.groups = tuple(pymfe_names()[name] for name in self.names)

    def __call__(self, X: ArrayLike, y: ArrayLike) -> Floats:
        X = np.array(X, dtype=np.float64)
        found = self._extract(X, np.array(y))
        # A measure that fails can be missing from pymfe's output altogether.
        values = np.array([found.get(name, np.nan) for name in self.names], dtype=np.float64)
        for index, name in enumerate(self.names):
            if np.isnan(values[index]) and _too_few_is_zero(name, X):
                values[index] = 0.0
        return values

    def _extract(self, X: Floats, y: ArrayLike) -> dict[str, float]:
        from pymfe.mfe import MFE

        parts = [name.removesuffix(".relative").split(".") for name in self.names]
        groups = {_pymfe_groups()[part[0]] for part in parts}
        if "relative" in self.groups:
            groups.add("relative")
        with _contained():
            extractor = MFE(
                groups=sorted(groups),
                features=sorted({part[0] for part in parts}),
                summary=sorted({part[1] for part in parts if len(part) > 1}) or ["mean"],
                random_state=int(self.tree_seed),
            )
            try:
                extractor.fit(X, y, cat_cols=None, suppress_warnings=True)
                return dict(zip(*extractor.extract(suppress_warnings=True), strict=True))
            except IndexError:
                # pymfe's landmarkers raise this on degenerate tables, where their values are undefined.
                return {}


def _too_few_is_zero(name: str, X: Floats) -> bool:
    """The `core` set defines a summary of too few values, such as the sd of one number, as 0."""
    if all(spec.name != name for spec in core()):
        return False
    if name.startswith("cor."):
        return X.shape[1] <= (2 if name == "cor.sd" else 1)
    return name.endswith(".sd") or name.startswith("nodes_")


@contextmanager
def _contained() -> Iterator[None]:
    """pymfe reseeds the global generators and warns freely. Neither reaches the caller."""
    python_state, numpy_state = random.getstate(), np.random.get_state()  # noqa: NPY002
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)  # noqa: NPY002


@cache
def _pymfe_groups() -> dict[str, str]:
    from pymfe.mfe import MFE

    groups = [group for group in MFE.valid_groups() if group != "relative"]
    return {feature: group for group in groups for feature in MFE.valid_metafeatures(groups=group)}


@cache
def pymfe_names() -> dict[str, str]:
    """Every name that pymfe can give a value for, with its group."""
    from pymfe.mfe import MFE

    summaries = [
        suffix
        for summary in MFE.valid_summary()
        for suffix in ([f"{summary}.{part}" for part in range(_PARTS[summary])] if summary in _PARTS else [summary])
    ]
    names = {}
    for feature, group in _pymfe_groups().items():
        own = [f"{feature}.{summary}" for summary in summaries] if _is_summarised(feature) else [feature]
        names.update(dict.fromkeys(own, _GROUP_NAMES.get(group, group)))
        if group == "landmarking":
            names.update({f"{name}.relative": "relative" for name in own})
    return names


def _is_summarised(feature: str) -> bool:
    """Whether a feature has a value for each column, leaf or fold. Only its annotation tells."""
    from pymfe import _internal

    method = next(
        getattr(group, f"ft_{feature}") for group in _internal.VALID_MFECLASSES if hasattr(group, f"ft_{feature}")
    )
    return "ndarray" in str(method.__annotations__["return"])
