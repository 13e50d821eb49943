"""The linear SVM for a stack of small tables, with a logistic curve from its margin to log-odds.

As in Weka's SMO, which the paper used, C is 1, numbers are scaled to [0, 1] by the table's own range,
and each level is an indicator.
"""

import numpy as np

from metafeatures.jit import kernel, subkernel
from ndse.core.dataset import Floats, Ints

COST = 1.0
RIDGE = 1e-4
"""The penalty on the logistic curve's squared slope. A few rows are mostly separable, so it must have one."""

_TOLERANCE = 1e-10
_MOST_STEPS_A_ROW = 2_000


@kernel
def svm_weights(tables: Floats, y: Ints, classes: int, levels: Ints, starts: Ints) -> Floats:
    """Log-odds as weights on `Terms` of degree 1, shaped (tables, outputs, terms).

    Two classes have one output. More have one for each class against the rest.
    """
    outputs, rows = 1 if classes == 2 else classes, len(y)
    weights = np.zeros((len(tables), outputs, starts[-1] + 1))
    scaled, gram = np.empty(tables.shape[1:]), np.empty((rows, rows))
    lows, factors = np.empty(len(levels)), np.empty(len(levels))
    signs, duals, margins = np.empty(rows), np.empty(rows), np.empty(rows)
    for table in range(len(tables)):
        _scale(tables[table], levels, scaled, lows, factors)
        _fill_gram(scaled, levels, gram)
        for output in range(outputs):
            for row in range(rows):
                signs[row] = 1.0 if y[row] == output + classes - outputs else -1.0
            _solve(gram, signs, duals, margins)
            slope, offset = fit_logistic(margins, signs, RIDGE)
            found = weights[table, output]
            found[-1] = offset
            for column in range(len(levels)):
                start = starts[column]
                for row in range(rows):
                    if levels[column]:
                        found[start + int(scaled[row, column])] += slope * duals[row]
                    else:
                        found[start] += slope * duals[row] * scaled[row, column] * factors[column]
                found[-1] -= found[start] * lows[column]
    return weights


@subkernel
def _scale(table: Floats, levels: Ints, scaled: Floats, lows: Floats, factors: Floats) -> None:
    for column in range(len(levels)):
        low = high = table[0, column]
        for row in range(len(table)):
            low, high = min(low, table[row, column]), max(high, table[row, column])
        if levels[column]:
            lows[column], factors[column] = 0, 1
        else:
            lows[column], factors[column] = low, 1 / (high - low) if high - low > 1e-100 else 0
        for row in range(len(table)):
            scaled[row, column] = (table[row, column] - lows[column]) * factors[column]


@subkernel
def _fill_gram(scaled: Floats, levels: Ints, gram: Floats) -> None:
    for row in range(len(scaled)):
        for other in range(row + 1):
            product = 0.0
            for column in range(len(levels)):
                first, second = scaled[row, column], scaled[other, column]
                product += (1.0 if first == second else 0.0) if levels[column] else first * second
            gram[row, other] = gram[other, row] = product


@subkernel
def _solve(gram: Floats, signs: Floats, duals: Floats, margins: Floats) -> None:
    """Sequential minimal optimisation. Fills each row's signed dual, and its margin without the intercept."""
    rows = len(signs)
    for row in range(rows):
        duals[row] = margins[row] = 0
    for _ in range(_MOST_STEPS_A_ROW * rows):
        rising, pull = -1, -np.inf
        for row in range(rows):
            if duals[row] < max(signs[row] * COST, 0) and signs[row] - margins[row] > pull:
                rising, pull = row, signs[row] - margins[row]
        # The partner is the one whose step would gain most, by the second-order rule of Fan, Chen and Lin.
        falling, most_gain, step = -1, 0.0, 0.0
        for row in range(rows):
            violation = pull - (signs[row] - margins[row])
            if duals[row] > min(signs[row] * COST, 0) and violation > _TOLERANCE:
                curvature = max(gram[rising, rising] + gram[row, row] - 2 * gram[rising, row], 1e-12)
                if violation**2 > most_gain * curvature:
                    falling, most_gain, step = row, violation**2 / curvature, violation / curvature
        if falling < 0:
            return
        ceiling, floor = max(signs[rising] * COST, 0), min(signs[falling] * COST, 0)
        step = min(step, ceiling - duals[rising], duals[falling] - floor)
        duals[rising] = min(duals[rising] + step, ceiling)
        duals[falling] = max(duals[falling] - step, floor)
        for row in range(rows):
            margins[row] += step * (gram[rising, row] - gram[falling, row])


@kernel
def fit_logistic(scores: Floats, signs: Floats, ridge: float) -> tuple[float, float]:
    """The slope and offset that minimise the log loss of `signs` plus ``ridge * slope**2``."""
    slope = offset = 0.0
    loss = np.inf
    slope_step = offset_step = 0.0
    for _ in range(200):
        new_slope, new_offset = slope + slope_step, offset + offset_step
        new_loss, by_slope, by_offset = ridge * new_slope**2, 2 * ridge * new_slope, 0.0
        slope_curve, mixed_curve, offset_curve = 2 * ridge, 0.0, 1e-12
        for row in range(len(scores)):
            score = scores[row]
            agreement = signs[row] * (new_slope * score + new_offset)
            odds = np.exp(-abs(agreement))
            wrong = (odds if agreement > 0 else 1.0) / (1 + odds)
            new_loss += np.log1p(odds) + max(-agreement, 0)
            by_slope -= signs[row] * wrong * score
            by_offset -= signs[row] * wrong
            curve = odds / (1 + odds) ** 2
            slope_curve += curve * score**2
            mixed_curve += curve * score
            offset_curve += curve
        if not new_loss <= loss * (1 + 1e-12):
            # Newton's step overshot.
            slope_step, offset_step = slope_step / 2, offset_step / 2
            continue
        slope, offset, loss = new_slope, new_offset, new_loss
        determinant = slope_curve * offset_curve - mixed_curve**2
        slope_step = (mixed_curve * by_offset - offset_curve * by_slope) / determinant
        offset_step = (mixed_curve * by_slope - slope_curve * by_offset) / determinant
        if -(by_slope * slope_step + by_offset * offset_step) < 1e-12 * loss:
            break
    return slope, offset
