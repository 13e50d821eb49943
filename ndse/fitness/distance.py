"""The paper's fitness: how far a dataset's meta-features lie from a target."""

import math

import numpy as np

from metafeatures.selection import groups_of, measure_for_search
from ndse.core.dataset import Dataset
from ndse.core.errors import InputError
from ndse.core.protocols import Extractor, Score
from ndse.core.shape import Shape
from ndse.core.target import Target


class Distance:
    """The weighted sum of squared residuals, E in the NDSE paper.

    Parameters
    ----------
    target : Target
    extractor : Extractor
        Measures ``target.names``, in that order.
    shape : Shape, optional
        What the features that it fixes cost is reported as the floor.
    objectives : {"sum", "groups"}
        With "groups", each feature group's part of the cost is also an objective of its own.
    """

    cost_is_distance = True

    def __init__(
        self, target: Target, extractor: Extractor, shape: Shape | None = None, *, objectives: str = "sum"
    ) -> None:
        if objectives not in ("sum", "groups"):
            raise InputError(f"objectives must be 'sum' or 'groups', not {objectives!r}.")
        self._target = target
        self._measure = measure_for_search(extractor)
        fixed = set() if shape is None else _fixed_features(shape)
        self._floor_weights = target.weights * [name in fixed for name in target.names] if fixed else None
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
        floor = 0.0 if self._floor_weights is None else float(squares.dot(self._floor_weights))
        return Score(cost, features, residuals, objectives, details, floor)


def _fixed_features(shape: Shape) -> set[str]:
    return {
        *(("nr_inst", "instances") if shape.fixed_rows else ()),
        *(("nr_attr", "features") if shape.fixed_columns else ()),
        *(("class_ent", "class_entropy") if shape.fixed_class_counts else ()),
    }
