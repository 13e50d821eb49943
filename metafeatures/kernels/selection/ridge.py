"""Ridge regression, whose predictions of rows that it has left out need no second fit. `targets` are centred."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from metafeatures.arrays import Floats, Singles


class Components(NamedTuple):
    """Principal components, the largest first: their sums of squares, and their values, (components, rows)."""

    squares: Floats
    values: Floats


def components(inputs: Floats) -> Components:
    """Of centred (inputs, rows), by way of the shorter side."""
    is_wide = len(inputs) > inputs.shape[1]
    squares, vectors = np.linalg.eigh(inputs.T @ inputs if is_wide else inputs @ inputs.T)
    squares, vectors = np.maximum(squares[::-1], 0), vectors.T[::-1]
    return Components(squares, np.ascontiguousarray(vectors * squares[:, None] ** 0.5 if is_wide else vectors @ inputs))


def left_out(found: Components, targets: Floats, penalty: float) -> Floats:
    shrunk = found.values / (found.squares[:, None] + penalty)
    leverages = (shrunk * found.values).sum(axis=0)
    return np.asarray(((targets @ found.values.T) @ shrunk - leverages * targets) / (1 - leverages))


def kernel_left_out(similarity: Singles, targets: Floats, penalty: float) -> Floats:
    factor = lapack.spotrf(similarity + np.float32(penalty) * np.eye(len(similarity), dtype=np.float32), lower=True)[0]
    root = lapack.strtri(factor, lower=True)[0]
    return np.asarray(targets - (targets.astype(np.float32) @ root.T) @ root / np.square(root).sum(axis=0))
