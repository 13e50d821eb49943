"""Flattening many columns onto a page. A projection is a record of JSON values, which `project` applies."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ndse.core.dataset import Floats

_MOST_FEATURES, _DATASETS_A_FEATURE = 6, 8
_RIDGE = 2.0
# One more feature must explain this share of the outcomes' variance.
_LEAST_GAIN = 0.005
_DECIMALS = 2


def principal_plane(points: Floats) -> tuple[Floats, Floats, list[str]]:
    """The centre of `points`, their two principal directions as (columns, 2), and a label for each."""
    centre = points.mean(axis=0)
    _, lengths, directions = np.linalg.svd(points - centre, full_matrices=False)
    shares = lengths[:2] ** 2 / (np.sum(lengths**2) or 1)
    labels = [f"component {number} ({share:.0%} of variance)" for number, share in enumerate(shares, 1)]
    return centre, _with_fixed_signs(directions[:2].T), labels


def principal_projection(vectors: Floats, units: Floats, names: Sequence[str]) -> dict[str, Any]:
    """All features onto their first two principal components. One or two are shown as they are."""
    if len(names) <= 2 or len(vectors) < 2:
        return {"features": list(names), "labels": [names[0], names[-1]] if names else ["", ""]}
    median = np.median(vectors, axis=0)
    centre, plane, labels = principal_plane(_scaled(vectors, median, units))
    parts = {"median": median, "units": units, "centre": centre, "plane": plane}
    return {"features": list(names), "labels": labels, **{name: part.tolist() for name, part in parts.items()}}


def fitted_projection(vectors: Floats, outcomes: Floats, names: Sequence[str]) -> dict[str, Any]:
    """The plane of a few features from which `outcomes`, (datasets, two or more), are best predicted linearly.

    This is reduced-rank regression, after a forward selection. It needs two features that vary. The record is rounded,
    so that a report can write out exactly the axes that it draws.
    """
    lower, median, upper = np.quantile(vectors, [0.16, 0.5, 0.84], axis=0)
    spread = np.where(upper - lower > 1e-9, (upper - lower) / 2, vectors.std(axis=0))
    median, units = _three_digits(median), _three_digits(np.where(spread > 1e-9, spread, 1))
    scaled, outcomes = _scaled(vectors, median, units), outcomes - outcomes.mean(axis=0)
    scaled -= scaled.mean(axis=0)
    chosen = _selected(scaled, outcomes)
    weights = _ridge(scaled[:, chosen], outcomes)
    plane = weights @ np.linalg.svd(scaled[:, chosen] @ weights, full_matrices=False)[2][:2].T
    lengths = (scaled[:, chosen] @ plane).std(axis=0)
    plane = _with_fixed_signs(plane / np.where(lengths > 1e-9, lengths, np.inf)).round(_DECIMALS) + 0.0
    parts = {"median": median[chosen], "units": units[chosen], "centre": np.zeros(len(chosen)), "plane": plane}
    features = [names[at] for at in chosen]
    return {"features": features, "labels": ["z1", "z2"], **{name: part.tolist() for name, part in parts.items()}}


def project(vectors: Floats, projection: Mapping[str, Any]) -> Floats:
    """The two coordinates of each vector of the projection's ``features``."""
    if "plane" not in projection:
        return vectors[:, [0, -1]] if vectors.size else np.zeros((len(vectors), 2))
    scaled = _scaled(vectors, projection["median"], projection["units"])
    return np.asarray((scaled - projection["centre"]) @ projection["plane"])


def _scaled(vectors: Floats, median: Floats, units: Floats) -> Floats:
    """Without asinh, a few extreme datasets would press all others into a corner."""
    return np.asarray(np.arcsinh((vectors - median) / units))


def _selected(scaled: Floats, outcomes: Floats) -> list[int]:
    def misfit(features: list[int]) -> float:
        left = outcomes - scaled[:, features] @ _ridge(scaled[:, features], outcomes)
        return round(float(np.square(left).sum() / (np.square(outcomes).sum() or 1)), 9)

    chosen: list[int] = []
    free = np.flatnonzero(scaled.std(axis=0) > 1e-9).tolist()
    while free and len(chosen) < min(max(len(scaled) // _DATASETS_A_FEATURE, 2), _MOST_FEATURES):
        best = min(free, key=lambda feature: misfit([*chosen, feature]))
        if len(chosen) >= 2 and misfit([*chosen, best]) > misfit(chosen) - _LEAST_GAIN:
            break
        chosen.append(best)
        free.remove(best)
    return chosen


def _ridge(inputs: Floats, outcomes: Floats) -> Floats:
    return np.asarray(np.linalg.solve(inputs.T @ inputs + _RIDGE * np.eye(inputs.shape[1]), inputs.T @ outcomes))


def _with_fixed_signs(plane: Floats) -> Floats:
    """A direction's sign is arbitrary, and differs between linear algebra libraries."""
    return np.column_stack([one * np.sign(one[np.argmax(abs(one))]) for one in plane.T])


def _three_digits(values: Floats) -> Floats:
    return np.array([float(f"{value:.3g}") for value in values])
