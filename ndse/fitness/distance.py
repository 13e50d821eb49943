"""The paper's fitness: how far a dataset's meta-features lie from a target."""

import math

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
        self._membership = None
        if objectives == "groups":
            self._membership = (groups == np.unique(groups)[:, None]) * target.weights

    def __call__(self, dataset: Dataset) -> Score:
        features, details = self._measure(dataset.X, dataset.y)
        residuals = self._target.residuals(features)
        squares = residuals * residuals
        # An undefined feature makes this undefined too, even at a weight of 0.
        cost = float(squares.dot(self._target.weights))
        if not math.isfinite(cost):
            return Score(math.inf, features)
        objectives = None if self._membership is None else tuple(self._membership.dot(squares).tolist())
        return Score(cost, features, residuals, objectives, details)
