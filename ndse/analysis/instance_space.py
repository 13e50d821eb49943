"""Instance Space Analysis: a plane that is fitted to learners' scores, and each learner's footprint in it."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ndse.analysis.footprints import Footprint, Raster
from ndse.analysis.projection import fitted_projection, project
from ndse.core.dataset import Flags, Floats

LEAST_FITTED = 8
TOLERANCE = 0.02
"""A learner is good where it misses the best by at most this share of the best one's lead over chance."""

_HELD_OUT_EVERY = 3
_DIFFICULTY_WEIGHT = 0.2


def held_out_groups(groups: Sequence[str]) -> Flags:
    """Every third group, in their order of appearance.

    >>> held_out_groups(["a", "b", "c", "a", "c", "d"]).astype(int)
    array([0, 0, 1, 0, 1, 0])
    """
    places = {group: place for place, group in enumerate(dict.fromkeys(groups), 1)}
    return np.array([places[group] % _HELD_OUT_EVERY == 0 for group in groups], np.bool_)


def instance_space(
    vectors: Floats, features: Sequence[str], skills: Floats, learners: Sequence[str], fitted: Flags, tested: Flags
) -> dict[str, Any] | None:
    """The space as JSON values, or None if there is too little to fit it to.

    Parameters
    ----------
    vectors : ndarray, (datasets, features)
        An undefined value stands at the feature's median.
    skills : ndarray, (datasets, learners)
        By how much each score is above chance, or 0. NaN where a learner failed, which counts as 0 too.
    fitted, tested : ndarray of bool, (datasets,)
        The datasets that decide the plane and the footprints, and those on which purity is measured.
        Any others are only placed.
    """
    vectors, skills = _filled(vectors, fitted), np.nan_to_num(skills)
    if fitted.sum() < LEAST_FITTED or len(learners) < 2 or (vectors[fitted].std(axis=0) > 1e-9).sum() < 2:
        return None
    projection = fitted_projection(vectors[fitted], _outcomes(skills[fitted]), features)
    places = project(vectors[:, [list(features).index(name) for name in projection["features"]]], projection)
    best = skills.max(axis=1, keepdims=True)
    is_good, grid = (skills >= (1 - TOLERANCE) * best) & (best > 0), Raster.over(places[fitted])
    footprints = {
        name: _footprint_record(footprint, grid.within(footprint.cells, places[tested]), good[tested])
        for name, footprint, good in zip(learners, grid.footprints(is_good[fitted]), is_good.T, strict=True)
    }
    return {
        "projection": projection,
        "places": places.tolist(),
        "good": ["".join(map(str, row)) for row in is_good.astype(int)],
        "corners": [grid.low.tolist(), grid.high.tolist()],
        "fitted": int(fitted.sum()),
        "tested": int(tested.sum()),
        "footprints": footprints,
    }


def _filled(vectors: Floats, fitted: Flags) -> Floats:
    known = np.ma.masked_invalid(vectors)
    return np.asarray(np.where(known.mask, np.ma.filled(np.ma.median(known[fitted], axis=0), 0), vectors))


def _outcomes(skills: Floats) -> Floats:
    """How each learner does beside the others, with large gaps damped, and a little of how hard the dataset is."""
    usual = skills.mean(axis=1, keepdims=True)
    relative = np.tanh((skills - usual) / (np.abs(skills - usual).mean() or 1))
    return np.hstack([relative, _DIFFICULTY_WEIGHT * usual / (usual.std() or 1)])


def _footprint_record(footprint: Footprint, inside: Flags, is_good: Flags) -> dict[str, Any]:
    """`inside` and `is_good` are of the held-out datasets."""
    return {
        "area": footprint.area,
        "density": footprint.density,
        "purity": float(is_good[inside].mean()) if inside.any() else None,
        "tested": int(inside.sum()),
        "usual_share": float(is_good.mean()) if len(is_good) else None,
        "cells": ["".join(map(str, row)) for row in footprint.cells.astype(int)],
    }
