"""The paper's fitness: how far a dataset's meta-features lie from a target."""

import numpy as np

from metafeatures.selection import groups_of, measure_for_search
from ndse.core.dataset import Dataset
from ndse.core.errors import InputError
from ndse.core.protocols import Extractor, Score
from ndse.core.target import Target


class Distance:
    """The weighted sum of squared residuals, E in the NDSE paper.

    Parameters
    ----------
    target : Target
    extractor : Extractor
        Measures ``target.names``, in that order.
    objectives : {"sum", "groups"}
        With "groups", each feature group's part of the cost is also an objective of its own.
    """

    def __init__(self, target: Target, extractor: Extractor, *, objectives: str = "sum") -> None:
        if objectives not in ("sum", "groups"):
            raise InputError(f"objectives must be 'sum' or 'groups', not {objectives!r}.")
        self._target = target
        self._measure = measure_for_search(extractor)
        groups = np.array(groups_of(extractor))
        self._membership = groups == np.unique(groups)[:, None] if objectives == "groups" else None

    def __call__(self, dataset: Dataset) -> Score:
        features, details = self._measure(dataset.X, dataset.y)
        if not np.isfinite(features).all():
            return Score(np.inf, features)
        residuals = self._target.residuals(features)
        squares = residuals * residuals * self._target.weights
        objectives = None if self._membership is None else tuple((self._membership @ squares).tolist())
        return Score(float(squares.sum()), features, residuals, objectives, details)
