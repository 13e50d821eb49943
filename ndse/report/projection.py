"""Flattening many columns onto a page."""

import numpy as np

from ndse.core.dataset import Floats


def principal_plane(points: Floats) -> tuple[Floats, Floats, list[str]]:
    """The centre of `points`, their two principal directions as (columns, 2), and a label for each."""
    centre = points.mean(axis=0)
    _, lengths, directions = np.linalg.svd(points - centre, full_matrices=False)
    shares = lengths[:2] ** 2 / (np.sum(lengths**2) or 1)
    # A direction's sign is arbitrary, and differs between linear algebra libraries.
    plane = np.column_stack([one * np.sign(one[np.argmax(abs(one))]) for one in directions[:2]])
    labels = [f"component {number} ({share:.0%} of variance)" for number, share in enumerate(shares, 1)]
    return centre, plane, labels
