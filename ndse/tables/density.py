"""Where real rows lie in a plane, in a form from which none of them can be read."""

import numpy as np
from scipy.ndimage import gaussian_filter

from ndse.core.dataset import Floats
from ndse.tables.holders import Holders

CELLS = 80
_LEAST_BLUR, _MOST_BLUR = 3.0, 10.0
_SHARES_OUTSIDE = np.array([0.1, 0.35, 0.7])


def centres(limits: Floats) -> list[Floats]:
    """Of the cells along each axis."""
    return [np.linspace(low, high, 2 * CELLS + 1)[1::2] for low, high in limits]


def density(points: Floats, holders: Holders, limits: Floats) -> tuple[Floats, Floats]:
    """About how many holders are near each cell, (up, across), and the rising heights at which to draw contours.

    `points` is (rows, 2), and `limits` has each axis's ends. No contour goes round fewer than `min_count` holders.
    """
    _, holder, sizes = np.unique(holders.of_row, return_inverse=True, return_counts=True)
    places = (points / 2 - limits[:, 0] / 2) / (limits[:, 1] / 2 - limits[:, 0] / 2) * CELLS
    counts = np.histogram2d(places[:, 1], places[:, 0], CELLS, [(0, CELLS)] * 2, weights=1 / sizes[holder])[0]
    # Scott's rule, widened where few rows would otherwise show nothing.
    blur = np.clip(places.clip(0, CELLS).std(axis=0)[::-1] * 1.3 * len(sizes) ** (-1 / 6), _LEAST_BLUR, _MOST_BLUR)
    near = gaussian_filter(counts, blur, mode="constant") * 2 * np.pi * blur.prod()
    ordered = np.sort(near.ravel())
    heights = ordered[ordered.cumsum().searchsorted(_SHARES_OUTSIDE * ordered.sum())]
    heights = np.unique(np.maximum(heights, holders.min_count - 0.5))
    return near, heights[heights < near.max()]
