"""Ridge and logistic regression, fitted to several subsets of the rows at once."""

import numpy as np

from metafeatures.arrays import Floats


def ridge(inputs: Floats, y: Floats, weights: Floats, penalty: float) -> Floats:
    """The coefficients, (subsets, 1, inputs + 1), with the intercept last.

    `inputs` is (inputs, rows), and `weights` is (subsets, rows).
    """
    design, penalties = _with_intercept(inputs, penalty)
    fits = [np.linalg.solve((design * own) @ design.T + np.diag(penalties), design @ (own * y)) for own in weights]
    return np.array(fits)[:, None]


def logistic(inputs: Floats, indicators: Floats, weights: Floats, penalty: float, steps: int = 30) -> Floats:
    """The coefficients, (subsets, classes, inputs + 1), for `indicators` of the classes, (classes, rows).

    Böhning's bound on the curvature is the same at every step, so one inverse serves them all.
    """
    design, penalties = _with_intercept(inputs, penalty)
    inverse = np.linalg.inv((design * weights.mean(axis=0)) @ design.T / 2 + np.diag(penalties))
    # Two classes have opposite coefficients, so only the second's are fitted.
    is_binary = len(indicators) == 2
    wanted = indicators[1:] if is_binary else indicators
    shape = len(weights), len(wanted), -1
    current = ahead = np.zeros((len(weights) * len(wanted), len(design)))
    for step in range(steps):
        scores = (ahead @ design).reshape(shape)
        errors = (wanted - (0.5 + 0.5 * np.tanh(scores) if is_binary else softmax(scores))) * weights[:, None]
        moved = ahead + (errors.reshape(len(ahead), -1) @ design.T - ahead * penalties) @ inverse
        current, ahead = moved, moved + step / (step + 3) * (moved - current)
    return np.stack([-current, current], axis=1) if is_binary else current.reshape(shape)


def outputs(coefficients: Floats, inputs: Floats) -> Floats:
    """(subsets, outputs, rows)"""
    return coefficients[..., :-1] @ inputs + coefficients[..., -1:]


def softmax(scores: Floats) -> Floats:
    """Over the last axis but one."""
    odds = np.exp(scores - scores.max(axis=-2, keepdims=True))
    return odds / odds.sum(axis=-2, keepdims=True)


def _with_intercept(inputs: Floats, penalty: float) -> tuple[Floats, Floats]:
    return np.vstack([inputs, np.ones(inputs.shape[1])]), np.append(np.full(len(inputs), penalty), 1e-6)
