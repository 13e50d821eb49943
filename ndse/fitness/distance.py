"""The paper's fitness: how far a dataset's meta-features lie from a target."""

import math

import numpy as np

from metafeatures.feature_set import FeatureSet, specs_of
from ndse.core.dataset import Dataset
from ndse.core.errors import InputError
from ndse.core.protocols import Extractor, Score
from ndse.core.shape import Shape
from ndse.core.target import Target, encoding_of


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
    tasks = ("classification", "regression")

    def __init__(
        self, target: Target, extractor: Extractor, shape: Shape | None = None, *, objectives: str = "sum"
    ) -> None:
        if objectives not in ("sum", "groups"):
            raise InputError(f"objectives must be 'sum' or 'groups', not {objectives!r}.")
        self._target = target
        features = extractor if isinstance(extractor, FeatureSet) else FeatureSet(specs_of(extractor))
        self._measure = features.tracker()
        fixed = set() if shape is None else _fixed_quantities(shape)
        self._floor_weights = target.weights * [spec.quantity in fixed for spec in features.specs] if fixed else None
        groups = np.array(features.groups)
        self._membership = None
        if objectives == "groups":
            self._membership = (groups == np.unique(groups)[:, None]) * target.weights

    def __call__(self, dataset: Dataset) -> Score:
        dataset = dataset.measurable()
        context = self._measure(dataset.X, dataset.y, **encoding_of(dataset))
        features = context.values
        residuals = self._target.residuals(features)
        squares = residuals * residuals
        # An undefined feature makes this undefined too, even at a weight of 0.
        cost = float(squares.dot(self._target.weights))
        if not math.isfinite(cost):
            return Score(math.inf, features)
        objectives = None if self._membership is None else tuple(self._membership.dot(squares).tolist())
        floor = 0.0 if self._floor_weights is None else float(squares.dot(self._floor_weights))
        return Score(cost, features, residuals, objectives, context, floor)


def _fixed_quantities(shape: Shape) -> set[str]:
    return {
        *(["nr_inst"] if shape.fixed_rows else []),
        *(["nr_attr"] if shape.fixed_columns else []),
        *(["class_ent", "normalised_class_ent", "c1"] if shape.fixed_class_counts else []),
    }
