"""Any pymfe feature, computed by pymfe itself."""

import random
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from metafeatures.arrays import Floats
from metafeatures.context import Context
from metafeatures.groups import core
from metafeatures.pymfe_names import GROUP_OF, OTHER_NAMES, SUMMARISED, pymfe_names
from metafeatures.spec import CLASSIFICATION, FeatureSpec, specs_from
from metafeatures.summaries import rank_among, summarise

_LANDMARKERS = [measure for measure, group in GROUP_OF.items() if group == "landmarking"]


def pymfe_specs(names: Sequence[str], *, nominal: bool = False) -> tuple[FeatureSpec, ...]:
    """Those of `names` that pymfe has, as features that one call of it measures."""
    groups = pymfe_names()
    known = {name: {"group": groups[name], "reference": OTHER_NAMES} for name in names if name in groups}
    return specs_from(partial(_through_pymfe, tuple(known), nominal), known, tasks=CLASSIFICATION, seeded=True)


def _through_pymfe(names: Sequence[str], nominal: bool, context: Context) -> Floats:
    extract = PymfeExtractor(names, tree_seed=context.seed, nominal=nominal)
    return extract(context.X, context.y, nominal=context.nominal, level_order=context.level_order)


class PymfeExtractor:
    """The named features, such as ``sparsity.mean``, from pymfe's own measures.

    Parameters
    ----------
    names : sequence of str
        Names from `pymfe_names`.
    tree_seed : int
        pymfe's ``random_state``.
    nominal : bool
        Whether nominal columns get pymfe's default treatment. Otherwise every column counts as numeric.
    """

    def __init__(self, names: Sequence[str], *, tree_seed: int = 0, nominal: bool = False) -> None:
        self.names, self.tree_seed, self.nominal = tuple(names), tree_seed, nominal
        self.groups = tuple(pymfe_names()[name] for name in self.names)

    def __call__(self, X: ArrayLike, y: ArrayLike, **encoding: Any) -> Floats:
        """The vector. `encoding` is as for a `Context`."""
        context = Context(X, y, **encoding)
        measures = {name.partition(".")[0] for name in self.names}
        measures.update(_LANDMARKERS if "relative" in self.groups else ())
        table = _with_words(context) if self.nominal and context.nominal else context.X
        found = pymfe_measures(measures, table, context.y, self.tree_seed)
        values = np.array([value_of(name, found) for name in self.names], dtype=np.float64)
        for index, name in enumerate(self.names):
            if np.isnan(values[index]) and not self.nominal and _too_few_is_zero(name, context.X):
                values[index] = 0.0
        return values


def pymfe_measures(measures: Iterable[str], X: NDArray[Any], y: NDArray[Any], seed: int = 0) -> dict[str, Any]:
    """Each measure's number or array. One that fails can be missing. Columns of words are nominal."""
    from pymfe.mfe import MFE

    with _contained():
        extractor = MFE(groups="all", features=sorted(measures), summary=None, random_state=int(seed))
        try:
            extractor.fit(X, y, cat_cols="auto" if X.dtype == object else None, suppress_warnings=True)
            return dict(zip(*extractor.extract(suppress_warnings=True), strict=True))
        except IndexError:
            # pymfe's landmarkers raise this on degenerate tables, where their values are undefined.
            return {}


@np.errstate(all="ignore")
def value_of(name: str, measures: dict[str, Any]) -> float:
    """A feature from `pymfe_measures`. The summaries are ours, since pymfe's quantiles fail from NumPy 2.4 on."""
    measure, _, summary = name.removesuffix(".relative").partition(".")
    if name.endswith(".relative"):
        rivals = np.array([value_of(f"{rival}.{summary}", measures) for rival in _LANDMARKERS])
        return rank_among(rivals[_LANDMARKERS.index(measure)], rivals)
    if measure not in measures:
        return np.nan
    values = np.asarray(measures[measure], dtype=np.float64)
    return summarise(values.ravel(), summary) if measure in SUMMARISED else float(values)


def _with_words(context: Context) -> NDArray[np.object_]:
    """The table with words for its levels, which sort as the real ones do."""
    table = context.X.astype(object)
    for place, column in enumerate(context.nominal):
        listed = context.level_order[place] if context.level_order else ()
        levels = dict.fromkeys([*listed, *np.unique(context.columns[column])])
        words = {level: f"level {number:07}" for number, level in enumerate(levels)}
        table[:, column] = [words[level] for level in context.columns[column]]
    return table


def _too_few_is_zero(name: str, X: Floats) -> bool:
    """The `core` set defines a summary of too few values, such as the sd of one number, as 0."""
    if all(spec.name != name for spec in core.FEATURES):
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
